package inventory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/rules"
)

// Detail is one topic, read live.
type Detail struct {
	*Entry
	ClusterID string
	SizesAsOf time.Time
	Unknown   []cluster.Unknown
}

// Topic reads a topic live; nil if it does not exist. Sizes cost the brokers a walk over all their
// logs, so they come from the snapshot unless fresh is set or the topic is newer than it.
func (inv *Inventory) Topic(ctx context.Context, name string, fresh bool) (*Detail, error) {
	view, err := inv.lookUp(ctx, name)
	if err != nil || len(view.Topics) == 0 {
		return nil, err
	}
	snapshot := inv.snapshot.Load()
	topic := view.Topics[0]
	detail := &Detail{Entry: withFiguresOf(topic, snapshot.Topic(name)), ClusterID: view.ClusterID, SizesAsOf: snapshot.AsOf}
	sizesUnknown := snapshot.SizesUnknown

	var logs logReading
	var reads sync.WaitGroup
	reads.Go(func() {
		logs = inv.readLogs(ctx, view)
		logs.transactions = inv.nameProducers(ctx, view, logs.transactions)
	})
	if fresh || len(detail.Sizes) != len(topic.Partitions) {
		reads.Go(func() {
			detail.SizesAsOf = time.Now()
			sizes, err := inv.kafka.ReplicaSizes(ctx, view)
			detail.setSizes(sizes, 0)
			sizesUnknown = reason(err)
		})
	}
	noted := []cluster.Topic{topic}
	err = inv.addNotes(ctx, cluster.View{ClusterID: view.ClusterID, Topics: noted})
	reads.Wait()
	if err != nil {
		return nil, err
	}
	detail.setOffsets(logs.offsets)
	logs.addTo(detail.Entry)
	if slices.ContainsFunc(detail.Offsets, func(log cluster.Range) bool { return log.End.Value > log.Start.Value }) {
		inv.sampler.look(ctx, noted, false)
	}
	groups := snapshot.groups
	if fresh || snapshot.Topic(name) == nil {
		groups = inv.readGroups(ctx, view, ownersOf(noted))
	}
	inv.classify(ctx, view.ClusterID, noted, groups)
	detail.Topic = noted[0]
	detail.audit(snapshot.envFor(view), snapshot.Access())

	detail.Unknown = Gaps([]*Entry{detail.Entry}, sizesUnknown)
	note := func(unknown func(cluster.Range) bool, fields ...string) {
		for _, field := range fields {
			if slices.ContainsFunc(detail.Offsets, unknown) {
				detail.Unknown = append(detail.Unknown, cluster.Unknown{Field: field, Reason: reason(logs.offsetsErr)})
			}
		}
	}
	note(func(log cluster.Range) bool { return !log.Length().Known }, "start_offset", "end_offset")
	note(func(log cluster.Range) bool { return !log.Stable.Known }, "stable_offset")
	return detail, nil
}

// lookUp reads one topic. The view is without it only if Kafka says that it does not exist.
func (inv *Inventory) lookUp(ctx context.Context, name string) (cluster.View, error) {
	view, err := inv.describe(ctx, []string{name})
	switch unreadable := view.Unreadable[name]; {
	case unreadable == nil:
		return view, err
	case cluster.IsDenied(unreadable):
		return view, problem.KafkaDenied.New("Kafka does not say whether %s exists: %s; give the service's Kafka user Describe on it", name, unreadable)
	default:
		return view, inv.Brokers.Unavailable(unreadable)
	}
}

// envFor returns the rules' surroundings for topics that were read live.
func (s *Snapshot) envFor(view cluster.View) rules.Env {
	env := s.env
	env.Brokers = max(env.Brokers, countBrokers(view))
	return env
}

// Gaps names the fields of these topics that are unknown.
func Gaps(entries []*Entry, sizesUnknown string) []cluster.Unknown {
	var gaps []cluster.Unknown
	note := func(unknown bool, reason string, fields ...string) {
		for _, field := range fields {
			if unknown && !slices.ContainsFunc(gaps, func(gap cluster.Unknown) bool { return gap.Field == field }) {
				gaps = append(gaps, cluster.Unknown{Field: field, Reason: reason})
			}
		}
	}
	sizesUnknown = cmp.Or(sizesUnknown, "not measured yet, or a replica is away; ask with fresh=true")
	for _, entry := range entries {
		note(!entry.Size.Leader.Known, sizesUnknown, "size_bytes")
		note(!entry.Size.Total.Known, sizesUnknown, "disk_bytes")
		note(entry.Class.Doubt != "", entry.Class.Doubt, "kind")
		note(entry.Configs.Unknown != "", entry.Configs.Unknown, "configs", "effective_configs", "cleanup_policy")
	}
	return gaps
}
