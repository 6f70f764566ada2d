package connector

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// statusOf reads "RUNNING FAILED@7": the states of a connector and its tasks, each with the offset of its report if it has one.
func statusOf(text string) cluster.ConnectorStatus {
	status := cluster.ConnectorStatus{Reports: map[int]int64{}}
	for i, word := range strings.Fields(text) {
		state, report, reported := strings.Cut(word, "@")
		if reported {
			var offset int64
			_, _ = fmt.Sscan(report, &offset)
			status.Reports[i-1] = offset
		}
		if i == 0 {
			status.State = state
		} else {
			status.Tasks = append(status.Tasks, cluster.Task{ID: i - 1, State: state})
		}
	}
	return status
}

func TestARestartIsJudgedByWhatFollowsIt(t *testing.T) {
	type from = map[int]string // the status from each second on
	for name, c := range map[string]struct {
		before string
		all    bool
		then   from
		endsAt int
		want   string
	}{
		"it runs":              {before: "RUNNING FAILED", then: from{2: "RUNNING RUNNING"}, endsAt: 12},
		"it starts slowly":     {before: "RUNNING FAILED", then: from{1: "RUNNING RESTARTING", 100: "RUNNING RUNNING"}, endsAt: 110},
		"it is paused":         {before: "PAUSED FAILED", then: from{1: "PAUSED PAUSED"}, endsAt: 11},
		"tasks come later":     {before: "FAILED", then: from{1: "RUNNING", 20: "RUNNING RUNNING"}, endsAt: 30},
		"it was paused unseen": {before: "FAILED FAILED", then: from{1: "PAUSED PAUSED"}, endsAt: 11},
		"the workers lag":      {before: "RUNNING FAILED@1", then: from{1: "RUNNING FAILED@3", 2: "RUNNING RUNNING@3"}, endsAt: 12},
		"all are restarted":    {before: "RUNNING@1 RUNNING@2", all: true, then: from{5: "RUNNING@7 RUNNING@8"}, endsAt: 15},

		"it runs for a moment": {before: "RUNNING FAILED", then: from{1: "RUNNING RUNNING", 9: "RUNNING FAILED"}, endsAt: 13, want: "task 0 is FAILED"},
		"it fails unseen":      {before: "RUNNING FAILED@1", then: from{1: "RUNNING FAILED@4"}, endsAt: 5, want: "task 0 is FAILED"},
		"another fails":        {before: "RUNNING FAILED RUNNING", then: from{1: "RUNNING RUNNING FAILED"}, endsAt: 5, want: "task 1 is FAILED"},
		"it stays failed":      {before: "RUNNING FAILED", endsAt: 31, want: "has not changed: task 0 is FAILED"},
		"it never starts":      {before: "RUNNING FAILED", then: from{1: "RUNNING RESTARTING"}, endsAt: 181, want: "task 0 is RESTARTING"},
		"no tasks come":        {before: "FAILED", then: from{1: "RUNNING"}, endsAt: 32, want: "no tasks"},
		"someone stops it":     {before: "RUNNING FAILED", then: from{1: "RUNNING RUNNING", 3: "STOPPED"}, endsAt: 7, want: "is now STOPPED"},
		"someone pauses it":    {before: "RUNNING FAILED", then: from{1: "PAUSED PAUSED"}, endsAt: 5, want: "is now PAUSED"},
		"a worker is dead": {
			before: "RUNNING@1 RUNNING@2 RUNNING@3", all: true, then: from{1: "RUNNING@7 RUNNING@8 RUNNING@3"},
			endsAt: 31, want: "has not changed: task 1 is RUNNING",
		},
	} {
		status := statusOf(c.before)
		if cluster.IsTargetState(status.State) {
			status.Target = status.State
		}
		watch := restartOf(status, !c.all).watch()
		for second := 0; second <= c.endsAt; second++ {
			if text, changes := c.then[second]; changes {
				status = statusOf(text)
			}
			over, failure := watch.look(status, time.Duration(second)*time.Second)
			if over != (second == c.endsAt) || over && (!strings.Contains(failure, c.want) || c.want == "" && failure != "") {
				t.Errorf("%s: at %d s, over is %t with %q; want the end at %d s with %q", name, second, over, failure, c.endsAt, c.want)
				break
			}
		}
	}
}
