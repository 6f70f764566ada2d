package wire

// Entity is a topic as Backstage's catalog takes it. Its field names are Backstage's.
type Entity struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Metadata   EntityMetadata `json:"metadata"`
	Spec       EntitySpec     `json:"spec"`
}

// EntityMetadata names and describes an entity.
type EntityMetadata struct {
	// Valid in the catalog, and not always the topic's name: read that from the annotation topicgate.io/topic.
	Name string `json:"name"`
	// One for each cluster.
	Namespace string `json:"namespace"`
	// The topic's exact name.
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	// Those of the topic's labels that the catalog takes. Absent if there are none, or Backstage would show an empty card.
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations"`
}

// EntitySpec is what a Resource must state.
type EntitySpec struct {
	Type string `json:"type"`
	// A full reference, such as group:default/payments.
	Owner string `json:"owner"`
}

// ConsumerOffsets is a group as Backstage's community Kafka plugin reads it.
type ConsumerOffsets struct {
	ConsumerID string           `json:"consumerId"`
	Offsets    []ConsumerOffset `json:"offsets"`
}

// ConsumerOffset is a group's place in one partition.
type ConsumerOffset struct {
	Topic       string `json:"topic"`
	PartitionID int32  `json:"partitionId"`
	// The commit; empty if there is none.
	GroupOffset string `json:"groupOffset"`
	// The end of the log; empty if it could not be read.
	TopicOffset string `json:"topicOffset"`
}
