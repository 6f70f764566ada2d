package transaction

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

// The step has no undo: nothing makes aborted records readable again.
var abortStep = resource.Step{
	Since:         2,
	Order:         resource.OrderAbort,
	Event:         change.TransactionAborted,
	Verb:          "abort",
	Ability:       cluster.AbortTransactions,
	Rights:        func(action change.Action) []string { return action.Topics },
	Describe:      describe,
	Apply:         resource.AlwaysHigh,
	Loses:         resource.Always,
	Overwrites:    true, // its target says what is done, and is no state to read
	RecheckTarget: recheckFence,
	Abandoned:     abandoned,
	Afterwards:    afterwards,
	Write:         resource.Write{Carry: carry, Validate: validate, Batch: 1},
}

func isLive(action change.Action) bool {
	return action.Expect.Text(fieldStatus) == string(cluster.TransactionLive)
}

func mayFence(action change.Action) bool { return action.Target[fieldFence] != nil }

// rightsFor lists the topics in which the abort hides records. A fence reaches all those of the producer's running transaction.
func rightsFor(topic string, open resource.TransactionFacts) []string {
	topics := []string{topic}
	if open.MustBeFenced() {
		topics = append(topics, open.Coordinator.Topics()...)
	}
	if open.TopicsHidden {
		topics = append(topics, access.WholeCluster)
	}
	return resource.Distinct(topics)
}

func describe(action change.Action) []string {
	what := fmt.Sprintf("abort the %s transaction of producer %s from offset %s",
		action.Expect.Text(fieldStatus), action.Expect.Text(fieldProducerID), action.Expect.Text(fieldStartOffset))
	id := problem.Quote(action.Target.Text(fieldFence))
	switch {
	case isLive(action):
		return []string{what + " in all its topics", "by fencing " + id}
	case mayFence(action):
		return []string{what + " with a marker", "after fencing " + id}
	}
	return []string{what + " with a marker"}
}

// recheckFence stops a fence that would reach further than the plan says. One that is no longer needed is just left out.
func recheckFence(s *resource.State, action change.Action) ([]string, error) {
	open, err := openIn(s.Facts, action)
	if err != nil || !open.MustBeFenced() {
		return nil, err
	}
	unapproved := slices.ContainsFunc(rightsFor(action.Topic, open), func(topic string) bool { return !slices.Contains(action.Topics, topic) })
	switch {
	case open.TransactionalID != action.Target.Text(fieldFence):
		return []string{fmt.Sprintf("aborting %s would now fence a producer that the plan does not name", inWords(action))}, nil
	case unapproved:
		return []string{fmt.Sprintf("the producer of %s now has a transaction in other topics, which the fence would abort too", inWords(action))}, nil
	}
	return nil, nil
}

func judge(_ resource.Facts, _ *resource.State, actions []change.Action) (findings []change.Finding) {
	for _, action := range actions {
		if action.Kind != change.AbortTransaction {
			continue
		}
		findings = append(findings, rules.JudgeAbort(rules.Abort{
			Ref:            action.Ref(),
			TopicPartition: partitionOf(action.Ref()),
			Live:           isLive(action),
			Fences:         action.Target.Text(fieldFence),
			Topics:         action.Topics,
		})...)
	}
	return findings
}

// sent is what a step saves of its writes. Each is noted before it leaves, and taken back only if it surely had no effect.
type sent struct {
	Fence  bool `json:"fence,omitempty"`
	Marker bool `json:"marker,omitempty"`
	// MarkerTaken says that the leader has confirmed the marker.
	MarkerTaken bool `json:"marker_taken,omitempty"`
}

func sentBy(step change.Step) (s sent, err error) {
	if step.Saved != nil && step.Saved.State != nil {
		err = json.Unmarshal(step.Saved.State, &s)
	}
	return s, err
}

func abandoned(step *change.Step, action change.Action) string {
	if !step.Saved.Sent {
		return inWords(action) + " was not aborted"
	}
	return inWords(action) + " may have been aborted; check the partition's stable offset"
}

func afterwards(_ change.Change, action change.Action, step change.Step) string {
	if writes, err := sentBy(step); err != nil || !writes.Fence {
		return ""
	}
	return fmt.Sprintf("If the producer %s is running, it may have stopped at the fence; restart it", problem.Quote(action.Target.Text(fieldFence)))
}
