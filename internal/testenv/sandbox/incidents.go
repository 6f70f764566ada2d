package sandbox

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// incident is the trouble of one runbook.
type incident struct {
	// runbook is the name of its page in docs/runbooks.
	runbook string
	story   string
	// stage starts from three running brokers. It makes anew whatever else it needs, so incidents can come in any order, and again.
	stage func(*Sandbox, context.Context) error
	// finding is the code, if any, by which Topicgate reports the trouble. Staging waits for it.
	finding string
	// check fails while the trouble lasts. It changes nothing, and does not ask Topicgate.
	check func(*Sandbox, context.Context) error
}

var incidents = []incident{
	{
		runbook: "too-few-replicas",
		story:   "The topic clicks has one replica.",
		stage:   (*Sandbox).stageOneReplica,
		check:   (*Sandbox).checkReplicas,
	},
	{
		runbook: "disk-is-full",
		story:   "The topic events.raw is the largest on every broker. Your own disk is not filled, so there is no finding.",
		stage:   (*Sandbox).stageLargeTopic,
		check:   (*Sandbox).checkDiskFreed,
	},
	{
		runbook: "undo-a-change",
		story:   "Someone has cut the retention of the topic invoices.",
		stage:   (*Sandbox).stageWrongRetention,
		check:   (*Sandbox).checkRetention,
	},
	{
		runbook: "retire-a-topic",
		story:   "The topic legacy.orders is no longer needed. The group reports still reads it.",
		stage:   (*Sandbox).stageOldTopic,
		check:   (*Sandbox).checkTopicGone,
	},
	{
		runbook: "stuck-reader",
		story:   "The group billing gets nothing more from the topic orders.",
		stage:   (*Sandbox).stageHangingTransaction,
		check:   (*Sandbox).checkReaderMoved,
	},
	{
		runbook: "add-a-broker",
		story:   "Broker 4 has joined rack a, and is empty.",
		stage:   (*Sandbox).stageEmptyBroker,
		check:   (*Sandbox).checkBrokerFilled,
	},
	{
		runbook: "retire-a-broker",
		story:   "Broker 4 holds replicas, and is to go.",
		stage:   (*Sandbox).stageFilledBroker,
		check:   (*Sandbox).checkBrokerGone,
	},
	{
		runbook: "replace-a-broker",
		story:   "Broker 4, in rack a, is down and will not come back.",
		stage:   (*Sandbox).stageDeadBroker,
		finding: "broker-down",
		check:   (*Sandbox).checkBrokerGone,
	},
	{
		runbook: "task-failed",
		story:   "The sink to-s3 has lost its bucket, and its task has failed.",
		stage:   (*Sandbox).stageFailedTask,
		finding: "connector-failed",
		check:   (*Sandbox).checkConnectors,
	},
	{
		runbook: "offsets-have-expired",
		story:   "Connect's config and offsets topics have lost their records. The worker still runs.",
		stage:   (*Sandbox).stageExpiredStorage,
		finding: "records-gone",
		check:   (*Sandbox).checkStorageRestored,
	},
	{
		runbook: "worker-will-not-start",
		story:   "The worker was restarted, and has ended at once.",
		stage:   (*Sandbox).stageGrownConfigTopic,
		finding: "partition-count-refused",
		check:   (*Sandbox).checkConnectors,
	},
	{
		runbook: "records-arrive-twice",
		story:   "Connect's offsets topic was grown. Any restart may now set the source orders-db back.",
		stage:   (*Sandbox).stageGrownOffsetsTopic,
		finding: "offset-keys-split",
		check:   (*Sandbox).checkKeysAtHome,
	},
	{
		runbook: "move-off-standalone",
		story:   "The source logs runs on a standalone worker.",
		stage:   (*Sandbox).stageStandalone,
		check:   (*Sandbox).checkMovedOffStandalone,
	},
}

// Runbooks names the pages whose incident can be staged.
func Runbooks() (names []string) {
	for _, each := range incidents {
		names = append(names, each.runbook)
	}
	return names
}

func incidentOf(runbook string) (incident, error) {
	i := slices.Index(Runbooks(), runbook)
	if i < 0 {
		return incident{}, fmt.Errorf("there is no runbook %q; they are %s", runbook, strings.Join(Runbooks(), ", "))
	}
	return incidents[i], nil
}

func (s *Sandbox) stage(ctx context.Context, args []string) (string, error) {
	incident, err := incidentOf(args[0])
	if err != nil {
		return "", err
	}
	if err := s.resetBrokers(ctx); err != nil {
		return "", err
	}
	if err := incident.stage(s, ctx); err != nil {
		return "", err
	}
	if err := s.awaitService(ctx, incident.finding); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s Follow docs/runbooks/%s.md.", incident.story, incident.runbook), nil
}

func (s *Sandbox) check(ctx context.Context, args []string) (string, error) {
	incident, err := incidentOf(args[0])
	if err != nil {
		return "", err
	}
	if err := incident.check(s, ctx); err != nil {
		return "", fmt.Errorf("not cured: %w", err)
	}
	return "The trouble is gone.", nil
}
