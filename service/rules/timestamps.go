package rules

import (
	"fmt"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/text/words"
)

var timestampRules = []rule{
	{check: retentionStuck, measured: true, Rule: Rule{
		Code: "retention-stuck", Severity: change.Warning, Kinds: cluster.Kinds,
		Summary: "A record is stamped more than a day ahead, and retention by time cannot pass it.",
		Why: "Kafka deletes segments oldest first, and stops at one whose highest timestamp has not expired. " +
			"So one record stamped in microseconds keeps all that follows it, until the disk is full.",
	}},
	{check: bornExpired, measured: true, Rule: Rule{
		Code: "records-born-expired", Severity: change.Warning, Kinds: cluster.Kinds,
		Summary: "Records are older than the topic's retention when they are written.",
		Why: "Retention goes by the producer's timestamps, so the brokers delete them at their next check, by default within 5 minutes. " +
			"The usual causes are timestamps in seconds, and a backfill with the events' own times.",
	}},
}

const useAppendTime = "Mend the producer, or set message.timestamp.type=LogAppendTime so that the brokers stamp new records."

// Both checks look at the timestamps first, so that a sound topic costs no parsing of its configs.

func retentionStuck(s Subject, _ Env) verdict {
	if s.Writes == nil {
		return verdict{}
	}
	record, now := s.Writes.Furthest, s.Writes.AsOf
	if s.Writes.Unknown == "" && record.Millis <= max(now.Add(24*time.Hour).UnixMilli(), 0) {
		return verdict{}
	}
	p := policyOf(s.Configs)
	if p.millis == unlimited || s.Writes.Unknown != "" {
		return verdict{unknown: !p.limitsKnown || p.millis != unlimited}
	}
	message := fmt.Sprintf("the record at offset %d of partition %d is stamped %s. Retention by time stops at its segment, so nothing from there on expires.",
		record.Offset, record.Partition, record.Describe(now))
	if record.Purged {
		message += " The record has been purged, but its segment is still on disk."
	}
	if p.bytes != unlimited {
		message += " Only retention.bytes limits the partition now."
	}
	return verdict{
		severity: change.Warning, message: message,
		remedy: useAppendTime + " Then set retention.bytes, which ignores timestamps: the segment goes once that much lies after it, or at once with 0. " +
			"A purge removes it only if the broker has begun a later segment.",
	}
}

// bornExpiredFor is how long the finding outlasts the last such write. The records themselves are soon gone.
const bornExpiredFor = time.Hour

func bornExpired(s Subject, _ Env) verdict {
	w := s.Writes
	if w == nil {
		return verdict{}
	}
	_, believable := w.Oldest.Time(w.AsOf)
	// Kafka dates a segment without timestamps by its file.
	ancient := w.Holds && !believable && w.Oldest.Millis >= 0
	backdated := w.Backdated > 0 && w.AsOf.Sub(w.MovedAt) < bornExpiredFor
	if !ancient && !backdated && w.Unknown == "" {
		return verdict{}
	}
	p := policyOf(s.Configs)
	if p.millis == unlimited || w.Unknown != "" {
		return verdict{unknown: !p.limitsKnown || p.millis != unlimited}
	}
	var message string
	switch {
	case ancient && w.AsOf.UnixMilli()-w.Oldest.Millis > p.millis:
		message = fmt.Sprintf("no record of partition %d is stamped later than %s.", w.Oldest.Partition, w.Oldest.Describe(w.AsOf))
	case backdated && w.Backdated > p.millis:
		message = fmt.Sprintf("records have been written with timestamps that were already %s old.", roughly(w.Backdated))
	default:
		return verdict{}
	}
	return verdict{
		severity: change.Warning,
		message:  message + " Retention is " + span(p.millis) + ", so the brokers delete such records at their next check, read or not.",
		remedy:   useAppendTime + " For a backfill, raise retention.ms above the age of its records first.",
	}
}

// roughly words an age in its largest unit.
func roughly(millis int64) string {
	if millis >= dayMillis {
		return words.Count(millis/dayMillis, "day")
	}
	return units.FormatDuration(time.Duration(millis) * time.Millisecond)
}
