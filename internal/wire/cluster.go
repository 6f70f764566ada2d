package wire

import "time"

// Cluster is a Kafka cluster. Counts cover the topics that the caller may see.
type Cluster struct {
	Name      string   `json:"name"`
	ClusterID *string  `json:"cluster_id"`
	Reachable bool     `json:"reachable"`
	ReadOnly  bool     `json:"read_only"`
	Brokers   []Broker `json:"brokers"`
	// The state of __cluster_metadata.
	Quorum *Quorum `json:"quorum"`
	Topics *int    `json:"topics"`
	// How many partitions there are, and how many of them are in trouble.
	Partitions      *int `json:"partitions"`
	UnderReplicated *int `json:"under_replicated"`
	Offline         *int `json:"offline"`
	// How many findings there are of each severity.
	Findings  map[string]int `json:"findings" extensions:"x-nullable"`
	Approvals Approvals      `json:"approvals"`
	AsOf      *time.Time     `json:"as_of"`
	Unknown   []Unknown      `json:"unknown"`
}

// Quorum is the state of the controllers' Raft log.
type Quorum struct {
	Leader        int32 `json:"leader"`
	Epoch         int32 `json:"epoch"`
	HighWatermark int64 `json:"high_watermark"`
	// The most that any voter is behind.
	Lag       *int64          `json:"lag"`
	Voters    []QuorumReplica `json:"voters"`
	Observers []QuorumReplica `json:"observers"`
}

// QuorumReplica is one node's copy of the metadata log.
type QuorumReplica struct {
	ID        int32  `json:"id"`
	EndOffset *int64 `json:"end_offset"`
	Lag       *int64 `json:"lag"`
}

// Approvals is how many people must approve a change of each risk.
type Approvals struct {
	Low    int `json:"low"`
	Medium int `json:"medium"`
	High   int `json:"high"`
}

// Broker is a live broker.
type Broker struct {
	ID   int32   `json:"id"`
	Host string  `json:"host"`
	Port int32   `json:"port"`
	Rack *string `json:"rack"`
	Disk Disk    `json:"disk"`
}

// Disk is the capacity of a broker's log directories.
type Disk struct {
	TotalBytes  *int64 `json:"total_bytes"`
	UsableBytes *int64 `json:"usable_bytes"`
}

// TopicSummary is a topic in a list.
type TopicSummary struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// What the topic is for; /kinds lists the values.
	Kind string `json:"kind"`
	// Another system cannot live without it.
	Special bool `json:"special"`
	// How the kind is known: broker, configured, content, name or none.
	Evidence string `json:"evidence"`
	// The Streams application or Connect cluster that owns it.
	Application       *string `json:"application"`
	Partitions        int32   `json:"partitions"`
	ReplicationFactor int32   `json:"replication_factor"`
	// One copy of the data.
	SizeBytes *int64 `json:"size_bytes"`
	// All replicas together.
	DiskBytes *int64 `json:"disk_bytes"`
	// How many partitions have a replica out of sync.
	UnderReplicated int `json:"under_replicated"`
	// How many partitions have no leader.
	Offline int `json:"offline"`
	// The team whose patterns in the config match the topic's name.
	Team *string `json:"team"`
	// The owner that was set, or else the team.
	Owner       *string           `json:"owner"`
	Description string            `json:"description"`
	Labels      map[string]string `json:"labels"`
	// The topic's own overrides only.
	Configs       map[string]string `json:"configs" extensions:"x-nullable"`
	CleanupPolicy *string           `json:"cleanup_policy"`
	// Null when the topic has no finding.
	WorstSeverity *string `json:"worst_severity"`
	// The source of the manifest that last applied it.
	Source *string `json:"source"`
	// Who posted that manifest.
	SourceSubject *string `json:"source_subject"`
}

// Topic is a topic, read live.
type Topic struct {
	TopicSummary
	SizesAsOf        time.Time                  `json:"sizes_as_of"`
	EffectiveConfigs map[string]EffectiveConfig `json:"effective_configs" extensions:"x-nullable"`
	PartitionDetails []Partition                `json:"partition_details"`
	Findings         []Finding                  `json:"findings"`
	Unknown          []Unknown                  `json:"unknown"`
}

// EffectiveConfig is a config value in force.
type EffectiveConfig struct {
	// Null if Kafka withholds it.
	Value *string `json:"value"`
	// topic, broker, cluster-default, broker-file or default.
	Source string `json:"source"`
}

// Partition is one partition of a topic.
type Partition struct {
	ID int32 `json:"id"`
	// Null while the partition is offline.
	Leader      *int32  `json:"leader"`
	Replicas    []int32 `json:"replicas"`
	ISR         []int32 `json:"isr"`
	StartOffset *int64  `json:"start_offset"`
	EndOffset   *int64  `json:"end_offset"`
	// Where read_committed readers stop: the start of the oldest open transaction, or else end_offset.
	StableOffset *int64 `json:"stable_offset"`
	SizeBytes    *int64 `json:"size_bytes"`
}

// Finding is something wrong with a topic, or that a change would make wrong.
type Finding struct {
	Code     string  `json:"code"`
	Severity string  `json:"severity" enums:"critical,error,warning,info"`
	Topic    *string `json:"topic"`
	// Null for a finding on a whole cluster or a whole file.
	Resource *Resource `json:"resource"`
	Message  string    `json:"message"`
	Remedy   string    `json:"remedy"`
	// In the file that was sent.
	Line int `json:"line,omitempty"`
	// Operations that repair it; null where no safe fix exists.
	Fix []Operation `json:"fix" extensions:"x-nullable"`
}

// Rule describes a finding's code.
type Rule struct {
	Code string `json:"code"`
	// The worst that it can be.
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Why      string `json:"why"`
	// The kinds that it concerns; empty for all.
	Kinds []string `json:"kinds"`
	// It judges plans only, and is never found on a live topic.
	Guard bool `json:"guard"`
}

// Kind describes a kind of topic.
type Kind struct {
	Kind    string `json:"kind"`
	Special bool   `json:"special"`
	Owner   string `json:"owner"`
	Purpose string `json:"purpose"`
	Needs   string `json:"needs"`
	// What breaks it, and how.
	Breaks       string `json:"breaks"`
	RecognisedBy string `json:"recognised_by"`
}
