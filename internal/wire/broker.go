package wire

// BrokerState is a broker that is alive or down. Counts and size_bytes cover the topics that the caller may see.
type BrokerState struct {
	ID int32 `json:"id"`
	// For a broker that is down, as last seen.
	Host *string `json:"host"`
	Port *int32  `json:"port"`
	// Null if it has none, or if host is null too.
	Rack *string `json:"rack"`
	// A cordoned broker is up, and is to get no new replica.
	State string `json:"state" enums:"up,down,cordoned"`
	// How many partitions it leads.
	Leaders int `json:"leaders"`
	// How many partitions have their first replica on it.
	PreferredLeaders int `json:"preferred_leaders"`
	// How many replicas it should hold, also while it is down.
	Replicas int `json:"replicas"`
	// How many of those are out of sync, or of a partition without a leader.
	OutOfSync int `json:"out_of_sync"`
	// What its replicas took on its disks at as_of.
	SizeBytes *int64 `json:"size_bytes"`
	// Its working directories together.
	Disk        Disk        `json:"disk"`
	Directories []Directory `json:"directories" extensions:"x-nullable"`
}

// Directory is one of a broker's log directories, with the capacity of its volume.
type Directory struct {
	Path        string `json:"path"`
	State       string `json:"state" enums:"up,failed,cordoned"`
	TotalBytes  *int64 `json:"total_bytes"`
	UsableBytes *int64 `json:"usable_bytes"`
}
