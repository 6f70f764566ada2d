package rules

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	abortHidesRecords   = "abort-hides-records"
	abortFencesProducer = "abort-fences-producer"
)

const (
	twoPhase      = "A stopped job that commits in two phases, such as Flink's, does not: restore it before the timeout, and do not abort."
	restartAdopts = "Restarting the producer first avoids the fence, but its next commit in this partition makes the hanging records readable."
)

// abortRules lists the codes for plans that abort a transaction.
var abortRules = []rule{
	listedGuard(abortHidesRecords, change.Warning, "The plan aborts a transaction, whose records no read_committed reader will ever get.",
		"Nothing undoes that. The producer of a hanging one may have been told that it was committed, and then does not write the records again."),
	listedGuard(abortFencesProducer, change.Warning, "The plan fences a transactional id.",
		"That aborts whatever transaction its producer has running, in all its topics. A producer that is fenced usually stops until it is restarted."),
}

// Abort is a planned abort of a transaction.
type Abort struct {
	cluster.TopicPartition
	Ref    change.Ref
	Live   bool
	Fences string   // the transactional id, if any
	Topics []string // those that it takes rights on, so whoever sees the plan may see them
}

// JudgeAbort tells the approver what an abort costs.
func JudgeAbort(abort Abort) []change.Finding {
	findings := []change.Finding{hiddenRecords(abort).finding(abortHidesRecords, abort.Topic)}
	if abort.Fences != "" {
		findings = append(findings, fencedProducer(abort).finding(abortFencesProducer, abort.Topic))
	}
	for i := range findings {
		findings[i].Resource = &abort.Ref
	}
	return findings
}

func hiddenRecords(abort Abort) verdict {
	v := verdict{severity: change.Warning}
	switch {
	case abort.Live:
		v.message = fmt.Sprintf("the whole transaction is aborted, and its records and offsets in %s are hidden for good. The stake counts those in partition %d of %s alone.",
			reach(abort), abort.Partition, abort.Topic)
		v.remedy = "If the producer is only slow, let it finish. Otherwise make sure that it does this work again when it restarts. " + twoPhase
	case abort.Topic == "__consumer_offsets":
		v.message = fmt.Sprintf("the offsets that the transaction has written to partition %d are dropped for good. Their group keeps its last stable commits, and may read records again.", abort.Partition)
		v.remedy = "Check afterwards where the group stands."
	default:
		v.message = fmt.Sprintf("the transaction's records in partition %d are hidden for good. Its producer may take them for committed.", abort.Partition)
		v.remedy = "If they matter, first copy them with a read_uncommitted consumer."
	}
	return v
}

func fencedProducer(abort Abort) verdict {
	v := verdict{
		severity: change.Warning,
		message: fmt.Sprintf("the producer %q is fenced, and if it is running it fails. Should it have begun another transaction by then, that one is aborted.",
			abort.Fences),
		remedy: "Tell its owner, and restart it afterwards.",
	}
	if !abort.Live {
		v.message += fmt.Sprintf(" Without the fence it could still write to this partition, and the marker would hide records that it then commits. "+
			"It stops in every topic that it writes; Kafka shows only those of this moment, %s.", reach(abort))
		v.remedy = "Tell its owner. " + restartAdopts
	}
	return v
}

func reach(abort Abort) string {
	topics := slices.DeleteFunc(slices.Clone(abort.Topics), func(topic string) bool { return topic == access.WholeCluster })
	if len(topics) < len(abort.Topics) {
		return named("topic", topics) + ", and any that Kafka hides from Topicgate"
	}
	return named("topic", topics)
}
