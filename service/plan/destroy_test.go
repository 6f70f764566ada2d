package plan_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/plan"
)

var (
	first, second = cluster.TopicPartition{Topic: "orders"}, cluster.TopicPartition{Topic: "orders", Partition: 1}
	purgeTime     = time.Unix(1_700_000_000, 0)
)

func span(start, end int64) cluster.Range {
	return cluster.Range{Start: cluster.Known(start), End: cluster.Known(end)}
}

// filledWorld holds 100 records of 10 bytes in its first partition, 40 of them before purgeTime, and none in its second.
func filledWorld(overrides values, usage *cluster.Usage) *world {
	w := worldOf(3, overrides)
	usage.Size, usage.Records = cluster.Known(1000), cluster.Known(100)
	w.also = func(f *plan.Facts) {
		f.Logs = map[cluster.TopicPartition]cluster.Range{first: span(10, 110), second: span(7, 7)}
		f.AtTime = map[int64]map[cluster.TopicPartition]int64{purgeTime.UnixMilli(): {first: 50, second: 7}}
		f.Usage = map[string]cluster.Usage{"orders": *usage}
		f.View.Topics[0].Class.Kind = cluster.Application
	}
	return w
}

func TestAPurgeIsPinnedToOffsets(t *testing.T) {
	for at, want := range map[*time.Time]int64{nil: 100, &purgeTime: 40} {
		action := filledWorld(nil, &cluster.Usage{}).mustBuild(t, op{Op: change.OpPurge, Topic: "orders", Time: at}).Plan.Actions[0]
		if diff := cmp.Diff([]any{map[int32]int64{0: 10 + want}, &change.Stake{Records: &want, Bytes: new(10 * want)}}, []any{action.Truncation().Before, action.Stake}); diff != "" {
			t.Error(diff)
		}
	}
	for want, w := range map[string]*world{"compact alone": filledWorld(values{"cleanup.policy": "compact"}, &cluster.Usage{}), "does not give the offsets": worldOf(3, nil)} {
		if faults := w.build(op{Op: change.OpPurge, Topic: "orders"}).Faults; len(faults) != 1 || !strings.Contains(faults[0].Detail, want) {
			t.Errorf("got %+v, want %q", faults, want)
		}
	}
}

