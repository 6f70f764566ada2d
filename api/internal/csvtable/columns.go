// Package csvtable turns published JSON types into the rows of a table for spreadsheets.
//
// The columns come from the Go type, so an empty list has a header too, and a new field needs no work here.
// No cell can be taken for a formula, and none is longer than Excel allows.
package csvtable

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Columns are the fields of a struct, under their JSON names. Those of a nested struct have dotted names, as in disk.total_bytes.
type Columns []column

type column struct {
	name      string
	path      []int // the indexes of the fields that lead to the value
	omitEmpty bool
}

// ColumnsOf lists a struct's columns, in the order of its fields.
func ColumnsOf(item reflect.Type) Columns { return flatten(item, nil) }

// flatten takes the structs that lie around this one, so that a type which holds itself comes to an end.
func flatten(item reflect.Type, around []reflect.Type) Columns {
	around = append(slices.Clip(around), item)
	var columns Columns
	for _, field := range reflect.VisibleFields(item) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || name == "-" {
			continue
		}
		name = cmp.Or(name, field.Name)
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if inner.Kind() != reflect.Struct || encodesItself(inner) || slices.Contains(around, inner) {
			columns = append(columns, column{name: name, path: field.Index, omitEmpty: strings.Contains(options, "omit")})
			continue
		}
		for _, nested := range flatten(inner, around) {
			nested.name = name + "." + nested.name
			nested.path = slices.Concat(field.Index, nested.path)
			columns = append(columns, nested)
		}
	}
	return columns
}

func encodesItself(t reflect.Type) bool { return t.Implements(reflect.TypeFor[json.Marshaler]()) }

// Without leaves out the columns of these names.
func (columns Columns) Without(names ...string) Columns {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return slices.Contains(names, c.name) })
}

// Names returns the header, with a prefix before each name.
func (columns Columns) Names(prefix string) []string {
	var names []string
	for _, c := range columns {
		names = append(names, prefix+c.name)
	}
	return names
}

// AppendCells adds an item's cells to a row. What is null or absent in JSON is an empty cell.
func (columns Columns) AppendCells(row []string, item reflect.Value) ([]string, error) {
	for _, c := range columns {
		text, err := cell(c.valueIn(item))
		if err != nil {
			return nil, fmt.Errorf("write the column %s: %w", c.name, err)
		}
		row = append(row, text)
	}
	return row, nil
}

// valueIn returns the zero Value if the item has nothing in this column.
func (c column) valueIn(item reflect.Value) reflect.Value {
	for _, index := range c.path {
		item = reflect.Indirect(item)
		if !item.IsValid() {
			return item
		}
		item = item.Field(index)
	}
	if c.omitEmpty && item.IsZero() {
		return reflect.Value{}
	}
	return reflect.Indirect(item)
}
