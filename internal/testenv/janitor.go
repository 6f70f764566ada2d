package testenv

import (
	"context"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// tidyLimit bounds a removal, which is done as well as it can be: the test may have stopped brokers.
const tidyLimit = 10 * time.Second

// replicas is the replication factor that the cluster allows, up to 3.
func (c *Cluster) replicas() int { return min(len(c.Brokers), 3) }

func newClient(t testing.TB, c *Cluster) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(c.Brokers...), kgo.MetadataMinAge(pollInterval), kgo.UnknownTopicRetries(-1),
		kgo.RecordDeliveryTimeout(patience))
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

// ensureTopic reports whether it had to create the topic, which is then removed when the test ends.
func ensureTopic(t testing.TB, client *kgo.Client, name string, partitions int32, replicas int) bool {
	t.Helper()
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: partitions, ReplicationFactor: int16(replicas)}}
	reply, err := request.RequestWith(context.Background(), client)
	must(t, err)
	if reply.Topics[0].ErrorCode == kerr.TopicAlreadyExists.Code {
		return false
	}
	must(t, kerr.ErrorForCode(reply.Topics[0].ErrorCode))
	t.Cleanup(func() { removeTopics(client, name) })
	return true
}

func haveTopics(client *kgo.Client, names ...string) bool {
	request := kmsg.NewPtrMetadataRequest()
	request.AllowAutoTopicCreation = false
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	reply, err := request.RequestWith(context.Background(), client)
	if err != nil {
		return false
	}
	for _, topic := range reply.Topics {
		if topic.ErrorCode != 0 {
			return false
		}
	}
	return true
}

func removeTopics(client *kgo.Client, names ...string) {
	request := kmsg.NewPtrDeleteTopicsRequest()
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.DeleteTopicsRequestTopic{Topic: &name})
	}
	tidy(client, request)
}

func removeGroup(client *kgo.Client, name string) {
	tidy(client, &kmsg.DeleteGroupsRequest{Groups: []string{name}})
}

func tidy(client *kgo.Client, request kmsg.Request) {
	ctx, cancel := context.WithTimeout(context.Background(), tidyLimit)
	defer cancel()
	_, _ = client.Request(ctx, request)
}
