package csvtable

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// cell writes one value. Only a value whose type is a number may start with a minus sign.
func cell(value reflect.Value) (string, error) {
	if !value.IsValid() {
		return "", nil
	}
	if value.Type() == reflect.TypeFor[time.Time]() {
		// Spreadsheets read this form as a time. RFC 3339 stays text there, and its fractions of varying length sort wrongly.
		return value.Interface().(time.Time).UTC().Format(time.DateTime), nil
	}
	switch kind := value.Kind(); {
	case encodesItself(value.Type()):
	case kind == reflect.String:
		return Text(value.String()), nil
	case kind == reflect.Bool:
		return strconv.FormatBool(value.Bool()), nil
	case value.CanInt():
		return strconv.FormatInt(value.Int(), 10), nil
	case value.CanUint():
		return strconv.FormatUint(value.Uint(), 10), nil
	case value.CanFloat():
		return strconv.FormatFloat(value.Float(), 'f', -1, value.Type().Bits()), nil
	case (kind == reflect.Slice || kind == reflect.Map) && value.Len() == 0:
		return "", nil
	case kind == reflect.Slice && value.Type().Elem().Implements(reflect.TypeFor[fmt.Stringer]()):
		var lines []string
		for _, entry := range value.Seq2() {
			lines = append(lines, quoteIfUnclear(fmt.Sprint(entry), 1))
		}
		return Text(strings.Join(lines, "\n")), nil
	}
	// Going through JSON shows exactly what the API publishes, in the same order.
	data, err := json.Marshal(value.Interface())
	if err != nil {
		return "", err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	text, err := describe(decoder, 0)
	return Text(text), err
}

// describe writes the next JSON value for people. The cell's own list or map, at depth 0, has a line for each entry.
// An entry's fields stand between commas, and anything deeper in brackets. Null gives no text.
func describe(decoder *json.Decoder, depth int) (string, error) {
	token, err := decoder.Token()
	if err != nil {
		return "", err
	}
	switch token := token.(type) {
	case string:
		return quoteIfUnclear(token, depth), nil
	case json.Number:
		return token.String(), nil
	case bool:
		return strconv.FormatBool(token), nil
	case json.Delim:
		entries, err := describeEntries(decoder, token == '{', depth)
		switch {
		case err != nil || len(entries) == 0:
			return "", err
		case depth == 0:
			return strings.Join(entries, "\n"), nil
		case depth == 1:
			return strings.Join(entries, ", "), nil
		}
		return "(" + strings.Join(entries, ", ") + ")", nil
	}
	return "", nil
}

// describeEntries reads to the end of a list or an object, and leaves out the entries that hold nothing.
func describeEntries(decoder *json.Decoder, named bool, depth int) ([]string, error) {
	afterName := ": "
	if depth == 0 {
		afterName = "=" // as labels and configs are written elsewhere
	}
	var entries []string
	for decoder.More() {
		var label string
		if named {
			name, err := describe(decoder, depth+1)
			if err != nil {
				return nil, err
			}
			label = name + afterName
		}
		text, err := describe(decoder, depth+1)
		if err != nil {
			return nil, err
		}
		if text != "" {
			entries = append(entries, label+text)
		}
	}
	_, err := decoder.Token() // the closing bracket
	return entries, err
}

// quoteIfUnclear keeps text from passing for another entry or field, as a comment could for a second approval.
func quoteIfUnclear(text string, depth int) string {
	separators := "\r\n"
	if depth > 1 {
		separators += ",()"
	}
	if depth > 0 && (text == "" || text[0] == '"' || strings.ContainsAny(text, separators)) {
		return strconv.Quote(text)
	}
	return text
}
