package connectrecord

import (
	"bytes"
	"encoding/json"
)

// Canonical writes JSON with its members in order and every digit of its numbers; nil for null.
func Canonical(data json.RawMessage) *string {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || value == nil {
		return nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was just decoded
	return new(string(bytes.TrimSpace(out.Bytes())))
}
