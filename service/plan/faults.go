package plan

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

type faults []problem.Fault

// add records a fault at a field of an operation: a pointer below it, or "" for the operation itself.
func (f *faults) add(kind problem.Kind, op change.Operation, field, format string, args ...any) {
	*f = append(*f, problem.Fault{Kind: kind, Pointer: op.Origin.Pointer + field, Line: op.Origin.Line, Detail: fmt.Sprintf(format, args...)})
}

func (f *faults) invalid(op change.Operation, field, format string, args ...any) {
	f.add(problem.Invalid, op, field, format, args...)
}

func nameField(op change.Operation) string {
	if op.Origin.NameField != "" {
		return "/" + op.Origin.NameField
	}
	return "/topic"
}

func configField(key string) string { return problem.Pointer("/configs", key) }

// NoSuchTopic is the one wording for a topic that is absent or outside the caller's scope, so that
// the two cannot be told apart.
func NoSuchTopic(clusterName, topic string) string {
	return fmt.Sprintf("there is no topic %s on cluster %s that you may see; check the name against the list of topics", problem.Quote(topic), clusterName)
}

func collision(topic, other string, visible bool) string {
	if !visible {
		return fmt.Sprintf("the name %s is not available: Kafka treats '.' and '_' in names as the same; choose another name", topic)
	}
	return fmt.Sprintf("%s collides with %s: Kafka treats '.' and '_' in names as the same; use that topic, or choose another name", topic, other)
}

// Explain words Kafka's refusal of an action without naming any other topic.
func Explain(action change.Action, refusal *cluster.Refusal) string {
	if strings.Contains(refusal.Message, "collides with") {
		return collision(action.Topic, "", false)
	}
	return fmt.Sprintf("Kafka refuses to %s %s: %s", verbs[action.Kind], action.Subject(), refusal)
}

var verbs = map[change.ActionKind]string{
	change.Create: "create", change.SetConfigs: "set the configs of", change.AddPartitions: "add partitions to", change.Delete: "delete",
	change.CommitOffsets: "reset the offsets of", change.DeleteGroup: "delete", change.DeleteRecords: "purge", change.Reassign: "move the replicas of",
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
		field = nameField(op)
	case "TOPIC_ALREADY_EXISTS":
		kind, field = problem.TopicExists, nameField(op)
	case "TOPIC_AUTHORIZATION_FAILED", "CLUSTER_AUTHORIZATION_FAILED":
		kind = problem.KafkaDenied
	}
	var f faults
	detail := Explain(action, refusal)
	if other := collidingName(action.Topic, refusal); other != "" {
		detail = collision(action.Topic, other, r.Visible(other))
	}
	if kind == problem.TopicExists { // although the brokers did not list it
		detail += "; if it was just deleted, try again shortly: on ZooKeeper its name is taken until every broker that held it has removed it"
	}
	f.add(kind, op, field, "%s", detail)
	return f[0]
}

// collidingName reads from the broker's refusal the other topic, which may be newer than the snapshot.
func collidingName(topic string, refusal *cluster.Refusal) string {
	_, others, _ := strings.Cut(refusal.Message, "collides with")
	for _, name := range strings.FieldsFunc(others, func(r rune) bool { return strings.ContainsRune(" :,'[]", r) }) {
		if name != topic && cluster.CollisionKey(name) == cluster.CollisionKey(topic) {
			return name
		}
	}
	return ""
}
