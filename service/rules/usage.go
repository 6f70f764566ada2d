package rules

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/text/words"
)

const recently = 24 * time.Hour

// UsageUnknown is the code of a block that may pass by itself.
const UsageUnknown = "usage-unknown"

// RecentWrites is the code of the only sign that a doomed topic has a producer.
const RecentWrites = "recent-writes"

var usageRules = []rule{
	{guard: onUsage(inUse), Rule: Rule{
		Code: "topic-in-use", Severity: change.Error, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan deletes or purges a topic that has live consumers, commits that are moving, or a running connector.",
		Why:     "They lose what they have not read, and a client can make a deleted topic anew with the brokers' defaults. For a purge it is a warning.",
	}},
	{guard: onUsage(useUnknown), Rule: Rule{
		Code: UsageUnknown, Severity: change.Error, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan deletes or purges a topic whose consumers or connectors could not be read.",
		Why:     "Not seeing a reader does not show that there is none. For a purge it is a warning.",
	}},
	{guard: recordsUnknown, Rule: Rule{
		Code: "records-unknown", Severity: change.Warning, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan deletes or purges a topic whose records could not be counted.",
		Why:     "Its approvers are shown no count, and while the offsets cannot be read, new records can go unnoticed. If they can be read before the delete and show any record, the change goes stale.",
	}},
	{guard: onUsage(recentWrites), Rule: Rule{
		Code: RecentWrites, Severity: change.Warning, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan deletes or purges a topic that was written to in the last day.",
		Why:     "Kafka does not list producers, so a recent record or a moving end offset is the only sign of one. Timestamps that cannot be true count as recent.",
	}},
	{guard: onUsage(unreadRecords), Rule: Rule{
		Code: "unread-records", Severity: change.Warning, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan deletes or purges a topic that a group has not read to its end.",
		Why:     "A group without members may be a job that runs now and then, and it would never get those records.",
	}},
}

// onUsage makes a guard of a check on a doomed topic's use. What blocks a deletion only warns of a purge.
func onUsage(check func(cluster.Usage) verdict) func(Transition, Env) verdict {
	return func(t Transition, _ Env) verdict {
		if t.Usage == nil {
			return verdict{}
		}
		v := check(*t.Usage)
		if t.After != nil && v.severity.Blocks() {
			v.severity, v.remedy = change.Warning, "Make sure that its readers can do without the records."
		}
		return v
	}
}

func inUse(usage cluster.Usage) verdict {
	var groups, jobs, connectors, users []string
	for _, group := range usage.Groups {
		if !group.MovedAt.IsZero() {
			jobs = append(jobs, strconv.Quote(group.Name))
		} else if group.Live {
			groups = append(groups, strconv.Quote(group.Name))
		}
	}
	for _, connector := range usage.Connectors {
		if connector.Running() {
			connectors = append(connectors, strconv.Quote(connector.Name))
		}
	}
	if len(groups) > 0 {
		users = append(users, "the live "+named("group", groups))
	}
	remedy := "Stop them or move them to another topic, then ask again."
	if len(jobs) > 0 {
		users = append(users, "the "+named("group", jobs)+", whose commits moved in the last five minutes with no member seen, as those of a Flink or Spark job or a short run do")
		remedy = "Stop them or move them to another topic, and ask again five minutes after their commits last moved."
	}
	if len(connectors) > 0 {
		users = append(users, "the running "+named("connector", connectors))
	}
	if len(users) == 0 {
		return verdict{}
	}
	return verdict{severity: change.Error, message: "the topic is in use by " + strings.Join(users, " and ") + ".", remedy: remedy}
}

func useUnknown(usage cluster.Usage) verdict {
	for _, gap := range usage.Unknown {
		if gap.Field == "consumer_groups" || gap.Field == "connectors" {
			return verdict{
				severity: change.Error, message: fmt.Sprintf("the topic's %s could not all be read: %s.", strings.ReplaceAll(gap.Field, "_", " "), strings.TrimSuffix(gap.Reason, ".")),
				remedy: "Ask again when they can be, or check for readers by other means.",
			}
		}
	}
	return verdict{}
}

func recordsUnknown(t Transition, _ Env) verdict {
	if t.Usage == nil {
		return verdict{}
	}
	for _, gap := range t.Usage.Unknown {
		if gap.Field != "records" {
			continue
		}
		harm := "so the delete takes whatever it holds by then"
		if t.After != nil {
			harm = "so its last write and its readers' lag are unknown"
		}
		return verdict{
			severity: change.Warning,
			message:  "the topic's records could not be counted, " + harm + ": " + strings.TrimSuffix(gap.Reason, ".") + ".",
			remedy:   "Ask again when its offsets can be read, or check by other means that nothing writes to it.",
		}
	}
	return verdict{}
}

func recentWrites(usage cluster.Usage) verdict {
	ago := func(at time.Time) string { return units.FormatDuration(max(usage.AsOf.Sub(at), 0)) }
	isRecent := func(at time.Time) bool { return !at.IsZero() && usage.AsOf.Sub(at) <= recently }
	writes := usage.Writes
	dated, unbelievable := writes.Unbelievable()
	var sign string
	switch {
	case isRecent(writes.MovedAt) && writes.MovedAt.After(usage.LastWrite):
		sign = "the topic was written to about " + ago(writes.MovedAt) + " ago, although no timestamp shows that now"
	case isRecent(usage.LastWrite):
		sign = "the topic's newest record is " + ago(usage.LastWrite) + " old"
	case unbelievable:
		sign = "the last write cannot be told, since " + dated.WhyUnbelievable(usage.AsOf)
	case writes.Unknown != "" && usage.Records.Known: // otherwise records-unknown says so
		sign = "the last write cannot be told, since its timestamps could not be read"
	case writes.MovedUnknown:
		sign = "the last write cannot be told, since the database did not say whether its end offsets have moved"
	default:
		return verdict{}
	}
	return verdict{severity: change.Warning, message: sign + ", so a producer may still be at work.", remedy: "Check that its producers have stopped, or expect this."}
}

func unreadRecords(usage cluster.Usage) verdict {
	var behind []string
	for _, group := range usage.Groups {
		if group.Lag.Value > 0 {
			behind = append(behind, fmt.Sprintf("%q (%s)", group.Name, words.Count(group.Lag.Value, "record")))
		}
	}
	if len(behind) == 0 {
		return verdict{}
	}
	return verdict{severity: change.Warning, message: "records are still unread by the " + named("group", behind) + ".", remedy: "Let them catch up first, if they need those records."}
}
