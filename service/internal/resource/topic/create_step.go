package topic

import (
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// A broker shows no new metadata until it has made the logs of the batch before, which takes seconds.
// So creates go in larger batches than other writes.
const createsAtOnce = 1000

var createStep = resource.Step{
	Since:          1,
	Order:          resource.OrderCreate,
	Event:          change.TopicCreated,
	Verb:           "create",
	Ability:        cluster.CreateTopics,
	Rights:         ownTopic,
	Describe:       describeCreate,
	Apply:          applyCreate,
	Overwrites:     true, // it relies on the topic's absence, which covers every field
	NeedsToRecheck: func(action change.Action, n *resource.Needs) { n.Creating = append(n.Creating, action.Topic) },
	Recheck:        recheckName,
	Sent:           withoutMetadata,
	Observe:        observeCreate,
	Baseline:       createdBaseline,
	Write: resource.Write{
		Send:         sendCreates,
		Validate:     validateCreates,
		Metadata:     true,
		Batch:        createsAtOnce,
		ByController: true,
		Creates:      true,
		IfDone:       []string{"TOPIC_ALREADY_EXISTS"},
	},
}

func describeCreate(action change.Action) []string {
	partitions := words.Count(action.Target.Int32(change.FieldPartitions), "partition")
	replicas := words.Count(action.Target.Int32(change.FieldReplicationFactor), "replica")
	return []string{"create with " + partitions + ", " + replicas}
}

func applyCreate(s *resource.State, action change.Action) change.Risk {
	request := action.NewTopic()
	topic := cluster.Topic{
		Name:       action.Topic,
		Partitions: grown(nil, request.Partitions, request.ReplicationFactor),
		Configs:    cluster.Configs{Overrides: request.Configs, Inherited: s.Defaults.Configs},
		Class:      s.NewClasses[action.Topic],
		Team:       s.Env.Owners.TeamOf(action.Topic),
	}
	patchMetadata(&topic, action.Target)
	s.AddTopic(topic)
	return change.Low
}

func recheckName(s *resource.State, action change.Action) ([]string, error) {
	if other, taken := s.Taken(action.Topic); taken && other != action.Topic {
		return []string{resource.Collision(action.Topic, other, false)}, nil
	}
	return nil, nil
}

func withoutMetadata(action change.Action) change.Fields {
	sent := maps.Clone(action.Target)
	maps.DeleteFunc(sent, func(name string, _ *string) bool { return change.IsMetadata(name) })
	return sent
}

// observeCreate notes an override that the plan does not set, since a create cannot have caused it.
func observeCreate(s *resource.State, action change.Action, seen resource.Sighting) resource.Sighting {
	topic, exists := s.Topic(action.Topic)
	if !exists {
		return seen
	}
	for _, key := range slices.Sorted(maps.Keys(topic.Configs.Overrides)) {
		if action.Target[change.ConfigPrefix+key] == nil {
			seen.Besides = fmt.Sprintf("%s sets %s, which the plan does not", action.Topic, key)
			break
		}
	}
	return noteDroppedConfigs(topic, action, seen)
}
