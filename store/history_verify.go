package store

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/topicgate/topicgate/internal/core/change"
)

const eventsPerRead = 500

// VerifyHistory walks the chain from its start to where its head is now, and checks that it passes through earlier.
// It only reads, holds one event at a time, and keeps no transaction open, so writers go on meanwhile.
func (q Queries) VerifyHistory(ctx context.Context, earlier change.Link) (change.Verification, error) {
	// One statement, so that the head and the last row are of the same moment.
	end, _, err := first(ctx, q, pgx.RowToStructByPos[chainEnd], `
		SELECT coalesce(h.position, -1), coalesce(h.hash, ''), coalesce((SELECT max(position) FROM history), 0) FROM (SELECT) one LEFT JOIN history_head h ON true`)
	if err != nil {
		return change.Verification{}, err
	}
	unlisted, err := q.unlistedTopicsCheck(ctx)
	if err != nil {
		return change.Verification{}, err
	}
	w := walk{earlier: earlier}
	for from := int64(math.MinInt64); w.Fault == nil; from = w.Position + 1 {
		// A subquery for each row's terms looks so dear without statistics, as after a restore, that Postgres compiles it for every read.
		read, err := collect(ctx, q, w.step, `
			WITH batch AS (SELECT * FROM history WHERE position BETWEEN $1 AND $2 ORDER BY position LIMIT $3),
			found AS MATERIALIZED (SELECT position, array_agg(term ORDER BY term) AS terms, `+unlisted+` AS unlisted FROM history_terms
				WHERE position BETWEEN $1 AND (SELECT max(position) FROM batch) GROUP BY position)
			SELECT position, at, type, actor, cluster, change_id, to_json(topics)::text, to_json(resources)::text, payload, hash, terms, unlisted
			FROM batch LEFT JOIN found USING (position) ORDER BY position`, from, end.LastRow, eventsPerRead)
		if err != nil {
			return change.Verification{}, err
		}
		if len(read) < eventsPerRead {
			break
		}
	}
	if w.Fault == nil {
		w.Fault = w.endFault(end)
	}
	return w.Verification, nil
}

// unlistedTopicsCheck returns an aggregate over one event's terms, which is true if history_topics lacks a topic that it
// should have. Where the schema is older than that table, or the user may not read it, the aggregate is always false.
func (q Queries) unlistedTopicsCheck(ctx context.Context) (string, error) {
	readable, _, err := first(ctx, q, pgx.RowTo[bool], `SELECT coalesce(has_table_privilege(to_regclass('history_topics'), 'SELECT')
		AND has_table_privilege(to_regclass('history_topics_head'), 'SELECT'), false)`)
	if err != nil || !readable {
		return "false", err
	}
	return `bool_or(` + isTopicTerm + ` AND position <= (SELECT position FROM history_topics_head)
		AND (SELECT true FROM history_topics WHERE name = ` + topicOfTerm + `) IS NULL)`, nil
}

type chainEnd struct {
	Position int64 // of the head; -1 if its row is gone
	Hash     string
	LastRow  int64
}

type walk struct {
	change.Verification
	earlier change.Link
}

// storedEvent is a row, in types that hold whatever an edit may have left there.
type storedEvent struct {
	position                                                         int64
	at                                                               pgtype.Timestamptz
	kind, actor, cluster, changeID, topics, resources, payload, hash pgtype.Text
	terms                                                            []string
	unlisted                                                         pgtype.Bool // one of its topics is missing from history_topics
}

func (w *walk) step(row pgx.CollectableRow) (none struct{}, err error) {
	if w.Fault != nil {
		return none, nil
	}
	var s storedEvent
	if err := row.Scan(&s.position, &s.at, &s.kind, &s.actor, &s.cluster, &s.changeID, &s.topics, &s.resources, &s.payload, &s.hash, &s.terms, &s.unlisted); err != nil {
		return none, err
	}
	if w.Fault = w.faultIn(s); w.Fault == nil {
		w.Link = change.Link{Position: s.position, Hash: s.hash.String}
	}
	return none, nil
}

func broken(position int64, format string, args ...any) *change.Break {
	return &change.Break{Position: position, Reason: fmt.Sprintf(format, args...)}
}

func (w *walk) faultIn(s storedEvent) *change.Break {
	var event change.Event
	unreadable := json.Unmarshal([]byte(s.payload.String), &event)
	switch next := w.Position + 1; {
	case s.position < next:
		return broken(s.position, "a row has been added at position %d", s.position)
	case s.position > next:
		return broken(next, "event %d is missing; the next row is %d", next, s.position)
	case unreadable == nil && event.Position != next:
		return broken(next, "the row at position %d holds event %d: rows were moved or edited", next, event.Position)
	case unreadable != nil || s.hash.String != chainHash(w.Hash, s.payload.String):
		return broken(next, "event %d does not match its hash: it, or the one before it, was edited", next)
	case next == w.earlier.Position && s.hash.String != w.earlier.Hash:
		return broken(next, "event %d has another hash than the one given: the history up to there was rewritten, or the hash is from another database", next)
	}
	if column := s.differsFrom(event); column != "" {
		return broken(s.position, "event %d differs from what it is searched by: %s was edited", s.position, column)
	}
	return nil
}

// differsFrom names a column that is not the hashed event's. Filters and grants go by those, so an edit there could hide it.
func (s storedEvent) differsFrom(e change.Event) string {
	is := func(column pgtype.Text, want string) bool { return column.Valid && column.String == want }
	switch {
	case !s.at.Time.Equal(e.At):
		return "history.at"
	case !is(s.kind, string(e.Type)):
		return "history.type"
	case !is(s.actor, e.Actor):
		return "history.actor"
	case !is(s.cluster, e.Cluster):
		return "history.cluster"
	case !is(s.changeID, e.ChangeID):
		return "history.change_id"
	case !holdsList(s.topics, e.Topics):
		return "history.topics"
	case (s.resources.Valid || len(e.Resources) > 0) && (len(e.Resources) == 0 || !holdsList(s.resources, e.Resources)):
		return "history.resources"
	case !slices.Equal(s.terms, terms(e)):
		return "history_terms"
	case s.unlisted.Bool:
		return "history_topics"
	}
	return ""
}

// holdsList reports whether an array, as JSON, is the list.
func holdsList(column pgtype.Text, want []string) bool {
	var have []*string
	return json.Unmarshal([]byte(column.String), &have) == nil && slices.EqualFunc(have, want, func(a *string, b string) bool { return a != nil && *a == b })
}

func (w *walk) endFault(head chainEnd) *change.Break {
	switch next := w.Position + 1; {
	case head.Position < 0:
		return broken(next, "the row of history_head is missing")
	case head.Position > w.Position:
		return broken(next, "the events end at %d, but the head is at %d: the end was cut off", w.Position, head.Position)
	case head.Position < w.Position:
		return broken(head.Position+1, "the events go on to %d, but the head is at %d: rows were added, or the head was edited", w.Position, head.Position)
	case head.Hash != w.Hash:
		return broken(w.Position, "event %d has another hash than the head: one of them was edited", w.Position)
	case w.earlier.Position > w.Position:
		return broken(next, "the history ends at %d, before the given position %d: the end was cut off, or an older backup was restored", w.Position, w.earlier.Position)
	}
	return nil
}
