// Package facts reads live what a plan is made from, and what it is checked against before each write.
package facts

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/brokers"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/service/rules"
)

// Kafka is the part of a Kafka client that a Reader takes, besides what the resources do.
type Kafka interface {
	Defaults(ctx context.Context, probe string) (cluster.Defaults, error)
}

// Topics is what the cluster's inventory knows, or can find out, about its topics.
type Topics interface {
	// Describe reads topics live.
	Describe(ctx context.Context, names []string) (cluster.View, error)
	// AddNotes adds their teams, and what PostgreSQL holds about them.
	AddNotes(ctx context.Context, view cluster.View) error
	// Colliding lists the topics of the snapshot whose names Kafka holds to be the same as one of these.
	Colliding(names []string) []string
	// Load counts the snapshot's replicas on each broker.
	Load() map[int32]int
	// Examine sets the classes of the topics, and returns what else the guards ask for.
	Examine(ctx context.Context, view cluster.View, topics []cluster.Topic, guards Guards) (rules.Env, map[string]cluster.Usage)
	// Keys reads whether the records of classified topics have keys.
	Keys(ctx context.Context, topics []cluster.Topic) map[string]cluster.Keys
}

// Reader reads one cluster live. It keeps nothing.
type Reader struct {
	Kafka   Kafka
	Topics  Topics
	Brokers *brokers.Reader
	Readers resource.Readers
}

// Read returns the facts that are needed. Topics come last, because the other resources can name more of them.
func (r *Reader) Read(ctx context.Context, needs resource.Needs) (resource.Facts, error) {
	var facts resource.Facts
	for _, each := range table.All.Types {
		if each.Read == nil {
			continue
		}
		if err := each.Read(ctx, r.Readers, &needs, &facts); err != nil {
			return resource.Facts{}, r.Brokers.Unavailable(err)
		}
	}
	if err := r.readTopics(ctx, needs, &facts); err != nil {
		return resource.Facts{}, err
	}
	return facts, nil
}

func (r *Reader) readTopics(ctx context.Context, needs resource.Needs, into *resource.Facts) (err error) {
	names := needs.Topics
	if len(needs.Creating) > 0 {
		// The snapshot only suggests the collisions. The live read confirms them, and the broker catches any that it missed.
		names = resource.Distinct(slices.Concat(names, r.Topics.Colliding(needs.Creating)))
	}
	if into.View, err = r.Topics.Describe(ctx, names); err != nil {
		return err
	}
	if !needs.OnlyKafka {
		if err := r.Topics.AddNotes(ctx, into.View); err != nil {
			return err
		}
	}
	r.readLogs(ctx, needs, into)
	if probe, needed := probeName(needs, into.View); needed {
		if into.Defaults, err = r.Kafka.Defaults(ctx, probe); err != nil {
			return r.Brokers.Unavailable(err)
		}
	}
	if anyExists(into.View, needs.Growing) {
		if err := r.Brokers.AddMoves(ctx, into); err != nil {
			return err
		}
		into.Load = r.Topics.Load()
	}
	if needs.Brokers.Targets || needs.Brokers.Layout || anyGains(into.View, needs.Brokers.Factors) {
		if into.Targets, err = resource.ReadTargets(ctx, r.Readers, into.View.Brokers); err != nil {
			return err
		}
	}
	return r.readSupport(ctx, needs, into)
}

// anyGains reports whether one of the topics has fewer replicas than it is to have.
func anyGains(view cluster.View, factors map[string]int32) bool {
	for name, factor := range factors {
		if topic, exists := view.Topic(name); exists && topic.ReplicationFactor() < factor {
			return true
		}
	}
	return false
}

// readLogs leaves out the partitions that do not answer. They stay unknown, which the planner reports.
func (r *Reader) readLogs(ctx context.Context, needs resource.Needs, into *resource.Facts) {
	topics := resource.Narrow(into.View, needs.Logs).Topics
	if len(topics) == 0 {
		return
	}
	into.AtTime = map[int64]map[cluster.TopicPartition]int64{}
	for _, at := range needs.Times {
		into.AtTime[at.UnixMilli()], _ = r.Readers.Topics.OffsetsAt(ctx, topics, at)
	}
	into.Logs, _ = r.Readers.Topics.Offsets(ctx, topics)
}

func anyExists(view cluster.View, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, exists := view.Topic(name)
		return exists
	})
}

// probeName picks an unused name with which to ask for the defaults. It stays close to the
// request's own names, since the service's ACLs may cover only a prefix.
func probeName(needs resource.Needs, view cluster.View) (string, bool) {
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
