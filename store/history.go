package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// EventFilter selects events: newest first, or oldest first when After is set.
type EventFilter struct {
	Visible  Scopes
	Own      string // events of no cluster are visible to their actor too
	Cluster  string
	Topic    string
	Actor    string
	Types    []change.EventType
	Fields   []string // any of them
	ChangeID string
	Since    *time.Time
	Until    *time.Time
	After    *int64
	Before   *int64
	Limit    int

	Origin     string
	BreakGlass *bool
}

// These expressions must stay as the indexes history_by_origin and history_of_break_glass have them.
// Both search the payload as text, since parsing every event would make building the indexes slow.
const (
	// A quote inside a JSON string is escaped, and the event's own origin comes before any object with users' keys.
	eventOrigin = `split_part(split_part(payload, '"origin":"', 2), '"', 1)`
	// The few events that match are parsed, in case the key is a nested one.
	eventBreaksGlass = `CASE WHEN payload LIKE '%"break\_glass":true%' THEN payload::json->>'break_glass' IS NOT NULL ELSE false END`
)

func scanEvent(row pgx.CollectableRow) (event change.Event, err error) {
	var payload []byte
	if err := row.Scan(&payload, &event.Hash); err != nil {
		return event, err
	}
	if err := json.Unmarshal(payload, &event); err != nil {
		return event, pgx.ScanArgError{Err: err}
	}
	return event, nil
}

// Events lists events.
func (q Queries) Events(ctx context.Context, f EventFilter) ([]change.Event, error) {
	var c conditions
	from := "history"
	if f.Topic != "" {
		from = "history_terms JOIN history USING (position)"
		c.add("term = ?", topicTerm(f.Topic))
	}
	if len(f.Fields) > 0 {
		var fields []string
		for _, field := range f.Fields {
			fields = append(fields, fieldTerm(field))
		}
		addOneOf(&c, "position IN (SELECT position FROM history_terms WHERE term", fields)
		c.parts[len(c.parts)-1] += ")"
	}
	c.addText("cluster = ?", f.Cluster)
	c.addText("actor = ?", f.Actor)
	c.addText("change_id = ?", f.ChangeID)
	addOneOf(&c, "type", f.Types)
	c.addText(eventOrigin+" = ?", f.Origin)
	if f.BreakGlass != nil {
		condition := eventBreaksGlass
		if !*f.BreakGlass {
			condition = "NOT " + condition
		}
		c.parts = append(c.parts, condition)
	}
	if f.Since != nil {
		c.add("position >= (SELECT position FROM history WHERE at >= ? ORDER BY at, position LIMIT 1)", *f.Since)
	}
	if f.Until != nil {
		c.add("position <= (SELECT position FROM history WHERE at <= ? ORDER BY at DESC, position DESC LIMIT 1)", *f.Until)
	}
	if f.Before != nil {
		c.add("position < ?", *f.Before)
	}
	order := " DESC"
	if f.After != nil {
		c.add("position > ?", *f.After)
		order = ""
		// With a leading wildcard a page takes several statements. Held to one head, it passes over no event that commits between them.
		if _, _, floating := splitScopes(f.Visible); len(floating) > 0 {
			head, err := q.Position(ctx)
			if err != nil {
				return nil, err
			}
			c.add("position <= ?", head)
		}
	}
	return readPage(ctx, q, scanEvent, &c, page{
		columns: "payload, hash", from: from, key: "position", order: order, limit: f.Limit,
		visible: f.Visible, own: f.Own, terms: "history_terms", index: topicIndex{"history_terms", "position", "term", topicTerm("")},
	})
}

const selectPosition = `SELECT position FROM history_head`

// Position returns the position of the newest event.
func (q Queries) Position(ctx context.Context) (int64, error) {
	position, _, err := first(ctx, q, pgx.RowTo[int64], selectPosition)
	return position, err
}
