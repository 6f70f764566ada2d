package wire

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Operation is one thing to do. What it leaves out stays as it is.
type Operation struct {
	// create, update, ensure, delete, purge, reset_offsets, delete_offsets, delete_group, reset_connector_offsets, pause_connector,
	// resume_connector, stop_connector, restart_connector, import_offsets, rebuild_storage, restore_storage,
	// drain_brokers, rebalance, move_replicas, elect_leaders, abort_transaction, grant, revoke, create_acl or delete_acl.
	Op string `json:"op"`
	// For rebalance this is a pattern, in which * stands for any text. For grant and revoke, a * at the end makes a prefix.
	Topic string `json:"topic,omitempty"`
	TopicSettings
	TopicRemovals
	// Records the topic as connect-configs, connect-offsets or connect-status. An empty string takes that away.
	Kind *string `json:"kind,omitempty"`
	// The group.id of the Connect cluster whose storage topic it is.
	ConnectGroup   *string `json:"connect_group,omitempty"`
	Group          string  `json:"group,omitempty"`
	ConnectCluster string  `json:"connect_cluster,omitempty"`
	Connector      string  `json:"connector,omitempty"`
	// earliest, latest, time, offsets, shift or, for a source connector, source_offsets. In the rebuild of a config topic, the new topic.
	To string `json:"to,omitempty"`
	// A time, or how long ago: "1h". Replies hold the time.
	Time *Moment `json:"time,omitempty" swaggertype:"string" format:"date-time"`
	// How many offsets a shift moves each commit forwards; negative for backwards.
	By *int64 `json:"by,omitempty"`
	// Limits a reset or a purge to these partitions.
	OnlyPartitions []int32 `json:"only_partitions,omitempty"`
	// Lets reset_offsets make a group that does not exist yet.
	Create        bool           `json:"create,omitempty"`
	Offsets       []OffsetTarget `json:"offsets,omitempty"`
	SourceOffsets []SourceOffset `json:"source_offsets,omitempty"`
	// Limits restart_connector to the connector and the tasks that have failed. It is true unless given.
	OnlyFailed *bool `json:"only_failed,omitempty"`
	// What import_offsets writes.
	Records []OffsetRecord `json:"records,omitempty"`
	// The brokers that drain_brokers empties.
	Brokers []int32 `json:"brokers,omitempty"`
	// Where move_replicas puts partitions.
	Replicas []Placement `json:"replicas,omitempty"`
	// The partition in which abort_transaction ends a transaction, and the offset at which that began.
	Partition   *int32 `json:"partition,omitempty"`
	StartOffset *int64 `json:"start_offset,omitempty"`
	AccessFields
	// The entry that create_acl or delete_acl is about.
	ACL *ACL `json:"acl,omitempty"`
}

// Placement is the brokers that a partition is to lie on.
type Placement struct {
	Partition *int32 `json:"partition"`
	// The preferred leader comes first.
	Brokers []int32 `json:"brokers"`
}

// OffsetRecord is a source connector's position as Connect's offsets topic holds it, byte for byte.
type OffsetRecord struct {
	// Write it only to this one of the connector's offsets topics.
	Topic string `json:"topic,omitempty"`
	// The text of a JSON list: the connector's name and its source partition.
	Key string `json:"key"`
	// The text of a JSON object. Null removes the offset.
	Value *string `json:"value"`
}

// OffsetTarget is where to put a reader in one partition.
type OffsetTarget struct {
	// Needed only for a sink that reads several topics.
	Topic     string `json:"topic,omitempty"`
	Partition *int32 `json:"partition"`
	Offset    *int64 `json:"offset"`
}

// SourceOffset is a source connector's position, in Connect's own form.
type SourceOffset struct {
	Partition json.RawMessage `json:"partition" swaggertype:"object"`
	// Null clears it.
	Offset json.RawMessage `json:"offset" swaggertype:"object" extensions:"x-nullable"`
}

// TopicSettings is what can be set on a topic.
type TopicSettings struct {
	Partitions        *int32                 `json:"partitions,omitempty"`
	ReplicationFactor *int32                 `json:"replication_factor,omitempty"`
	Configs           map[string]ConfigValue `json:"configs,omitempty"`
	// An empty string takes the owner away.
	Owner       *string           `json:"owner,omitempty"`
	Description *string           `json:"description,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
}

// TopicRemovals is what only an existing topic takes.
type TopicRemovals struct {
	// Overrides to remove, so that the topic inherits the brokers' values.
	RemoveConfigs []string `json:"remove_configs,omitempty"`
	RemoveLabels  []string `json:"remove_labels,omitempty"`
	// The most bytes a second that a move of replicas copies to or from a broker. A string with a unit is read too: "50MiB".
	Throttle *Rate `json:"throttle,omitempty" swaggertype:"integer" format:"int64"`
}

// ChangeOptions can be given in the query or in a JSON body.
type ChangeOptions struct {
	// Why, for the approver and the history.
	Reason string `json:"reason,omitempty"`
	// Answer with the plan, and file nothing.
	DryRun bool `json:"dry_run,omitempty"`
	// Lifts the block of one finding, as code:topic. It takes a reason, makes the risk high, and needs another admin's approval.
	Override []string `json:"override,omitempty"`
	// Skip approvals and grace, but no block. It takes the break-glass role and a reason, and is flagged in the history.
	BreakGlass bool `json:"break_glass,omitempty"`
	// A key such as a repository path. A later request with the same source supersedes your open one.
	Source string `json:"source,omitempty"`
	// Wait this long (30s, at most 10m) for the change to end. The status is then 2xx only if it was applied or changes nothing.
	Wait string `json:"wait,omitempty"`
}

// ChangeRequest asks for any operations as one change.
type ChangeRequest struct {
	Operations []Operation `json:"operations"`
	ChangeOptions
}

// CreateTopicRequest asks for a topic.
type CreateTopicRequest struct {
	Name string `json:"name"`
	TopicSettings
	// Grants to make in the same change.
	Access []TopicGrant `json:"access,omitempty"`
	ChangeOptions
}

// UpdateTopicRequest asks for a topic to be changed.
type UpdateTopicRequest struct {
	TopicSettings
	TopicRemovals
	ChangeOptions
}

// ApproveRequest approves one plan.
type ApproveRequest struct {
	// The change's digest, as the approver read it.
	Digest  string `json:"digest"`
	Comment string `json:"comment,omitempty"`
	Wait    string `json:"wait,omitempty"`
}

// CommentRequest explains a rejection or a cancellation.
type CommentRequest struct {
	Comment string `json:"comment,omitempty"`
}

// ConfigValue is a topic config's value.
type ConfigValue string

// Markers for JSON that is no config value. They start with NUL, which no accepted text holds,
// so that they can be reported together with the request's other faults.
const (
	NullConfig      ConfigValue = "\x00null"
	MalformedConfig ConfigValue = "\x00malformed"
)

// UnmarshalJSON takes a string, a number as it was written, a boolean, or a list of those.
func (v *ConfigValue) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		*v = scalar(data)
		return nil
	}
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(scalar(item))
		if strings.HasPrefix(texts[i], "\x00") {
			*v = MalformedConfig
			return nil
		}
	}
	*v = ConfigValue(strings.Join(texts, ","))
	return nil
}

func scalar(data []byte) ConfigValue {
	var text string
	switch {
	case bytes.Equal(data, []byte("null")):
		return NullConfig
	case data[0] == '{' || data[0] == '[':
		return MalformedConfig
	case json.Unmarshal(data, &text) == nil:
		return ConfigValue(text)
	}
	return ConfigValue(data)
}
