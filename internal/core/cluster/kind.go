package cluster

// Kind says what a topic is for.
type Kind string

// The kinds. Every one but Application is special: some other system cannot live without it.
const (
	Application        Kind = "application"
	ConsumerOffsets    Kind = "consumer-offsets"
	TransactionState   Kind = "transaction-state"
	ShareGroupState    Kind = "share-group-state"
	RemoteLogMetadata  Kind = "remote-log-metadata"
	ConnectConfigs     Kind = "connect-configs"
	ConnectOffsets     Kind = "connect-offsets"
	ConnectStatus      Kind = "connect-status"
	StreamsChangelog   Kind = "streams-changelog"
	StreamsRepartition Kind = "streams-repartition"
	Schemas            Kind = "schemas"
	MM2Heartbeats      Kind = "mm2-heartbeats"
	MM2Checkpoints     Kind = "mm2-checkpoints"
	MM2OffsetSyncs     Kind = "mm2-offset-syncs"
	ConsumerTimestamps Kind = "consumer-timestamps"
	DebeziumHistory    Kind = "debezium-history"
	DebeziumHeartbeat  Kind = "debezium-heartbeat"
	DebeziumSignal     Kind = "debezium-signal"
	KsqlCommand        Kind = "ksql-command"
	CruiseControl      Kind = "cruise-control"
	Vendor             Kind = "vendor"
)

// Kinds lists every kind.
var Kinds = []Kind{
	Application, ConsumerOffsets, TransactionState, ShareGroupState, RemoteLogMetadata, ConnectConfigs, ConnectOffsets, ConnectStatus,
	StreamsChangelog, StreamsRepartition, Schemas, MM2Heartbeats, MM2Checkpoints, MM2OffsetSyncs, ConsumerTimestamps, DebeziumHistory,
	DebeziumHeartbeat, DebeziumSignal, KsqlCommand, CruiseControl, Vendor,
}

// Special reports whether another system depends on topics of this kind.
func (k Kind) Special() bool { return k != Application && k != "" }

// IsConnect reports whether the kind is one of Connect's three storage topics.
func (k Kind) IsConnect() bool {
	return k == ConnectConfigs || k == ConnectOffsets || k == ConnectStatus
}

// Evidence says how a topic's kind is known.
type Evidence string

// The evidence, strongest first.
const (
	ByBroker  Evidence = "broker"     // a name that the brokers reserve
	ByConfig  Evidence = "configured" // the config file, or a Connect cluster that the service knows
	ByContent Evidence = "content"    // sampled records
	ByName    Evidence = "name"       // a usual name; for Streams, together with its application's group; for Debezium's signals, that of their group
	ByNothing Evidence = "none"       // nothing marks it as special
)

// Class is a topic's kind with its evidence.
type Class struct {
	Kind     Kind     `json:"kind"`
	Evidence Evidence `json:"evidence"`
	// Application is the Streams application, or the Connect cluster's group, that owns the topic, if known.
	Application string `json:"application,omitempty"`
	// KeepsDuplicates marks a changelog whose records are those of a window store that keeps every value of a key.
	KeepsDuplicates bool `json:"keeps_duplicates,omitempty"`
	// Tentative marks a guess. It raises no error or critical finding.
	Tentative bool `json:"-"`
	// Yields marks a configured kind that gives way if the topic is surely of another special kind, whose guards it would lift.
	Yields bool `json:"-"`
	// Doubt says which stronger evidence could not be read, and why.
	Doubt string `json:"-"`
}

// Record is a record of a topic. Its key and value never leave the process or reach a log.
type Record struct {
	Partition int32
	Offset    int64
	Millis    int64  // its timestamp
	Key       []byte // nil: keyless
	Value     []byte // nil: a tombstone
}

// Sample is a few committed records of a topic.
type Sample struct {
	Records []Record // none: the topic is empty, unless Err says otherwise
	Err     error
}

// SurelySpecial reports whether the topic is special, and not just guessed to be.
func (c Class) SurelySpecial() bool { return c.Kind.Special() && !c.Tentative }
