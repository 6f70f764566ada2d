package api

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
)

// query reads parameters and gathers their faults. Those that no handler asked for are unknown.
type query struct {
	values url.Values
	known  []string
	faults []problem.Fault

	now      time.Time // what since=24h counts back from, on every page of a CSV
	pageSize int       // if set, it takes the place of limit
}

func parseQuery(raw string) *query {
	// A semicolon is text here, as in reason=a;b.
	values, err := url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B"))
	q := &query{values: values, now: time.Now()}
	if err != nil {
		q.fault("", "the query cannot be read: %s; percent-encode its values, with %%25 for a percent sign", err)
	}
	return q
}

func (q *query) fault(name, format string, args ...any) {
	q.faults = append(q.faults, problem.Fault{Kind: problem.BadRequest, Parameter: name, Detail: fmt.Sprintf(format, args...)})
}

// err reports all faults. Call it once every parameter has been read.
func (q *query) err() error {
	faults := q.faults
	for _, name := range slices.Sorted(maps.Keys(q.values)) {
		if !slices.Contains(q.known, name) && len(faults) < problem.MaxFaults {
			detail := fmt.Sprintf("there is no query parameter %s here; %s", problem.Quote(name), suggest.Hint(name, q.known))
			faults = append(faults, problem.Fault{Kind: problem.UnknownParameter, Parameter: name, Detail: detail})
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return problem.Of(faults)
}

// all returns every value of a parameter that may be repeated.
func (q *query) all(name string) []string {
	q.known = append(q.known, name)
	if slices.ContainsFunc(q.values[name], func(value string) bool { return !isText(value) }) {
		q.fault(name, "%s holds a NUL or bytes that are not UTF-8; percent-encode it as UTF-8", name)
		return nil
	}
	return q.values[name]
}

func (q *query) text(name string) string {
	values := slices.Compact(slices.Clone(q.all(name)))
	if len(values) > 1 {
		q.fault(name, "%s is given twice, with different values; keep one", name)
	}
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

func (q *query) oneOf(name string, choices ...string) string {
	value := q.text(name)
	if value != "" && !slices.Contains(choices, value) {
		q.fault(name, "%s cannot be %s; %s", name, problem.Quote(value), suggest.Hint(value, choices))
		return ""
	}
	return value
}

// anyOf reads a parameter that is repeated or holds a comma-separated list. A value that ends in '*' stands for all that begin so.
func anyOf[T ~string](q *query, name string, choices []T) []T {
	var chosen []T
	for value := range strings.FieldsFuncSeq(strings.Join(q.all(name), ","), func(r rune) bool { return r == ',' || r == ' ' }) {
		start, wild := strings.CutSuffix(value, "*")
		matches := slices.DeleteFunc(slices.Clone(choices), func(choice T) bool {
			return string(choice) != value && (!wild || !strings.HasPrefix(string(choice), start))
		})
		if len(matches) == 0 {
			q.fault(name, "%s cannot be %s; %s", name, problem.Quote(value), suggest.Hint(value, wire.Strings(choices)))
			return nil
		}
		chosen = append(chosen, matches...)
	}
	slices.Sort(chosen)
	return slices.Compact(chosen)
}

// optionalFlag is nil when the parameter is absent. A bare name is true.
func (q *query) optionalFlag(name string) *bool {
	value := q.text(name)
	if !q.values.Has(name) {
		return nil
	}
	set, err := strconv.ParseBool(value)
	if err != nil && value != "" {
		q.fault(name, "%s cannot be %s; use true or false", name, problem.Quote(value))
	}
	return new(set || value == "")
}

func (q *query) flag(name string) bool {
	set := q.optionalFlag(name)
	return set != nil && *set
}

func (q *query) integer(name string, lowest, highest int64) *int64 {
	value := q.text(name)
	if value == "" {
		return nil
	}
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil || n < lowest || n > highest {
		q.fault(name, "%s cannot be %s; use a whole number from %d to %d", name, problem.Quote(value), lowest, highest)
		return nil
	}
	return &n
}

func (q *query) limit() int {
	if n := q.integer("limit", 1, maxLimit); n != nil {
		return cmp.Or(q.pageSize, int(*n))
	}
	return cmp.Or(q.pageSize, defaultLimit)
}

// limitIfPaged is the limit of a reply that comes whole unless the caller gives a limit or a cursor.
func (q *query) limitIfPaged() int {
	limit := q.limit()
	if q.values.Get("limit") == "" && q.values.Get("cursor") == "" {
		return math.MaxInt
	}
	return limit
}

func (q *query) duration(name string) time.Duration {
	value := q.text(name)
	span, err := units.ParseDuration(value)
	if q.values.Has(name) && (err != nil || span == 0) {
		q.fault(name, "%s cannot be %s; give a duration such as 30d", name, problem.Quote(value))
	}
	return span
}

// moment reads an RFC 3339 time, a date, or a duration before now.
func (q *query) moment(name string) *time.Time {
	value := q.text(name)
	if value == "" {
		return nil
	}
	for _, layout := range []string{time.RFC3339Nano, time.DateOnly} {
		// An unescaped '+' in an offset arrives as a space.
		if t, err := time.Parse(layout, strings.Replace(value, " ", "+", 1)); err == nil {
			return &t
		}
	}
	if ago, err := units.ParseDuration(value); err == nil {
		return new(q.now.Add(-ago))
	}
	q.fault(name, "%s cannot be %s; use a time such as 2026-01-31T09:00:00Z, a date, or a duration before now such as 24h", name, problem.Quote(value))
	return nil
}

// cursor says where a page ended, and in which list and order, so that it cannot be misread in another.
type cursor[T any] struct {
	List string `json:"l"`
	Last T      `json:"p"`
}

func encodeCursor[T any](list string, last *T) *string {
	if last == nil {
		return nil
	}
	data, _ := json.Marshal(cursor[T]{list, *last}) // plain strings and numbers
	return new(base64.RawURLEncoding.EncodeToString(data))
}

// readCursor refuses a NUL, which PostgreSQL takes in no parameter.
func readCursor[T any](q *query, list string) *T {
	return decodeCursor[T](q, list, func(data string) bool { return !strings.Contains(data, `\u0000`) })
}

// readCursorOrZero is for a list whose first page comes after the zero value.
func readCursorOrZero[T any](q *query, list string) T {
	return *cmp.Or(readCursor[T](q, list), new(T))
}

// readMemoryCursor is for a list in memory whose items may hold any text.
func readMemoryCursor[T any](q *query, list string) *T {
	return decodeCursor[T](q, list, func(string) bool { return true })
}

func decodeCursor[T any](q *query, list string, isUsable func(data string) bool) *T {
	value := q.text("cursor")
	if value == "" {
		return nil
	}
	var c cursor[T]
	data, err := base64.RawURLEncoding.DecodeString(value)
	if err != nil || json.Unmarshal(data, &c) != nil || c.List != list || !isUsable(string(data)) {
		q.fault("cursor", "the cursor is not from this list in this order; pass next_cursor as it was returned, or start again without one")
		return nil
	}
	return &c.Last
}
