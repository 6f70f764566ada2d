package table_test

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// disturb changes the fact behind a field, as somebody else's work on the cluster would.
func disturb(t *testing.T, facts *resource.Facts, action change.Action, field string) {
	ref := action.Ref()
	switch {
	case ref.Type == change.ACLResource:
		disturbACLs(t, &facts.ACLs, action, field)
	case ref.Type == change.ConnectClusterResource || strings.HasPrefix(field, change.EndOffsetPrefix):
		disturbStorage(facts, action, field)
	case action.Kind == change.ImportOffsets || action.Kind == change.RemoveSourceOffsets:
		disturbSource(t, facts, action, field)
	case field == change.FieldID || ref.IsTopic() || ref.Type == change.StorageResource:
		disturbTopic(t, facts, action.Topic, field)
	case ref.Type == change.TransactionResource:
		disturbTransaction(t, facts, action, field)
	case ref.Type == change.GroupResource:
		facts.Groups[ref.Name] = disturbedGroup(t, facts.Groups[ref.Name], field)
	case field == change.FieldConnector:
		facts.Connectors[change.ConnectorRef{Cluster: ref.Parent, Name: ref.Name}] = resource.ConnectorFacts{Absent: problem.ConnectorNotFound.New("it is gone")}
	case field == "state":
		facts.Connectors[change.ConnectorRef{Cluster: ref.Parent, Name: ref.Name}] = withStatus(cluster.ConnectorStopped, cluster.ConnectorUnassigned)
	default:
		t.Fatalf("say here how to change %s of %s", field, ref)
	}
}

func disturbTopic(t *testing.T, facts *resource.Facts, name, field string) {
	i, exists := slices.BinarySearchFunc(facts.View.Topics, name, cluster.CompareName)
	if !exists {
		facts.View.Topics = slices.Insert(facts.View.Topics, i, cluster.Topic{Name: name, ID: "somebody else's"})
		return
	}
	topic := &facts.View.Topics[i]
	prefix, key := fields.Split(field)
	other := cluster.Setting{Value: "12345", Source: cluster.SourceDefault}
	switch {
	case field == change.FieldID:
		topic.ID = "made anew"
	case field == change.FieldPartitions:
		topic.Partitions = append(topic.Partitions, cluster.Partition{ID: 2, Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1, 2}})
	case field == change.FieldReplicationFactor:
		topic.Partitions[0].Replicas = []int32{1}
	case slices.Contains(change.TextFields, field):
		*change.TextOf(&topic.Metadata, field) = other.Value
	case prefix == change.ReplicasPrefix:
		partition, _ := strconv.Atoi(key)
		slices.Reverse(topic.Partitions[partition].Replicas)
	case prefix == change.LabelPrefix:
		topic.Metadata.Labels[key] = other.Value
	case prefix == change.DefaultPrefix:
		facts.Defaults.Configs[key] = other
	case prefix == change.ConfigPrefix || prefix == change.EffectivePrefix && topic.Configs.Overrides[key] != "":
		topic.Configs.Overrides[key] = other.Value
	case prefix == change.EffectivePrefix:
		topic.Configs.Inherited[key] = other
	default:
		t.Fatalf("say here how to change %s of a topic", field)
	}
}

func disturbedGroup(t *testing.T, g cluster.Group, field string) cluster.Group {
	partition, isOffset := change.ParseOffsetField(field)
	switch {
	case isOffset:
		g.Committed[partition]++
	case field == change.FieldTopics:
		g.Topics = append(g.Topics, "returns")
	case field == change.FieldGroup:
		g.State = "Stable"
	default:
		t.Fatalf("say here how to change %s of a group", field)
	}
	return g
}

// hide makes a resource unreadable, as an outage or a missing ACL would.
func hide(t *testing.T, facts *resource.Facts, ref change.Ref) {
	switch ref.Type {
	case change.ConnectClusterResource:
		delete(facts.ConnectClusters, ref.Name)
	case change.TopicResource, change.StorageResource:
		facts.View.Topics = slices.DeleteFunc(facts.View.Topics, func(topic cluster.Topic) bool { return topic.Name == ref.Name })
		facts.View.Unreadable = map[string]error{ref.Name: errors.New("denied")}
	case change.ACLResource:
		hideACLs(facts)
	case change.TransactionResource:
		hideTransactions(facts)
	case change.GroupResource:
		facts.Groups[ref.Name] = cluster.Group{Name: ref.Name, Unknown: "its coordinator is away"}
	case change.ConnectorResource:
		facts.Sources = nil
		facts.Connectors[change.ConnectorRef{Cluster: ref.Parent, Name: ref.Name}] = resource.ConnectorFacts{Absent: problem.Invalid.New("a proxy answers")}
	default:
		t.Fatalf("say here how to hide %s", ref)
	}
}
