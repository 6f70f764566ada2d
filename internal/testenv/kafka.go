package testenv

import (
	"context"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"
)

// The Kafka versions that the tests run against.
const (
	DefaultVersion = "4.3.1"
	OldVersion     = "3.9.1"
	// OldestVersion is the oldest line that Topicgate supports, and there only with ZooKeeper.
	OldestVersion = "3.0.2"
	// EarlyKRaftVersion is the last whose KRaft controller carries out a request that it is only asked to validate.
	EarlyKRaftVersion = "3.2.0"
)

// KafkaOptions describes a private cluster. The zero value is one node of DefaultVersion.
type KafkaOptions struct {
	Version string
	// Nodes is the number of brokers. Their ids count from 1, and their racks are a, b, c, a, ...
	Nodes int
	// Controllers is how many of the first nodes are controllers too. With the default of one,
	// stop another node to keep the cluster alive.
	Controllers int
	// ZooKeeper runs one ZooKeeper server in place of KRaft's controllers. It takes a Version before 4.0.
	ZooKeeper bool
	// Properties override the defaults of every node. In a value, {listeners} stands for
	// the node's default listeners, so "listeners": "{listeners},SSL://HOST:PORT" adds one.
	// {login} stands for a second free address of the node.
	Properties map[string]string
	// FormatArgs are added to "kafka-storage format", such as --add-scram and its value.
	FormatArgs []string
	// JVMFlags replace the default flags, which favour a quick start and a small heap.
	JVMFlags []string
}

// Kafka returns the cluster that all tests share: three brokers in racks a, b and c, with
// topic auto-creation on. Tests keep to topics under their own Name, and cannot stop its brokers.
func Kafka(t testing.TB) *Cluster {
	t.Helper()
	skipIfShort(t)
	brokers, err := sharedBrokers()
	must(t, err)
	return &Cluster{Brokers: strings.Split(brokers, ","), t: t}
}

var sharedBrokers = sync.OnceValues(func() (string, error) {
	if brokers := os.Getenv(BrokersVariable); brokers != "" {
		return brokers, nil
	}
	c, err := LaunchSharedKafka(context.Background(), nil)
	if err != nil {
		return "", err
	}
	stopAfterTests(c.Close)
	return c.Bootstrap(), nil
})

// LaunchSharedKafka starts a cluster like the one of Kafka, outside any test and with more properties. The caller closes it.
func LaunchSharedKafka(ctx context.Context, more map[string]string) (*Cluster, error) {
	properties := map[string]string{
		// No broker here is ever stopped, so none should be fenced because the machine is busy.
		"broker.session.timeout.ms":    "120000",
		"broker.heartbeat.interval.ms": "1000",
		// The controller would elect, every five minutes, the leaders that tests have moved on purpose.
		"auto.leader.rebalance.enable": "false",
	}
	maps.Copy(properties, more)
	return LaunchKafka(ctx, KafkaOptions{Nodes: 3, Properties: properties})
}

// StartKafka starts a cluster for this test alone. A stopped broker leaves Metadata within seconds.
func StartKafka(t testing.TB, o KafkaOptions) *Cluster {
	t.Helper()
	skipIfShort(t)
	c, err := LaunchKafka(context.Background(), o)
	must(t, err)
	c.t = t
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}
