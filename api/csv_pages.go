package api

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"runtime/debug"
)

// listPage is what a list's handler has answered: a struct with Items and, if the list has pages, NextCursor.
type listPage struct{ reflect.Value }

func (p listPage) items() reflect.Value { return p.FieldByName("Items") }

// next is the cursor of the page after this one, or empty.
func (p listPage) next() string {
	cursor := p.FieldByName("NextCursor")
	if !cursor.IsValid() || cursor.IsNil() {
		return ""
	}
	return cursor.Elem().String()
}

// readPage runs a list's handler and returns its answer, unsent. An empty cursor leaves the caller's own in place.
// The handler has returned before any of the page is written, so a slow client holds no connection to the database.
func (c *call) readPage(h handler, cursor string) (page listPage, err error) {
	// Once the file has begun, the usual reply to a panic would end it as if it were whole.
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	q := *c.query
	q.pageSize = maxLimit
	// A list in memory is taken at once. Across two snapshots, a topic that has grown could be missed in the order of size.
	if route, _ := listRouteOf(c.r); route.inMemory {
		q.pageSize = math.MaxInt32
	}
	if cursor != "" {
		q.values = maps.Clone(q.values)
		q.values.Set("cursor", cursor)
		q.values.Del("fresh") // the first page has read Kafka
	}
	inner := *c
	inner.query = &q
	inner.keep = func(answer any) { page.Value = reflect.ValueOf(answer) }
	err = h(&inner)
	return page, err
}
