package rules

import (
	"cmp"
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/text/words"
)

var stakeRules = []rule{
	{guard: retentionDrops, Rule: Rule{
		Code: "retention-drops-records", Severity: change.Warning, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan cuts retention, and the topic holds records beyond the new limit, or may.",
		Why: "The brokers remove them within minutes, a whole segment at a time, and raising retention again does not bring them back. " +
			"Kafka does not say how much lies in tiered storage, so there a cut in size, or turning it off, always gets this warning.",
	}},
	{guard: freesLittle, Rule: Rule{
		Code: "frees-little", Severity: change.Warning, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan purges a topic or cuts its retention, and may free little or none of the disk.",
		Why: "Kafka deletes only whole segments, and a purge never deletes the one that is being written. " +
			"It is a warning if less than half of what the records take is sure to go, and info if no record lies beyond the limit.",
	}},
}

func retentionDrops(t Transition, _ Env) verdict {
	if t.Drops == nil {
		return verdict{}
	}
	const segments = " of what the topic holds now, a whole segment at a time."
	var message string
	switch records, bytes := t.Drops.Records, t.Drops.Bytes; {
	case t.updates() && leavesTieredStorage(t):
		message = "Kafka would delete all that the topic holds in tiered storage, and does not say how much that is."
	case records == nil && t.Before.Configs.Tiered():
		message = "the new retention would drop an unknown amount, possibly most of the topic: the limit also counts what is in tiered storage, and Kafka's sizes do not."
	case records == nil:
		message = "the new retention may drop records, and how many could not be measured."
	case *records == 0:
		return verdict{}
	case bytes == nil:
		message = "the new retention would drop about " + words.Count(*records, "record") + segments
	default:
		message = fmt.Sprintf("the new retention would drop about %s (%s)%s", words.Count(*records, "record"), units.FormatBytes(*bytes), segments)
	}
	return verdict{severity: change.Warning, message: message, remedy: "Check that no reader still needs them."}
}

func freesLittle(t Transition, _ Env) verdict {
	stake := cmp.Or(t.Purges, t.Drops)
	if stake == nil || stake.FreedBytes == nil || stake.Bytes == nil || *stake.DiskBytes == 0 {
		return verdict{}
	}
	freed, onDisks := *stake.FreedBytes, *stake.Bytes*int64(t.Before.ReplicationFactor())
	switch {
	case freed == 0 && onDisks == 0:
		return verdict{
			severity: change.Info, message: "the change frees no disk now, since no record lies beyond the new limit.",
			remedy: "To free disk, try a lower limit as a dry run.",
		}
	case freed >= onDisks-freed:
		return verdict{}
	}
	amount := "nothing"
	if freed > 0 {
		amount = "only " + units.FormatBytes(freed)
	}
	why := "Kafka deletes only whole segments"
	if size, known := number(t.Before.Configs, keySegmentBytes); known {
		why += ", here of up to " + units.FormatBytes(size)
	}
	if t.Purges != nil {
		why += ", and a purge never deletes the one that is being written"
	}
	return verdict{
		severity: change.Warning,
		message:  fmt.Sprintf("the change gives up records that take about %s on the disks, and may free %s. %s.", units.FormatBytes(onDisks), amount, why),
		remedy: "If the aim is to free disk, compare the freed_bytes of other dry runs. " +
			"A partition is emptied by a retention.ms below the age of its newest record, and by retention.bytes=0.",
	}
}
