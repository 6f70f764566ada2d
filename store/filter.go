package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/access"
)

// Scopes is the topics that a caller may see, by cluster. A cluster that is missing shows nothing.
type Scopes map[string]access.Scope

// conditions builds a WHERE clause. Values only ever travel as parameters.
type conditions struct {
	parts []string
	args  []any
}

func (c *conditions) param(value any) string {
	c.args = append(c.args, value)
	return "$" + strconv.Itoa(len(c.args))
}

// add appends a condition in which "?" stands for the value.
func (c *conditions) add(sql string, value any) {
	c.parts = append(c.parts, strings.ReplaceAll(sql, "?", c.param(value)))
}

// addText appends the condition unless the value is empty.
func (c *conditions) addText(sql, value string) {
	if value != "" {
		c.add(sql, value)
	}
}

// addOneOf appends that the column has one of the values, unless there are none.
func addOneOf[T ~string](c *conditions, column string, values []T) {
	switch len(values) {
	case 0:
	case 1: // unlike ANY, equality lets an index deliver the rows in order
		c.add(column+" = ?", string(values[0]))
	default:
		c.add(column+" = ANY(?::text[])", values)
	}
}

// inScope is true of rows whose every topic lies in the scope of their cluster.
func (c *conditions) inScope(scopes Scopes) string {
	whole := []string{}
	var alternatives []string
	for name, scope := range scopes {
		switch {
		case scope.Everything():
			whole = append(whole, name)
		case !scope.Empty():
			alternatives = append(alternatives, "cluster = "+c.param(name)+
				` AND NOT EXISTS (SELECT FROM unnest(topics) t WHERE t COLLATE "C" !~ `+c.param(scope.Regexp())+")")
		}
	}
	return "(" + strings.Join(append(alternatives, "cluster = ANY("+c.param(whole)+"::text[])"), " OR ") + ")"
}

// topicIndex is a table that pairs each row's key with its topics.
type topicIndex struct{ table, key, column, prefix string }

// waysIn splits inScope into conditions that can each use an index. Without that, a caller
// who may see a few topics would have every row tested against their patterns.
func (c *conditions) waysIn(scopes Scopes, key string, index topicIndex) (ways []string) {
	narrow, wide := Scopes{}, Scopes{}
	var starts []string
	for name, scope := range scopes {
		if prefixes := scope.Prefixes(); slices.Contains(prefixes, "") {
			wide[name] = scope
		} else if !scope.Empty() {
			narrow[name], starts = scope, append(starts, prefixes...)
		}
	}
	if len(narrow) == 0 {
		return []string{c.inScope(wide)}
	}
	slices.Sort(starts)
	var ranges []string
	for _, start := range slices.Compact(starts) {
		// No character of a topic's name sorts after '~'.
		ranges = append(ranges, fmt.Sprintf("%[1]s >= %s AND %[1]s < %[3]s", index.column, c.param(index.prefix+start), c.param(index.prefix+start+"~")))
	}
	ways = append(ways, fmt.Sprintf("%s AND %s IN (SELECT %s FROM %s WHERE %s)", c.inScope(narrow), key, index.key, index.table, strings.Join(ranges, " OR ")))
	if len(wide) > 0 {
		ways = append(ways, c.inScope(wide))
	}
	return ways
}

// page selects the first rows, in the key's order, that meet the conditions and any one of the ways, which must not overlap.
func (c *conditions) page(columns, from, key, order string, limit int, ways []string) string {
	end := " ORDER BY " + key + order + " LIMIT " + c.param(limit)
	selects := make([]string, len(ways))
	for i, way := range ways {
		selects[i] = "(SELECT * FROM " + from + " WHERE " + strings.Join(append([]string{way}, c.parts...), " AND ") + end + ")"
	}
	return "SELECT " + columns + " FROM (" + strings.Join(selects, " UNION ALL ") + ") found" + end
}
