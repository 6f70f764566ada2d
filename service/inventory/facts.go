package inventory

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/plan"
)

// Facts reads live what a plan needs.
func (inv *Inventory) Facts(ctx context.Context, needs plan.Needs) (facts plan.Facts, err error) {
	if needs, err = inv.readReaders(ctx, needs, &facts); err != nil {
		return plan.Facts{}, err
	}
	view, err := inv.describe(ctx, anyBroker, inv.withCollisions(needs))
	if err != nil {
		return plan.Facts{}, err
	}
	if err := inv.addNotes(ctx, view); err != nil {
		return plan.Facts{}, err
	}
	facts.View = view
	// A partition that is missing from these stays unknown, which the planner reports.
	if logs := pick(view, needs.Logs); len(logs) > 0 {
		facts.AtTime = map[int64]map[cluster.TopicPartition]int64{}
		for _, at := range needs.Times {
			facts.AtTime[at.UnixMilli()], _ = inv.kafka.OffsetsAt(ctx, logs, at)
		}
		facts.Logs, _ = inv.kafka.Offsets(ctx, logs)
	}
	if probe, needed := probeName(needs, view); needed {
		if facts.Defaults, err = inv.kafka.Defaults(ctx, probe); err != nil {
			return plan.Facts{}, inv.unavailable(err)
		}
	}
	if len(pick(view, needs.Growing)) > 0 {
		if err := inv.listMoves(ctx, &facts); err != nil {
			return plan.Facts{}, err
		}
		facts.Load = inv.snapshot.Load().load()
	}
	if err := inv.readSupport(ctx, needs, &facts); err != nil {
		return plan.Facts{}, err
	}
	return facts, nil
}

// readReaders reads the groups and connectors, and returns the needs with the topics of the sinks among them.
func (inv *Inventory) readReaders(ctx context.Context, needs plan.Needs, into *plan.Facts) (plan.Needs, error) {
	into.Groups, into.Connectors = map[string]cluster.Group{}, map[change.ConnectorRef]plan.ConnectorFacts{}
	if len(needs.Groups) > 0 {
		groups, err := inv.kafka.Groups(ctx, needs.Groups)
		if err != nil {
			return needs, inv.unavailable(err)
		}
		for _, group := range groups {
			into.Groups[group.Name] = group
		}
	}
	for _, ref := range needs.Connectors {
		var facts plan.ConnectorFacts
		var err error
		if facts.Connector, err = inv.Connect.LiveConnector(ctx, ref.Cluster, ref.Name); err == nil {
			facts.Offsets, err = inv.Connect.LiveOffsets(ctx, ref.Cluster, ref.Name)
		}
		if p := problem.As(err); p != nil && p.Status < problem.Internal.Status {
			facts = plan.ConnectorFacts{Absent: p}
		} else if err != nil {
			return needs, err
		}
		into.Connectors[ref], needs = facts, needs.WithLogs(facts.SinkTopics())
	}
	return needs, nil
}

// Classified reads topics live, with their classes and the cluster's defaults.
func (inv *Inventory) Classified(ctx context.Context, names []string) (plan.Facts, error) {
	actions := make([]change.Action, len(names))
	for i, name := range names {
		actions[i] = change.Action{Kind: change.Create, Topic: name}
	}
	facts, err := inv.Facts(ctx, plan.NeedsToRecheck(actions))
	if err != nil {
		return facts, err
	}
	return inv.Scrutinise(ctx, facts, actions)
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
	var lengths [cluster.MaxNameLength + 1]bool // spares making a key of most names
	for _, name := range needs.Creating {
		wanted[cluster.CollisionKey(name)], lengths[min(len(name), cluster.MaxNameLength)] = true, true
	}
	names := slices.Clone(needs.Topics)
	for _, entry := range inv.snapshot.Load().Topics {
		if lengths[min(len(entry.Name), cluster.MaxNameLength)] && wanted[cluster.CollisionKey(entry.Name)] {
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
			// Kafka takes a topic once in a request, and a min ISR that is held back needs no second opinion.
			batch = slices.DeleteFunc(batch, func(a change.Action) bool { return a.AfterMove })
			answers[kind] = inv.kafka.ValidateConfigs(ctx, change.Requests(batch, change.Action.ConfigEdit))
		case change.AddPartitions:
			answers[kind] = inv.kafka.ValidateGrowth(ctx, change.Requests(batch, change.Action.Growth))
		}
	}
	refusals := map[int]*cluster.Refusal{}
	for i, action := range actions {
		err := answers[action.Kind][action.Topic]
		switch refusal := cluster.AsRefusal(err); {
		case err == nil || refusal.OverQuota():
		case refusal != nil:
			refusals[i] = refusal
		default:
			return nil, inv.unavailable(err)
		}
	}
	return refusals, nil
}
