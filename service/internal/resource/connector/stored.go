package connector

import (
	"fmt"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// This file turns the records of offsets topics into the facts of sources.

// maxSourceKeys bounds the keys of one connector that are held in memory.
const maxSourceKeys = 100_000

// offsetsTopic is what an offsets topic holds of some connectors. The zero value is a topic that does not exist.
type offsetsTopic struct {
	topic  cluster.Topic
	ends   map[int32]int64
	keys   map[string]map[string]resource.StoredKey // by connector
	denied bool
}

func newOffsetsTopic(topic cluster.Topic, connectors []string) offsetsTopic {
	t := offsetsTopic{topic: topic, keys: map[string]map[string]resource.StoredKey{}}
	for _, name := range connectors {
		t.keys[name] = map[string]resource.StoredKey{}
	}
	return t
}

// add takes a partition's next record. It passes over enveloped keys, as workers do.
func (t offsetsTopic) add(record cluster.Record) {
	parsed, err := connectrecord.ParseOffset(record.Key, nil)
	keys, wanted := t.keys[parsed.Connector]
	if err != nil || parsed.Enveloped || !wanted || len(keys) > maxSourceKeys {
		return
	}
	stored := keys[string(record.Key)]
	if record.Partition == connectrecord.Home(record.Key, len(t.topic.Partitions)) {
		stored.Next = record.Offset + 1
		stored.Value = storedValue(record.Value)
	} else {
		stored.Away = true
	}
	keys[string(record.Key)] = stored
}

// notAnOffset stands for a value that no worker wrote, such as the empty one that a producer leaves in place of a tombstone.
// Its own bytes may be anything, so a plan can neither hold nor show them.
const notAnOffset = "(not an offset)"

func storedValue(value []byte) *string {
	switch {
	case value == nil:
		return nil
	case !utf8.Valid(value) || !isFlatObject(value):
		return new(notAnOffset)
	}
	return new(string(value))
}

// topicsOf lists the topics that may hold a source's offsets: its own first.
func topicsOf(source cluster.SourceStanding) (topics []string) {
	if source.OwnTopic != "" && source.Hidden == "" {
		topics = append(topics, source.OwnTopic)
	}
	if source.ClusterTopic != "" {
		topics = append(topics, source.ClusterTopic)
	}
	return topics
}

// gather picks one source's facts from the topics that were read.
func gather(key change.ConnectorRef, source cluster.SourceStanding, topics map[string]offsetsTopic) resource.SourceFacts {
	facts := resource.SourceFacts{SourceStanding: source}
	if source.ClusterTopic == "" {
		facts.Refusal = fmt.Sprintf("the offset_topic of the Connect cluster %s is not known; set that or worker_config in the config", key.Cluster)
		return facts
	}
	for _, name := range topicsOf(source) {
		read := topics[name]
		keys := read.keys[key.Name]
		holdsOffsets := len(keys) > 0 || read.topic.Class.Kind == cluster.ConnectOffsets
		if name == source.OwnTopic && !source.Exists && !holdsOffsets {
			continue // what a deleted connector named may since have become anything
		}
		facts.Refusal = whyUnusable(name, read, keys)
		if facts.Refusal != "" {
			return facts
		}
		// The inventory hears of a connector's own topic only at its next refresh.
		read.topic.Class.Kind = cluster.ConnectOffsets
		facts.Topics = append(facts.Topics, resource.StoredOffsets{Topic: read.topic, Ends: read.ends, Keys: keys, Denied: read.denied})
	}
	return facts
}

func whyUnusable(name string, read offsetsTopic, keys map[string]resource.StoredKey) string {
	switch class := read.topic.Class; {
	case read.topic.Name == "":
		return fmt.Sprintf("the offsets topic %s does not exist yet; start a worker, which creates it, or provision the worker's config", name)
	case class.SurelySpecial() && class.Kind != cluster.ConnectOffsets:
		return fmt.Sprintf("%s is named as the offsets topic, but is of the kind %s; correct the config that names it", name, class.Kind)
	case len(keys) > maxSourceKeys:
		return fmt.Sprintf("%s holds more than %d source partitions of the connector, which is too many to read; %s", name, maxSourceKeys, useConnect)
	}
	return ""
}

// isOutOfReach reports whether the workers cannot be asked to remove the offsets under a name.
func isOutOfReach(source cluster.SourceStanding) bool {
	return !source.Exists || source.Unaddressable && source.Type != cluster.SinkConnector
}

// isIdle reports whether nothing can be reading or committing the source's offsets. A paused task has read them already.
func isIdle(facts resource.SourceFacts) bool {
	return !facts.Exists && !facts.MayExist || facts.Stopped || facts.WorkersDown
}
