package transaction

import (
	"cmp"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
)

var abortOp = resource.Op{
	Fields:        []string{"topic", "partition", "start_offset"},
	Subject:       subject,
	Check:         resource.Checks(check),
	Lower:         lower,
	ChecksVisible: true,
}

func askedIn(op change.Operation) cluster.TopicPartition {
	return cluster.TopicPartition{Topic: op.Topic, Partition: *cmp.Or(op.Partition, new(int32(-1)))}
}

func subject(op change.Operation) resource.Subject {
	return resource.Subject{Ref: refOf(askedIn(op)), Topic: op.Topic}
}

func check(f *resource.Faults, op change.Operation) {
	const whereFrom = "the topic's open-transaction finding has it"
	f.Require(op, "topic", op.Topic)
	if op.Topic != "" {
		f.CheckTopicName(op)
	}
	if op.Partition == nil || *op.Partition < 0 {
		f.Invalid(op, "/partition", "%s needs partition, as a number from 0; %s", op.Op, whereFrom)
	}
	if op.StartOffset == nil || *op.StartOffset < 0 {
		f.Invalid(op, "/start_offset", "%s needs start_offset, the offset at which the transaction began; %s", op.Op, whereFrom)
	}
}

func lower(p *resource.Planner, op change.Operation) {
	if !partitionExists(p, op) || !p.Offers(op, "", cluster.AbortTransactions) {
		return
	}
	partition := askedIn(op)
	open := p.Transactions[partition]
	if !isAskedFor(p, op, open.Producer) || !canBeAborted(p, op, open.Producer) {
		return
	}
	action := change.Action{
		Kind:     change.AbortTransaction,
		Resource: new(refOf(partition)),
		Topic:    op.Topic,
		Topics:   rightsFor(op.Topic, open),
		Target:   change.Fields{fieldStatus: new(string(cluster.TransactionAborted))},
		Stake:    &change.Stake{Records: open.Records.Ptr()},
	}
	if open.MustBeFenced() {
		action.Target[fieldFence] = &open.TransactionalID
	}
	if slices.ContainsFunc(action.Topics, func(topic string) bool { return !p.Visible(topic) }) {
		p.Add(problem.Forbidden, op, "", "aborting it fences its producer, whose transaction may reach topics outside your scope; ask someone with a grant on them")
		return
	}
	action.Diff = []change.Diff{{Field: fieldStatus, Before: new(string(open.Status)), After: action.Target[fieldStatus]}}
	p.Emit(action, fieldStartOffset, fieldProducerID, fieldEpoch, fieldStatus)
}

// partitionExists is false after a fault.
func partitionExists(p *resource.Planner, op change.Operation) bool {
	if p.CheckListed(op.Topic) != nil {
		return p.Readable(op)
	}
	switch topic, exists := p.View.Topic(op.Topic); {
	case !exists:
		p.Add(problem.TopicNotFound, op, "/topic", "%s", resource.NoSuchTopic(p.Cluster, op.Topic))
	case int(*op.Partition) >= len(topic.Partitions):
		p.Invalid(op, "/partition", "%s has no partition %d; it has %s, numbered from 0", op.Topic, *op.Partition, words.Count(len(topic.Partitions), "partition"))
	default:
		return true
	}
	return false
}

// isAskedFor is false after a fault. Only the oldest transaction stops readers, so no later one is worth the risk.
func isAskedFor(p *resource.Planner, op change.Operation, open cluster.Producer) bool {
	switch {
	case !open.ProducerID.Known && open.Unknown != nil:
		refuseUnknown(p, op, open)
	case !open.ProducerID.Known:
		p.Invalid(op, "/start_offset", "no transaction is open in partition %d of %s; it may have ended by itself, so look at the topic's findings again",
			*op.Partition, op.Topic)
	case open.StartOffset != *op.StartOffset:
		p.Invalid(op, "/start_offset", "the transaction that stops readers in partition %d of %s began at offset %d, not %d; look at the topic's findings again, and give that offset if you mean it",
			*op.Partition, op.Topic, open.StartOffset, *op.StartOffset)
	default:
		return true
	}
	return false
}

// canBeAborted is false after a fault.
func canBeAborted(p *resource.Planner, op change.Operation, open cluster.Producer) bool {
	switch {
	case open.Unknown != nil:
		refuseUnknown(p, op, open)
	case open.Status == cluster.TransactionEnding:
		p.Invalid(op, "/start_offset", "its coordinator, broker %d, is already ending that transaction (%s), and an abort could undo a part of a commit; "+
			"wait, and if it lasts, look at the replicas of %s and at that broker's log", open.Coordinator.Broker, open.Coordinator.State, op.Topic)
	case sharesLiveProducer(p, op, open):
		p.Invalid(op, "", "another operation of this request aborts a transaction of the same producer; fencing it ends a live one in all its partitions, so ask for that one alone")
	default:
		return true
	}
	return false
}

func refuseUnknown(p *resource.Planner, op change.Operation, open cluster.Producer) {
	unknown := statusUnknown(refOf(askedIn(op)), open)
	if cluster.IsDenied(unknown) {
		p.Add(problem.KafkaDenied, op, "", "%s; the two are aborted in different ways, so correct the ACLs of the service's Kafka user first", unknown)
	} else {
		p.Add(problem.KafkaUnavailable, op, "", "%s; the two are aborted in different ways, so try again when Kafka can tell", unknown)
	}
}

// sharesLiveProducer reports whether one step's fence would end another step's transaction, which would fail the change halfway.
func sharesLiveProducer(p *resource.Planner, op change.Operation, open cluster.Producer) bool {
	return open.Status == cluster.TransactionLive && slices.ContainsFunc(p.Operations, func(other change.Operation) bool {
		return other.Op == op.Op && askedIn(other) != askedIn(op) && p.Transactions[askedIn(other)].ProducerID == open.ProducerID
	})
}
