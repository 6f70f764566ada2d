package store

import (
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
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

func (c *conditions) clone() *conditions {
	return &conditions{slices.Clone(c.parts), slices.Clone(c.args)}
}

// where is the clause of the conditions and one more.
func (c *conditions) where(also string) string {
	return " WHERE " + strings.Join(append([]string{also}, c.parts...), " AND ")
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
			alternatives = append(alternatives, "cluster = "+c.param(name)+" AND "+c.allMatch("topics", scope.Regexp()))
		}
	}
	return "(" + strings.Join(append(alternatives, "cluster = ANY("+c.param(whole)+"::text[])"), " OR ") + ")"
}

func (c *conditions) allMatch(column, expression string) string {
	return "NOT EXISTS (SELECT FROM unnest(" + column + `) t WHERE t COLLATE "C" !~ ` + c.param(expression) + ")"
}
