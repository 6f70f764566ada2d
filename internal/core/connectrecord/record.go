// Package connectrecord parses the records of Kafka Connect's config, offsets and status topics.
// It does no I/O. Those topics hold secrets, so no error repeats any part of a record.
package connectrecord

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The ways in which a record can fail to parse.
var (
	ErrKey   = errors.New("the record's key is not one that Connect writes to this topic")
	ErrValue = errors.New("the record's value does not have the shape that Connect writes under its key")
)

// Secret is text that may hold a password. It is masked when printed, logged or encoded;
// convert it to a string to read it.
type Secret string

const mask = "[hidden]"

// Format masks the text under every verb.
func (Secret) Format(f fmt.State, _ rune) { fmt.Fprint(f, mask) }

// MarshalText masks the text in JSON and in logs.
func (Secret) MarshalText() ([]byte, error) { return []byte(mask), nil }

// object is a JSON object. Unlike a struct, it matches names by their exact case, as Connect does.
type object map[string]json.RawMessage

// parseObject returns nil for anything but a JSON object.
func parseObject(data []byte) object {
	var o object
	if !utf8.Valid(data) || json.Unmarshal(data, &o) != nil {
		return nil
	}
	return o
}

// need reads a member that must be there and not be null.
func (o object) need(name string, into any) bool {
	return !isNull(o[name]) && json.Unmarshal(o[name], into) == nil
}

// may reads a member that can be absent or null.
func (o object) may(name string, into any) bool { return isNull(o[name]) || o.need(name, into) }

func isNull(raw json.RawMessage) bool { return raw == nil || string(raw) == "null" }

// splitTask parts "<connector>-<n>" at its last hyphen, since a name may hold hyphens too.
func splitTask(id string) (connector string, task int, ok bool) {
	i := strings.LastIndexByte(id, '-')
	n, err := strconv.ParseUint(id[i+1:], 10, 31)
	if i <= 0 || err != nil {
		return "", 0, false
	}
	return id[:i], int(n), true
}
