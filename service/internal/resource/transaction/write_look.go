package transaction

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const lookInterval = 100 * time.Millisecond

// sighting is what the cluster shows of the planned transaction.
type sighting struct {
	notYet error // why this look settles nothing

	over    bool
	failure string // why the step fails although it is over

	// While it is open:
	producer cluster.Producer
	leader   int32
}

// look waits until the transaction is over, or is open in a way that allows a write.
// A write that was sent gets time to show first. Only one that shows no effect is sent again.
func (a *attempt) look(ctx context.Context) (sighting, error) {
	for began := time.Now(); ; {
		seen, err := a.lookOnce(ctx)
		waited := time.Since(began)
		switch {
		case err != nil || seen.over:
			return seen, err
		case seen.notYet != nil && (waited > resource.VisibilityTimeout || a.run.Abandoned()):
			return seen, problem.KafkaUnavailable.New("%s", seen.notYet)
		case seen.notYet == nil && (waited > resource.SettleTime || !a.sent.includesNext(seen.producer)):
			return seen, nil
		}
		if err := a.run.Pause(ctx, lookInterval); err != nil {
			return seen, err
		}
	}
}

// includesNext reports whether the write that the transaction takes next has been sent before.
func (s sent) includesNext(producer cluster.Producer) bool {
	if producer.MustBeFenced() {
		return s.Fence
	}
	return s.Marker
}

func (a *attempt) lookOnce(ctx context.Context) (sighting, error) {
	facts, err := a.run.Facts(ctx, resource.Needs{Topics: []string{a.action.Topic}, Transactions: []cluster.TopicPartition{a.partition}})
	if err == nil {
		err = a.run.SameCluster(facts)
	}
	if err != nil {
		return sighting{}, err
	}
	return a.sightingIn(ctx, facts), nil
}

func (a *attempt) sightingIn(ctx context.Context, facts resource.Facts) sighting {
	topicID := change.Fields{change.FieldID: a.action.Expect[change.FieldID]}
	if reason, unknown := resource.TopicReplaced(resource.NewState(facts), a.action, topicID, field); reason != "" || unknown != nil {
		return sighting{notYet: unknown, over: unknown == nil, failure: reason}
	}
	topic, _ := facts.View.Topic(a.action.Topic)
	switch open, unknown := openIn(facts, a.action); {
	case unknown != nil:
		return sighting{notYet: unknown}
	case !isPlanned(open.Producer, a.action.Expect):
		return a.lookAtEnd(ctx, topic)
	case open.Unknown != nil:
		return sighting{notYet: statusUnknown(a.action.Ref(), open.Producer)}
	case open.Status == cluster.TransactionEnding:
		return sighting{notYet: fmt.Errorf("the coordinator has yet to write its marker for %s", inWords(a.action))}
	case int(a.partition.Partition) >= len(topic.Partitions):
		return sighting{notYet: fmt.Errorf("a broker does not list the partition of %s yet", inWords(a.action))}
	default:
		return sighting{producer: open.Producer, leader: topic.Partitions[a.partition.Partition].Leader}
	}
}

// lookAtEnd settles a transaction that is no longer open. Its producer may have committed it just before our write.
func (a *attempt) lookAtEnd(ctx context.Context, topic cluster.Topic) sighting {
	if !a.step.Saved.Sent {
		return sighting{over: true, failure: inWords(a.action) + " has ended by itself, and Topicgate wrote nothing"}
	}
	// The plan wrote both numbers.
	producerID, _ := strconv.ParseInt(a.action.Expect.Text(fieldProducerID), 10, 64)
	startOffset, _ := strconv.ParseInt(a.action.Expect.Text(fieldStartOffset), 10, 64)
	switch end, err := a.run.Readers().Transactions.EndOf(ctx, topic, a.partition.Partition, producerID, startOffset); {
	case err != nil:
		return sighting{notYet: fmt.Errorf("how %s has ended cannot be read: %w", inWords(a.action), err)}
	case end == cluster.TransactionCommitted && a.sent.Fence:
		return sighting{over: true, failure: inWords(a.action) + " was committed before the fence arrived, which may have aborted the producer's next one"}
	case end == cluster.TransactionCommitted:
		return sighting{over: true, failure: inWords(a.action) + " was committed before the marker arrived"}
	case end == cluster.TransactionAborted || a.sent.MarkerTaken:
		return sighting{over: true}
	}
	return sighting{over: true, failure: inWords(a.action) + " has ended, but its records are gone from the log, which no longer tells whether it was aborted"}
}
