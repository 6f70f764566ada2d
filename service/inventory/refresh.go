package inventory

import (
	"context"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/classify"
	"github.com/topicgate/topicgate/service/rules"
	"github.com/topicgate/topicgate/store"
)

const (
	retryWhileAway = 2 * time.Second
	resumeSampling = 5 * time.Second
	quorumPatience = 2 * time.Second
	readTimeout    = 2 * time.Minute
)

// Run renews the snapshot until the context ends.
func (inv *Inventory) Run(ctx context.Context) {
	var connect sync.WaitGroup
	defer connect.Wait()
	connect.Go(func() { inv.connectReads.run(ctx, inv.readConnectClusters) })
	inv.reads.run(ctx, func(ctx context.Context) (time.Duration, error) {
		if err := inv.refresh(ctx); err != nil {
			return min(inv.Config.Refresh, retryWhileAway), err
		}
		if inv.snapshot.Load().Unsampled > 0 {
			return min(inv.Config.Refresh, resumeSampling), nil
		}
		return inv.Config.Refresh, nil
	})
}

// refresh keeps the last snapshot, marked stale, when the read fails.
func (inv *Inventory) refresh(parent context.Context) error {
	ctx, cancel := context.WithTimeout(parent, readTimeout)
	defer cancel()
	next, err := inv.readAll(ctx)

	if lockErr := inv.lock(parent); lockErr != nil {
		return lockErr
	}
	defer inv.unlock()
	previous := inv.snapshot.Load()
	if err == nil && !next.Head().Covers(previous.headOn(next.ClusterID)) {
		// A change was applied during the read, and the snapshot in use already shows it.
		next, err = inv.advance(ctx, next)
	}
	if err != nil {
		inv.markStale(previous, err)
		return err
	}
	if previous.Stale() || previous.Empty() {
		inv.log.Info("read the cluster", "cluster_id", next.ClusterID, "brokers", len(next.Brokers), "topics", len(next.Topics))
	}
	inv.publish(next)
	return nil
}

func (inv *Inventory) markStale(current *Snapshot, cause error) {
	if !current.Stale() {
		inv.log.Warn("cannot read the cluster; trying again", "error", cause)
	}
	stale := *current
	stale.Failure = cause
	inv.snapshot.Store(&stale)
}

func (inv *Inventory) readAll(ctx context.Context) (*Snapshot, error) {
	previous := inv.snapshot.Load()
	// Taken first: whatever the history holds up to here is on the brokers before they are read.
	head, databaseErr := inv.store.Head(ctx, inv.storeCluster(previous.ClusterID))
	began := time.Now()
	view, err := inv.kafka.Metadata(ctx, anyBroker, nil)
	if err != nil {
		return nil, inv.Brokers.Unavailable(err)
	}
	earlier := previous.counterparts(view.Topics)
	shareLayouts(view.Topics, earlier)
	next := &Snapshot{ClusterID: view.ClusterID, Brokers: view.Brokers, Unreadable: view.Unreadable, AsOf: began, position: head.Position, env: inv.bareEnv()}
	if view.ClusterID != previous.ClusterID && databaseErr == nil {
		head, databaseErr = inv.store.Head(ctx, inv.storeCluster(view.ClusterID)) // sources go by an id that is known only now
	}
	next.sources = head.Sources
	sizes, logs, fenced := inv.readSurroundings(ctx, view, next)
	var memory store.BrokerMemory
	if databaseErr == nil {
		inv.addTeams(view.Topics)
		databaseErr = inv.notes.Fill(ctx, inv.store.Queries, inv.storeCluster(view.ClusterID), view.Topics)
	}
	if databaseErr == nil {
		memory, databaseErr = inv.store.BrokerMemory(ctx, inv.storeCluster(view.ClusterID))
	}
	if databaseErr != nil {
		if previous.Empty() {
			return nil, databaseErr
		}
		next.position = previous.position
		inv.addTeams(view.Topics)
		next.sources = previous.sources
		keepNotes(view.Topics, previous)
	}
	next.Unsampled = inv.sampler.survey(ctx, view.Topics, sizes.Topics)
	inv.classify(ctx, view.ClusterID, view.Topics, next.groups)

	entries := next.entriesOf(view.Topics, sizes, logs, earlier)
	special := only(entries, cluster.Kind.Special)
	inv.readSpecial(ctx, special, nil)
	for _, entry := range special {
		entry.audit(next.env, next.Access())
	}
	inv.findAbsent(ctx, next, previous, entries)
	next.setBrokers(entries, sizes, fenced, previous.addTo(memory, view.ClusterID))
	return next.withTopics(entries), nil
}

