package plan

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// Explain words Kafka's refusal of an action without naming any other topic.
func Explain(action change.Action, refusal *cluster.Refusal) string {
	return resource.Refused(table.All.Step(action.Kind).Verb, action, refusal)
}

// Refused turns the broker's answer to a validate-only request into a fault of the operation behind it.
func (r Request) Refused(op change.Operation, action change.Action, refusal *cluster.Refusal) problem.Fault {
	kind, field := problem.Invalid, ""
	switch refusal.Code {
	case "INVALID_CONFIG":
		field = "/configs"
	case "INVALID_PARTITIONS":
		field = "/partitions"
	case "INVALID_REPLICATION_FACTOR":
		field = "/replication_factor"
	case "INVALID_TOPIC_EXCEPTION":
		field = resource.NameField(op)
	case "TOPIC_ALREADY_EXISTS":
		kind = problem.TopicExists
		field = resource.NameField(op)
	case "TOPIC_AUTHORIZATION_FAILED", "CLUSTER_AUTHORIZATION_FAILED":
		kind = problem.KafkaDenied
	}
	var f resource.Faults
	detail := Explain(action, refusal)
	if other := resource.CollidingName(action.Topic, refusal); other != "" {
		detail = resource.Collision(action.Topic, other, r.Visible(other))
	}
	if kind == problem.TopicExists { // although the brokers did not list it
		detail += "; if it was just deleted, try again shortly: on ZooKeeper its name is taken until every broker that held it has removed it"
	}
	f.Add(kind, op, field, "%s", detail)
	return f[0]
}
