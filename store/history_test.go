package store_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

// brokenLinks is the query of docs/changes.md: it checks the chain without any of this package's code.
const brokenLinks = `SELECT count(*) FROM (
	SELECT hash, payload, lag(hash, 1, '') OVER (ORDER BY position) AS previous FROM history) h
	WHERE hash <> 'sha256:' || encode(sha256(convert_to(previous || E'\n' || payload, 'UTF8')), 'hex')`

func TestFollowerSeesAChainWithoutGaps(t *testing.T) {
	const writers, rounds = 6, 20
	db, everything := migrated(t), scopeOf(t)
	replicas := []database{db, open(t, db.url)}
	abandoned := errors.New("abandoned")
	writing, finished := context.WithCancel(t.Context())
	go func() {
		defer finished()
		together(t, writers, func(i int) error {
			for round := range rounds {
				err := replicas[i%2].Transact(t.Context(), func(tx *store.Tx) error {
					event := change.Event{Type: change.TopicUpdated, Cluster: "prod", Topics: []string{"orders"}, Reason: "<é> \\ '\n"}
					if tx.Record(event, event); round%2 == 1 {
						return abandoned
					}
					return nil
				})
				if err != nil && !errors.Is(err, abandoned) {
					return err
				}
			}
			return nil
		})
	}()
	defer func() { <-writing.Done() }()

	var last change.Event
	for over := false; !over; {
		changed := db.Changed()
		over = writing.Err() != nil
		events, err := db.Events(t.Context(), store.EventFilter{Visible: everything, After: new(last.Position), Limit: 1000})
		must(t, err)
		for _, event := range events {
			if event.Position != last.Position+1 || event.At.Before(last.At) {
				t.Fatalf("event %d at %s follows %d at %s", event.Position, event.At, last.Position, last.At)
			}
			last = event
		}
		select {
		case <-changed:
		case <-writing.Done():
		}
	}
	var broken int
	must(t, db.connect().QueryRow(t.Context(), brokenLinks).Scan(&broken))
	if last.Position != writers*rounds || broken != 0 {
		t.Errorf("followed %d of %d events; %d links are broken", last.Position, writers*rounds, broken)
	}
}

func TestEventFilters(t *testing.T) {
	db := migrated(t)
	for _, event := range []change.Event{
		{Type: change.ChangeRequested, Actor: "alice", ChangeID: "chg_1", Topics: []string{"a", "b"}},
		{Type: change.TopicUpdated, Actor: "bob", ChangeID: "chg_1", Topics: []string{"a"}, Diff: []change.Diff{{Field: "owner"}, {Field: "configs.retention.ms"}}},
		{Type: change.TopicDeleted, Actor: "alice", ChangeID: "chg_2", Topics: []string{"b"}, Diff: []change.Diff{{Field: "owner"}}},
	} {
		event.Cluster = "prod"
		db.transact(func(tx *store.Tx) error { tx.Record(event); return nil })
	}
	type filter = store.EventFilter
	list := func(f filter) []change.Event {
		f.Visible, f.Limit = scopeOf(t), 10
		events, err := db.Events(t.Context(), f)
		must(t, err)
		return events
	}
	second := list(filter{})[1].At
	for name, c := range map[string]struct {
		filter filter
		want   []int64
	}{
		"none":             {filter{}, []int64{3, 2, 1}},
		"cluster":          {filter{Cluster: "staging"}, nil},
		"topic":            {filter{Topic: "b"}, []int64{3, 1}},
		"actor":            {filter{Actor: "bob"}, []int64{2}},
		"text stays text":  {filter{Actor: "' OR ? = $1 --"}, nil},
		"types":            {filter{Types: []change.EventType{change.TopicUpdated, change.TopicDeleted}}, []int64{3, 2}},
		"fields":           {filter{Fields: []string{"owner", "configs.retention.ms"}}, []int64{3, 2}},
		"topic and field":  {filter{Topic: "a", Fields: []string{"owner"}}, []int64{2}},
		"change":           {filter{ChangeID: "chg_1"}, []int64{2, 1}},
		"since":            {filter{Since: &second}, []int64{3, 2}},
		"until":            {filter{Until: &second}, []int64{2, 1}},
		"since the future": {filter{Since: new(second.AddDate(1, 0, 0))}, nil},
		"before":           {filter{Before: new(int64(2))}, []int64{1}},
		"after":            {filter{After: new(int64(1))}, []int64{2, 3}},
	} {
		var got []int64
		for _, event := range list(c.filter) {
			got = append(got, event.Position)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
