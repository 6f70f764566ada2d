package plan

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
)

func TestOnlyAResetToAFirstRecordFollowsTheStart(t *testing.T) {
	a, early, late := cluster.TopicPartition{Topic: "a"}, time.UnixMilli(1), time.UnixMilli(2)
	for name, c := range map[string]struct {
		op    change.Operation
		start int64
		want  string // in the summary, or in the reason why it is stale
	}{
		"earliest":                {change.Operation{To: change.ToEarliest}, 14, "to 14: replays 4 records"},
		"earliest, past a commit": {change.Operation{To: change.ToEarliest}, 25, "to 25: replays 0 records"},
		"a time before the log":   {change.Operation{To: change.ToTime, Time: &early}, 14, "to 14: replays 4 records"},
		"a time that is left":     {change.Operation{To: change.ToTime, Time: &late}, 14, "to 16: replays 2 records"},
		"latest":                  {change.Operation{To: change.ToLatest}, 25, "offset 20 lies outside"},
		"an offset":               {change.Operation{To: change.ToOffsets, Offsets: []change.Offset{{Offset: 10}}}, 14, "offset 10 lies outside"},
	} {
		facts := readerFacts()
		facts.Groups["strayed"].Committed[a] = 18
		facts.AtTime = map[int64]map[cluster.TopicPartition]int64{1: {a: 10}, 2: {a: 16}}
		c.op.Group, c.op.Topic = "strayed", "a"
		pending := change.Change{Risk: change.High, Plan: planReset(facts, c.op).Plan}
		stored, _ := json.Marshal(pending.Plan)

		facts.Logs[a] = cluster.Range{Start: cluster.Known(c.start), End: cluster.Known(30)}
		got, err := Recheck(pending, pending.Plan.Actions, facts)
		if now := FollowStarts(pending.Plan, pending.Plan.Actions, facts)[0]; got == "" {
			got = "to " + *now.Diff[0].After + ": replays " + words.Count(*now.Stake.Replayed, "record")
		}
		if err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, c.want)
		}
		if after, _ := json.Marshal(pending.Plan); string(after) != string(stored) {
			t.Errorf("%s: the plan has changed to %s", name, after)
		}
		delete(facts.Logs, a)
		if _, err := Recheck(pending, pending.Plan.Actions, facts); err == nil {
			t.Errorf("%s: a start that cannot be read has passed", name)
		}
	}
}
