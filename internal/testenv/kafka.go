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
	return launchKafka(ctx, KafkaOptions{Nodes: 3, Properties: properties})
}

// StartKafka starts a cluster for this test alone. A stopped broker leaves Metadata within seconds.
func StartKafka(t testing.TB, o KafkaOptions) *Cluster {
	t.Helper()
	skipIfShort(t)
	c, err := launchKafka(context.Background(), o)
	must(t, err)
	c.t = t
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

// StopBroker kills a broker. Metadata goes on listing it until its session times out.
func (c *Cluster) StopBroker(id int) {
	c.t.Helper()
	n := c.node(id)
	n.process.Kill()
	n.stopped = true
}

// StartBroker starts a stopped broker on its old address and data, and waits until every running broker lists it.
func (c *Cluster) StartBroker(id int) {
	c.t.Helper()
	n := c.node(id)
	if !n.stopped {
		c.t.Fatalf("testenv: broker %d is already running", id)
	}
	n.stopped = false
	must(c.t, n.start(context.Background(), c.java))
	must(c.t, c.awaitBrokers(context.Background()))
}

// AddBroker starts an empty broker with the next id, which it returns, and waits until every running broker lists it.
func (c *Cluster) AddBroker() int {
	c.t.Helper()
	return c.addBroker(c.controllers)
}

// AddBrokerBehindProxy is AddBroker for a broker that reaches the cluster's one controller through a proxy.
// While that is stalled, the broker goes on serving clients with the metadata that it has.
func (c *Cluster) AddBrokerBehindProxy() (int, *Proxy) {
	c.t.Helper()
	link := NewProxy(c.t, "tcp", c.controllers[0])
	return c.addBroker([]string{link.Addr}), link
}

func (c *Cluster) addBroker(controllers []string) int {
	c.t.Helper()
	n, err := newNode(len(c.nodes)+1, c.dir, controllers, c.options)
	must(c.t, err)
	c.nodes = append(c.nodes, n)
	c.Brokers = append(c.Brokers, n.addr)
	must(c.t, c.startNew(context.Background(), n))
	must(c.t, c.awaitBrokers(context.Background()))
	return n.id
}

// DataDir is the folder of a node's logs, the metadata log among them.
func (c *Cluster) DataDir(id int) string {
	c.t.Helper()
	return c.node(id).dataDir
}

func (c *Cluster) node(id int) *node {
	c.t.Helper()
	if len(c.nodes) == 0 {
		c.t.Fatal("testenv: the brokers of the shared cluster cannot be stopped or started; use StartKafka")
	}
	if id < 1 || id > len(c.nodes) {
		c.t.Fatalf("testenv: there is no broker %d; the ids are 1 to %d", id, len(c.nodes))
	}
	return c.nodes[id-1]
}
