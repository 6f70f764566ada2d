package topic

import (
	"slices"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

var (
	wholeFields   = append([]string{change.FieldID, change.FieldPartitions, change.FieldReplicationFactor}, change.TextFields...)
	fieldPrefixes = []string{
		change.StartOffsetPrefix, change.ReplicasPrefix, change.LeaderPrefix, change.LabelPrefix,
		change.ConfigPrefix, change.DefaultPrefix, change.EffectivePrefix,
	}
)

func field(s *resource.State, action change.Action, name string) (*string, error) {
	prefix, key := fields.Split(name)
	if !slices.Contains(wholeFields, name) && !slices.Contains(fieldPrefixes, prefix) {
		return nil, resource.UnknownField(action, name)
	}
	topic, exists := s.Topic(action.Topic)
	if err := s.CheckListed(action.Topic); err != nil || !exists {
		return nil, err
	}
	switch prefix {
	case "":
		return wholeField(topic, name), nil
	case change.LabelPrefix:
		return lookup(topic.Metadata.Labels, key), nil
	case change.StartOffsetPrefix, change.ReplicasPrefix, change.LeaderPrefix:
		partition, err := strconv.ParseUint(key, 10, 31)
		if err != nil {
			return nil, resource.UnknownField(action, name)
		}
		if prefix == change.StartOffsetPrefix {
			return purgedUpTo(s, action, int32(partition))
		}
		return placementField(topic, prefix, int(partition)), nil
	}
	if err := resource.CheckConfigs(topic); err != nil {
		return nil, err
	}
	switch prefix {
	case change.ConfigPrefix:
		return lookup(topic.Configs.Overrides, key), nil
	case change.DefaultPrefix:
		return effective(cluster.Configs{Inherited: s.Defaults.Fallbacks()}, key), nil
	}
	return effective(topic.Configs, key), nil
}

func wholeField(topic cluster.Topic, name string) *string {
	switch name {
	case change.FieldID:
		return new(topic.ID)
	case change.FieldPartitions:
		return change.Number(len(topic.Partitions))
	case change.FieldReplicationFactor:
		return change.Number(topic.ReplicationFactor())
	}
	return change.Optional(*change.TextOf(&topic.Metadata, name))
}

func placementField(topic cluster.Topic, prefix string, partition int) *string {
	switch {
	case partition >= len(topic.Partitions):
		return nil
	case prefix == change.LeaderPrefix:
		return change.Number(topic.Partitions[partition].Leader)
	}
	return change.BrokerList(topic.Partitions[partition].Replicas)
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

func replaced(s *resource.State, action change.Action, want change.Fields) (string, error) {
	return resource.TopicReplaced(s, action, want, field)
}

// edit changes the action's topic in the state, and returns it as it was and as it is.
func edit(s *resource.State, action change.Action, how func(*cluster.Topic)) (before, after cluster.Topic) {
	before, _ = s.Topic(action.Topic)
	after = before
	how(&after)
	s.SetTopic(after)
	return before, after
}

// grown adds healthy partitions. Kafka chooses their brokers, so the ids here are only stand-ins.
func grown(partitions []cluster.Partition, total, replicationFactor int32) []cluster.Partition {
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
