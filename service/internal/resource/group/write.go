package group

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
)

func sendCommits(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	return to.Groups.CommitOffsets(ctx, change.Requests(batch, change.Action.Commit))
}

func sendOffsetDeletes(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	return to.Groups.DeleteOffsets(ctx, change.Requests(batch, offsetDeletion))
}

func sendDeletes(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	names := change.Requests(batch, func(action change.Action) string { return action.Ref().Name })
	return resource.ByName(batch, to.Groups.DeleteGroups(ctx, names))
}
