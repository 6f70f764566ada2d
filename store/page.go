package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A pattern like *.orders has no range in the index of topics, so its topics are looked up by name. One that may have
// more than fewTopics is likely to fill its page from the first rows, so nearRows of those are tested first.
const (
	fewTopics = 500
	nearRows  = 5000
)

// topicIndex is a table that pairs each row's key with its topics.
type topicIndex struct{ table, key, column, prefix string }

// page asks for the first rows, in the key's order, that a caller may see.
type page struct {
	columns, from, key, order string
	limit                     int
	visible                   Scopes
	own                       string // rows of no cluster are visible to this actor too
	consulted                 Teams  // for changes
	index                     topicIndex
	terms                     string // the table that pairs each row's key with its groups and connectors
}

// readPage finds a scope's rows through the index of topics. Without that, a caller who may see
// a few topics would have every row tested against their patterns.
func readPage[T any](ctx context.Context, q Queries, scan pgx.RowToFunc[T], filter *conditions, p page) ([]T, error) {
	whole, prefixed, floating := splitScopes(p.visible)
	var names []string
	if len(floating) > 0 {
		var few bool
		var err error
		if names, few, err = q.topicsIn(ctx, floating, fewTopics); err != nil {
			return nil, err
		}
		if !few {
			near, final, err := readNear(ctx, q, scan, filter, p)
			if err != nil || final {
				return near, err
			}
			if names, _, err = q.topicsIn(ctx, floating, math.MaxInt32); err != nil {
				return nil, err
			}
		}
	}
	c := filter.clone()
	ways := p.ownRows(c) // no two ways share a row
	if len(prefixed) > 0 {
		ways = append(ways, p.through(c.inScope(prefixed), p.index.ranges(c, prefixed)))
	}
	if len(names) > 0 {
		ways = append(ways, p.through(c.inScope(floating), p.index.column+" = ANY("+c.param(p.index.entries(names))+"::text[])"))
	}
	ways = append(ways, p.teamsWays(c)...)
	if len(whole) > 0 || len(ways) == 0 {
		ways = append(ways, c.inScope(whole))
	}
	end := p.firstRows(c, p.limit)
	for i, way := range ways {
		ways[i] = "(SELECT * FROM " + p.from + c.where(way) + end + ")"
	}
	return collect(ctx, q, scan, "SELECT "+p.columns+" FROM ("+strings.Join(ways, " UNION ALL ")+") found"+end, c.args...)
}

// readNear looks only at the first nearRows rows. Its page is final if it is full, or if those were all.
func readNear[T any](ctx context.Context, q Queries, scan pgx.RowToFunc[T], filter *conditions, p page) (rows []T, final bool, err error) {
	c := filter.clone()
	beyond := "SELECT true FROM " + p.from + c.where("true") + " LIMIT 1 OFFSET " + c.param(nearRows)
	_, many, err := first(ctx, q, pgx.RowTo[bool], beyond, c.args...)
	if err != nil {
		return nil, false, err
	}
	c = filter.clone()
	near := "SELECT * FROM " + p.from + c.where("true")
	if many {
		near += p.firstRows(c, nearRows)
	}
	visible := strings.Join(slices.Concat(p.ownRows(c), c.covered(p.visible), c.namesTeam("consulted", p.consulted), []string{c.inScope(p.visible)}), " OR ")
	sql := "SELECT " + p.columns + " FROM (" + near + ") near WHERE " + visible + p.firstRows(c, p.limit)
	rows, err = collect(ctx, q, scan, sql, c.args...)
	return rows, !many || len(rows) == p.limit, err
}

// splitScopes sorts scopes by their patterns: those of every topic, those with no leading wildcard, and the rest.
func splitScopes(all Scopes) (whole, prefixed, floating Scopes) {
	whole, prefixed, floating = Scopes{}, Scopes{}, Scopes{}
	for name, scope := range all {
		switch {
		case scope.Empty():
		case scope.Everything():
			whole[name] = scope
		case len(scope.Prefixes()) == 0: // a team with no topics
		case slices.Contains(scope.Prefixes(), ""):
			floating[name] = scope
		default:
			prefixed[name] = scope
		}
	}
	return whole, prefixed, floating
}

func (p page) firstRows(c *conditions, n int) string {
	return " ORDER BY " + p.key + p.order + " LIMIT " + c.param(n)
}

func (p page) ownRows(c *conditions) []string {
	if p.own == "" || p.visible[""].Everything() {
		return nil
	}
	return []string{"cluster = '' AND actor = " + c.param(p.own)}
}

func (p page) through(inScope, inIndex string) string {
	return fmt.Sprintf("%s AND %s IN (SELECT %s FROM %s WHERE %s)", inScope, p.key, p.index.key, p.index.table, inIndex)
}

// afterNames sorts after every character of a topic's name.
const afterNames = "~"

func (index topicIndex) ranges(c *conditions, scopes Scopes) string {
	var starts, ranges []string
	for _, scope := range scopes {
		starts = append(starts, scope.Prefixes()...)
	}
	slices.Sort(starts)
	for _, start := range slices.Compact(starts) {
		ranges = append(ranges, fmt.Sprintf("%[1]s >= %s AND %[1]s < %[3]s", index.column, c.param(index.prefix+start), c.param(index.prefix+start+afterNames)))
	}
	return strings.Join(ranges, " OR ")
}

func (index topicIndex) entries(topics []string) []string {
	entries := make([]string, len(topics))
	for i, topic := range topics {
		entries[i] = index.prefix + topic
	}
	return entries
}
