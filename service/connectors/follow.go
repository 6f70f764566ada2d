package connectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	followBytes = 256 << 20 // in one call; the next goes on from there
	followTime  = 20 * time.Second
	// followIdle is the pause after which a topic is read afresh, since compaction may have dropped tombstones unseen.
	followIdle = 10 * time.Minute
)

var errNoTopic = errors.New("it does not exist")

// followers keeps a state of type T for each topic that it is asked about, and reads only what is new.
type followers[T any] struct {
	apply func(*T, cluster.Record)

	mu      sync.Mutex
	byTopic map[string]*follower[T] // by name and id
}

type follower[T any] struct {
	asked time.Time     // guarded by the followers' mu
	turn  chan struct{} // a lock on the rest that can be given up on
	next  map[int32]int64
	state T
}

// read brings a topic's state up to date and lends it to use, which must keep no map of it.
func (f *followers[T]) read(ctx context.Context, kafka Kafka, name string, use func(*T)) error {
	ctx, cancel := context.WithTimeout(ctx, followTime)
	defer cancel()
	if err := f.catchUp(ctx, kafka, name, use); err != nil {
		return fmt.Errorf("cannot read the topic %s: %w", name, err)
	}
	return nil
}

func (f *followers[T]) catchUp(ctx context.Context, kafka Kafka, name string, use func(*T)) error {
	topic, err := lookUp(ctx, kafka, name)
	if err != nil {
		return err
	}
	own := f.of(topic)
	select {
	case own.turn <- struct{}{}:
		defer func() { <-own.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	next, complete, err := kafka.Read(ctx, topic, own.next, followBytes, func(record cluster.Record) { f.apply(&own.state, record) })
	if next != nil {
		own.next = next
	}
	if err != nil {
		if _, now := lookUp(ctx, kafka, name); errors.Is(now, errNoTopic) {
			return now // it was deleted meanwhile
		}
		return err
	}
	if !complete {
		return errors.New("it is too large to read at once; ask again to go on")
	}
	use(&own.state)
	return nil
}

func lookUp(ctx context.Context, kafka Kafka, name string) (cluster.Topic, error) {
	view, err := kafka.Metadata(ctx, anyBroker, []string{name})
	if topic, exists := view.Topic(name); err != nil || exists {
		return topic, err
	}
	return cluster.Topic{}, cmp.Or(view.Unreadable[name], errNoTopic)
}

func (f *followers[T]) of(topic cluster.Topic) *follower[T] {
	f.forgetIdle()
	f.mu.Lock()
	defer f.mu.Unlock()
	key := topic.Name + "/" + topic.ID
	if f.byTopic[key] == nil {
		put(&f.byTopic, key, &follower[T]{turn: make(chan struct{}, 1)}, false)
	}
	f.byTopic[key].asked = time.Now()
	return f.byTopic[key]
}

func (f *followers[T]) forgetIdle() {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.byTopic, func(_ string, own *follower[T]) bool { return time.Since(own.asked) > followIdle })
}

// put applies a record to a map that may be nil.
func put[K comparable, V any](m *map[K]V, key K, value V, tombstone bool) {
	if tombstone {
		delete(*m, key)
		return
	}
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
