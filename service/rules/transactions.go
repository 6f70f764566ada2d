package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/text/words"
)

// OpenTransaction is the code of a finding whose severity depends on how long this replica has watched.
const OpenTransaction = "open-transaction"

// longestTransaction is the default of transaction.max.timeout.ms, after which a coordinator aborts one.
const longestTransaction = 15 * time.Minute

var transactionRules = slices.Concat([]rule{
	{check: transactionOpen, measured: true, Rule: Rule{
		Code: OpenTransaction, Severity: change.Warning, Kinds: cluster.Kinds,
		Summary: "An open transaction keeps read_committed readers from the end of a partition.",
		Why: "They stop at its first record, and their lag grows although they are sound. Compaction stops there too. " +
			"A live one ends by its timeout at the latest, and a hanging one never does. " +
			"On a topic this is info until it is known to hang, or has lasted 15 minutes. On a group it is also a warning once the group stands there.",
	}},
}, abortRules)

func transactionOpen(s Subject, env Env) verdict {
	if len(s.Transactions) == 0 {
		return verdict{unknown: s.Writes != nil && s.Writes.Unknown != ""}
	}
	v := judgeTransactions(s.Transactions)
	v.message += heldUp(s, env.Groups)
	if slices.ContainsFunc(s.Transactions, func(t cluster.Transaction) bool { return t.Open >= longestTransaction }) {
		v.severity = change.Warning
	}
	return v
}

// Fleeting reports whether a finding comes and goes on a sound cluster, so that it is not worth an event.
func Fleeting(f change.Finding) bool { return f.Code == OpenTransaction && f.Severity == change.Info }

// AuditGroup returns a finding for each topic in which an open transaction lies in the group's way.
func AuditGroup(name string, positions []cluster.Position, open []cluster.Transaction) (findings []change.Finding) {
	inTheWay := map[string][]cluster.Transaction{}
	waiting := map[string][]int32{}
	for _, t := range open {
		i, reads := slices.BinarySearchFunc(positions, t.TopicPartition, func(p cluster.Position, at cluster.TopicPartition) int {
			return cluster.ComparePartitions(p.TopicPartition, at)
		})
		if !reads || positions[i].Lag == cluster.Known(0) {
			continue
		}
		inTheWay[t.Topic] = append(inTheWay[t.Topic], t)
		if standsAt(positions[i].Next(), t) {
			waiting[t.Topic] = append(waiting[t.Topic], t.Partition)
		}
	}
	for _, topic := range slices.Sorted(maps.Keys(inTheWay)) {
		v := judgeTransactions(inTheWay[topic])
		if at := waiting[topic]; at != nil {
			v.severity = change.Warning
			v.message += " The group has come that far in " + numbered("partition", at) + ", so if it is such a reader, this is the cause of its lag there."
		}
		finding := v.finding(OpenTransaction, topic)
		finding.Resource = new(change.GroupRef(name))
		findings = append(findings, finding)
	}
	return worstFirst(findings)
}

// standsAt allows for one offset less, since a commit names the offset after the last record, which may be an earlier transaction's marker.
func standsAt(committed int64, t cluster.Transaction) bool {
	return committed == t.Stable || committed == t.Stable-1
}

// judgeTransactions describes the worst transaction, and counts the others. It names no other topic of theirs, which the reader may not see.
func judgeTransactions(open []cluster.Transaction) verdict {
	t := worstTransaction(open)
	v := verdict{severity: change.Info, message: describeTransaction(t)}
	if len(open) > 1 {
		v.message += fmt.Sprintf(" A transaction is also open in %s.", words.Count(len(open)-1, "more partition"))
	}
	switch t.Status {
	case cluster.TransactionHanging:
		v.severity = change.Warning
		v.message += " It is hanging: no coordinator has it, so it will never time out."
		v.remedy = "Abort it with abort_transaction, which hides its records in this partition for good."
		if t.MustBeFenced() {
			v.remedy += " That also fences its producer, and aborts any transaction that it has running. " + restartAdopts
		}
		// Whether to end what a running producer is writing elsewhere is for a person to decide.
		if !t.MustBeFenced() || !t.Coordinator.Running() {
			v.fix = &change.Operation{Op: change.OpAbortTransaction, Topic: t.Topic, Partition: &t.Partition, StartOffset: &t.StartOffset}
		}
	case cluster.TransactionLive:
		v.message += fmt.Sprintf(" It is live: unless its producer ends it first, its coordinator aborts it after %s.",
			t.Coordinator.Began.Add(t.Coordinator.Timeout).UTC().Format(time.RFC3339))
		v.remedy = "Wait for that, or restart the producer with the same transactional.id, which aborts it. " +
			"If neither will do, abort_transaction fences the producer, and aborts the transaction in all its topics. " +
			"A stopped job that commits in two phases, such as Flink's, loses these records either way: restore it before then."
	case cluster.TransactionEnding:
		v.message += fmt.Sprintf(" Its coordinator, broker %d, is ending it (%s).", t.Coordinator.Broker, t.Coordinator.State)
		v.remedy = "That takes a moment. If it lasts, the partition cannot take the marker: look at its replicas, and at that broker's log."
	default:
		if t.Unknown != nil {
			v.message += fmt.Sprintf(" Whether it is live or hanging is unknown: %s.", t.Unknown)
		}
		v.remedy = "Ask again: if the stable offset has moved, the producer is at work. If not, remove the cause of what is unknown; until then it cannot be aborted here."
	}
	v.remedy += " Do not reset the readers: that skips good records, and they still wait."
	return v
}

