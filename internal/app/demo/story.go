package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// The names in the story.
const (
	ConnectConfigs = "platform.blue"  // healthy
	ConnectOffsets = "platform.green" // compact,delete, so the next worker to start would refuse
	ConnectStatus  = "platform.amber" // healthy
	Schemas        = "_schemas"       // not compacted
	SchemaHistory  = "inventory.ddl"  // Debezium's, which expires after a week
	Changelog      = StreamsApplication + "-totals-changelog"

	ConnectGroup       = "platform-connect"
	SourceConnector    = "inventory-cdc"
	SinkConnector      = "orders-warehouse"
	StreamsApplication = "order-totals"
	LaggingGroup       = "fraud-scoring" // has a member, and is behind
	AbandonedGroup     = "email-sender"  // has none, and is far behind
)

type storyTopic struct {
	name       string
	partitions int32
	configs    configs
	records    func(now time.Time) []pair
}

func kept(policy string) configs {
	return configs{"cleanup.policy": policy, "min.insync.replicas": "2"}
}

var storyTopics = []storyTopic{
	{ConnectConfigs, 1, kept("compact"), connectConfigs},
	{ConnectOffsets, 25, kept("compact,delete"), connectOffsets},
	{ConnectStatus, 5, kept("compact"), connectStatus},
	{Schemas, 1, kept("delete"), schemas},
	{SchemaHistory, 1, configs{"cleanup.policy": "delete", "retention.ms": "604800000", "min.insync.replicas": "2"}, schemaHistory},
	{Changelog, 6, kept("compact"), orderTotals},
}

// StartStory is Start with the topics and groups of Connect, Schema Registry, Debezium and Streams.
// Three of those topics are set up in a way that loses data.
func StartStory() (*Cluster, error) {
	return startWith(nil, (*Cluster).tellStory)
}

// StartTour starts what "topicgate demo" serves: the story, with ACLs and a reader that is stuck behind a transaction.
func StartTour() (*Cluster, error) {
	// kfake accepts a move of replicas and never makes it. Without the request, a move is refused when it is planned.
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.AlterPartitionAssignments.Int16(), -1)
	options := []kfake.Opt{
		kfake.MaxVersions(versions),
		kfake.BrokerConfigs(configs{"transaction.max.timeout.ms": fmt.Sprint(longestTransaction.Milliseconds())}),
	}
	return startWith(options, (*Cluster).tellStory, (*Cluster).seedACLs, (*Cluster).hangTransaction)
}

func startWith(options []kfake.Opt, seeds ...func(*Cluster, context.Context) error) (*Cluster, error) {
	c, err := startBrokers(options...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for _, seed := range seeds {
		if err := seed(c, ctx); err != nil {
			c.Close()
			return nil, fmt.Errorf("seed the simulated cluster: %w", err)
		}
	}
	return c, nil
}

func (c *Cluster) tellStory(ctx context.Context) error {
	var records []*kgo.Record
	now := time.Now()
	for _, t := range storyTopics {
		if err := c.fake.CreateTopic(t.name, t.partitions, t.configs); err != nil {
			return fmt.Errorf("create %s: %w", t.name, err)
		}
		for _, p := range t.records(now) {
			record := &kgo.Record{Topic: t.name, Value: []byte(p.value)}
			if p.key != "" {
				record.Key = []byte(p.key)
			}
			records = append(records, record)
		}
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(c.Brokers()...))
	if err != nil {
		return err
	}
	c.members = client
	return errors.Join(client.ProduceSync(ctx, records...).FirstErr(), c.seedGroups(ctx))
}
