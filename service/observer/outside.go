package observer

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/service/baseline"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

// differences is the topics that are not as the history left them.
type differences struct {
	topics     []baseline.Seen
	position   int64 // of the history, before they were read
	firstSight bool
	unsettled  bool // some are left for the next look
}

// compareTopics finds what differs from the baselines in the snapshot, and confirms it live.
func (o *Observer) compareTopics(ctx context.Context, snapshot *inventory.Snapshot) (d differences, err error) {
	sight, err := o.store.Sight(ctx, o.cluster)
	if err != nil {
		return d, err
	}
	if sight.ClusterID != snapshot.ClusterID {
		d = differences{position: snapshot.Position(), firstSight: true}
		for _, entry := range snapshot.Topics {
			d.topics = append(d.topics, baseline.Seen{Name: entry.Name, State: entry.Baseline()})
		}
		return d, nil
	}
	fingerprints, err := o.store.Fingerprints(ctx, o.cluster)
	if err != nil {
		return d, err
	}
	var suspects []string
	for _, entry := range snapshot.Topics {
		if fingerprints[entry.Name] != entry.Baseline().Fingerprint() {
			suspects = append(suspects, entry.Name)
		}
		delete(fingerprints, entry.Name)
	}
	for name := range fingerprints {
		suspects = append(suspects, name)
	}
	if len(suspects) == 0 {
		return d, nil
	}
	slices.Sort(suspects)
	if d.position, err = o.store.Position(ctx); err != nil {
		return d, err
	}
	d.topics, d.unsettled, err = o.confirm(ctx, snapshot, suspects)
	return d, err
}

// confirm reads the topics by name on every broker, and returns those on which all agree.
func (o *Observer) confirm(ctx context.Context, snapshot *inventory.Snapshot, names []string) (confirmed []baseline.Seen, unsettled bool, err error) {
	// Asked before and after, since a move can end, or begin, between any two reads.
	movingBefore, err := o.inventory.Moving(ctx)
	if err != nil {
		return nil, false, err
	}
	facts, err := o.inventory.Facts(ctx, plan.Needs{Topics: names})
	if err != nil || facts.View.ClusterID != snapshot.ClusterID {
		return nil, true, err
	}
	all, err := o.inventory.OnEveryBroker(ctx, facts, names)
	if err != nil {
		return nil, false, err
	}
	movingAfter, err := o.inventory.Moving(ctx)
	if err != nil {
		return nil, false, err
	}
	disputed := inventory.Disputed(all, names)
	for _, name := range names {
		topic, _ := facts.View.Topic(name)
		// Where Kafka does not list moves, a replica out of sync is the only sign of one.
		moving := movingBefore[name] || movingAfter[name] || movingAfter == nil && slices.ContainsFunc(topic.Partitions, cluster.Partition.UnderReplicated)
		seen, readable := baseline.In(facts.View, name, moving)
		if unsettled = unsettled || disputed[name]; readable && !disputed[name] {
			confirmed = append(confirmed, seen)
		}
	}
	return confirmed, unsettled, nil
}

// recordTopics leaves out the topics that a change has touched since they were read: those differences may be ours.
// It reports whether nothing is left for the next look.
func (o *Observer) recordTopics(ctx context.Context, tx *store.Tx, clusterID string, d differences) (settled bool, err error) {
	if len(d.topics) == 0 && !d.firstSight {
		return !d.unsettled, nil
	}
	inFlux, err := tx.TopicsInFlux(ctx, o.cluster, d.position)
	if err != nil {
		return false, err
	}
	quiet := slices.DeleteFunc(slices.Clone(d.topics), func(seen baseline.Seen) bool { return inFlux[seen.Name] })
	if !d.firstSight {
		return !d.unsettled && len(quiet) == len(d.topics), baseline.Reconcile(ctx, tx, o.cluster, clusterID, quiet)
	}
	if err := tx.StartBaselines(ctx, o.cluster, clusterID); err != nil {
		return false, err
	}
	first := make(map[string]*cluster.Baseline, len(quiet))
	for _, seen := range quiet {
		first[seen.Name] = seen.State
	}
	return true, tx.SaveBaselines(ctx, o.cluster, first)
}
