package acls

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
)

func sendCreates(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	return to.ACLs.CreateACLs(ctx, change.Requests(batch, func(action change.Action) []acl.Entry { return action.ACLs.Create }))
}

func sendDeletes(ctx context.Context, to resource.Writers, batch []change.Action) []error {
	return to.ACLs.DeleteACLs(ctx, change.Requests(batch, func(action change.Action) []acl.Entry { return action.ACLs.Delete }))
}
