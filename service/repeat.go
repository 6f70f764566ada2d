package service

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/store"
)

// withoutFinishedDeletes lets a request that failed halfway be posted again as it was. It leaves out the
// deletions that the caller's failed changes have done and that still hold. Any other absent name stays an error.
func (s *Service) withoutFinishedDeletes(ctx context.Context, caller access.Caller, inv *inventory.Inventory, operations []change.Operation) ([]change.Operation, error) {
	asked := map[store.Deletion]bool{}
	for _, op := range operations {
		if op.Op == change.OpDelete || op.Op == change.OpDeleteGroup {
			asked[store.Deletion{Topic: op.Topic, Group: op.Group}] = true
		}
	}
	if len(asked) == 0 || len(operations) == 1 {
		return operations, nil
	}
	finished, err := s.store.DeletedByUnfinished(ctx, inv.Config.Name, caller.Subject)
	if finished = slices.DeleteFunc(finished, func(d store.Deletion) bool { return !asked[d] }); err != nil || len(finished) == 0 {
		return operations, err
	}
	var needs resource.Needs
	for _, d := range finished {
		if d.Group != "" {
			needs.Groups = append(needs.Groups, d.Group)
		} else {
			needs.Topics = append(needs.Topics, d.Topic)
		}
	}
	facts, err := inv.Live.Read(ctx, needs.WithLogs(nil))
	if err != nil {
		return nil, err
	}
	gone := map[store.Deletion]bool{}
	for _, d := range finished {
		_, topicExists := facts.View.Topic(d.Topic)
		_, groupExists := facts.Groups[d.Group]
		gone[d] = !topicExists && !groupExists && facts.View.Unreadable[d.Topic] == nil
	}
	// A reset in a deleted topic ran before the deletion, so it is done too. ACLs outlive their topic, so a revoke is not.
	return slices.DeleteFunc(slices.Clone(operations), func(op change.Operation) bool {
		if op.Access != nil {
			return false
		}
		return gone[store.Deletion{Topic: op.Topic}] || op.Op == change.OpDeleteGroup && gone[store.Deletion{Group: op.Group}]
	}), nil
}
