// Package brokers asks single brokers, and the controller, what they show. Brokers learn of a write one by one,
// so whoever must know whether it has landed cannot go by one broker's answer.
package brokers

import (
	"context"
	"errors"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// Kafka is the part of a Kafka client that a Reader takes.
type Kafka interface {
	Describe(ctx context.Context, broker int32, names []string) (cluster.View, error)
	ACLs(ctx context.Context, broker int32) (*acl.Set, error)
	Moves(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Move, error)
	ThrottleRates(ctx context.Context, brokers []int32) (map[int32]cluster.Rates, error)
}

// Reader reads one cluster. It keeps nothing.
type Reader struct {
	name  string
	kafka Kafka
}

// New returns the reader of the cluster that has this name in the config.
func New(name string, kafka Kafka) *Reader { return &Reader{name: name, kafka: kafka} }

// Unavailable words a failed read of Kafka.
func (r *Reader) Unavailable(err error) error {
	switch {
	case errors.Is(err, context.Canceled) || problem.As(err) != nil:
		return err
	case errors.Is(err, cluster.ErrWrongCluster):
		return problem.WrongCluster.New("the Kafka cluster %s is refused: %s; correct its brokers or its cluster_id in the config", r.name, err)
	case errors.Is(err, cluster.ErrNoAccess):
		return problem.KafkaUnavailable.New("the service cannot connect to the Kafka cluster %s: %s", r.name, err)
	}
	return problem.KafkaUnavailable.New("the Kafka cluster %s is not answering: %s; check the brokers and try again", r.name, err)
}

// Moves lists the partitions whose replicas are being moved, by anyone.
func (r *Reader) Moves(ctx context.Context) (map[cluster.TopicPartition]cluster.Move, error) {
	moves, err := r.kafka.Moves(ctx, nil)
	if err != nil {
		return nil, r.Unavailable(err)
	}
	return moves, nil
}

// Moving names the topics whose replicas are being moved. It is nil where Kafka will not say.
func (r *Reader) Moving(ctx context.Context) (map[string]bool, error) {
	var facts resource.Facts
	err := r.AddMoves(ctx, &facts)
	return facts.Reassigning, err
}

// AddMoves puts the moves in progress in the facts, or why Kafka will not list them.
func (r *Reader) AddMoves(ctx context.Context, into *resource.Facts) error {
	moves, err := r.kafka.Moves(ctx, nil)
	switch {
	case err == nil:
	case resource.WillNotTell(err):
		into.MovesUnknown = err.Error()
		return nil
	default:
		return r.Unavailable(err)
	}
	into.Moves = moves
	into.Reassigning = map[string]bool{}
	for partition := range moves {
		into.Reassigning[partition.Topic] = true
	}
	return nil
}

// ThrottleRates returns the rates of the brokers that answer, and why the others do not.
func (r *Reader) ThrottleRates(ctx context.Context, brokers []int32) (map[int32]cluster.Rates, error) {
	return r.kafka.ThrottleRates(ctx, brokers)
}
