package cluster

// SourceStanding is what is known of a name under which a source connector's offsets are to be written straight to Kafka.
// No connector need have the name.
type SourceStanding struct {
	Exists bool
	// AbsentFrom is the config topic, if no worker has said that the connector does not exist and only that topic lacks it.
	AbsentFrom string
	// MayExist says that AbsentFrom has lost records, so that workers may still run the connector from memory.
	MayExist bool
	// Type is that of the connector, or of the last one with this name. It is empty if there is no trace of one.
	Type string
	// Stopped says that it is meant to be stopped, has said that it is, and has no tasks.
	Stopped bool
	// Unaddressable says that the workers' REST API takes no request about it, because of its name.
	Unaddressable bool
	Group         string // a sink's consumer group

	ClusterTopic string // the Connect cluster's offsets topic; empty if that is not known
	OwnTopic     string // its offsets.storage.topic, if that is another
	// Hidden says why its offsets may lie where they cannot be seen, or is empty.
	Hidden string
	// SharedWith is another Connect cluster whose connector of this name keeps its offsets in one of those topics, and needs them left alone.
	SharedWith string

	// SilentGroup is the workers' group if no worker answers. They are down if that has no members.
	SilentGroup string
}
