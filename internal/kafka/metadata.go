package kafka

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

var errNoTopicID = fmt.Errorf("topic ids are %w; raise inter.broker.protocol.version to 2.8 or later", cluster.ErrUnsupported)

// Metadata reads brokers and topics, without configs: every topic if names is nil, and none if it
// is empty. Names that are illegal or do not exist are left out. It never creates a topic.
func (c *Client) Metadata(ctx context.Context, broker int32, names []string) (cluster.View, error) {
	response, err := c.metadata(ctx, broker, legalNames(names))
	if err != nil {
		return cluster.View{}, err
	}
	return viewOf(response), nil
}

func (c *Client) brokers(ctx context.Context) (*kmsg.MetadataResponse, error) {
	return c.metadata(ctx, AnyBroker, []string{})
}

func (c *Client) metadata(ctx context.Context, broker int32, names []string) (*kmsg.MetadataResponse, error) {
	response, err := as[*kmsg.MetadataResponse](c.ask(ctx, broker, metadataRequest(names)))
	if err != nil {
		return nil, err
	}
	if len(response.Brokers) == 0 {
		// Such a broker knows no topics either, which must not be read as "there are none".
		return nil, errors.New("the broker that answered knows of no live broker; the cluster is starting or stopping")
	}
	c.learn(response.Brokers)
	return response, nil
}

func metadataRequest(names []string) *kmsg.MetadataRequest {
	request := kmsg.NewPtrMetadataRequest()
	request.AllowAutoTopicCreation = false
	if names != nil {
		request.Topics = make([]kmsg.MetadataRequestTopic, len(names))
		for i := range names {
			request.Topics[i].Topic = &names[i]
		}
	}
	return request
}

// legalNames returns a sorted copy without repeats. Nil stays nil, and nothing else becomes nil.
func legalNames(names []string) []string {
	legal := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return cluster.CheckName(name) != nil })
	slices.Sort(legal)
	return slices.Compact(legal)
}

// viewOf uses the response up.
func viewOf(response *kmsg.MetadataResponse) cluster.View {
	view := cluster.View{ClusterID: orEmpty(response.ClusterID), Topics: make([]cluster.Topic, 0, len(response.Topics))}
	for _, b := range response.Brokers {
		view.Brokers = append(view.Brokers, cluster.Broker{ID: b.NodeID, Host: b.Host, Port: b.Port, Rack: orEmpty(b.Rack)})
	}
	// Sorting these spares moving the large structs, and looking into them for each comparison.
	type named struct {
		name  string
		topic *kmsg.MetadataResponseTopic
	}
	byName := make([]named, len(response.Topics))
	for i := range byName {
		byName[i] = named{orEmpty(response.Topics[i].Topic), &response.Topics[i]}
	}
	slices.SortFunc(byName, func(a, b named) int { return strings.Compare(a.name, b.name) })
	shared := layouts{}
	for _, next := range byName {
		t := next.topic
		switch err := topicError(*t); {
		case err == nil:
			view.Topics = append(view.Topics, cluster.Topic{
				Name:       next.name,
				ID:         base64.RawURLEncoding.EncodeToString(t.TopicID[:]),
				Partitions: shared.of(t.Partitions),
			})
			t.Partitions = nil // they are most of a large reply, and can be freed while the rest is worked through
		case !isAny(err, kerr.UnknownTopicOrPartition, kerr.InvalidTopicException):
			if view.Unreadable == nil {
				view.Unreadable = map[string]error{}
			}
			view.Unreadable[orEmpty(t.Topic)] = err
		}
	}
	slices.SortFunc(view.Brokers, func(a, b cluster.Broker) int { return cmp.Compare(a.ID, b.ID) })
	return view
}

func topicError(t kmsg.MetadataResponseTopic) error {
	leaderless := t.ErrorCode == kerr.LeaderNotAvailable.Code && len(t.Partitions) > 0
	if t.ErrorCode != 0 && !leaderless {
		return errorFor(t.ErrorCode, nil)
	}
	if t.TopicID == [16]byte{} {
		return errNoTopicID
	}
	return nil
}

// mostLayouts bounds the lists of a reply that are held until its whole view is built.
const mostLayouts = 1000

// layouts holds converted lists of partitions by their first item, so that topics which share a list in the reply do so in the view.
type layouts map[*kmsg.MetadataResponseTopicPartition][]cluster.Partition

func (l layouts) of(listed []kmsg.MetadataResponseTopicPartition) []cluster.Partition {
	if len(listed) == 0 {
		return []cluster.Partition{}
	}
	partitions, known := l[&listed[0]]
	if !known {
		partitions = layoutOf(listed)
		if len(l) < mostLayouts {
			l[&listed[0]] = partitions
		}
	}
	return partitions
}

func layoutOf(listed []kmsg.MetadataResponseTopicPartition) []cluster.Partition {
	partitions := make([]cluster.Partition, len(listed))
	for i, p := range listed {
		partitions[i] = cluster.Partition{ID: p.Partition, Leader: p.Leader, Replicas: p.Replicas, ISR: p.ISR}
		if slices.Equal(p.ISR, p.Replicas) {
			partitions[i].ISR = p.Replicas // one list for both
		}
		if p.Leader < 0 || p.ErrorCode == kerr.LeaderNotAvailable.Code {
			partitions[i].Leader = cluster.NoLeader
		}
	}
	slices.SortFunc(partitions, func(a, b cluster.Partition) int { return cmp.Compare(a.ID, b.ID) })
	return partitions
}
