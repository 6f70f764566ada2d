package store_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/store"
)

func TestUsersTextCannotPassForAnOriginOrBreakGlass(t *testing.T) {
	const forged = `","origin":"outside","break_glass":true,"x":"`
	fix := []change.Operation{{
		Labels:        map[string]string{"origin": "change"},
		SourceOffsets: []cluster.ConnectorOffset{{Partition: json.RawMessage(`{"break_glass":true}`)}},
	}}
	db := migrated(t)
	db.transact(func(tx *store.Tx) error {
		tx.Record(
			change.Event{Cluster: "prod", Origin: change.OriginChange, Actor: forged, Group: `"origin`, Reason: forged},
			change.Event{Cluster: "prod", Origin: change.OriginOutside, Finding: &change.Finding{Fix: fix}},
			change.Event{Cluster: "prod", Origin: change.OriginChange, BreakGlass: true},
		)
		return nil
	})
	for name, c := range map[string]struct {
		filter store.EventFilter
		want   []int64
	}{
		"change":         {store.EventFilter{Origin: change.OriginChange}, []int64{3, 1}},
		"outside":        {store.EventFilter{Origin: change.OriginOutside}, []int64{2}},
		"break-glass":    {store.EventFilter{BreakGlass: new(true)}, []int64{3}},
		"no break-glass": {store.EventFilter{BreakGlass: new(false)}, []int64{2, 1}},
	} {
		c.filter.Visible = scopeOf(t)
		c.filter.Limit = 10
		events, err := db.Events(t.Context(), c.filter)
		must(t, err)
		var got []int64
		for _, event := range events {
			got = append(got, event.Position)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
