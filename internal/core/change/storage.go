package change

// Rebuild is the work of a step that rebuilds one of Connect's storage topics. It holds no record:
// those are read from Kafka at the write, and must then come to the same Checksum.
type Rebuild struct {
	// Groups are those of the workers that use the topic.
	Groups []string `json:"groups"`
	// To is the new topic for configs.
	To string `json:"to,omitempty"`
	// Checksum covers the offsets that are kept. For configs it covers only where they lie, so that no password goes into it.
	Checksum string `json:"checksum,omitempty"`

	// Trimmed is how many offsets of an offsets topic's log its rebuilds will have removed, this one included.
	Trimmed int64 `json:"trimmed,omitempty"`

	Kept  int `json:"kept,omitempty"`  // offsets, or connectors
	Split int `json:"split,omitempty"` // keys that lie in several partitions
	Away  int `json:"away,omitempty"`  // keys that lie in one, which is not their home
	// Foreign counts the records that are not Connect's, and that would be removed.
	Foreign int `json:"foreign,omitempty"`
	// InDoubt counts the split keys whose winner is a guess, and Doubts describes the first few.
	InDoubt int      `json:"in_doubt,omitempty"`
	Doubts  []string `json:"doubts,omitempty"`
	// Unread names the connectors that were changed after the config topic grew, in partitions that no worker has read.
	Unread []string `json:"unread,omitempty"`
}

// Restore is the work of a step that writes back what running workers hold and their topics lack.
type Restore struct {
	// Topics are those that the workers keep their state in.
	Topics []string `json:"topics"`
	// Connectors are all that they had. Retention goes on until the change runs, so any of them may need it by then.
	Connectors []string `json:"connectors"`
	// Lost holds what the topics lacked already, by connector: LostConfig, LostState or LostOffsets.
	Lost map[string][]string `json:"lost,omitempty"`
	// Unrecoverable names the sources that have lost offsets which can be read nowhere.
	Unrecoverable []string `json:"unrecoverable,omitempty"`
	// Unstoppable names the connectors that need a stop and will get none, because of ConfigsGrown or Fragile.
	Unstoppable  []string `json:"unstoppable,omitempty"`
	ConfigsGrown bool     `json:"configs_grown,omitempty"`
	// Fragile names the sources that would not go on from where they are if their tasks were restarted.
	Fragile []string `json:"fragile,omitempty"`
	// ExactlyOnce says that the workers keep no offsets in memory, so more may be lost than shows.
	ExactlyOnce bool `json:"exactly_once,omitempty"`
}

// What a topic can lack of a connector.
const (
	LostConfig  = "config"
	LostState   = "state"
	LostOffsets = "offsets"
)
