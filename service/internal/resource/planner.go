package resource

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/balance"
)

// MaxGroupName bounds the name of a group or a connector, in characters.
const MaxGroupName = 1024

// Faults gathers what is wrong with a request, so that the caller learns of all of it at once.
type Faults []problem.Fault

// Add records a fault at a field of an operation: a pointer below it, or "" for the operation itself.
func (f *Faults) Add(kind problem.Kind, op change.Operation, field, format string, args ...any) {
	*f = append(*f, problem.Fault{
		Kind:    kind,
		Pointer: op.Origin.Pointer + field,
		Line:    op.Origin.Line,
		Detail:  fmt.Sprintf(format, args...),
	})
}

// Invalid adds a fault of the usual kind.
func (f *Faults) Invalid(op change.Operation, field, format string, args ...any) {
	f.Add(problem.Invalid, op, field, format, args...)
}

// Checks makes an Op's Check of checks that leave the operation as it is. Any fault keeps it from being planned.
func Checks(checks ...func(*Faults, change.Operation)) func(*Faults, change.Operation) (change.Operation, bool) {
	return func(f *Faults, op change.Operation) (change.Operation, bool) {
		before := len(*f)
		for _, check := range checks {
			check(f, op)
		}
		return op, len(*f) == before
	}
}

// CheckLength adds a fault if the text has more than limit characters.
func (f *Faults) CheckLength(op change.Operation, field, what, text string, limit int) {
	if n := utf8.RuneCountInString(text); n > limit {
		f.Invalid(op, field, "%s has %d characters; shorten it to %d", what, n, limit)
	}
}

// Require adds a fault if a field that the operation must have is empty.
func (f *Faults) Require(op change.Operation, field, value string) {
	if value == "" {
		f.Invalid(op, "/"+field, "%s needs %s; add it", op.Op, field)
	}
}

// CheckTopicName adds a fault, and is false, if no topic can have the operation's topic as its name.
func (f *Faults) CheckTopicName(op change.Operation) bool {
	err := cluster.CheckName(op.Topic)
	if err != nil {
		f.Invalid(op, NameField(op), "%s", err)
	}
	return err == nil
}

// NameField points at the field that holds the operation's topic.
func NameField(op change.Operation) string { return "/" + cmp.Or(op.Origin.NameField, "topic") }

// Planner is what an operation is lowered with.
type Planner struct {
	Faults
	*State
	Cluster    string
	Operations []change.Operation // all those of the request
	// Visible says which topics the caller may see, and so which a message may name.
	Visible func(topic string) bool
	// Sees says whether they may see a group or a connector that has these topics, which a team does by its name.
	Sees func(ref change.Ref, topics ...string) bool
	// Emit adds an action, and moves the state past it. The action relies on the present values of
	// the fields in reliesOn, on those of its target, and on the id of its topic if it has one.
	Emit func(action change.Action, reliesOn ...string)

	// Replicas counts those on each broker, with the moves planned so far.
	Replicas map[int32]int
	// Brokers is worked out from the layout by the first operation that needs it.
	Brokers []balance.Broker
	// NewPartitions counts those that the actions so far make.
	NewPartitions int
	// Findings holds those that rest on facts which only planning reads. A recheck does not make them again.
	Findings []change.Finding
	Forecast *change.Forecast
}

// Readable adds a fault, and is false, if Kafka holds back something of the operation's topic.
func (p *Planner) Readable(op change.Operation) bool {
	topic, _ := p.Topic(op.Topic)
	err := cmp.Or(p.CheckListed(op.Topic), CheckConfigs(topic))
	switch {
	case err == nil:
		return true
	case cluster.IsDenied(err):
		p.Add(problem.KafkaDenied, op, NameField(op), "%s; give the service's Kafka user Describe and DescribeConfigs on it", err)
	default:
		p.Add(problem.KafkaUnavailable, op, NameField(op), "Kafka answered only in part: %s; try again shortly", err)
	}
	return false
}

// Offers adds a fault at the field, and is false, if the brokers lack the ability.
func (p *Planner) Offers(op change.Operation, field string, ability cluster.Ability) bool {
	why := p.Support.Lacks[ability]
	if why != "" {
		p.Invalid(op, field, "Topicgate cannot %s on cluster %s: %s", ability, p.Cluster, why)
	}
	return why == ""
}

// NoSuchTopic is the one wording for a topic that is absent or outside the caller's scope, so that
// the two cannot be told apart.
func NoSuchTopic(clusterName, topic string) string {
	return fmt.Sprintf("there is no topic %s on cluster %s that you may see; check the name against the list of topics", problem.Quote(topic), clusterName)
}
