package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// firstBrokers are in racks a, b and c, and stay. Broker 1 is also the only controller.
	firstBrokers = 3
	// extraBroker is the one that the runbooks add, retire and replace. It shares rack a with broker 1.
	extraBroker = 4
	extraRack   = "a"
)

func (s *Sandbox) addBroker(ctx context.Context, _ []string) (string, error) {
	id, err := s.kafka.AddToRack(ctx, extraRack)
	return fmt.Sprintf("Broker %d has joined rack %s.", id, extraRack), err
}

func (s *Sandbox) stopBroker(ctx context.Context, args []string) (string, error) {
	id, err := brokerID(args[0])
	if err != nil {
		return "", err
	}
	if id == 1 {
		return "", errors.New("broker 1 is the only controller, so the cluster would stop with it")
	}
	return fmt.Sprintf("Broker %d has stopped.", id), s.kafka.Terminate(ctx, id)
}

func (s *Sandbox) startBroker(ctx context.Context, args []string) (string, error) {
	id, err := brokerID(args[0])
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Broker %d has started.", id), s.kafka.Restart(ctx, id)
}

func brokerID(word string) (int, error) {
	id, err := strconv.Atoi(word)
	if err != nil {
		return 0, fmt.Errorf("a broker's id is a number, not %q", word)
	}
	return id, nil
}

// resetBrokers leaves the first brokers, running and with every replica. The others' ids are free again.
func (s *Sandbox) resetBrokers(ctx context.Context) error {
	partitions, err := s.partitions(ctx)
	if err != nil {
		return err
	}
	for id := 1; id <= len(s.kafka.Brokers); id++ {
		if s.kafka.Stopped(id) && (id <= firstBrokers || replicasOn(partitions, int32(id)) > 0) {
			if err := s.kafka.Restart(ctx, id); err != nil {
				return err
			}
		}
	}
	if len(s.kafka.Brokers) == firstBrokers {
		return nil
	}
	if err := s.reassign(ctx, onFirstBrokers); err != nil {
		return err
	}
	for id := len(s.kafka.Brokers); id > firstBrokers; id-- {
		if err := s.kafka.RemoveLast(); err != nil {
			return err
		}
		reply, err := (&kmsg.UnregisterBrokerRequest{BrokerID: int32(id)}).RequestWith(ctx, s.client.SeedBrokers()[0])
		if err != nil {
			return err
		}
		if err := kerr.ErrorForCode(reply.ErrorCode); err != nil && !errors.Is(err, kerr.BrokerIDNotRegistered) {
			return err
		}
	}
	return nil
}

// onFirstBrokers replaces each replica on a later broker, or drops it if the first ones all have the partition.
func onFirstBrokers(p kadm.PartitionDetail) (replicas []int32) {
	free := slices.DeleteFunc([]int32{1, 2, 3}, func(id int32) bool { return slices.Contains(p.Replicas, id) })
	for _, id := range p.Replicas {
		if id <= firstBrokers {
			replicas = append(replicas, id)
		} else if len(free) > 0 {
			replicas = append(replicas, free[0])
			free = free[1:]
		}
	}
	return replicas
}

// reassign gives every partition the replicas that place returns, and waits until they are in sync.
func (s *Sandbox) reassign(ctx context.Context, place func(kadm.PartitionDetail) []int32) error {
	partitions, err := s.partitions(ctx)
	if err != nil {
		return err
	}
	var moves kadm.AlterPartitionAssignmentsReq
	for _, p := range partitions {
		if replicas := place(p); !slices.Equal(replicas, p.Replicas) {
			moves.Assign(p.Topic, p.Partition, replicas)
		}
	}
	replies, err := s.admin.AlterPartitionAssignments(ctx, moves)
	if err = errors.Join(err, replies.Error()); err != nil {
		return err
	}
	return untilNil(ctx, "the replicas to move", func(ctx context.Context) error {
		partitions, err := s.partitions(ctx)
		for _, p := range partitions {
			if want, moved := moves[p.Topic][p.Partition]; moved && !slices.Equal(p.Replicas, want) {
				return fmt.Errorf("partition %d of %s is on %v, not %v", p.Partition, p.Topic, p.Replicas, want)
			}
		}
		return errors.Join(err, allInSync(partitions))
	})
}

// partitions lists those of every topic, Kafka's own too.
func (s *Sandbox) partitions(ctx context.Context) (partitions []kadm.PartitionDetail, err error) {
	topics, err := s.admin.ListTopicsWithInternal(ctx)
	topics.EachPartition(func(p kadm.PartitionDetail) { partitions = append(partitions, p) })
	return partitions, err
}

func replicasOn(partitions []kadm.PartitionDetail, broker int32) (count int) {
	for _, p := range partitions {
		if slices.Contains(p.Replicas, broker) {
			count++
		}
	}
	return count
}

func allInSync(partitions []kadm.PartitionDetail) error {
	for _, p := range partitions {
		if len(p.ISR) < len(p.Replicas) {
			return fmt.Errorf("partition %d of %s is on %v, and in sync only on %v", p.Partition, p.Topic, p.Replicas, p.ISR)
		}
	}
	return nil
}

func (s *Sandbox) stageEmptyBroker(ctx context.Context) error {
	_, err := s.kafka.AddToRack(ctx, extraRack)
	return err
}

// stageFilledBroker gives the extra broker about half of what broker 1 has. It leaves out
// partitions with one replica, which would have no copy to be drained from once that broker is dead.
func (s *Sandbox) stageFilledBroker(ctx context.Context) error {
	if err := s.stageEmptyBroker(ctx); err != nil {
		return err
	}
	return s.reassign(ctx, func(p kadm.PartitionDetail) []int32 {
		replicas := slices.Clone(p.Replicas)
		if i := slices.Index(replicas, 1); i >= 0 && len(replicas) > 1 && p.Partition%2 == 0 {
			replicas[i] = extraBroker
		}
		return replicas
	})
}

func (s *Sandbox) stageDeadBroker(ctx context.Context) error {
	if err := s.stageFilledBroker(ctx); err != nil {
		return err
	}
	return s.kafka.Terminate(ctx, extraBroker)
}

func (s *Sandbox) checkBrokerFilled(ctx context.Context) error {
	partitions, err := s.partitions(ctx)
	if err == nil && replicasOn(partitions, extraBroker) == 0 {
		return fmt.Errorf("broker %d is empty", extraBroker)
	}
	return errors.Join(err, allInSync(partitions))
}

func (s *Sandbox) checkBrokerGone(ctx context.Context) error {
	partitions, err := s.partitions(ctx)
	if err != nil {
		return err
	}
	if count := replicasOn(partitions, extraBroker); count > 0 {
		return fmt.Errorf("broker %d has %d replicas", extraBroker, count)
	}
	if len(s.kafka.Brokers) >= extraBroker && !s.kafka.Stopped(extraBroker) {
		return fmt.Errorf("broker %d still runs", extraBroker)
	}
	return allInSync(partitions)
}
