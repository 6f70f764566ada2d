package inventory

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	// A broker opens a batch of records to find a partition's newest timestamp, so a refresh asks for no more than this.
	partitionsPerSurvey = 5000
	logSurveyTime       = 10 * time.Second
	// Most transactions are over sooner than this, so a snapshot reports none that it has seen for less.
	briefTransaction = 2 * time.Second
)

// surveyLogs is readLogs for a refresh. It reads every end offset, and the rest only of topics that have moved or are
// in trouble, those that have waited longest first. The others keep what was last read.
func (inv *Inventory) surveyLogs(ctx context.Context, view cluster.View) logReading {
	ctx, cancel := context.WithTimeout(ctx, logSurveyTime)
	defer cancel()
	began := time.Now()
	ends := inv.kafka.Ends(ctx, view.Topics)
	held := inv.transactions.Topics(func(name string) bool {
		_, exists := view.Topic(name)
		return exists
	})
	look := inv.lookSince(began, view.ClusterID)
	writes := map[string]cluster.Writes{} // without the topics that stand still and show nothing odd
	var due []cluster.Topic
	for i, topic := range view.Topics {
		last, seen := inv.ends.Last(topic.ID)
		switch end := ends[i].Value; {
		case !ends[i].Known:
			writes[topic.ID] = cluster.Writes{Unknown: "its offsets could not be read"}
		case end == last.End && !needsWatching(last.Writes) && !held[topic.Name]:
			if still := inv.ends.SeeStill(&look, topic.ID, end); still.Backdated > 0 {
				writes[topic.ID] = still
			}
		case seen:
			writes[topic.ID], due = last.Writes, append(due, topic)
		default:
			writes[topic.ID], due = cluster.Writes{Unknown: "its timestamps have yet to be read"}, append(due, topic)
		}
	}
	inv.ends.Keep(view.Topics)

	read := view
	read.Topics = mostDue(due, writes, held)
	reading := inv.readLogs(ctx, read)
	maps.Copy(writes, reading.writes)
	ageUnknown := map[string]bool{}
	for _, t := range reading.transactions {
		ageUnknown[t.Topic] = ageUnknown[t.Topic] || t.AgeUnknown
	}
	lasting := slices.DeleteFunc(reading.transactions, func(t cluster.Transaction) bool { return t.Open < briefTransaction })
	lasting = inv.nameProducers(ctx, view, lasting)
	for _, t := range lasting {
		// A coordinator that is away for a moment must not resolve the finding on a hanging one.
		ageUnknown[t.Topic] = ageUnknown[t.Topic] || t.Unknown != nil
	}
	return logReading{writes: writes, transactions: lasting, ageUnknown: ageUnknown}
}

// mostDue picks the topics that a survey has room for. Those with an open transaction always go.
func mostDue(due []cluster.Topic, writes map[string]cluster.Writes, held map[string]bool) []cluster.Topic {
	slices.SortStableFunc(due, func(a, b cluster.Topic) int { return writes[a.ID].AsOf.Compare(writes[b.ID].AsOf) })
	room := partitionsPerSurvey
	return slices.DeleteFunc(due, func(topic cluster.Topic) bool {
		full := room <= 0
		room -= len(topic.Partitions)
		return full && !held[topic.Name]
	})
}
