package resource

import (
	"context"
	"errors"
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Write is how a kind of action is carried out. It has Send or Carry, or neither if Metadata is all that it writes.
type Write struct {
	// Send writes a batch with one call, and returns Kafka's answer to each action.
	// The executor then compares the cluster with the actions' fields.
	Send func(ctx context.Context, to Writers, batch []change.Action) []error
	// Carry is for an action with stages of its own. It starts or resumes the steps, and concludes them.
	// An error means that it should be tried again later.
	// The executor rechecks a step before it starts. Only the step knows which stage it resumes at,
	// so it must call Run.Recheck itself before a main write that an earlier attempt had not sent.
	Carry func(ctx context.Context, run Run, steps []change.Step) error
	// Metadata says that the target holds a topic's owner or labels. They are stored together with the outcome.
	Metadata bool

	// Validate asks the brokers, for a plan, what they would answer to each action. It writes nothing.
	Validate func(ctx context.Context, from Readers, batch []change.Action) []error
	// Batch is the most actions in a batch, if that is not the executor's usual number.
	Batch int
	// ByController says that the controller commits the write, and not a partition's leader or a group's coordinator.
	ByController bool
	// Once says that clients may build on the write at any moment. Kafka's "yes" is then all the proof
	// there can be, and a write that got no answer is never sent again.
	Once bool
	// Creates says that the write makes its resource.
	Creates bool
	// Stoppable says that a cancel can stop the step while it runs. Such a step needs a SharedLock, by which lists find its change.
	Stoppable bool
	// Rolling says that the steps can take days in all, and do not depend on each other. Carry gets them all, and locks,
	// rechecks and concludes each when its turn comes. One that fails does not stop the others.
	Rolling bool
	// IfDone holds the codes with which Kafka refuses a write that it has already done. A broker sends a
	// request again when its controller fails, so these prove nothing until the cluster has been looked at.
	IfDone []string
}

// MayHaveDone reports whether the write itself may be the reason for the refusal.
func (w Write) MayHaveDone(refusal *cluster.Refusal) bool {
	return refusal != nil && slices.Contains(w.IfDone, refusal.Code)
}

// Writers changes one cluster. Only the executor has one, and hands it to a step only after it has committed an intent.
//
// An answer is nil for "done", a *cluster.Refusal for "no", or matches cluster.ErrNotSent. After any other the outcome is open.
type Writers struct {
	Topics     TopicWriter
	Records    RecordWriter
	Groups     GroupWriter
	Connectors ConnectorWriter
	ACLs       ACLWriter

	Transactions TransactionWriter
}

// KafkaWriter is all the writers that the Kafka adapter provides.
type KafkaWriter interface {
	TopicWriter
	RecordWriter
	GroupWriter
	ACLWriter
	TransactionWriter
}

// NewWriters sorts the adapters' methods by type of resource.
func NewWriters(kafka KafkaWriter, connect ConnectorWriter) Writers {
	return Writers{Topics: kafka, Records: kafka, Groups: kafka, Connectors: connect, ACLs: kafka, Transactions: kafka}
}

// TopicWriter changes topics. It answers by topic, or for rates by broker.
type TopicWriter interface {
	Create(ctx context.Context, topics []cluster.NewTopic) map[string]error
	EditConfigs(ctx context.Context, edits []cluster.ConfigEdit) map[string]error
	Grow(ctx context.Context, growths []cluster.Growth) map[string]error
	Delete(ctx context.Context, removals []cluster.Removal) map[string]error
	DeleteRecords(ctx context.Context, truncations []cluster.Truncation) map[string]error
	Reassign(ctx context.Context, reassignments []cluster.Reassignment) map[string]error
	ElectLeaders(ctx context.Context, elections []cluster.Election) map[string]error
	SetThrottleRates(ctx context.Context, rates map[int32]cluster.Rates) map[int32]error
}

// RecordWriter writes records to a topic whose class is that of Connect's storage, each to the partition that it names.
// Whatever its error, some may have been written. So it is only for records that can be written twice without harm.
type RecordWriter interface {
	Append(ctx context.Context, topic cluster.Topic, records []cluster.Record) error
}

// GroupWriter changes groups. It answers by position, or by group.
type GroupWriter interface {
	CommitOffsets(ctx context.Context, commits []cluster.Commit) []error
	DeleteOffsets(ctx context.Context, deletions []cluster.OffsetDeletion) []error
	DeleteGroups(ctx context.Context, groups []string) map[string]error
}

// ACLWriter changes entries, each by an exact match. It answers by position, and writes a list whole or not at all.
type ACLWriter interface {
	CreateACLs(ctx context.Context, lists [][]acl.Entry) []error
	DeleteACLs(ctx context.Context, lists [][]acl.Entry) []error
}

// ConnectorWriter changes connectors.
type ConnectorWriter interface {
	SetState(ctx context.Context, connectCluster, name, state string) error
	Restart(ctx context.Context, connectCluster, name string, onlyFailed bool) error
	AlterOffsets(ctx context.Context, connectCluster, name string, offsets []cluster.ConnectorOffset) error
	ResetOffsets(ctx context.Context, connectCluster, name string) error
	// RewriteConfig has the workers store a connector's config again, as it is.
	RewriteConfig(ctx context.Context, connectCluster, name string) error
}

// ByName puts answers that came by the name of a resource in the order of the batch.
func ByName(batch []change.Action, answers map[string]error) []error {
	return change.Requests(batch, func(action change.Action) error { return answers[action.Ref().Name] })
}

// IsUnanswered reports whether an answer leaves it open that the write happened.
func IsUnanswered(answer error) bool {
	return answer != nil && cluster.AsRefusal(answer) == nil && !errors.Is(answer, cluster.ErrNotSent)
}
