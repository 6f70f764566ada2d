package inventory

import (
	"context"
	"errors"
	"slices"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/service/plan"
)

// Facts reads live what a plan needs.
func (inv *Inventory) Facts(ctx context.Context, needs plan.Needs) (plan.Facts, error) {
	view, err := inv.describe(ctx, anyBroker, inv.withCollisions(needs))
	if err != nil {
		return plan.Facts{}, err
	}
	if err := inv.addNotes(ctx, view.Topics); err != nil {
		return plan.Facts{}, err
	}
	facts := plan.Facts{View: view}
	if probe, needed := probeName(needs, view); needed {
		if facts.Defaults, err = inv.kafka.Defaults(ctx, probe); err != nil {
			return plan.Facts{}, inv.unavailable(err)
		}
	}
	if growing := pick(view, needs.Growing); len(growing) > 0 {
		// Without the right to list moves, Kafka's own checks are all there is.
		facts.Reassigning, err = inv.kafka.Reassigning(ctx, growing)
		if err != nil && cluster.AsRefusal(err) == nil && !errors.Is(err, cluster.ErrUnsupported) {
			return plan.Facts{}, inv.unavailable(err)
		}
	}
	return facts, nil
}

func pick(view cluster.View, names []string) []cluster.Topic {
	var topics []cluster.Topic
	for _, name := range names {
		if topic, ok := view.Topic(name); ok {
			topics = append(topics, topic)
		}
	}
	return topics
}

// withCollisions adds the topics whose names would collide with a new one. The snapshot only
// suggests them; the live read confirms, and the broker catches any that it missed.
func (inv *Inventory) withCollisions(needs plan.Needs) []string {
	if len(needs.Creating) == 0 {
		return needs.Topics
	}
	wanted := make(map[string]bool, len(needs.Creating))
	for _, name := range needs.Creating {
		wanted[cluster.CollisionKey(name)] = true
	}
	names := slices.Clone(needs.Topics)
	for _, entry := range inv.snapshot.Load().Topics {
		if wanted[cluster.CollisionKey(entry.Name)] {
			names = append(names, entry.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// probeName picks an unused name with which to ask for the defaults. It stays close to the
// request's own names, since the service's ACLs may cover only a prefix.
func probeName(needs plan.Needs, view cluster.View) (string, bool) {
	for _, name := range needs.Creating {
		if _, exists := view.Topic(name); !exists {
			return name, true
		}
	}
	if len(needs.Reverts) == 0 {
		return "", false
	}
	const suffix = "-topicgate-probe"
	name := needs.Reverts[0]
	return name[:min(len(name), cluster.MaxNameLength-len(suffix))] + suffix, true
}

// Validate asks the brokers whether they would accept the actions. It returns their refusals by the action's index.
func (inv *Inventory) Validate(ctx context.Context, actions []change.Action) (map[int]*cluster.Refusal, error) {
	byKind := map[change.ActionKind][]change.Action{}
	for _, action := range actions {
		byKind[action.Kind] = append(byKind[action.Kind], action)
	}
	answers := map[change.ActionKind]map[string]error{}
	for kind, batch := range byKind {
		switch kind {
		case change.Create:
			answers[kind] = inv.kafka.ValidateCreate(ctx, change.Requests(batch, change.Action.NewTopic))
		case change.SetConfigs:
			answers[kind] = inv.kafka.ValidateConfigs(ctx, change.Requests(batch, change.Action.ConfigEdit))
		case change.AddPartitions:
			answers[kind] = inv.kafka.ValidateGrowth(ctx, change.Requests(batch, change.Action.Growth))
		}
	}
	refusals := map[int]*cluster.Refusal{}
	for i, action := range actions {
		err := answers[action.Kind][action.Topic]
		switch refusal := cluster.AsRefusal(err); {
		case err == nil || refusal != nil && refusal.Code == "THROTTLING_QUOTA_EXCEEDED": // which says nothing against the request
		case refusal != nil:
			refusals[i] = refusal
		default:
			return nil, inv.unavailable(err)
		}
	}
	return refusals, nil
}
