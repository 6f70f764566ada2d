package e2e

import (
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestAnUndoPutsBackWhatWasThere(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	topic, made, gone := kafka.Prefix+"orders", kafka.Prefix+"made", filledTopic(kafka, "gone", 0)
	overrides := configs{"segment.ms": "3600000", "compression.type": "lz4"}
	kafka.Create(topic, 1, 1, overrides)
	s.Apply(object{"op": "update", "topic": topic, "owner": "shop", "labels": object{"tier": "1", "old": "x"}})

	done := s.Apply(create(made), remove(gone), object{
		"op": "update", "topic": topic, "partitions": 2, "configs": object{"retention.ms": "30d", "segment.ms": "2h"}, "remove_configs": []string{"compression.type"},
		"owner": "", "description": "new", "labels": object{"tier": "2", "added": "y"}, "remove_labels": []string{"old"},
	})
	apitest.Equal(t, "operations in the undo", len(done.Undo), 1)
	undone := undoChange(s, done)
	// retention.ms is inherited again, and not pinned to today's default.
	apitest.Equal(t, "overrides", kafka.Topic(topic).Overrides, overrides)
	seen := s.Viewer.Topic(topic)
	apitest.Equal(t, "metadata", []any{seen.Owner, seen.Description, seen.Labels}, []any{new("shop"), "", configs{"tier": "1", "old": "x"}})
	apitest.Equal(t, "what cannot be undone", []any{kafka.Topic(topic).Partitions, kafka.Exists(made), kafka.Exists(gone)}, []any{2, true, false})
	apitest.Equal(t, "the risk of going back to less retention", undone.Risk, "high")

	undoChange(s, undone)
	apitest.Equal(t, "overrides once the undo is undone", kafka.Topic(topic).Overrides, configs{"retention.ms": "2592000000", "segment.ms": "7200000"})
}
