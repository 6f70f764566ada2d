package connector

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// recordsState is what an import or a removal saves before its first write.
type recordsState struct {
	// Ends is where each partition ended. By values alone, a write that was lost could not be told
	// from one after which the connector ran, and committed the old offset again.
	Ends map[int32]int64 `json:"ends"`
}

// unwritten returns the action's records that the topic does not show, or why no more may be written.
func unwritten(action change.Action, facts resource.SourceFacts, state recordsState) (records []cluster.Record, failure string) {
	if why := whyNotWrite(facts, action); why != "" {
		return nil, why
	}
	stored := storedIn(facts, action.Topic)
	switch {
	case strings.Join(topicNames(facts), ",") != action.Expect.Text(fieldOffsetsTopics):
		return nil, fmt.Sprintf("%s now keeps its offsets in %s", action.Ref(), strings.Join(topicNames(facts), " and "))
	case stored.Topic.ID != action.Expect.Text(change.FieldID):
		return nil, action.Topic + " was deleted and created again"
	}
	home := func(key string) int32 { return connectrecord.Home([]byte(key), len(stored.Topic.Partitions)) }
	committed := fmt.Sprintf("another offset of %s has been committed to %s meanwhile, and is not overwritten", action.Ref(), action.Topic)
	for key, last := range stored.Keys {
		want, planned := action.Target[recordPrefix+key]
		isOurs := planned && fields.Equal(recordPrefix, last.Value, want)
		if last.Next > state.Ends[home(key)] && !isOurs {
			return nil, committed
		}
	}
	for _, name := range action.Target.Names() {
		key := strings.TrimPrefix(name, recordPrefix)
		have, want := stored.Keys[key].Value, action.Target[name]
		if fields.Equal(name, have, want) {
			continue
		}
		if !fields.Equal(name, have, action.Expect[name]) {
			return nil, committed
		}
		record := cluster.Record{Partition: home(key), Key: []byte(key)}
		if want != nil {
			record.Value = []byte(*want)
		}
		records = append(records, record)
	}
	return records, ""
}
