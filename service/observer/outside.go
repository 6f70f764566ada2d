package observer

import (
	"context"
	"math"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/baseline"
	"github.com/topicgate/topicgate/service/internal/brokers"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/store"
)

// baselinesPerStatement bounds the memory that the first sight of a large cluster takes.
const baselinesPerStatement = 2000

// differences is the topics that are not as the history left them.
type differences struct {
	topics     []baseline.Seen
	unsure     []string // unreadable, or disputed by the brokers
	position   int64    // of the history, before they were read
	firstSight bool     // every topic of the snapshot is new, and none is listed here
	replaced   bool     // the baselines are of another Kafka cluster
}

// compareTopics finds what differs from the baselines in the snapshot, and confirms it live.
func (o *Observer) compareTopics(ctx context.Context, snapshot *inventory.Snapshot, sight store.Sight) (d differences, err error) {
	if sight.ClusterID != snapshot.ClusterID {
		return differences{position: snapshot.Position(), firstSight: true, replaced: sight.ClusterID != ""}, nil
	}
	var suspects []string
	for _, entry := range snapshot.Topics {
		if !o.known.HasBaseline(entry.Name, entry.Baseline()) {
			suspects = append(suspects, entry.Name)
		}
	}
	// If every baseline has found its topic, none can be of a topic that is gone.
	if matched := len(snapshot.Topics) - len(suspects); matched < o.known.TopicCount() {
		for name := range o.known.Topics() {
			if snapshot.Topic(name) == nil {
				suspects = append(suspects, name)
			}
		}
	}
	if len(suspects) == 0 {
		return d, nil
	}
	slices.Sort(suspects)
	if d.position, err = o.store.Position(ctx); err != nil {
		return d, err
	}
	d.topics, d.unsure, err = o.confirm(ctx, snapshot, suspects)
	return d, err
}

// confirm reads the topics by name on every broker. It returns those on which all agree, and names the rest.
func (o *Observer) confirm(ctx context.Context, snapshot *inventory.Snapshot, names []string) (confirmed []baseline.Seen, unsure []string, err error) {
	// Asked before and after, since a move can end, or begin, between any two reads.
	movingBefore, err := o.inventory.Brokers.Moving(ctx)
	if err != nil {
		return nil, nil, err
	}
	facts, err := o.inventory.Live.Read(ctx, resource.Needs{Topics: names})
	if err != nil || facts.View.ClusterID != snapshot.ClusterID {
		return nil, names, err
	}
	all, err := o.inventory.Brokers.OnEveryBroker(ctx, facts, names)
	if err != nil {
		return nil, nil, err
	}
	movingAfter, err := o.inventory.Brokers.Moving(ctx)
	if err != nil {
		return nil, nil, err
	}
	disputed := brokers.Disputed(all, names)
	for _, name := range names {
		moving := movingBefore[name] || movingAfter[name] || mayBeMoving(facts.View, name, movingAfter != nil)
		if seen, readable := baseline.In(facts.View, name, moving); readable && !disputed[name] {
			confirmed = append(confirmed, seen)
		} else {
			unsure = append(unsure, name)
		}
	}
	return confirmed, unsure, nil
}

// mayBeMoving goes by replicas that are out of sync. Where Kafka does not list moves, those are the only sign of one.
// Where it does, the brokers show a move's end later than the list does, so a live replica that lags still counts.
func mayBeMoving(view cluster.View, name string, listed bool) bool {
	topic, _ := view.Topic(name)
	return slices.ContainsFunc(topic.Partitions, func(p cluster.Partition) bool {
		return p.UnderReplicated() && (!listed || slices.ContainsFunc(view.Brokers, func(live cluster.Broker) bool {
			return slices.Contains(p.Replicas, live.ID) && !slices.Contains(p.ISR, live.ID)
		}))
	})
}

// recordTopics postpones the topics that a change has touched since they were read: those differences may be ours.
// It reports whether every topic that is left for the next look has kept the start of its window.
func (o *Observer) recordTopics(ctx context.Context, tx *store.Tx, snapshot *inventory.Snapshot, d differences) (settled bool, err error) {
	if len(d.topics)+len(d.unsure) == 0 && !d.firstSight {
		return true, nil
	}
	inFlux, err := tx.TopicsInFlux(ctx, o.cluster, d.position)
	if err != nil {
		return false, err
	}
	if d.firstSight {
		return true, o.recordFirstSight(ctx, tx, snapshot, d, inFlux)
	}
	var quiet []baseline.Seen
	for _, seen := range d.topics {
		if inFlux[seen.Name] {
			d.unsure = append(d.unsure, seen.Name)
		} else {
			quiet = append(quiet, seen)
		}
	}
	unnoted, err := baseline.Postpone(ctx, tx, o.cluster, d.unsure)
	if err != nil {
		return false, err
	}
	return len(unnoted) == 0, baseline.Reconcile(ctx, tx, o.cluster, snapshot.ClusterID, quiet)
}

// recordFirstSight gives every topic a baseline, for one without would later count as created outside.
// What the executor has saved meanwhile is newer than the snapshot, and stays.
func (o *Observer) recordFirstSight(ctx context.Context, tx *store.Tx, snapshot *inventory.Snapshot, d differences, inFlux map[string]bool) error {
	written, err := tx.TopicsChanged(ctx, o.cluster, d.position, math.MaxInt64)
	// Starting on another cluster puts aside all baselines, so that waits for a snapshot with these writes in it.
	if err != nil || d.replaced && len(written) > 0 {
		return err
	}
	if err := tx.StartBaselines(ctx, o.cluster, snapshot.ClusterID); err != nil {
		return err
	}
	saved, err := tx.Fingerprints(ctx, o.cluster)
	if err != nil {
		return err
	}
	slices.Sort(written)
	for entries := range slices.Chunk(snapshot.Topics, baselinesPerStatement) {
		first := make(map[string]*cluster.Baseline, len(entries))
		for _, entry := range entries {
			_, wasWritten := slices.BinarySearch(written, entry.Name)
			if !wasWritten && (!inFlux[entry.Name] || saved[entry.Name] == "") {
				first[entry.Name] = entry.Baseline()
			}
		}
		if err := tx.SaveBaselines(ctx, o.cluster, first); err != nil {
			return err
		}
	}
	return nil
}
