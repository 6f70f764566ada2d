package inventory

import (
	"maps"
	"reflect"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

// The last read stays in use while the next is made, and most of a large cluster is the same in both.
// So the next takes over whatever is equal, and its own copy can be freed at once.

// counterparts returns the snapshot's entry for each of the topics, which are sorted by name. It is nil for a new topic.
func (s *Snapshot) counterparts(topics []cluster.Topic) []*Entry {
	found := make([]*Entry, len(topics))
	rest := s.Topics
	for i := range topics {
		for len(rest) > 0 && rest[0].Name < topics[i].Name {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].Name == topics[i].Name && rest[0].ID == topics[i].ID {
			found[i] = rest[0]
		}
	}
	return found
}

// shareLayouts has each topic use the name, the id and, if they are equal, the partitions of its counterpart.
func shareLayouts(topics []cluster.Topic, counterparts []*Entry) {
	for i, earlier := range counterparts {
		if earlier == nil {
			continue
		}
		topics[i].Name, topics[i].ID = earlier.Name, earlier.ID
		if slices.EqualFunc(topics[i].Partitions, earlier.Partitions, samePartition) {
			topics[i].Partitions = earlier.Partitions
		}
	}
}

func samePartition(a, b cluster.Partition) bool {
	return a.ID == b.ID && a.Leader == b.Leader && slices.Equal(a.Replicas, b.Replicas) && slices.Equal(a.ISR, b.ISR)
}

// entriesOf returns an entry for each topic. A topic that is as it was keeps its counterpart, which has its JSON already.
// The entries of special topics are always new, and are left to be audited, since their rules need more reads.
func (s *Snapshot) entriesOf(topics []cluster.Topic, sizes cluster.ReplicaSizes, logs logReading, counterparts []*Entry) []*Entry {
	entries := make([]*Entry, len(topics))
	draft := &Entry{}
	for i, topic := range topics {
		*draft = Entry{Subject: rules.Subject{Topic: topic}}
		draft.setSizes(sizes, i)
		logs.addTo(draft)
		if !topic.Class.Kind.Special() {
			draft.audit(s.env, s.Access())
			if draft.equals(counterparts[i]) {
				entries[i] = counterparts[i]
				continue
			}
		}
		entries[i], draft = draft, &Entry{}
	}
	return entries
}

// equals compares all but the JSON. The other entry may be nil.
func (e *Entry) equals(other *Entry) bool {
	return other != nil &&
		e.Size == other.Size &&
		e.TransactionAgeUnknown == other.TransactionAgeUnknown &&
		slices.Equal(e.onDisks, other.onDisks) &&
		slices.Equal(e.Undecided, other.Undecided) &&
		reflect.DeepEqual(&e.Subject, &other.Subject) &&
		reflect.DeepEqual(&e.Findings, &other.Findings)
}

// shareWith has a group use the topics and the commits that the activity holds of it, where those are equal.
func (a *Activity) shareWith(group *cluster.Group) {
	earlier, known := a.group(group.Name)
	if !known {
		return
	}
	if len(group.Topics) > 0 && slices.Equal(group.Topics, earlier.Topics) {
		group.Topics = earlier.Topics
	}
	if len(group.Committed) > 0 && maps.Equal(group.Committed, earlier.Committed) {
		group.Committed = earlier.Committed
	}
}
