package inventory

import (
	"reflect"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// read is what a refresh has of the topics a and b, all of it newly allocated.
type read struct {
	topics []cluster.Topic
	sizes  cluster.ReplicaSizes
	next   *Snapshot
}

func newRead() read {
	r := read{next: &Snapshot{}, sizes: cluster.ReplicaSizes{Directories: map[int32][]cluster.Directory{1: nil, 2: nil}}}
	r.next.env.Brokers = 2
	for _, name := range []string{"a", "b"} {
		r.topics = append(r.topics, cluster.Topic{
			Name:       name,
			ID:         "id-" + name,
			Partitions: []cluster.Partition{{Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1, 2}}},
			Configs:    cluster.Configs{Overrides: map[string]string{"retention.ms": "86400000"}},
			Class:      cluster.Class{Kind: cluster.Application},
		})
		r.sizes.Topics = append(r.sizes.Topics, cluster.TopicSizes{cluster.Known(10), cluster.Known(10)})
	}
	return r
}

func (r read) entriesAfter(previous *Snapshot) []*Entry {
	earlier := previous.counterparts(r.topics)
	shareLayouts(r.topics, earlier)
	return r.next.entriesOf(r.topics, r.sizes, logReading{}, earlier)
}

func TestOnlyATopicThatIsAsItWasKeepsItsEntry(t *testing.T) {
	previous := &Snapshot{Topics: newRead().entriesAfter(&Snapshot{})}
	for name, edit := range map[string]func(*cluster.Topic, cluster.TopicSizes){
		"recreated":   func(b *cluster.Topic, _ cluster.TopicSizes) { b.ID = "another" },
		"new leader":  func(b *cluster.Topic, _ cluster.TopicSizes) { b.Partitions[0].Leader = 2 },
		"reordered":   func(b *cluster.Topic, _ cluster.TopicSizes) { b.Partitions[0].Replicas = []int32{2, 1} },
		"out of sync": func(b *cluster.Topic, _ cluster.TopicSizes) { b.Partitions[0].ISR = []int32{1} },
		"config":      func(b *cluster.Topic, _ cluster.TopicSizes) { b.Configs.Overrides["retention.ms"] = "86400001" },
		"owner":       func(b *cluster.Topic, _ cluster.TopicSizes) { b.Metadata.Owner = "payments" },
		"grown":       func(_ *cluster.Topic, sizes cluster.TopicSizes) { sizes[1] = cluster.Known(11) },
	} {
		r, afresh := newRead(), newRead()
		edit(&r.topics[1], r.sizes.Topics[1])
		edit(&afresh.topics[1], afresh.sizes.Topics[1])
		entries := r.entriesAfter(previous)
		if entries[0] != previous.Topics[0] || entries[1] == previous.Topics[1] {
			t.Errorf("%s: want the entry of a kept, and that of b replaced", name)
		}
		if want := afresh.entriesAfter(&Snapshot{}); !reflect.DeepEqual(entries, want) {
			t.Errorf("%s: got %+v, and without an earlier snapshot %+v", name, entries[1], want[1])
		}
	}
}

// A field that equals left out would stay as it first was, for as long as nothing else about its topic changed.
func TestEqualsComparesEveryFieldOfAnEntry(t *testing.T) {
	edits := map[string]func(*Entry){
		"Subject":               func(e *Entry) { e.Team = "other" },
		"Size":                  func(e *Entry) { e.Size.Behind++ },
		"Findings":              func(e *Entry) { e.Findings = make([]change.Finding, 1) },
		"Undecided":             func(e *Entry) { e.Undecided = []string{"code"} },
		"onDisks":               func(e *Entry) { e.onDisks = []brokerBytes{{1, 1}} },
		"TransactionAgeUnknown": func(e *Entry) { e.TransactionAgeUnknown = true },
	}
	for field := range reflect.TypeFor[Entry]().Fields() {
		edited := &Entry{}
		if edit := edits[field.Name]; edit != nil {
			edit(edited)
		}
		if field.Name != "Listed" && edited.equals(&Entry{}) {
			t.Errorf("equals does not compare %s", field.Name)
		}
	}
	if fields := reflect.TypeFor[cluster.Partition]().NumField(); fields != 4 {
		t.Errorf("a partition has %d fields, and samePartition compares 4", fields)
	}
}
