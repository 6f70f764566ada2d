// Package broker is the resource for brokers. Its operations choose where replicas and leaders go, and emit
// steps on topics to take them there. Its one step of its own checks that a drained broker is empty.
package broker

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// LockPrefix begins the lock that a drain holds on its broker.
const LockPrefix = "broker:"

// Type is the table's entry for brokers.
var Type = resource.Type{
	Name: change.BrokerResource,
	Ops: map[change.Op]resource.Op{
		change.OpDrainBrokers: drainOp,
		change.OpRebalance:    rebalanceOp,
		change.OpMoveReplicas: moveOp,
		change.OpElectLeaders: electOp,
	},
	Steps: map[change.ActionKind]resource.Step{change.CheckDrained: drainedStep},
	Lock:  func(ref change.Ref) string { return LockPrefix + ref.Name },
	// No step relies on a field of a broker.
	Needs: func(change.Ref, *resource.Needs) {},
	Field: func(_ *resource.State, a change.Action, name string) (*string, error) {
		return nil, resource.UnknownField(a, name)
	},
	Replaced: func(*resource.State, change.Action, change.Fields) (string, error) { return "", nil },
	Read:     read,
	Review:   review,
	Outgrown: drainedSince,
}

// allBrokers is the subject of an operation on the whole cluster. It has the operation's name, which messages show.
func allBrokers(op change.Operation) resource.Subject {
	return resource.Subject{Ref: change.Ref{Type: change.BrokerResource, Name: string(op.Op)}}
}

// isAlone adds a fault, and is false, if the request has other operations. They could touch the topics that this one picks.
func isAlone(p *resource.Planner, op change.Operation) bool {
	if len(p.Operations) > 1 {
		p.Invalid(op, "/op", "%s looks at the whole cluster, so it cannot share a change with other operations; ask for it alone", op.Op)
	}
	return len(p.Operations) == 1
}

func needsLayout(op change.Operation, n *resource.Needs) {
	n.Brokers.Layout = true
	n.Brokers.Throttles = n.Brokers.Throttles || op.Throttle != nil
}

func checkThrottle(f *resource.Faults, op change.Operation) {
	if op.Throttle != nil && *op.Throttle < 1 {
		f.Invalid(op, "/throttle", "throttle is %d; give 1 or more bytes a second, such as \"50MiB\", or leave it out for no limit", *op.Throttle)
	}
}

// checkBrokerList adds a fault for a list that is empty or names a broker twice.
func checkBrokerList(f *resource.Faults, op change.Operation, field string, ids []int32) {
	if len(ids) == 0 {
		f.Invalid(op, field, "%s needs brokers; list their ids, such as [4]", op.Op)
	}
	sorted := slices.Sorted(slices.Values(ids))
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			f.Invalid(op, field, "broker %d is listed twice; name each once", sorted[i])
			return
		}
	}
}

// patternOf compiles the operation's topic. Without one it matches every name.
func patternOf(op change.Operation) (access.Patterns, error) {
	if op.Topic == "" {
		return access.Patterns{}, nil
	}
	return access.ParsePatterns(op.Topic)
}

func checkPattern(f *resource.Faults, op change.Operation) {
	if _, err := patternOf(op); err != nil {
		f.Invalid(op, "/topic", "%s", err)
	}
}

// matching returns the topics of the operation's pattern. It adds a fault, and is false, if the pattern has none.
func matching(p *resource.Planner, op change.Operation) ([]cluster.Topic, bool) {
	pattern, _ := patternOf(op) // Check has passed it
	topics := slices.DeleteFunc(slices.Clone(p.View.Topics), func(t cluster.Topic) bool { return !pattern.Match(t.Name) })
	if len(topics) == 0 && op.Topic != "" {
		p.Add(problem.TopicNotFound, op, "/topic", "no topic on cluster %s matches %s; check it against the list of topics", p.Cluster, problem.Quote(op.Topic))
		return nil, false
	}
	return topics, true
}