// worstTransaction picks a hanging one before any other, and then the one that has been open longest.
func worstTransaction(open []cluster.Transaction) cluster.Transaction {
	if hanging := slices.DeleteFunc(slices.Clone(open), func(t cluster.Transaction) bool { return t.Status != cluster.TransactionHanging }); len(hanging) > 0 {
		open = hanging
	}
	return slices.MaxFunc(open, func(a, b cluster.Transaction) int { return cmp.Compare(a.Open, b.Open) })
}

func describeTransaction(t cluster.Transaction) string {
	text, start := "a transaction", t.Stable
	switch {
	case t.TransactionalID != "":
		text += fmt.Sprintf(" of %q (producer %d)", t.TransactionalID, t.ProducerID.Value)
	case t.ProducerID.Known:
		text += fmt.Sprintf(" of producer %d", t.ProducerID.Value)
	}
	if t.ProducerID.Known {
		start = t.StartOffset
	}
	text += fmt.Sprintf(" is open in partition %d from offset %d", t.Partition, start)
	if t.Open >= time.Second {
		text += ", and has been for at least " + units.FormatDuration(t.Open)
	}
	where := "there"
	if start != t.Stable {
		where = "at the start of the log"
	}
	return text + fmt.Sprintf(". Readers with isolation.level=read_committed stop %s, %s before the end.", where, words.Count(t.Held, "offset"))
}

// heldUp says who waits for the topic's transactions, in sentences with a space before each.
func heldUp(s Subject, groups []cluster.Group) (text string) {
	if s.Class.Kind == cluster.ConsumerOffsets {
		text = " Compaction stops there too, so the partition grows, and its coordinator takes ever longer to load. " +
			"A consumer cannot start on a partition whose offset the transaction holds, since that offset is never stable (UNSTABLE_OFFSET_COMMIT)."
		stored := groupsWhere(groups, s.Transactions, func(g cluster.Group, t cluster.Transaction) bool {
			return OffsetsPartition(g.Name, len(s.Partitions)) == t.Partition
		})
		if stored != nil {
			text += " That can hit " + named("group", stored) + "."
		}
		return text
	}
	if policy, _ := s.Configs.Value("cleanup.policy"); slices.Contains(topicconfig.List(policy), "compact") {
		text = " Compaction stops there too."
	}
	waiting := groupsWhere(groups, s.Transactions, func(g cluster.Group, t cluster.Transaction) bool {
		committed, reads := g.Committed[t.TopicPartition]
		// One whose commit lies before the log may be waiting at its start.
		return reads && (standsAt(committed, t) || t.ProducerID.Known && t.StartOffset <= committed && committed < t.Stable)
	})
	if waiting != nil {
		text += " It seems to hold up " + named("group", waiting) + "."
	}
	return text
}

// groupsWhere returns the quoted names of the groups that pass the test with any of the transactions.
func groupsWhere(groups []cluster.Group, open []cluster.Transaction, test func(cluster.Group, cluster.Transaction) bool) (names []string) {
	for _, g := range groups {
		if slices.ContainsFunc(open, func(t cluster.Transaction) bool { return test(g, t) }) {
			names = append(names, strconv.Quote(g.Name))
		}
	}
	return names
}
