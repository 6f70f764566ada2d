package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// state is the facts with the effect of the actions planned so far.
type state struct {
	Facts
	changed map[string]*cluster.Topic // nil: deleted
	byKey   map[string]string         // collision key -> name
}

func newState(facts Facts) *state {
	s := &state{Facts: facts, changed: map[string]*cluster.Topic{}, byKey: make(map[string]string, len(facts.View.Topics))}
	for _, topic := range facts.View.Topics {
		s.byKey[cluster.CollisionKey(topic.Name)] = topic.Name
	}
	return s
}

func (s *state) topic(name string) (cluster.Topic, bool) {
	topic, touched := s.changed[name]
	switch {
	case !touched:
		return s.View.Topic(name)
	case topic == nil:
		return cluster.Topic{}, false
	}
	return *topic, true
}

// field reads one field of what an action works on. It fails where the answer is unknown, which is not "absent".
func (s *state) field(action change.Action, name string) (*string, error) {
	if !action.OnTopic() && name != change.FieldID {
		return s.readerField(action, name)
	}
	if err := s.View.Unreadable[action.Topic]; err != nil {
		return nil, fmt.Errorf("the topic %s cannot be read: %w", action.Topic, err)
	}
	topic, exists := s.topic(action.Topic)
	if !action.OnTopic() { // readers are moved before any topic is deleted
		topic, exists = s.View.Topic(action.Topic)
	}
	if !exists {
		return nil, nil
	}
	switch name {
	case change.FieldID:
		return &topic.ID, nil
	case change.FieldPartitions:
		return change.Number(len(topic.Partitions)), nil
	case change.FieldReplicationFactor:
		return change.Number(topic.ReplicationFactor()), nil
	}
	if slices.Contains(change.TextFields, name) {
		return change.Optional(*change.TextOf(&topic.Metadata, name)), nil
	}
	prefix, key := splitField(name)
	partition, _ := strconv.Atoi(key)
	switch {
	case prefix == change.StartOffsetPrefix:
		return s.purgedUpTo(action, int32(partition))
	case prefix == change.ReplicasPrefix && partition >= len(topic.Partitions):
		return nil, nil
	case prefix == change.ReplicasPrefix:
		return change.BrokerList(topic.Partitions[partition].Replicas), nil
	case prefix == change.LabelPrefix:
		return lookup(topic.Metadata.Labels, key), nil
	case topic.Configs.Unknown != "":
		return nil, fmt.Errorf("the configs of %s cannot be read: %s", topic.Name, topic.Configs.Unknown)
	case prefix == change.ConfigPrefix:
		return lookup(topic.Configs.Overrides, key), nil
	case prefix == change.DefaultPrefix:
		return effective(cluster.Configs{Inherited: s.Defaults.Fallbacks()}, key), nil
	}
	return effective(topic.Configs, key), nil
}

func splitField(name string) (prefix, key string) {
	dot := strings.IndexByte(name, '.')
	return name[:dot+1], name[dot+1:]
}

func lookup(values map[string]string, key string) *string {
	if value, ok := values[key]; ok {
		return &value
	}
	return nil
}

func effective(configs cluster.Configs, key string) *string {
	if value, known := configs.Value(key); known {
		return &value
	}
	return nil
}

// apply moves the state past an action, and returns the risk of that step.
func (s *state) apply(action change.Action) change.Risk {
	if !action.OnTopic() {
		return change.High
	}
	before, _ := s.topic(action.Topic)
	after := before
	switch action.Kind {
	case change.Create:
		request := action.NewTopic()
		after = cluster.Topic{
			Name:       action.Topic,
			Partitions: s.grown(nil, request.Partitions, request.ReplicationFactor),
			Configs:    cluster.Configs{Overrides: request.Configs, Inherited: s.Defaults.Configs},
			Metadata:   action.Target.Patch(cluster.Metadata{}),
			Class:      s.NewClasses[action.Topic],
		}
		s.byKey[cluster.CollisionKey(action.Topic)] = action.Topic
	case change.SetConfigs:
		edit := action.ConfigEdit()
		after.Configs = before.Configs.With(edit.Set, edit.Remove, s.Defaults.Fallbacks())
	case change.AddPartitions:
		after.Partitions = s.grown(before.Partitions, action.Growth().Partitions, before.ReplicationFactor())
	case change.Reassign:
		after.Partitions = reassigned(before.Partitions, action.Target.Replicas())
	case change.SetMetadata:
		after.Metadata = action.Target.Patch(before.Metadata)
	case change.Delete:
		s.changed[action.Topic] = nil
		return change.High
	}
	// A kind that was recorded earlier is in the class already, unless the config's kinds outranks it.
	if kind := after.Metadata.Kind; kind != "" && kind != before.Metadata.Kind && after.Class.Evidence != cluster.ByBroker {
		after.Class = cluster.Class{Kind: kind, Evidence: cluster.ByConfig, Application: after.Metadata.ConnectGroup}
	}
	s.changed[action.Topic] = &after
	return riskOf(action, before, after)
}

// grown adds healthy partitions. Kafka chooses their brokers, so the ids here are only stand-ins.
func (s *state) grown(partitions []cluster.Partition, total, replicationFactor int32) []cluster.Partition {
	replicas := make([]int32, replicationFactor)
	for i := range replicas {
		replicas[i] = int32(i)
	}
	partitions = slices.Grow(slices.Clone(partitions), max(int(total)-len(partitions), 0))
	for id := int32(len(partitions)); id < total; id++ {
		partitions = append(partitions, cluster.Partition{ID: id, Replicas: replicas, ISR: replicas})
	}
	return partitions
}