func TestADeleteIsCheckedAgainForUse(t *testing.T) {
	const inUse = "topic-in-use:orders"
	known, other := cluster.GroupUse{Name: "known"}, cluster.GroupUse{Name: "other"}
	woken := cluster.GroupUse{Name: "known", Live: true}
	for name, c := range map[string]struct {
		now      cluster.Usage
		override string
		want     string // in the reason or the error; empty: it goes ahead
	}{
		"the group has gone":         {cluster.Usage{}, "", ""},
		"the group is live":          {cluster.Usage{Groups: []cluster.GroupUse{woken}}, "", "blocked by topic-in-use"},
		"and that is overridden":     {cluster.Usage{Groups: []cluster.GroupUse{woken}}, inUse, ""},
		"another group":              {cluster.Usage{Groups: []cluster.GroupUse{known, other}}, inUse, `the group "other" has begun`},
		"a connector":                {cluster.Usage{Connectors: []cluster.Connector{{Name: "sink"}}}, inUse, `the connector "sink" has begun`},
		"a producer":                 {cluster.Usage{LastWrite: purgeTime, AsOf: purgeTime}, inUse, "a producer has begun"},
		"one that has come and gone": {cluster.Usage{LastWrite: purgeTime.AddDate(0, 0, -2), AsOf: purgeTime, Written: cluster.Known(118)}, inUse, "a producer has written"},
		"its offsets are not known":  {cluster.Usage{Written: cluster.Figure{Value: 110}}, inUse, "error: the offsets"},
		"the groups are not known":   {cluster.Usage{Unknown: []cluster.Unknown{{Field: "consumer_groups", Reason: "away"}}}, inUse, "error: orders"},
	} {
		usage := cluster.Usage{Groups: []cluster.GroupUse{known}, LastWrite: purgeTime.AddDate(0, -3, 0), AsOf: purgeTime, Written: cluster.Known(117)}
		w := filledWorld(nil, &usage)
		pending := filed(w.mustBuild(t, destroy("orders")))
		if c.now.Written == (cluster.Figure{}) {
			c.now.Written = usage.Written
		}
		usage, pending.Overrides = c.now, []string{c.override}
		got, err := plan.Recheck(pending, pending.Plan.Actions, w.facts())
		if err != nil {
			got = "error: " + err.Error()
		}
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADeleteTakesNoMoreThanItsStakeAgain(t *testing.T) {
	const unread = -1
	figure := func(n int64) cluster.Figure { return cluster.Figure{Value: n, Known: n != unread} }
	holding := func(written, records, bytes int64) cluster.Usage {
		return cluster.Usage{LastWrite: purgeTime, AsOf: purgeTime, Written: figure(written), Records: figure(records), Size: figure(bytes)}
	}
	usual, uncounted := holding(500, 100, 1000), holding(unread, unread, unread)
	writtenLater := uncounted
	writtenLater.LastWrite = purgeTime.Add(time.Second)
	for name, c := range map[string]struct {
		then, now cluster.Usage
		want      string // in the reason or the error; empty: it goes ahead
	}{
		"as much again":              {usual, holding(600, 200, 2000), ""},
		"one record more":            {usual, holding(601, 201, 2000), "received 101 records"},
		"retention hides it":         {usual, holding(601, 50, 500), "received 101 records"},
		"retention alone":            {usual, holding(500, 0, 0), ""},
		"compacted, and far larger":  {holding(1e6, 1e6, 1000), holding(1e6+500, 1e6+500, 5120), "to 5.0 KiB"},
		"a leader that is larger":    {usual, holding(500, 100, 9000), ""},
		"offsets unread now":         {usual, uncounted, "error: the offsets"},
		"size unread now":            {usual, holding(501, 101, unread), "error: orders has new records"},
		"size never read":            {holding(500, 100, unread), holding(501, 101, unread), ""},
		"start unread then":          {holding(500, unread, 1000), holding(501, 101, 1010), "a producer has written"},
		"unread then, records now":   {uncounted, usual, "holds up to 100 records"},
		"unread then, empty now":     {uncounted, holding(500, 0, 0), ""},
		"never read":                 {uncounted, uncounted, ""},
		"only the size, unread now":  {holding(unread, unread, 1000), uncounted, "error: the size"},
		"never read, a newer record": {uncounted, writtenLater, "a newer record"},
		"never read, but far larger": {holding(unread, unread, 1000), holding(unread, unread, 2001), "has grown"},
	} {
		w, usage := worldOf(3, nil), c.then
		w.also = func(f *plan.Facts) { f.Usage = map[string]cluster.Usage{"orders": usage} }
		pending := filed(w.mustBuild(t, destroy("orders")))
		usage = c.now
		got, err := plan.Recheck(pending, pending.Plan.Actions, w.facts())
		if err != nil {
			got = "error: " + err.Error()
		}
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if hold := plan.StakesHold(pending, w.mustBuild(t, destroy("orders")).Plan); hold != (c.want == "") {
			t.Errorf("%s: against a later plan, the stakes hold: %t", name, hold)
		}
	}
}

func TestWhatACutDrops(t *testing.T) {
	const none = math.MaxInt64
	sizes := cluster.Sizes{Partitions: map[cluster.TopicPartition]cluster.Size{first: {Leader: cluster.Known(1000)}, second: {Leader: cluster.Known(0)}}}
	for name, c := range map[string]struct {
		has     values
		ops     []op
		cut     plan.Retention
		records int64
	}{
		"less time":           {nil, []op{set("retention.ms", "1s")}, plan.Retention{Millis: 1000, Bytes: none}, 40},
		"a size":              {nil, []op{set("retention.bytes", "750")}, plan.Retention{Millis: none, Bytes: 750}, 25},
		"the tighter of both": {nil, []op{set("retention.ms", "1s"), set("retention.bytes", "100")}, plan.Retention{Millis: 1000, Bytes: 100}, 90},
		"back to the default": {values{"retention.ms": "-1"}, []op{unset("retention.ms")}, plan.Retention{Millis: 604800000, Bytes: none}, 40},
		"a policy that drops": {values{"cleanup.policy": "compact"}, []op{set("cleanup.policy", "compact,delete")}, plan.Retention{Millis: 604800000, Bytes: none}, 40},
		"more time":           {nil, []op{set("retention.ms", "-1")}, plan.Retention{Millis: none, Bytes: none}, 0},
		"only compacted":      {values{"cleanup.policy": "compact"}, []op{set("retention.ms", "1s")}, plan.Retention{Millis: none, Bytes: none}, 0},
	} {
		w := filledWorld(c.has, &cluster.Usage{})
		facts := w.facts()
		cut, cuts := plan.Cut(w.mustBuild(t, c.ops...).Plan.Actions[0], facts)
		var kept map[cluster.TopicPartition]int64
		if cut.Millis < none {
			kept = facts.AtTime[purgeTime.UnixMilli()]
		}
		got := []any{cut, cuts, plan.Dropped(facts.View.Topics[0], cut, kept, facts.Logs, sizes)}
		if diff := cmp.Diff([]any{c.cut, c.records > 0, &change.Stake{Records: &c.records, Bytes: new(10 * c.records)}}, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if unread := plan.Dropped(facts.View.Topics[0], cut, kept, nil, sizes); unread.Records != nil {
			t.Errorf("%s: offsets that were not read gave %d records", name, *unread.Records)
		}
	}
}
