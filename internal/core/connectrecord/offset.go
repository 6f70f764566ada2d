package connectrecord

import (
	"encoding/json"
	"unicode/utf8"
)

// Offset is a record of the offsets topic: how far a source connector has read one source partition.
// The objects are kept as written, so that large numbers and the order of members survive.
type Offset struct {
	Connector string
	Partition json.RawMessage // a flat object; nil if the connector gave none
	Offset    json.RawMessage // a flat object; nil for a tombstone
	Tombstone bool
	// Enveloped marks a key in the {"schema","payload"} wrapper of old workers. Current ones ignore it.
	Enveloped bool
}

// ParseOffset reads a record of the offsets topic. A nil value is a tombstone.
func ParseOffset(key, value []byte) (Offset, error) {
	var (
		o     Offset
		parts []json.RawMessage
	)
	key, o.Enveloped = unwrap(key)
	if !utf8.Valid(key) || json.Unmarshal(key, &parts) != nil || len(parts) != 2 ||
		json.Unmarshal(parts[0], &o.Connector) != nil || o.Connector == "" {
		return Offset{}, ErrKey
	}
	if !isNull(parts[1]) {
		if !isFlat(parts[1]) {
			return Offset{}, ErrKey
		}
		o.Partition = parts[1]
	}
	if o.Enveloped {
		value, _ = unwrap(value)
	}
	o.Tombstone = isNull(value)
	if o.Tombstone {
		return o, nil
	}
	if !isFlat(value) {
		return Offset{}, ErrValue
	}
	o.Offset = value
	return o, nil
}

func unwrap(data []byte) (payload []byte, wrapped bool) {
	if o := parseObject(data); len(o) == 2 && o["schema"] != nil && o["payload"] != nil {
		return o["payload"], true
	}
	return data, false
}

func isFlat(data []byte) bool {
	o := parseObject(data)
	for _, member := range o {
		if member[0] == '{' || member[0] == '[' {
			return false
		}
	}
	return o != nil
}
