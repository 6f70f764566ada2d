package observer

import (
	"strconv"
	"testing"
	"time"

	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/inventory"
)

const refresh = 30 * time.Second

func TestLiveChecksOfAChangeThatStaysPendingAreBounded(t *testing.T) {
	for name, reasonAt := range map[string]func(int) string{
		"one reason":              func(int) string { return "the same" },
		"always a new reason":     strconv.Itoa,
		"one that comes and goes": func(i int) string { return []string{"back", ""}[i%2] },
	} {
		w := watched{refresh: refresh}
		checks := 0
		for i := range int(24 * time.Hour / refresh) {
			if w.suspect(reasonAt(i), time.Unix(0, 0).Add(time.Duration(i)*refresh)) {
				checks++
			}
		}
		if checks < 20 || checks > 40 {
			t.Errorf("%s: %d live checks in a day, want about one an hour", name, checks)
		}
	}
}

func TestANewReasonDoesNotWaitForThePause(t *testing.T) {
	w := watched{refresh: refresh}
	now := time.Now()
	if got := [3]bool{w.suspect("moved", now), w.suspect("moved", now), w.suspect("deleted", now)}; got != [3]bool{true, false, true} {
		t.Errorf("checked: %v", got)
	}
}

func TestAPlanIsReadAgainOnlyForNewFactsAndALargeOneRests(t *testing.T) {
	known := inventory.Known{Snapshot: &inventory.Snapshot{ClusterID: "a"}}
	moved := inventory.Known{Snapshot: &inventory.Snapshot{ClusterID: "b"}}
	hash := hashOf(known.Facts(resource.Needs{}, time.Time{}))
	now := time.Now()
	w := watched{refresh: refresh}

	w.judged(resource.Needs{}, hash, 10*stepsPerRefresh, now)
	if w.isDue(known, now.Add(longestPause)) || !w.isDue(moved, now) {
		t.Error("after its first reading, it must be due for new facts, and only for those")
	}
	w.judged(resource.Needs{}, hash, 10*stepsPerRefresh, now)
	if w.isDue(moved, now.Add(9*refresh)) || !w.isDue(moved, now.Add(10*refresh)) {
		t.Error("after its second reading, it must rest for ten refreshes")
	}
}

func TestAnUnconfirmedReasonIsCheckedAgainAtAFreshRead(t *testing.T) {
	w := watched{refresh: time.Hour}
	now := time.Now()
	if !w.suspect("deleted", now) || !w.suspect("deleted", now.Add(firstPause)) {
		t.Error("it waits for a whole refresh")
	}
}

func TestABlockThatOutlastsARolloutCounts(t *testing.T) {
	known := inventory.Known{Snapshot: &inventory.Snapshot{}}
	now := time.Now()
	later := now.Add(longestRollout)
	w := watched{refresh: refresh, doubtsUntil: later}
	w.judged(resource.Needs{}, hashOf(known.Facts(resource.Needs{}, now)), 1, now)
	if !w.doubtsConfig("blocked", now) || w.isDue(known, now) {
		t.Error("during the rollout, it must rest")
	}
	if !w.isDue(known, later) || w.doubtsConfig("blocked", later) || w.isDue(known, later) {
		t.Error("after the rollout, it must be judged once more, by the config too")
	}
}
