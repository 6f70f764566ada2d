package cluster

// File is the manifest that last applied a topic. It belongs to the topic's id, not its name.
type File struct {
	// Subject and Source name the file together: two pipelines may both call theirs topics.yaml.
	Subject string
	Source  string
	Wants   Wants
	// Left says that the file has since been applied without the topic.
	Left bool
	// Applying says that a file's change to the topic is being applied. Wants is replaced only when that has ended.
	Applying bool
}

// Wants is what a manifest says of one topic.
type Wants struct {
	// Fields goes by the names that diffs use, such as configs.retention.ms. A nil value says that the field must be absent.
	Fields map[string]*string `json:"fields,omitempty"`
	Exact  Exact              `json:"exact,omitzero"`
}

// Exact says which of the fields that a manifest leaves out must be absent. The zero value says none.
type Exact struct {
	Configs bool `json:"configs,omitempty"`
	Labels  bool `json:"labels,omitempty"`
	// UnreadLabels stay all the same: the file names them, in a way that is not read.
	UnreadLabels []string `json:"unread_labels,omitempty"`
}
