package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const transactionStateTopic = "__transaction_state"

var errCoordinatorMoving = errors.New("its coordinator is changing")

// coordinatorAnswer is what the coordinators say of one producer. The zero value says that none of them has it.
type coordinatorAnswer struct {
	transactionalID string
	coordinated     *cluster.Coordinated
	unknown         error
	// doubt is why another broker has not answered. It takes all of them to call a transaction hanging.
	doubt error
}

func (a coordinatorAnswer) judge(partition cluster.TopicPartition, producer cluster.Producer) cluster.Producer {
	producer.TransactionalID = a.transactionalID
	producer.Coordinator = a.coordinated
	switch {
	case a.unknown != nil:
		producer.Unknown = a.unknown
	case a.coordinated == nil:
		producer.Status = cluster.TransactionHanging
	default:
		producer.Status, producer.Unknown = a.coordinated.StatusOf(partition, producer.Epoch)
	}
	if producer.Status == cluster.TransactionHanging && a.doubt != nil {
		producer.Status = ""
		producer.Unknown = a.doubt
	}
	return producer
}

// askAboutProducers asks every broker, since any may coordinate a producer. A coordinator that has its transaction settles it.
// That none names it means nothing until all are known to have answered in full, which takes more requests.
func (c *Client) askAboutProducers(ctx context.Context, brokers []cluster.Broker, producerIDs []int64) map[int64]coordinatorAnswer {
	var mu sync.Mutex
	var failures causes
	answers := map[int64]coordinatorAnswer{}
	sideBySide(brokers, func(_ int, broker cluster.Broker) {
		listed, err := c.listTransactions(ctx, broker.ID, producerIDs)
		failures.add(err)
		described := c.describeListed(ctx, broker.ID, listed)
		mu.Lock()
		defer mu.Unlock()
		for id, answer := range described {
			if _, twice := answers[id]; twice {
				answer = coordinatorAnswer{transactionalID: answer.transactionalID, unknown: errCoordinatorMoving}
			}
			answers[id] = answer
		}
	})
	// A coordinator that has been deposed may not know it yet, while its successor is the one that does not answer.
	for id, answer := range answers {
		answer.doubt = failures.err()
		answers[id] = answer
	}
	unlisted := slices.DeleteFunc(slices.Clone(producerIDs), func(id int64) bool {
		_, listed := answers[id]
		return listed
	})
	if len(unlisted) == 0 {
		return answers
	}
	unknown := failures.err()
	if unknown == nil {
		unknown = c.confirmUnlisted(ctx, brokers, unlisted)
	}
	for _, id := range unlisted {
		answers[id] = coordinatorAnswer{unknown: unknown}
	}
	return answers
}

// confirmUnlisted fails unless it is certain that no coordinator has any of the producers. A list leaves out,
// with no error, the ids that the principal may not describe, and those of a coordinator that is down or has yet to take over.
func (c *Client) confirmUnlisted(ctx context.Context, brokers []cluster.Broker, producerIDs []int64) error {
	if err := c.SeesEveryTransactionalID(ctx); err != nil {
		return err
	}
	probes, err := c.coordinatorProbes(ctx, brokers)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	var failures causes
	covered := map[string]bool{}
	sideBySide(brokers, func(_ int, broker cluster.Broker) {
		before, errBefore := c.coordinatedBy(ctx, broker.ID, probes)
		listed, err := c.listTransactions(ctx, broker.ID, producerIDs)
		after, errAfter := c.coordinatedBy(ctx, broker.ID, probes)
		failures.add(cmp.Or(errBefore, err, errAfter))
		if len(listed) > 0 {
			failures.add(errCoordinatorMoving)
		}
		mu.Lock()
		defer mu.Unlock()
		for probe := range before {
			if after[probe] {
				covered[probe] = true
			}
		}
	})
	if err := failures.err(); err != nil {
		return err
	}
	if len(covered) < len(probes) {
		return fmt.Errorf("%d of the %d partitions of Kafka's transaction log have no coordinator at work", len(probes)-len(covered), len(probes))
	}
	return nil
}

