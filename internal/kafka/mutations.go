package kafka

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// assumedPartitions stands in for the controller's default. If it is too low, the request is split.
const assumedPartitions = 12

var creation = mutation[cluster.NewTopic]{
	topic: func(t cluster.NewTopic) string { return t.Name },
	records: func(t cluster.NewTopic) int {
		if t.Partitions < 0 {
			return 1 + len(t.Configs) + assumedPartitions
		}
		return 1 + len(t.Configs) + int(t.Partitions)
	},
	check: func(t cluster.NewTopic) error {
		if t.ReplicationFactor < -1 || t.ReplicationFactor > math.MaxInt16 {
			message := fmt.Sprintf("the replication factor is %d; use one from 1 to the number of brokers", t.ReplicationFactor)
			return &cluster.Refusal{Code: kerr.InvalidReplicationFactor.Message, Message: message}
		}
		return checkLengths(t.Configs, nil)
	},
	request: createRequest,
	results: resultsOf(func(_ []cluster.NewTopic, response *kmsg.CreateTopicsResponse, results map[string]error) {
		for _, t := range response.Topics {
			results[t.Topic] = needsCreate.errorFor(t.ErrorCode, t.ErrorMessage)
		}
	}),
}

func createRequest(topics []cluster.NewTopic, validateOnly bool) kmsg.Request {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.ValidateOnly = validateOnly
	for _, t := range topics {
		topic := kmsg.CreateTopicsRequestTopic{Topic: t.Name, NumPartitions: t.Partitions, ReplicationFactor: int16(t.ReplicationFactor)}
		for _, key := range slices.Sorted(maps.Keys(t.Configs)) {
			topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: new(t.Configs[key])})
		}
		request.Topics = append(request.Topics, topic)
	}
	return request
}

var configEditing = mutation[cluster.ConfigEdit]{
	topic:   func(e cluster.ConfigEdit) string { return e.Topic },
	records: func(e cluster.ConfigEdit) int { return len(e.Set) + len(e.Remove) },
	check:   func(e cluster.ConfigEdit) error { return checkLengths(e.Set, e.Remove) },
	request: func(edits []cluster.ConfigEdit, validateOnly bool) kmsg.Request {
		type entry = kmsg.IncrementalAlterConfigsRequestResourceConfig
		request := kmsg.NewPtrIncrementalAlterConfigsRequest()
		request.ValidateOnly = validateOnly
		for _, e := range edits {
			resource := kmsg.IncrementalAlterConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: e.Topic}
			for _, key := range slices.Sorted(maps.Keys(e.Set)) {
				resource.Configs = append(resource.Configs, entry{Name: key, Op: kmsg.IncrementalAlterConfigOpSet, Value: new(e.Set[key])})
			}
			for _, key := range slices.Compact(slices.Sorted(slices.Values(e.Remove))) {
				resource.Configs = append(resource.Configs, entry{Name: key, Op: kmsg.IncrementalAlterConfigOpDelete})
			}
			request.Resources = append(request.Resources, resource)
		}
		return request
	},
	results: resultsOf(func(_ []cluster.ConfigEdit, response *kmsg.IncrementalAlterConfigsResponse, results map[string]error) {
		for _, r := range response.Resources {
			results[r.ResourceName] = needsAlterConfigs.errorFor(r.ErrorCode, r.ErrorMessage)
		}
	}),
}

// checkLengths refuses a text for which a broker would drop the whole request, with the other topics in it.
func checkLengths(set map[string]string, remove []string) error {
	texts := slices.Concat(slices.Collect(maps.Keys(set)), slices.Collect(maps.Values(set)), remove)
	if !slices.ContainsFunc(texts, func(text string) bool { return len(text) > math.MaxInt16 }) {
		return nil
	}
	message := fmt.Sprintf("a config's name or value is too long; Kafka takes up to %d bytes", math.MaxInt16)
	return &cluster.Refusal{Code: kerr.InvalidConfig.Message, Message: message}
}

var growing = mutation[cluster.Growth]{
	topic:   func(g cluster.Growth) string { return g.Topic },
	records: func(g cluster.Growth) int { return int(g.Partitions) },
	request: func(growths []cluster.Growth, validateOnly bool) kmsg.Request {
		request := kmsg.NewPtrCreatePartitionsRequest()
		request.ValidateOnly = validateOnly
		for _, g := range growths {
			request.Topics = append(request.Topics, kmsg.CreatePartitionsRequestTopic{Topic: g.Topic, Count: g.Partitions})
		}
		return request
	},
	results: resultsOf(func(_ []cluster.Growth, response *kmsg.CreatePartitionsResponse, results map[string]error) {
		for _, t := range response.Topics {
			results[t.Topic] = needsAlter.errorFor(t.ErrorCode, t.ErrorMessage)
		}
	}),
}

var deletion = mutation[cluster.Removal]{
	topic:   func(r cluster.Removal) string { return r.Topic },
	records: func(cluster.Removal) int { return 1 },
	check: func(r cluster.Removal) error {
		if topicID(r.ID) == [16]byte{} {
			return &cluster.Refusal{Code: kerr.InvalidRequest.Message, Message: fmt.Sprintf("%q is not a topic id", r.ID)}
		}
		return nil
	},
	request: func(removals []cluster.Removal, _ bool) kmsg.Request {
		request := kmsg.NewPtrDeleteTopicsRequest()
		for _, r := range removals {
			request.Topics = append(request.Topics, kmsg.DeleteTopicsRequestTopic{TopicID: topicID(r.ID)})
		}
		return request
	},
	results: resultsOf(func(removals []cluster.Removal, response *kmsg.DeleteTopicsResponse, results map[string]error) {
		byID := make(map[[16]byte]error, len(response.Topics))
		for _, t := range response.Topics {
			byID[t.TopicID] = needsDelete.errorFor(t.ErrorCode, t.ErrorMessage)
		}
		for _, r := range removals {
			if err, answered := byID[topicID(r.ID)]; answered {
				results[r.Topic] = err
			}
		}
	}),
}

// topicID returns zero, which no topic has, for text that is not an id.
func topicID(text string) (id [16]byte) {
	if raw, err := base64.RawURLEncoding.DecodeString(text); err == nil && len(raw) == len(id) {
		copy(id[:], raw)
	}
	return id
}

// resultsOf adapts a reader of one type of response.
func resultsOf[T any, R kmsg.Response](fill func([]T, R, map[string]error)) func([]T, kmsg.Response) map[string]error {
	return func(items []T, response kmsg.Response) map[string]error {
		results := make(map[string]error, len(items))
		if typed, ok := response.(R); ok {
			fill(items, typed, results)
		}
		return results
	}
}
