package connectcluster

import (
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/connector"
	"github.com/topicgate/topicgate/service/internal/resource/topic"
	"github.com/topicgate/topicgate/service/rules"
)

var restoreOp = resource.Op{
	Fields:  []string{"connect_cluster"},
	Subject: func(op change.Operation) resource.Subject { return resource.Subject{Ref: refOf(op.ConnectCluster)} },
	Check:   resource.Checks(check),
	Lower:   lower,
}

// The plan shows what is gone so far. What is written back is read at the write, and saved for the history.
var restoreStep = resource.Step{
	Since:      2,
	Order:      resource.OrderStorage,
	Event:      change.StorageRestored,
	Verb:       "restore",
	Rights:     rights,
	Locks:      locks,
	Describe:   describe,
	Apply:      resource.AlwaysHigh,
	DiffMoves:  true,
	Diff:       func(_ change.Action, step change.Step) []change.Diff { return progressOf(step).Written },
	Abandoned:  abandoned,
	Afterwards: afterwards,
	Write:      resource.Write{Carry: carryRestore, Batch: 1},
}

func check(f *resource.Faults, op change.Operation) {
	f.Require(op, "connect_cluster", op.ConnectCluster)
	f.CheckLength(op, "/connect_cluster", "the name", op.ConnectCluster, resource.MaxGroupName)
}

func lower(p *resource.Planner, op change.Operation) {
	facts := p.ConnectClusters[op.ConnectCluster]
	if facts.Absent != nil {
		p.Add(facts.Absent.Kind, op, "/connect_cluster", "%s", facts.Absent.Detail)
		return
	}
	for _, name := range facts.Denied {
		p.Add(problem.KafkaDenied, op, "/connect_cluster", "Topicgate's principal lacks the ACL Write on the topic %s, which this restore takes; grant it, and ask again", name)
	}
	restore := &change.Restore{Topics: topicsOf(facts), Lost: map[string][]string{}, ExactlyOnce: facts.ExactlyOnce}
	losing := false
	for _, name := range restore.Topics {
		stored, exists := p.View.Topic(name)
		policy, _ := stored.Configs.Value("cleanup.policy")
		losing = losing || exists && policy != "compact"
		topic.Compact(p, op, name)
	}
	for _, c := range facts.Connectors {
		restore.Connectors = append(restore.Connectors, c.Name)
	}
	action := change.Action{Kind: change.RestoreStorage, Resource: new(refOf(op.ConnectCluster)), Target: change.Fields{}, Restore: restore}
	for _, gap := range facts.Gaps {
		if lost := gap.Lost(); len(lost) > 0 {
			restore.Lost[gap.Connector.Name] = lost
		}
		action.Diff = append(action.Diff, diffOf(gap))
		if gap.Unreadable {
			restore.Unrecoverable = append(restore.Unrecoverable, gap.Connector.Name)
		}
		if needsStop(gap) && (facts.ConfigsGrown || len(facts.Fragile) > 0) {
			restore.Unstoppable = append(restore.Unstoppable, gap.Connector.Name)
			restore.ConfigsGrown = facts.ConfigsGrown
			restore.Fragile = facts.Fragile
		}
	}
	if len(facts.Gaps) > 0 || losing && len(facts.Connectors) > 0 {
		p.Emit(action, change.FieldConfigTopic, change.FieldOffsetTopic)
	}
}

// topicsOf lists a Connect cluster's own topics, and those in which its sources keep their offsets.
func topicsOf(facts resource.ConnectClusterFacts) []string {
	topics := slices.Collect(maps.Values(facts.Storage()))
	for _, c := range facts.Connectors {
		if c.OffsetsTopic != "" {
			topics = append(topics, c.OffsetsTopic)
		}
	}
	return resource.Distinct(topics)
}

// rights takes the whole cluster, since a connector can read or write any topic.
// The topics are named too, so that the step shows in their history.
func rights(action change.Action) []string {
	return append([]string{access.WholeCluster}, action.Restore.Topics...)
}

// locks keeps other changes from setting a connector's state, or the topics' policy, meanwhile.
func locks(action change.Action) (held []string) {
	for _, name := range action.Restore.Connectors {
		held = append(held, connector.Type.Lock(change.ConnectorRef{Cluster: action.Ref().Name, Name: name}.Ref()))
	}
	for _, name := range action.Restore.Topics {
		held = append(held, topic.Type.Lock(change.TopicRef(name)))
	}
	return held
}

func describe(action change.Action) []string {
	if len(action.Diff) == 0 {
		return []string{"write back whatever has expired by then, which so far is nothing"}
	}
	return []string{"write back what its topics lack of " + words.Count(len(action.Diff), "connector")}
}

func judge(_ resource.Facts, _ *resource.State, actions []change.Action) (findings []change.Finding) {
	for _, action := range actions {
		if action.Restore != nil {
			findings = append(findings, rules.JudgeRestore(action)...)
		}
	}
	return findings
}

// CanRestore reports whether the config says enough of a Connect cluster to restore it.
func CanRestore(c cluster.ConnectCluster) bool { return usable(c) == nil }

// usable says why a Connect cluster cannot be restored, or nil.
func usable(c cluster.ConnectCluster) *problem.Problem {
	switch {
	case !c.HasURL:
		return problem.Invalid.New(`the Connect cluster %s has no url, and only its workers hold what its topics lack; give it one under "connect" in the config`, c.Name)
	case c.ConfigTopic == "" || c.OffsetTopic == "":
		return problem.Invalid.New("the topics of the Connect cluster %s are not known; set its config_topic, offset_topic and status_topic, or its worker_config, in the config", c.Name)
	}
	return nil
}
