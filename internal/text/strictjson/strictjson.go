// Package strictjson reads a request body and reports every way in which it does not fit its type.
// encoding/json alone stops at the first, ignores case, and lets a repeated field win silently.
package strictjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"
)

const maxDepth = 64

// Kind says in which way a text does not fit.
type Kind int

// The kinds of fault.
const (
	NotJSON      Kind = iota // always the only fault
	UnknownField             // the type has no such field
	BadValue                 // of the wrong type, given twice, or holding NUL
	TooMany                  // a list or an object is over the limit
)

// Fault is one way in which a text does not fit.
type Fault struct {
	Kind    Kind
	Pointer string // JSON Pointer to the value
	Line    int    // of a syntax error
	Detail  string
}

// Decode fills target, a pointer to a struct, from JSON text. If it returns faults, target must not be used.
func Decode(text string, target any) []Fault {
	data := []byte(text)
	if offset := tooDeepAt(data); offset >= 0 {
		return syntax(data, offset, fmt.Sprintf("it is nested more than %d deep; flatten it", maxDepth))
	}
	if !json.Valid(data) {
		return broken(data)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	w := &walker{decoder: decoder}
	w.value(reflect.TypeOf(target).Elem(), "", true)
	if len(w.faults) > 0 {
		return w.faults
	}
	if err := json.Unmarshal(data, target); err != nil {
		return []Fault{{Kind: NotJSON, Detail: "the body cannot be read: " + err.Error()}}
	}
	return nil
}

func tooDeepAt(data []byte) int {
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '}' || c == ']':
			depth--
		case c == '{' || c == '[':
			if depth++; depth > maxDepth {
				return i
			}
		}
	}
	return -1
}

func broken(data []byte) []Fault {
	err := json.Unmarshal(data, new(json.RawMessage))
	offset := len(data)
	if s, ok := errors.AsType[*json.SyntaxError](err); ok && strings.HasPrefix(s.Error(), "invalid character") {
		offset = int(s.Offset) - 1
	}
	hint := "correct it there"
	switch rest := data[offset:]; {
	case len(rest) == 0:
		hint = "a closing quote or bracket is missing"
	case !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		hint = `send an object such as {"reason": "..."}, in single quotes for the shell`
	case rest[0] == '\'' || bytes.HasPrefix(rest, []byte("“")):
		hint = "JSON takes plain double quotes"
	case (rest[0] == '}' || rest[0] == ']') && bytes.HasSuffix(bytes.TrimSpace(data[:offset]), []byte(",")):
		hint = "remove the comma before it"
	case rest[0] == '/' || rest[0] == '#':
		hint = "JSON has no comments"
	}
	return syntax(data, offset, fmt.Sprintf("%s; %s", err, hint))
}

func syntax(data []byte, offset int, cause string) []Fault {
	before := data[:offset]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	detail := fmt.Sprintf("the body is not valid JSON at line %d, column %d: %s", line, column, cause)
	return []Fault{{Kind: NotJSON, Line: line, Detail: detail}}
}
