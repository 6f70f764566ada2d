package movement

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

type seenGroup struct {
	cluster.Group
	look *Look // shared by all the groups of that look
}

// Commits follows the commits of groups, to find readers that are no members.
type Commits struct {
	shared shared

	mu    sync.Mutex
	seen  map[string]*seenGroup
	moved map[string]time.Time // by commitKey
}

// NewCommits returns one that has seen nothing.
func NewCommits(db Store, log *slog.Logger) *Commits {
	return &Commits{
		shared: shared{store: db, log: log, kind: "commits", keep: cluster.CommitsLive},
		seen:   map[string]*seenGroup{},
		moved:  map[string]time.Time{},
	}
}

// commitKey is a hash because PostgreSQL cannot index every name that Kafka takes for a group.
func commitKey(group, topic string) string {
	sum := sha256.Sum256([]byte(topic + "/" + group))
	return hex.EncodeToString(sum[:16])
}

// followed leaves out share groups, whose offsets the brokers move themselves.
func followed(group cluster.Group) bool {
	return group.Described && group.Unknown == "" && group.Type != cluster.ShareGroup
}

// difference is where a group's commits differ from those of an earlier look.
type difference struct {
	earlier    *seenGroup
	now        cluster.Group
	partitions []cluster.TopicPartition
}

// See takes a look at some groups, and sets their Moved and MovedUnknown.
func (c *Commits) See(ctx context.Context, look Look, groups []cluster.Group) {
	var unsettled map[string][]string
	var err error
	if differences := c.compare(look, groups); len(differences) > 0 {
		// Without the database our own resets cannot be told apart. The earlier look then stays, for the next to compare with.
		var own ownWrites
		if own, err = readOwnWrites(ctx, c.shared.store, look, differences); err == nil {
			var moved map[string]time.Time
			moved, unsettled = c.settle(look, differences, own)
			c.shared.save(ctx, look, moved)
		}
	}
	var stored map[string]time.Time
	if err == nil && slices.ContainsFunc(groups, func(g cluster.Group) bool { return len(g.Committed) > 0 }) {
		stored, err = c.shared.load(ctx, look.Cluster.ID, nil)
	}
	c.mark(groups, stored, look.Ended)
	for i, group := range groups {
		groups[i].MovedUnknown = unsettled[group.Name]
		if err != nil && len(group.Committed) > 0 {
			groups[i].MovedUnknown = slices.DeleteFunc(slices.Clone(group.Topics), group.Reads)
		}
	}
}

// compare returns the groups whose commits have moved, and remembers the others.
func (c *Commits) compare(look Look, groups []cluster.Group) (differences []difference) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, group := range groups {
		earlier := c.seen[group.Name]
		if !followed(group) || earlier != nil && !look.follows(*earlier.look) {
			continue
		}
		if moved := movedWithoutMember(earlier, group); len(moved) > 0 {
			differences = append(differences, difference{earlier, group, moved})
		} else {
			c.seen[group.Name] = &seenGroup{group, &look}
		}
	}
	return differences
}

// movedWithoutMember leaves out what members have committed: they are seen directly, and once they have left, nobody reads.
// It also leaves out a topic that is new to the group, since that is the first look at it.
func movedWithoutMember(earlier *seenGroup, now cluster.Group) (moved []cluster.TopicPartition) {
	if earlier == nil {
		return nil
	}
	counts := map[string]bool{}
	for partition, offset := range now.Committed {
		if before, had := earlier.Committed[partition]; had && before == offset {
			continue
		}
		topic := partition.Topic
		if _, decided := counts[topic]; !decided {
			counts[topic] = slices.Contains(earlier.Topics, topic) && !earlier.Reads(topic) && !now.Reads(topic)
		}
		if counts[topic] {
			moved = append(moved, partition)
		}
	}
	return moved
}

// settle notes and returns the movements that Topicgate did not make. unsettled holds, by group, the topics of which that cannot be told yet.
func (c *Commits) settle(look Look, differences []difference, own ownWrites) (moved map[string]time.Time, unsettled map[string][]string) {
	moved, unsettled = map[string]time.Time{}, map[string][]string{}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range differences {
		var topics []string
		for _, partition := range d.partitions {
			if !own.wrote(d.now, partition) && !slices.Contains(topics, partition.Topic) {
				topics = append(topics, partition.Topic)
			}
		}
		if len(topics) > 0 && own.isWriting(d.now.Name) {
			unsettled[d.now.Name] = topics // the reset is not in the history yet
			continue
		}
		for _, topic := range topics {
			key := commitKey(d.now.Name, topic)
			c.moved[key], moved[key] = later(c.moved[key], look.Ended), look.Ended
		}
		if c.seen[d.now.Name] == d.earlier {
			c.seen[d.now.Name] = &seenGroup{d.now, &look}
		}
	}
	return moved, unsettled
}

func (c *Commits) mark(groups []cluster.Group, stored map[string]time.Time, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, at := range stored {
		c.moved[key] = later(c.moved[key], at)
	}
	maps.DeleteFunc(c.moved, func(_ string, at time.Time) bool { return now.Sub(at) > cluster.CommitsLive })
	if len(c.moved) == 0 {
		return
	}
	for i, group := range groups {
		moved := map[string]time.Time{}
		for _, topic := range group.Topics {
			if at, found := c.moved[commitKey(group.Name, topic)]; found {
				moved[topic] = at
			}
		}
		if len(moved) > 0 {
			groups[i].Moved = moved
		}
	}
}

// Keep forgets the groups that no longer exist.
func (c *Commits) Keep(exists func(group string) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.seen, func(name string, _ *seenGroup) bool { return !exists(name) })
}
