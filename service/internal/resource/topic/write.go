package topic

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
)

func sendCreates(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	return resource.ByName(batch, to.Topics.Create(ctx, change.Requests(batch, change.Action.NewTopic)))
}

func sendConfigs(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	return resource.ByName(batch, to.Topics.EditConfigs(ctx, change.Requests(batch, change.Action.ConfigEdit)))
}

func sendGrowths(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	return resource.ByName(batch, to.Topics.Grow(ctx, change.Requests(batch, change.Action.Growth)))
}

func sendPurges(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	return resource.ByName(batch, to.Topics.DeleteRecords(ctx, change.Requests(batch, change.Action.Truncation)))
}

func sendDeletes(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	return resource.ByName(batch, to.Topics.Delete(ctx, change.Requests(batch, change.Action.Removal)))
}

func sendElections(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	return resource.ByName(batch, to.Topics.ElectLeaders(ctx, change.Requests(batch, electionOf)))
}
