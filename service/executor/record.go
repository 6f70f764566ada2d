package executor

import (
	"context"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/baseline"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

// Conclude commits the outcome of steps.
func (r *run) Conclude(ctx context.Context, steps []change.Step, result resource.Result) error {
	return r.save(ctx, steps, func(tx *store.Tx) error {
		if err := tx.LeaveRatesUnder(ctx, r.claim.ClusterKey, r.clusterName(), result.Rates); err != nil {
			return err
		}
		if err := tx.FreeLocks(ctx, r.claim, rollingLocks(r.Actions(steps))); err != nil {
			return err
		}
		return r.record(ctx, tx, steps, result)
	})
}

// record writes what follows from the applied steps: their events, the topics' metadata, and the ledger of grants.
func (r *run) record(ctx context.Context, tx *store.Tx, steps []change.Step, result resource.Result) error {
	after := result.After
	metadata := map[string]cluster.Metadata{}
	maps.Copy(metadata, result.Metadata)
	var written []change.Action
	var updates []acl.Update
	for i, planned := range r.Actions(steps) {
		action, changed := effectOf(steps[i], planned, after)
		if !changed {
			continue
		}
		written = append(written, action)
		if setsMetadata(action) {
			topic, _ := after.View.Topic(action.Topic)
			metadata[topic.ID] = action.Target.Patch(topic.Metadata)
		}
		if action.ACLs != nil {
			updates = append(updates, *action.ACLs)
		}
		tx.Record(eventOf(r.change, action))
	}
	if err := baseline.Advance(ctx, tx, r.clusterName(), written, after.View); err != nil {
		return err
	}
	place := store.Cluster{Name: r.clusterName(), ID: r.change.Plan.ClusterID}
	if err := tx.SaveACLs(ctx, place, updates); err != nil {
		return err
	}
	return tx.SaveMetadata(ctx, place, metadata)
}

// setsMetadata reports whether the action has an owner, labels or the like to store with its outcome.
func setsMetadata(action change.Action) bool {
	return writeOf(action).Metadata && slices.ContainsFunc(action.Target.Names(), change.IsMetadata)
}

// eventOf names only the action's own resource and rights, because the event is shown to those who may see no other step.
func eventOf(c change.Change, action change.Action) change.Event {
	step := table.All.Step(action.Kind)
	event := c.Event(step.Event, c.RequestedBy, "").About(action)
	event.Topics = step.Rights(action)
	event.Resources = nil // the store names the one that it is about
	event.Diff = action.Diff
	event.Summary = plan.StepSummary(action)
	return event
}
