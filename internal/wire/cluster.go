package wire

import "time"

// Cluster is a Kafka cluster. Counts cover the topics that the caller may see.
type Cluster struct {
	Name      string   `json:"name"`
	ClusterID *string  `json:"cluster_id"`
	Reachable bool     `json:"reachable"`
	ReadOnly  bool     `json:"read_only"`
	Brokers   []Broker `json:"brokers"`
	Topics    *int     `json:"topics"`
	// How many partitions there are, and how many of them are in trouble.
	Partitions      *int       `json:"partitions"`
	UnderReplicated *int       `json:"under_replicated"`
	Offline         *int       `json:"offline"`
	Approvals       Approvals  `json:"approvals"`
	AsOf            *time.Time `json:"as_of"`
	Unknown         []Unknown  `json:"unknown"`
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
	Name              string `json:"name"`
	ID                string `json:"id"`
	Partitions        int32  `json:"partitions"`
	ReplicationFactor int32  `json:"replication_factor"`
	// One copy of the data.
	SizeBytes *int64 `json:"size_bytes"`
	// All replicas together.
	DiskBytes *int64 `json:"disk_bytes"`
	// How many partitions have a replica out of sync.
	UnderReplicated int `json:"under_replicated"`
	// How many partitions have no leader.
	Offline     int               `json:"offline"`
	Owner       *string           `json:"owner"`
	Description string            `json:"description"`
	Labels      map[string]string `json:"labels"`
	// The topic's own overrides only.
	Configs       map[string]string `json:"configs" extensions:"x-nullable"`
	CleanupPolicy *string           `json:"cleanup_policy"`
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
	SizeBytes   *int64  `json:"size_bytes"`
}

// Finding is something wrong with a topic, or that a change would make wrong.
type Finding struct {
	Code     string  `json:"code"`
	Severity string  `json:"severity" enums:"critical,error,warning,info"`
	Topic    *string `json:"topic"`
	Message  string  `json:"message"`
	Remedy   string  `json:"remedy"`
	// Operations that repair it; null where no safe fix exists.
	Fix []Operation `json:"fix" extensions:"x-nullable"`
}
