package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/access"
)

// The table history_topics has each topic that the history names, up to the position in history_topics_head.
// A search adds the topics of the later events, so it is complete however far the table lags.
// It serves changes too, since the event of a change's request has all its topics.

const (
	isTopicTerm = `starts_with(term, 'topic:')`
	topicOfTerm = `substr(term, 7)`

	eventsPerListing = 5000
)

// ListHistoryTopics brings the table up to date. If another replica is doing so, it leaves the work to that one.
func (q Queries) ListHistoryTopics(ctx context.Context) error {
	for {
		more, _, err := updateOne(ctx, q, pgx.RowTo[bool], `
			WITH span AS (SELECT t.position AS after, least(h.position, t.position + $1) AS up_to, h.position AS head
				FROM history_topics_head t, history_head h WHERE t.position < h.position FOR UPDATE OF t SKIP LOCKED),
			listed AS (INSERT INTO history_topics SELECT DISTINCT `+topicOfTerm+` FROM history_terms
				WHERE position > (SELECT after FROM span) AND position <= (SELECT up_to FROM span) AND `+isTopicTerm+`
				ON CONFLICT DO NOTHING)
			UPDATE history_topics_head SET position = up_to FROM span RETURNING up_to < head`, eventsPerListing)
		if err != nil || !more {
			return err
		}
	}
}

// topicsIn names the history's topics that are in any of the scopes. If more than most could be, going by
// their starts and ends, it names none and reports that it is not complete.
func (q Queries) topicsIn(ctx context.Context, scopes Scopes, most int) (names []string, complete bool, err error) {
	var c conditions
	anchored := c.hasAnchor(scopes)
	// The upper bound on the position changes no result. With it, PostgreSQL expects few rows and takes the index.
	names, err = collect(ctx, q, pgx.RowTo[string], `
		SELECT name FROM history_topics WHERE `+anchored+`
		UNION ALL SELECT name FROM (
			SELECT DISTINCT `+topicOfTerm+` AS name FROM history_terms WHERE `+isTopicTerm+`
			AND position > coalesce((SELECT position FROM history_topics_head), 0) AND position <= (SELECT max(position) FROM history)
		) later WHERE `+anchored+` LIMIT `+c.param(int64(most)+1), c.args...)
	if err != nil || len(names) > most {
		return nil, false, err
	}
	each := slices.Collect(maps.Values(scopes))
	return slices.DeleteFunc(names, func(name string) bool {
		return !slices.ContainsFunc(each, func(scope access.Scope) bool { return scope.Has(name) })
	}), true, nil
}

// hasAnchor is true of every name in any of the scopes. It asks for ranges of names, and of reversed names.
func (c *conditions) hasAnchor(scopes Scopes) string {
	anchors := map[access.Anchor]bool{}
	for _, scope := range scopes {
		for _, anchor := range scope.Anchors() {
			anchors[anchor] = true
		}
	}
	if anchors[access.Anchor{}] {
		return "true"
	}
	ranges := []string{"false"}
	for anchor := range anchors {
		if len(anchor.Prefix) >= len(anchor.Suffix) {
			ranges = append(ranges, c.startsWith("name", anchor.Prefix))
			continue
		}
		reversed := []byte(anchor.Suffix)
		slices.Reverse(reversed)
		ranges = append(ranges, c.startsWith("reverse(name)", string(reversed)))
	}
	return "(" + strings.Join(ranges, " OR ") + ")"
}

// startsWith is a range that an index can serve. The start is part of a topic's pattern, so it is ASCII.
func (c *conditions) startsWith(expression, start string) string {
	after := []byte(start)
	after[len(after)-1]++
	return fmt.Sprintf("%[1]s >= %s AND %[1]s < %[3]s", expression, c.param(start), c.param(string(after)))
}
