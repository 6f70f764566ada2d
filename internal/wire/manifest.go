package wire

import "github.com/topicgate/topicgate/internal/core/change"

// Manifest is topics in Topicgate's own format. It can be applied as it is.
type Manifest struct {
	Topics []ManifestTopic `json:"topics"`
	// What the topics have and a manifest cannot state. Absent if there is nothing.
	Unknown []Unknown `json:"unknown,omitempty"`
	// configs or labels, if the export was asked to omit them. Applying it with exact=true then leaves them alone.
	Omitted []string `json:"x-omitted,omitempty"`
}

// ManifestTopic is a topic of a manifest. What it leaves out stays as it is.
type ManifestTopic struct {
	Name string `json:"name"`
	TopicSettings
}

// ManifestTopicOf publishes an operation as a topic of a manifest.
func ManifestTopicOf(op change.Operation) ManifestTopic {
	return ManifestTopic{Name: op.Topic, TopicSettings: FromOperation(op).TopicSettings}
}
