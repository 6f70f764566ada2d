package executor

import (
	"cmp"
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Writer changes a Kafka cluster. Each method returns the errors by topic, group or position: a *cluster.Refusal
// where Kafka said no, and any other where the outcome is open.
type Writer interface {
	Create(ctx context.Context, topics []cluster.NewTopic) map[string]error
	EditConfigs(ctx context.Context, edits []cluster.ConfigEdit) map[string]error
	Grow(ctx context.Context, growths []cluster.Growth) map[string]error
	Delete(ctx context.Context, removals []cluster.Removal) map[string]error
	DeleteRecords(ctx context.Context, truncations []cluster.Truncation) map[string]error
	Reassign(ctx context.Context, reassignments []cluster.Reassignment) map[string]error
	SetThrottleRates(ctx context.Context, rates map[int32]cluster.Rates) map[int32]error
	CommitOffsets(ctx context.Context, commits []cluster.Commit) []error
	DeleteGroups(ctx context.Context, groups []string) map[string]error
}

// handler is how one kind of action is carried out.
type handler struct {
	// send writes a batch, and returns an error for each action. The result is then observed by its fields.
	// It is nil for an action whose whole effect is stored with its outcome.
	send func(ctx context.Context, w Writer, batch []change.Action) []error
	// carry takes the place of send for an action with stages of its own.
	// It starts or resumes the steps, and commits their outcome.
	carry func(r *run, ctx context.Context, steps []change.Step) error
	// byController marks a write that the controller commits, and not a partition's leader or a group's coordinator.
	byController bool
	// most is the size of a batch, if that is not the usual one.
	most int
	// once marks a write that clients may build on at any moment: Kafka's "yes" is all the proof
	// there can be, and with no answer it is never sent again.
	once bool
	// ifDone holds the codes with which Kafka refuses a write that it has already done. A broker sends a
	// request again when its controller fails, so these prove nothing until the cluster has been looked at.
	ifDone []string
	event  change.EventType
}

// mayHaveDone reports whether the write itself may be the reason for the refusal.
func (h handler) mayHaveDone(refusal *cluster.Refusal) bool {
	return refusal != nil && slices.Contains(h.ifDone, refusal.Code)
}

func handlerOf(kind change.ActionKind) handler {
	switch kind {
	case change.Create:
		return handler{
			send:         byName(Writer.Create, change.Action.NewTopic),
			byController: true,
			// A broker shows no new metadata until it has made the logs of the batch before, which takes seconds.
			most:   createsAtOnce,
			ifDone: []string{"TOPIC_ALREADY_EXISTS"},
			event:  change.TopicCreated,
		}
	case change.SetConfigs:
		return handler{send: byName(Writer.EditConfigs, change.Action.ConfigEdit), byController: true, event: change.TopicUpdated}
	case change.AddPartitions:
		return handler{
			send:         byName(Writer.Grow, change.Action.Growth),
			byController: true,
			ifDone:       []string{"INVALID_PARTITIONS"},
			event:        change.TopicUpdated,
		}
	case change.SetMetadata:
		return handler{event: change.TopicUpdated}
	case change.Delete:
		return handler{
			send:         byName(Writer.Delete, change.Action.Removal),
			byController: true,
			ifDone:       []string{"UNKNOWN_TOPIC_ID", "UNKNOWN_TOPIC_OR_PARTITION"},
			event:        change.TopicDeleted,
		}
	case change.Reassign:
		return handler{carry: (*run).move, most: topicsMovedAtOnce, event: change.TopicUpdated}
	case change.DeleteRecords:
		return handler{send: byName(Writer.DeleteRecords, change.Action.Truncation), event: change.TopicPurged}
	case change.CommitOffsets:
		return handler{send: commitOffsets, once: true, event: change.OffsetsReset}
	case change.DeleteGroup:
		return handler{
			send:   byName(Writer.DeleteGroups, func(a change.Action) string { return a.Group }),
			once:   true,
			ifDone: []string{"GROUP_ID_NOT_FOUND"},
			event:  change.GroupDeleted,
		}
	case change.ResetConnector:
		return handler{carry: (*run).resetConnector, most: 1, event: change.OffsetsReset}
	}
	panic("no handler for the action " + kind)
}

func commitOffsets(ctx context.Context, w Writer, batch []change.Action) []error {
	return w.CommitOffsets(ctx, change.Requests(batch, change.Action.Commit))
}

// byName adapts a write whose errors come by the name of the topic or group.
func byName[T any](method func(Writer, context.Context, []T) map[string]error, request func(change.Action) T) func(context.Context, Writer, []change.Action) []error {
	return func(ctx context.Context, w Writer, batch []change.Action) []error {
		failures := method(w, ctx, change.Requests(batch, request))
		return change.Requests(batch, func(a change.Action) error { return failures[cmp.Or(a.Group, a.Topic)] })
	}
}
