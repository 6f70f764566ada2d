// Package plan turns operations and facts into a plan, and later says whether that plan still holds.
// It is pure: no context, clock or I/O.
package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// Request is what to plan.
type Request struct {
	Cluster    string
	Operations []change.Operation // as Prepare returned them
	Overrides  []string           // code:topic
	Findings   []change.Finding   // on the file that the operations came from
	// Visible says which topics the caller may see, and so which a message may name.
	Visible func(topic string) bool
}

// Result is a plan with its assessment. It may be filed only if it has no faults and no blocks.
type Result struct {
	Plan      change.Plan
	Risk      change.Risk
	Digest    string
	Summary   string
	Topics    []string         // those on which it takes rights to ask for, approve or see it
	Findings  []change.Finding // all that the plan introduces or worsens
	Blocks    []change.Finding // those that stop it
	Overrides []string         // those that lift a block; one that lifts none is dropped
	Faults    []problem.Fault
}

type builder struct {
	faults
	request       Request
	state         *state
	actions       []change.Action
	topics        []string // that groups and connectors take rights on
	load          map[int32]int
	newPartitions int
}

// Build plans the operations against the facts.
func Build(request Request, facts Facts) Result {
	b := &builder{request: request, state: newState(facts), load: maps.Clone(facts.Load)}
	for _, op := range request.Operations {
		planned := len(b.actions)
		b.lower(op)
		b.checkSupport(op, b.actions[planned:])
	}
	slices.SortStableFunc(b.actions, func(x, y change.Action) int {
		return cmp.Or(cmp.Compare(rank(x), rank(y)), cmp.Compare(x.Throttle, y.Throttle), cmp.Compare(x.Subject(), y.Subject()), cmp.Compare(x.Topic, y.Topic))
	})
	result := Result{
		Plan:     change.Plan{Version: change.PlanVersion, ClusterID: facts.View.ClusterID, Operations: request.Operations, Actions: b.actions},
		Risk:     change.Low,
		Summary:  Summary(b.actions),
		Findings: append(judge(facts.View, b.state, b.actions), request.Findings...),
		Faults:   b.faults,
	}
	slices.SortStableFunc(result.Findings, change.CompareFindings)
	result.Topics = b.affected(result.Findings)
	for _, action := range b.actions {
		result.Risk = result.Risk.Max(action.Risk)
	}
	if result.Blocks, result.Overrides = blocks(result.Findings, request.Overrides); len(result.Overrides) > 0 {
		result.Risk = change.High
	}
	result.Digest = digest(request.Cluster, result.Plan, result.Overrides)
	return result
}

// affected leaves out the topics that are as the request wants them, so that one file can hold those of many teams.
// A finding on no topic may speak of any.
func (b *builder) affected(findings []change.Finding) []string {
	topics, mentioned := append(TopicsWritten(b.actions), b.topics...), map[string]bool{}
	for _, finding := range findings {
		mentioned[finding.Topic] = true
	}
	for _, op := range b.request.Operations {
		addIf(&topics, op.Topic, op.OnTopic() && (mentioned[op.Topic] || mentioned[""] || len(b.actions) == 0))
	}
	return distinct(topics)
}

// rank is an action's place in the order in which a plan runs.
func rank(action change.Action) int {
	if action.AfterMove {
		return 2*slices.Index(change.ActionOrder, change.Reassign) + 1
	}
	return 2 * slices.Index(change.ActionOrder, action.Kind)
}

// lower is the one switch on an operation's kind.
func (b *builder) lower(op change.Operation) {
	switch op.Op {
	case change.OpResetOffsets:
		b.resetGroup(op)
	case change.OpDeleteGroup:
		b.deleteGroup(op)
	case change.OpResetConnector:
		b.resetConnector(op)
	default:
		if b.readable(op) {
			b.lowerOnTopic(op)
		}
	}
}

func (b *builder) lowerOnTopic(op change.Operation) {
	topic, exists := b.state.topic(op.Topic)
	switch {
	case !exists && (op.Op == change.OpCreate || op.Op == change.OpEnsure):
		b.create(op)
	case !exists:
		b.add(problem.TopicNotFound, op, nameField(op), "%s", NoSuchTopic(b.request.Cluster, op.Topic))
	case op.Op == change.OpCreate:
		b.requireIdentical(op, topic)
	case op.Op == change.OpDelete:
		b.delete(topic)
	case op.Op == change.OpPurge:
		b.purge(op, topic)
	default:
		b.update(op, topic)
	}
}

// emit adds an action that relies on the present values of the fields that it writes and of those
// in reliesOn. Later actions are planned against the state that it leaves.
func (b *builder) emit(action change.Action, reliesOn ...string) {
	action.Expect = change.Fields{}
	if action.Topic != "" {
		reliesOn = append(reliesOn, change.FieldID)
	}
	if action.Kind != change.Create && action.Kind != change.DeleteRecords && action.Connector == nil {
		reliesOn = append(reliesOn, action.Target.Names()...)
	}
	for _, name := range reliesOn {
		action.Expect[name], _ = b.state.field(action, name)
	}
	action.Stake = cmp.Or(action.Stake, b.state.Stakes[KeyOf(action)])
	action.Risk = b.state.apply(action)
	b.actions = append(b.actions, action)
}

// digest covers what will be done, where, and on which facts; not how the request was worded.
func digest(cluster string, plan change.Plan, overrides []string) string {
	actions := slices.Clone(plan.Actions)
	for i, action := range actions {
		if actions[i].Stake, actions[i].Written = nil, nil; action.Connector != nil {
			actions[i].Diff = nil // a running connector's offsets move
		}
	}
	hash := sha256.New()
	// Strings, numbers and maps of them always encode.
	_ = json.NewEncoder(hash).Encode([]any{plan.Version, cluster, plan.ClusterID, actions, overrides})
	return "sha256:" + hex.EncodeToString(hash.Sum(nil))
}
