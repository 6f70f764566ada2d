package wire

import (
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
)

// TopicGrant is a grant that is asked for together with a topic.
type TopicGrant struct {
	AccessFields
	// For a producer or a consumer. Left out, it is the new topic.
	Topic string `json:"topic,omitempty"`
	// A consumer's group.
	Group          string `json:"group,omitempty"`
	ConnectCluster string `json:"connect_cluster,omitempty"`
}

// Beside returns the grant as an operation of the change that creates the topic.
func (g TopicGrant) Beside(topic string) Operation {
	op := Operation{
		Op:             string(change.OpGrant),
		Topic:          g.Topic,
		Group:          g.Group,
		ConnectCluster: g.ConnectCluster,
		AccessFields:   g.AccessFields,
	}
	if as := acl.Purpose(g.As); op.Topic == "" && (as == acl.Producer || as == acl.Consumer) {
		op.Topic = topic
	}
	return op
}
