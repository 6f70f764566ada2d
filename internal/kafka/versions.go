package kafka

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

type versionRange struct{ oldest, newest int16 }

// spoken lists the requests of this package and the versions that it is written for. Newer
// versions can drop fields, so each is capped; a request that is not listed cannot be sent.
var spoken = map[kmsg.Key]versionRange{
	kmsg.SASLHandshake:              {1, 1},
	kmsg.SASLAuthenticate:           {1, 2},   // 1 tells when the session ends
	kmsg.Metadata:                   {10, 12}, // 10 has topic ids
	kmsg.DescribeConfigs:            {1, 4},
	kmsg.DescribeLogDirs:            {1, 5}, // 4 has capacities, 5 cordons
	kmsg.ListOffsets:                {2, 7},
	kmsg.ListPartitionReassignments: {0, 0},
	kmsg.CreateTopics:               {5, 7}, // 5 answers with the effective configs
	kmsg.CreatePartitions:           {2, 3},
	kmsg.IncrementalAlterConfigs:    {1, 1},
	kmsg.DeleteTopics:               {6, 6},   // 6 deletes by id
	kmsg.Fetch:                      {10, 10}, // 10 has zstd; 11 may send the reader to a follower
	kmsg.Produce:                    {7, 9},   // 13 drops topic names
	kmsg.DescribeCluster:            {0, 2},   // 2 lists fenced brokers
	kmsg.DescribeQuorum:             {0, 1},
	kmsg.FindCoordinator:            {1, 4}, // 4 takes many groups
	kmsg.ListGroups:                 {4, 5}, // 4 has states, 5 types
	kmsg.DescribeGroups:             {5, 5},
	kmsg.ConsumerGroupDescribe:      {0, 1},
	kmsg.StreamsGroupDescribe:       {0, 0},
	kmsg.ShareGroupDescribe:         {1, 1},
	kmsg.OffsetFetch:                {2, 9}, // 2 reads all topics; 8 takes many groups; 10 drops topic names
	kmsg.DescribeShareGroupOffsets:  {0, 1},
	kmsg.OffsetCommit:               {8, 9}, // 10 drops topic names
	kmsg.OffsetDelete:               {0, 0},
	kmsg.DeleteGroups:               {2, 2},
	kmsg.DeleteRecords:              {2, 2},
	kmsg.AlterPartitionAssignments:  {0, 1}, // 1 can refuse another replication factor
	kmsg.ElectLeaders:               {1, 2}, // 1 says which kind of election
	kmsg.DescribeProducers:          {0, 0},
	kmsg.ListTransactions:           {0, 0},
	kmsg.DescribeTransactions:       {0, 0},
	kmsg.DescribeACLs:               {2, 3},
	kmsg.CreateACLs:                 {2, 3},
	kmsg.DeleteACLs:                 {2, 3},
	kmsg.InitProducerID:             {4, 4}, // 4 names the producer that it replaces, and says PRODUCER_FENCED
	kmsg.WriteTxnMarkers:            {1, 1},
}

// offer is a broker's answer to ApiVersions. It is never edited once it has been read.
type offer map[kmsg.Key]versionRange

// offer returns what the broker that answers reads has offered.
func (c *Client) offer(ctx context.Context) (offer, error) {
	ping := read(metadataRequest([]string{}))
	if _, err := c.askAny(ctx, ping); err != nil {
		return nil, err
	}
	return *ping.offered.Load(), nil
}

// version picks the newest version of a request that both sides speak.
func (o offer) version(key kmsg.Key) (int16, error) {
	if key == kmsg.ApiVersions {
		// Every connection is opened with version 0, so a broker answers it even if it lists only later ones.
		return 0, nil
	}
	ours, listed := spoken[key]
	theirs, offered := o[key]
	version := min(ours.newest, theirs.newest)
	switch isBroker := o.has(kmsg.Metadata, 0); {
	case isBroker && !offered: // managed services leave calls out
		return 0, fmt.Errorf("%s is %w", key.Name(), cluster.ErrUnsupported)
	case !listed || !offered || version < max(ours.oldest, theirs.oldest):
		return 0, fmt.Errorf("%s v%d to v%d is %w; use Kafka 3.0 or later, at a broker's port and not a controller's",
			key.Name(), ours.oldest, ours.newest, cluster.ErrUnsupported)
	}
	return version, nil
}

// has reports whether the request is offered in that version or a later one.
func (o offer) has(key kmsg.Key, version int16) bool {
	versions, offered := o[key]
	return offered && versions.newest >= version
}

// controller tells what kind of controller is behind the broker. Kafka does not name its release, but a KRaft
// broker that has reached its controller offers the requests that it forwards only in the versions that both have.
func (o offer) controller() cluster.Controller {
	switch {
	case o.has(kmsg.DescribeQuorum, 1): // new in Kafka 3.3
		return cluster.KRaft
	case o.has(kmsg.DescribeQuorum, 0):
		return cluster.EarlyKRaft
	case o.has(kmsg.LeaderAndISR, 0): // only a controller on ZooKeeper sends it
		return cluster.ZooKeeper
	case o.has(kmsg.UpdateFeatures, 1), o.has(kmsg.CreateACLs, 3): // both new in Kafka 3.3
		return cluster.RecentController
	case o.has(kmsg.UpdateFeatures, 0) && !o.has(kmsg.DescribeUserSCRAMCredentials, 0):
		// Before 3.3, the broker that is also the active controller leaves DescribeQuorum out. It is still
		// Apache Kafka, which had SCRAM only on ZooKeeper then.
		return cluster.EarlyKRaft
	}
	return cluster.UnknownController
}
