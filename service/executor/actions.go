package executor

import (
	"context"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
)

// Writer changes a Kafka cluster. Each method returns the errors by topic: a *cluster.Refusal
// where nothing was written, and any other where that is open.
type Writer interface {
	Create(ctx context.Context, topics []cluster.NewTopic) map[string]error
	EditConfigs(ctx context.Context, edits []cluster.ConfigEdit) map[string]error
	Grow(ctx context.Context, growths []cluster.Growth) map[string]error
	Delete(ctx context.Context, removals []cluster.Removal) map[string]error
}

// handler is how one kind of action is carried out. All are observed the same way, by their fields.
type handler struct {
	// send writes a batch. It is nil for an action whose whole effect is stored with its outcome.
	send  func(ctx context.Context, w Writer, batch []change.Action) map[string]error
	event change.EventType
}

var handlers = map[change.ActionKind]handler{
	change.Create:        {sending(Writer.Create, change.Action.NewTopic), change.TopicCreated},
	change.SetConfigs:    {sending(Writer.EditConfigs, change.Action.ConfigEdit), change.TopicUpdated},
	change.AddPartitions: {sending(Writer.Grow, change.Action.Growth), change.TopicUpdated},
	change.SetMetadata:   {nil, change.TopicUpdated},
	change.Delete:        {sending(Writer.Delete, change.Action.Removal), change.TopicDeleted},
}

func sending[T any](method func(Writer, context.Context, []T) map[string]error, request func(change.Action) T) func(context.Context, Writer, []change.Action) map[string]error {
	return func(ctx context.Context, w Writer, batch []change.Action) map[string]error {
		return method(w, ctx, change.Requests(batch, request))
	}
}
