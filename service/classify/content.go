package classify

import "github.com/topicgate/topicgate/internal/core/cluster"

// fit says how well one record matches a kind's format.
type fit int

const (
	foreign   fit = iota // the kind's owner would not write it
	neutral              // a tombstone under a key of the kind
	plausible            // fits, but is plain enough to be an application's
	telling              // fits, and nothing else would write it
)

// fitsPerStray is how many fitting records it takes to excuse one that does not fit.
const fitsPerStray = 3

var formats = []struct {
	kind cluster.Kind
	fit  func(cluster.Record) fit
}{
	{cluster.ConnectConfigs, fitConnectConfig},
	{cluster.ConnectOffsets, fitConnectOffset},
	{cluster.ConnectStatus, fitConnectStatus},
	{cluster.Schemas, fitSchema},
	{cluster.DebeziumHistory, fitDebeziumHistory},
	{cluster.DebeziumHeartbeat, fitDebeziumHeartbeat},
	{cluster.DebeziumSignal, fitDebeziumSignal},
	{cluster.KsqlCommand, fitKsqlCommand},
	{cluster.MM2Heartbeats, fitHeartbeat},
	{cluster.MM2Checkpoints, fitCheckpoint},
	{cluster.MM2OffsetSyncs, fitOffsetSync},
	{cluster.StreamsChangelog, fitDuplicateWindow}, // the only changelog whose records can be told
}

// Content says what sampled records are: cluster.Application when they fit no kind. It returns ""
// when they all fit a kind without proving it, as its tombstones do; Clues takes that as an empty topic.
func Content(records []cluster.Record) cluster.Kind {
	answer := cluster.Application
	for _, format := range formats {
		var counts [telling + 1]int
		strays := 0
		for _, record := range records {
			match := format.fit(record)
			counts[match]++
			if match == foreign && record.Value != nil {
				strays++
			}
		}
		// A transform can route a quiet table's rows into the topic of heartbeats, whose kind would lift their guards.
		if format.kind == cluster.DebeziumHeartbeat && strays > 0 {
			continue
		}
		if counts[telling] > 0 && counts[telling]+counts[plausible] >= strays*fitsPerStray {
			return format.kind
		}
		if len(records) > 0 && counts[foreign] == 0 {
			answer = ""
		}
	}
	return answer
}

func tellingIf(fits bool) fit {
	if fits {
		return telling
	}
	return foreign
}
