package apitest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/app/demo"
	"github.com/topicgate/topicgate/internal/testenv"
)

// Configs holds topic configs by key.
type Configs = map[string]string

// Kafka is a witness: it reads and edits a cluster behind the service's back, with another client library.
// Its edits return once every broker shows them.
type Kafka struct {
	Brokers []string
	// Prefix starts the names of this test's topics on the shared cluster. They are deleted when it ends.
	Prefix string
	Client *kgo.Client
	Admin  *kadm.Client

	t testing.TB
}

// Real returns a witness of the Apache Kafka cluster that all tests share. It skips under -short.
func Real(t testing.TB) *Kafka {
	t.Helper()
	k := Witness(t, testenv.Kafka(t).Brokers)
	k.Prefix = testenv.Name(t) + "."
	t.Cleanup(k.deleteOwnTopics)
	return k
}

// Simulated starts the demo's cluster, with its topics, for this test alone.
func Simulated(t testing.TB) *Kafka {
	t.Helper()
	cluster, err := demo.Start()
	must(t, err)
	t.Cleanup(cluster.Close)
	return Witness(t, cluster.Brokers())
}

// Story is Simulated with the demo's special topics and groups, some of them faulty.
func Story(t testing.TB) *Kafka {
	t.Helper()
	cluster, err := demo.StartStory()
	must(t, err)
	t.Cleanup(cluster.Close)
	return Witness(t, cluster.Brokers())
}

// Witness connects to any cluster that the test has started.
func Witness(t testing.TB, brokers []string) *Kafka {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.MetadataMinAge(10*time.Millisecond), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	must(t, err)
	t.Cleanup(client.Close)
	return &Kafka{Brokers: brokers, Client: client, Admin: kadm.NewClient(client), t: t}
}

func (k *Kafka) deleteOwnTopics() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	topics, err := k.Admin.ListTopics(ctx)
	must(k.t, err)
	own := slices.DeleteFunc(topics.Names(), func(name string) bool { return !strings.Contains(name, strings.TrimSuffix(k.Prefix, ".")) })
	_, err = k.Admin.DeleteTopics(ctx, own...)
	must(k.t, err)
}

// Topic is what a broker says of a topic. It is the zero value for one that does not exist.
type Topic struct {
	ID                   [16]byte
	Partitions, Replicas int
	Overrides            Configs
}

// Topic reads a topic from the first broker.
func (k *Kafka) Topic(name string) Topic {
	k.t.Helper()
	return k.read(k.Client.SeedBrokers()[0], name)
}

// Exists reports whether the first broker knows the topic.
func (k *Kafka) Exists(name string) bool {
	k.t.Helper()
	return k.Topic(name).Partitions > 0
}

// OnEveryBroker reads a topic from each broker.
func (k *Kafka) OnEveryBroker(name string) (views []Topic) {
	k.t.Helper()
	for _, broker := range k.Client.SeedBrokers() {
		views = append(views, k.read(broker, name))
	}
	return views
}

func (k *Kafka) read(broker *kgo.Broker, name string) Topic {
	k.t.Helper()
	metadata, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &name}}}).RequestWith(k.t.Context(), broker)
	must(k.t, err)
	resources := []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name}}
	configs, err := (&kmsg.DescribeConfigsRequest{Resources: resources}).RequestWith(k.t.Context(), broker)
	must(k.t, err)
	found := metadata.Topics[0]
	err = errors.Join(kerr.ErrorForCode(found.ErrorCode), kerr.ErrorForCode(configs.Resources[0].ErrorCode))
	if errors.Is(err, kerr.UnknownTopicOrPartition) {
		return Topic{}
	}
	must(k.t, err)
	topic := Topic{ID: found.TopicID, Partitions: len(found.Partitions), Replicas: len(found.Partitions[0].Replicas), Overrides: Configs{}}
	for _, config := range configs.Resources[0].Configs {
		if config.Source == kmsg.ConfigSourceDynamicTopicConfig {
			topic.Overrides[config.Name] = *config.Value
		}
	}
	return topic
}

// Await waits until what every broker says of a topic meets a condition.
func (k *Kafka) Await(name string, holds func(Topic) bool) {
	k.t.Helper()
	testenv.Eventually(k.t, "every broker to show the edit of "+name, func() bool {
		return !slices.ContainsFunc(k.OnEveryBroker(name), func(topic Topic) bool { return !holds(topic) })
	})
}

// Create creates a topic.
func (k *Kafka) Create(name string, partitions int32, replicas int16, configs Configs) {
	k.t.Helper()
	values := map[string]*string{}
	for key, value := range configs {
		values[key] = &value
	}
	_, err := k.Admin.CreateTopic(k.t.Context(), partitions, replicas, values, name)
	must(k.t, err)
	k.Await(name, func(topic Topic) bool {
		return topic.Partitions == int(partitions) && maps.Equal(topic.Overrides, configs)
	})
}

// Set sets one config.
func (k *Kafka) Set(name, key, value string) {
	k.t.Helper()
	results, err := k.Admin.AlterTopicConfigs(k.t.Context(), []kadm.AlterConfig{{Name: key, Value: &value}}, name)
	must(k.t, err)
	must(k.t, results[0].Err)
	k.Await(name, func(topic Topic) bool { return topic.Overrides[key] == value })
}

// Grow adds partitions up to a total.
func (k *Kafka) Grow(name string, partitions int) {
	k.t.Helper()
	results, err := k.Admin.UpdatePartitions(k.t.Context(), partitions, name)
	must(k.t, errors.Join(err, results.Error()))
	k.Await(name, func(topic Topic) bool { return topic.Partitions == partitions })
}

// Delete deletes a topic.
func (k *Kafka) Delete(name string) {
	k.t.Helper()
	_, err := k.Admin.DeleteTopic(k.t.Context(), name)
	must(k.t, err)
	k.Await(name, func(topic Topic) bool { return topic.Partitions == 0 })
}

// Produce writes records to one partition.
func (k *Kafka) Produce(name string, partition int32, count int) {
	k.t.Helper()
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = &kgo.Record{Topic: name, Partition: partition, Key: []byte("key"), Value: []byte("value")}
	}
	k.Write(records...)
}

// Write writes records, each to the partition that it names.
func (k *Kafka) Write(records ...*kgo.Record) {
	k.t.Helper()
	ctx, cancel := context.WithTimeout(k.t.Context(), patience)
	defer cancel()
	must(k.t, k.Client.ProduceSync(ctx, records...).FirstErr())
}
