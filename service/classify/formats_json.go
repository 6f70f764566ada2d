package classify

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

func fitConnectConfig(r cluster.Record) fit {
	c, err := connectrecord.ParseConfig(r.Key, r.Value)
	switch {
	case err != nil:
		return foreign
	case c.Tombstone:
		return neutral
	case c.Type == connectrecord.Commit,
		c.Type == connectrecord.ConnectorConfig && c.Properties["connector.class"] == "",
		c.Type == connectrecord.TaskConfig && c.Properties["task.class"] == "":
		return plausible
	default:
		return telling
	}
}

func fitConnectOffset(r cluster.Record) fit {
	o, err := connectrecord.ParseOffset(r.Key, r.Value)
	switch {
	case err != nil:
		return foreign
	case o.Tombstone:
		return neutral
	case o.Partition == nil:
		return plausible
	default:
		return telling
	}
}

func fitConnectStatus(r cluster.Record) fit {
	s, err := connectrecord.ParseStatus(r.Key, r.Value)
	if s.Tombstone {
		return neutral
	}
	return tellingIf(err == nil)
}

var schemaKeyTypes = []string{"SCHEMA", "CONFIG", "MODE", "NOOP", "DELETE_SUBJECT", "CLEAR_SUBJECT", "CONTEXT", "ASSOC"}

func fitSchema(r cluster.Record) fit {
	key := parseObject(r.Key)
	var keyType string
	if json.Unmarshal(key["keytype"], &keyType) != nil || !slices.Contains(schemaKeyTypes, keyType) {
		return foreign
	}
	switch value := parseObject(r.Value); {
	case keyType == "NOOP": // it has no value, and is all that a new registry writes
		return tellingIf(key.has("magic") && len(r.Value) == 0)
	case r.Value == nil:
		return neutral
	case keyType == "SCHEMA":
		return tellingIf(key.isText("subject") && key.has("version") && value.has("id") && value.isText("schema"))
	case value == nil:
		return foreign
	case key.has("magic"):
		return telling
	default:
		return plausible
	}
}

func fitDebeziumHistory(r cluster.Record) fit {
	if r.Key != nil {
		return foreign
	}
	value := parseObject(r.Value)
	return tellingIf(value.isObject("source") && value.isObject("position") && (value.isText("ddl") || value.has("tableChanges")))
}

// fitKsqlCommand expects a key of the form type/entity/action.
func fitKsqlCommand(r cluster.Record) fit {
	if bytes.Count(r.Key, []byte("/")) < 2 {
		return foreign
	}
	value := parseObject(r.Value)
	return tellingIf(value.isText("statement") && (value.isObject("originalProperties") || value.isObject("streamsProperties")))
}

type object map[string]json.RawMessage

// parseObject returns nil for anything but a JSON object.
func parseObject(data []byte) object {
	var o object
	if json.Unmarshal(data, &o) != nil {
		return nil
	}
	return o
}

func (o object) has(name string) bool      { return o[name] != nil }
func (o object) isText(name string) bool   { return o.has(name) && o[name][0] == '"' }
func (o object) isObject(name string) bool { return o.has(name) && o[name][0] == '{' }
