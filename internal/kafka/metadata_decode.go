package kafka

import "github.com/twmb/franz-go/pkg/kmsg"

// metadataDecoder reads a reply to Metadata to the same values as kmsg.
//
// Partitions are most of what kmsg allocates for a large reply. Here topics that are laid out alike share one list of them.
type metadataDecoder struct {
	replyDecoder
	layouts repeatedLists[kmsg.MetadataResponseTopicPartition]
}

// The versions of Metadata that it reads.
const (
	firstWithTopicIDs       = 10
	firstWithNamelessTopics = 12
	lastKnownMetadata       = 13
)

// decodeMetadata fills the response, whose version must be set. It keeps no part of src, and leaves out unknown tags.
func decodeMetadata(response *kmsg.MetadataResponse, src []byte) error {
	d := metadataDecoder{replyDecoder: newReplyDecoder(response, src)}
	response.Default()
	response.ThrottleMillis = d.Int32()
	response.Brokers = decodeList(&d.replyDecoder, d.broker)
	response.ClusterID = d.optionalText()
	response.ControllerID = d.Int32()
	response.Topics = decodeList(&d.replyDecoder, d.topic)
	if d.version == firstWithTopicIDs {
		response.AuthorizedOperations = d.Int32()
	}
	if d.version >= 13 {
		response.ErrorCode = d.Int16()
	}
	d.skipTags()
	return d.Complete()
}

func (d *metadataDecoder) broker() (b kmsg.MetadataResponseBroker) {
	b.NodeID = d.Int32()
	b.Host = d.text()
	b.Port = d.Int32()
	b.Rack = d.optionalText()
	return b
}

func (d *metadataDecoder) topic() (t kmsg.MetadataResponseTopic) {
	t.ErrorCode = d.Int16()
	if d.version < firstWithNamelessTopics {
		t.Topic = new(d.text())
	} else {
		t.Topic = d.optionalText()
	}
	t.TopicID = d.Uuid()
	t.IsInternal = d.Bool()
	t.Partitions = d.layouts.decode(&d.replyDecoder, d.partition)
	t.AuthorizedOperations = d.Int32()
	return t
}

func (d *metadataDecoder) partition() (p kmsg.MetadataResponseTopicPartition) {
	p.ErrorCode = d.Int16()
	p.Partition = d.Int32()
	p.Leader = d.Int32()
	p.LeaderEpoch = d.Int32()
	p.Replicas = d.brokerIDs()
	p.ISR = d.brokerIDs()
	p.OfflineReplicas = d.brokerIDs()
	return p
}

func (d *metadataDecoder) brokerIDs() []int32 {
	length := d.CompactArrayLen() // no more than the bytes that are left
	if length <= 0 {
		return nil
	}
	ids := make([]int32, length)
	for i := range ids {
		ids[i] = d.Int32()
	}
	return ids
}