// coordinatorProbes returns a transactional id for each partition of the transaction log. Kafka places an id by its
// Java hash, which for one character is that character's code. So a run of characters falls on every partition.
//
// The log is made when the first transactional producer starts. Until any broker shows it there is no coordinator, and no id to ask about.
func (c *Client) coordinatorProbes(ctx context.Context, brokers []cluster.Broker) ([]string, error) {
	var log cluster.Topic
	for i := 0; i < len(brokers) && len(log.Partitions) == 0; i++ {
		view, err := c.Metadata(ctx, brokers[i].ID, []string{transactionStateTopic})
		if err = cmp.Or(err, view.Unreadable[transactionStateTopic]); err != nil {
			return nil, fmt.Errorf("%s cannot be described: %w", transactionStateTopic, err)
		}
		log, _ = view.Topic(transactionStateTopic)
	}
	probes := make([]string, len(log.Partitions))
	for i := range probes {
		probes[i] = string(firstProbe + rune(i))
	}
	return probes, nil
}

// coordinatedBy returns those of the ids that the broker answers for, whether they exist or not.
func (c *Client) coordinatedBy(ctx context.Context, broker int32, ids []string) (map[string]bool, error) {
	states, err := c.describeTransactions(ctx, broker, ids)
	coordinated := map[string]bool{}
	for id, state := range states {
		switch state.ErrorCode {
		case 0, kerr.TransactionalIDNotFound.Code:
			coordinated[id] = true
		case kerr.NotCoordinator.Code:
		default:
			return nil, errorFrom(broker, state.ErrorCode)
		}
	}
	return coordinated, err
}

// listTransactions returns the transactional ids that a broker has for these producers.
func (c *Client) listTransactions(ctx context.Context, broker int32, producerIDs []int64) (map[int64]string, error) {
	request := kmsg.NewPtrListTransactionsRequest()
	request.ProducerIDFilters = producerIDs
	response, err := as[*kmsg.ListTransactionsResponse](c.ask(ctx, broker, request))
	if err != nil {
		return nil, err
	}
	listed := map[int64]string{}
	for _, state := range response.TransactionStates {
		listed[state.ProducerID] = state.TransactionalID
	}
	return listed, errorFrom(broker, response.ErrorCode)
}

func (c *Client) describeListed(ctx context.Context, broker int32, listed map[int64]string) map[int64]coordinatorAnswer {
	var ids []string
	for _, id := range listed {
		ids = append(ids, id)
	}
	states, err := c.describeTransactions(ctx, broker, ids)
	answers := map[int64]coordinatorAnswer{}
	for producerID, id := range listed {
		answer := coordinatorAnswer{transactionalID: id}
		switch state, answered := states[id]; {
		case !answered:
			answer.unknown = cmp.Or(err, errNoAnswer)
		case state.ErrorCode != 0:
			answer.unknown = errorFrom(broker, state.ErrorCode)
		case state.ProducerID != producerID:
			answer.unknown = errors.New("its transactional id has just been given another producer id")
		default:
			answer.coordinated = coordinatedOf(broker, state)
		}
		answers[producerID] = answer
	}
	return answers
}

type transactionState = kmsg.DescribeTransactionsResponseTransactionState

func (c *Client) describeTransactions(ctx context.Context, broker int32, ids []string) (map[string]transactionState, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	request := kmsg.NewPtrDescribeTransactionsRequest()
	request.TransactionalIDs = ids
	response, err := as[*kmsg.DescribeTransactionsResponse](c.ask(ctx, broker, request))
	if err != nil {
		return nil, err
	}
	states := map[string]transactionState{}
	for _, state := range response.TransactionStates {
		states[state.TransactionalID] = state
	}
	return states, nil
}

func coordinatedOf(broker int32, state transactionState) *cluster.Coordinated {
	coordinated := &cluster.Coordinated{
		Broker:  broker,
		Epoch:   state.ProducerEpoch,
		State:   state.State,
		Timeout: time.Duration(state.TimeoutMillis) * time.Millisecond,
		Began:   time.UnixMilli(state.StartTimestamp),
	}
	for _, topic := range state.Topics {
		for _, partition := range topic.Partitions {
			coordinated.Partitions = append(coordinated.Partitions, cluster.TopicPartition{Topic: topic.Topic, Partition: partition})
		}
	}
	return coordinated
}
