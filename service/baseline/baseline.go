// Package baseline keeps each topic as the history last left it, and records what differs from that as done outside.
// The observer calls it for what it notices, and the executor for the topics that it is about to write.
package baseline

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/store"
)

const fieldsInSummary = 4

// Seen is a topic as it was confirmed live.
type Seen struct {
	Name  string
	State *cluster.Baseline // nil: Kafka says that it does not exist
	// Moving says that its replicas may be on the move, so that their lists mean nothing yet.
	Moving bool
}

// In returns what a view shows of a topic. It is false if the view does not say.
func In(view cluster.View, name string, moving bool) (Seen, bool) {
	seen := Seen{Name: name, Moving: moving}
	if topic, exists := view.Topic(name); exists {
		seen.State = topic.Baseline()
	}
	return seen, view.Unreadable[name] == nil
}

// Reconcile records how the topics differ from their baselines, and makes them the baselines.
// Before the first sight of a cluster it records nothing.
func Reconcile(ctx context.Context, tx *store.Tx, clusterName, clusterID string, topics []Seen) error {
	sight, err := tx.LockBaselines(ctx, clusterName)
	if err != nil {
		return err
	}
	names := make([]string, len(topics))
	for i, seen := range topics {
		names[i] = seen.Name
	}
	known, err := tx.Baselines(ctx, clusterName, names)
	if err != nil {
		return err
	}
	updates, now := map[string]*cluster.Baseline{}, time.Now()
	var gone []string
	for _, seen := range topics {
		before := known[seen.Name]
		after, window := settle(before, seen, sight.ObservedAt), &change.Window{From: sight.ObservedAt, To: now}
		if before == nil && after == nil || before != nil && after != nil && before.Fingerprint() == after.Fingerprint() {
			continue
		}
		updates[seen.Name] = after
		if sight.ClusterID != clusterID {
			continue
		}
		if before != nil {
			window.From = cmp.Or(before.Since, window.From)
			if after == nil || after.ID != before.ID {
				gone = append(gone, before.ID)
			}
		}
		for _, event := range events(seen.Name, before, after) {
			event.Cluster, event.Topics, event.Origin, event.Window = clusterName, []string{seen.Name}, change.OriginOutside, window
			tx.Record(event)
		}
	}
	if err := tx.ForgetNotes(ctx, store.Cluster{Name: clusterName, ID: clusterID}, gone); err != nil {
		return err
	}
	return tx.SaveBaselines(ctx, clusterName, updates)
}

// Postpone notes when topics that cannot be judged now were last known to match their baselines, so that
// whatever is found later gets a true window. It returns those that have no baseline to note that in.
func Postpone(ctx context.Context, tx *store.Tx, clusterName string, names []string) (unnoted []string, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	sight, err := tx.LockBaselines(ctx, clusterName)
	if err != nil {
		return nil, err
	}
	known, err := tx.Baselines(ctx, clusterName, names)
	if err != nil {
		return nil, err
	}
	updates := map[string]*cluster.Baseline{}
	for _, name := range names {
		if b := known[name]; b == nil {
			unnoted = append(unnoted, name)
		} else if b.Since == nil {
			b.Since, updates[name] = sight.ObservedAt, b
		}
	}
	return unnoted, tx.SaveBaselines(ctx, clusterName, updates)
}

// settle returns the new baseline. What could not be read, or is still moving, stays as it was, with the time since when.
func settle(before *cluster.Baseline, seen Seen, observedAt *time.Time) *cluster.Baseline {
	if before == nil || seen.State == nil || before.ID != seen.State.ID {
		return seen.State
	}
	after := *seen.State
	if after.Configs == nil && before.Configs != nil {
		after.Configs, after.Since = before.Configs, cmp.Or(before.Since, observedAt)
	}
	if seen.Moving {
		after.Replicas = slices.Clone(after.Replicas)
		copy(after.Replicas, before.Replicas)
		if !slices.EqualFunc(after.Replicas, seen.State.Replicas, slices.Equal) {
			after.Since = cmp.Or(before.Since, observedAt)
		}
	}
	return &after
}

func events(name string, before, after *cluster.Baseline) []change.Event {
	event := func(kind change.EventType, summary string, diff []change.Diff) []change.Event {
		return []change.Event{{Type: kind, Summary: name + ": " + summary, Diff: diff}}
	}
	switch {
	case before == nil:
		return event(change.TopicCreated, "created", fields.Compare(nil, flatten(after, 0)))
	case after == nil:
		return event(change.TopicDeleted, "deleted", fields.Compare(flatten(before, 0), nil))
	case before.ID != after.ID:
		return append(events(name, before, nil), events(name, nil, after)...)
	}
	diff := Diff(before, after)
	if len(diff) == 0 {
		return nil
	}
	phrases := fields.DescribeDiff(diff)
	if len(phrases) > fieldsInSummary {
		phrases = append(phrases[:fieldsInSummary], "and more")
	}
	return event(change.TopicUpdated, strings.Join(phrases, ", "), diff)
}

// Diff lists how one topic differs between two baselines.
func Diff(before, after *cluster.Baseline) []change.Diff {
	if before.Configs == nil { // the first sight of its configs is no change
		before = &cluster.Baseline{Replicas: before.Replicas, Configs: after.Configs}
	}
	shared := min(len(before.Replicas), len(after.Replicas))
	return fields.Compare(flatten(before, shared), flatten(after, shared))
}

// flatten returns the fields of a baseline, with the replicas of its first partitions.
func flatten(b *cluster.Baseline, partitions int) change.Fields {
	topic := cluster.Topic{Configs: cluster.Configs{Overrides: b.Configs}}
	for _, replicas := range b.Replicas {
		topic.Partitions = append(topic.Partitions, cluster.Partition{Replicas: replicas})
	}
	flat := change.Flatten(topic)
	for i, replicas := range b.Replicas[:partitions] {
		flat[change.PartitionField(change.ReplicasPrefix, int32(i))] = change.BrokerList(replicas)
	}
	return flat
}
