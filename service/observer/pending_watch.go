package observer

import (
	"hash/maphash"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/inventory"
)

const (
	// longestPause bounds both pauses: that between two live checks of a change, and that between two reads of a large plan.
	longestPause = time.Hour
	// firstPause is short, so that a broker which lagged for a moment delays a verdict only until the next refresh.
	firstPause = 10 * time.Second
	// longestRollout is how long replicas are expected to run side by side with different configs.
	longestRollout = time.Hour
	// stepsPerRefresh is how many steps of one plan are read for each refresh, on average, while its facts keep changing.
	stepsPerRefresh = 500
	// mostEarlyChecks is limited because a reason can be new at every refresh, as one that counts records is.
	mostEarlyChecks = 3
)

// watched is what is kept of a pending change between refreshes. Its plan is not, since that can take tens of megabytes.
type watched struct {
	id      string
	filedAt time.Time
	refresh time.Duration

	wasJudged bool
	needs     resource.Needs
	hash      uint64    // of the facts that it was last judged by
	nextRead  time.Time // of its plan

	// doubtsUntil is set while the change may come from a replica with a newer config than this one's.
	doubtsUntil time.Time

	suspicion   string // the reason that the snapshot gave, and that no live check has confirmed
	pause       time.Duration
	nextCheck   time.Time
	earlyChecks int
}

// isDue reports whether the plan must be read and judged.
func (w *watched) isDue(known inventory.Known, now time.Time) bool {
	switch {
	case !w.wasJudged:
		return true
	case now.Before(w.nextRead):
		return false
	case w.suspicion != "" && !now.Before(w.nextCheck):
		return true
	case !w.doubtsUntil.IsZero() && !now.Before(w.doubtsUntil):
		return true
	}
	return hashOf(known.Facts(w.needs, w.filedAt)) != w.hash
}

// doubtsConfig takes the snapshot's verdict, and reports whether this replica's config must have no say in it.
// The doubt is over once the change has held by that config, since only an edit can then have brought a block.
func (w *watched) doubtsConfig(reason string, now time.Time) bool {
	if reason == "" || !now.Before(w.doubtsUntil) {
		w.doubtsUntil = time.Time{}
	}
	return !w.doubtsUntil.IsZero()
}

// judged notes the facts that the plan was judged by. A large plan rests from its second reading on,
// or one busy topic among its thousands would have it read at every refresh.
func (w *watched) judged(needs resource.Needs, hash uint64, steps int, now time.Time) {
	if w.wasJudged {
		w.nextRead = now.Add(min(w.refresh*time.Duration(steps/stepsPerRefresh), longestPause))
	}
	w.wasJudged = true
	w.needs = needs
	w.hash = hash
}

// suspect takes the snapshot's verdict, and reports whether to check the change live now. A check that
// does not end the change doubles the pause before the next. The first few new reasons do not wait for it.
func (w *watched) suspect(reason string, now time.Time) bool {
	isNew := reason != w.suspicion
	w.suspicion = reason
	switch {
	case reason == "":
		return false
	case !now.Before(w.nextCheck):
	case isNew && w.earlyChecks < mostEarlyChecks:
		w.earlyChecks++
	default:
		return false
	}
	w.pause = min(max(2*w.pause, min(w.refresh, firstPause)), longestPause)
	w.nextCheck = now.Add(w.pause)
	return true
}

var seed = maphash.MakeSeed()

// fact hashes one fact. Facts are added up, so that the order of a map does not count.
func fact[V comparable](owner, name string, value V) uint64 {
	return maphash.Comparable(seed, struct {
		owner, name string
		value       V
	}{owner, name, value})
}

// hashOf covers what plan.Lasting reads of a snapshot's facts. It leaves out what changes
// all the time and decides nothing: leaders, the ends of logs, and the offsets of a live group.
func hashOf(facts resource.Facts) uint64 {
	sum := fact("", "cluster", facts.View.ClusterID) + fact("", "unreadable", len(facts.View.Unreadable))
	for _, topic := range facts.View.Topics {
		sum += hashOfTopic(topic)
	}
	for name, usage := range facts.Usage {
		sum += fact(name, "written", usage.Written)
	}
	for place, log := range facts.Logs {
		sum += fact(place.Topic, "start", [2]int64{int64(place.Partition), log.Start.Value})
	}
	for key := range facts.Connectors {
		sum += fact(key.Cluster, "missing", key.Name)
	}
	for name, group := range facts.Groups {
		sum += fact(name, "group", [2]bool{group.Live(), group.Unknown != ""})
		if group.Live() {
			continue
		}
		for place, offset := range group.Committed {
			sum += fact(name, place.Topic, [2]int64{int64(place.Partition), offset})
		}
	}
	return sum
}

func hashOfTopic(topic cluster.Topic) uint64 {
	notes := topic.Metadata
	sum := fact(topic.Name, "id", topic.ID)
	sum += fact(topic.Name, "class", topic.Class)
	sum += fact(topic.Name, "notes", [4]string{notes.Owner, notes.Description, string(notes.Kind), notes.ConnectGroup})
	sum += fact(topic.Name, "unknown", topic.Configs.Unknown != "")
	sum += fact(topic.Name, "lagging", slices.ContainsFunc(topic.Partitions, cluster.Partition.UnderReplicated))
	for key, value := range notes.Labels {
		sum += fact(topic.Name, "label", [2]string{key, value})
	}
	for key, value := range topic.Configs.Overrides {
		sum += fact(topic.Name, "override", [2]string{key, value})
	}
	for key, setting := range topic.Configs.Inherited {
		sum += fact(topic.Name, "inherited", [2]string{key, setting.Value})
	}
	for _, p := range topic.Partitions {
		for i, broker := range p.Replicas {
			sum += fact(topic.Name, "replica", [3]int32{p.ID, int32(i), broker})
		}
	}
	return sum
}