// bareEnv is what the rules know before anything is read. Policies hold from the start.
func (inv *Inventory) bareEnv() rules.Env {
	return rules.Env{Policies: inv.Config.Policies, Owners: inv.Config.Owners}
}

// readSurroundings reads, side by side, the parts that can fail without taking the snapshot down. The configs go into the view.
func (inv *Inventory) readSurroundings(ctx context.Context, view cluster.View, into *Snapshot) (sizes cluster.ReplicaSizes, logs logReading, fenced []cluster.Broker) {
	var reads sync.WaitGroup
	var configs []cluster.Configs
	reads.Go(func() { configs = inv.kafka.Configs(ctx, view.Topics) })
	reads.Go(func() {
		var err error
		sizes, err = inv.kafka.ReplicaSizes(ctx, view)
		into.Disks, into.SizesUnknown = sizes.Disks, reason(err)
	})
	reads.Go(func() {
		quick, cancel := context.WithTimeout(ctx, quorumPatience)
		defer cancel()
		quorum, err := inv.kafka.Quorum(quick)
		if into.QuorumUnknown = reason(err); err == nil {
			into.Quorum = &quorum
		}
	})
	reads.Go(func() {
		off, err := inv.kafka.CleanersOff(ctx, view.Brokers)
		into.env.CleanersOff, into.env.CleanersKnown = off, err == nil
	})
	reads.Go(func() {
		var err error
		fenced, err = inv.kafka.Fenced(ctx)
		into.FencedUnknown = reason(err)
	})
	reads.Go(func() { inv.readACLs(ctx, into) })
	reads.Go(func() { logs = inv.surveyLogs(ctx, view) })
	reads.Go(func() { into.groups = inv.readGroups(ctx, view, ownersOf(view.Topics)) })
	reads.Wait()
	for i := range configs {
		view.Topics[i].Configs = configs[i]
	}
	into.env.Brokers, into.env.Groups = countBrokers(view), into.groups.list
	if described := inv.activity.Load().Groups; len(described) > 0 {
		into.env.Groups = described
	}
	return sizes, logs, fenced
}

// countBrokers counts those that are down too, so that a restart changes no verdict on replication.
func countBrokers(view cluster.View) int {
	ids := map[int32]bool{}
	for _, broker := range view.Brokers {
		ids[broker.ID] = true
	}
	for _, topic := range view.Topics {
		for _, p := range topic.Partitions {
			if p.UnderReplicated() || p.Offline() {
				for _, id := range p.Replicas {
					ids[id] = true
				}
			}
		}
	}
	return len(ids)
}

func reason(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// keepNotes carries what Postgres holds over while it is away: nobody can change it meanwhile.
func keepNotes(topics []cluster.Topic, previous *Snapshot) {
	for i, topic := range topics {
		if earlier := previous.Topic(topic.Name); earlier != nil && earlier.ID == topic.ID {
			topics[i].File = earlier.File
			if topics[i].Metadata = earlier.Metadata; classify.WorthRemembering(earlier.Class) {
				topics[i].Class = earlier.Class
			}
		}
	}
}

func (inv *Inventory) lock(ctx context.Context) error {
	select {
	case inv.publishing <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (inv *Inventory) unlock() { <-inv.publishing }
