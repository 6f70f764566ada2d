package testenv

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

// Cluster is a running Apache Kafka cluster.
type Cluster struct {
	// Brokers holds the plaintext host:port of each broker; Brokers[0] has id 1.
	Brokers []string

	t     testing.TB
	dir   string
	java  jvm
	nodes []*node // empty in a handle on the shared cluster

	zooKeeper *Process // nil under KRaft

	// What a broker that joins later is set up with.
	id          string
	options     KafkaOptions
	controllers []string
}

// Bootstrap returns the brokers as a value for bootstrap.servers.
func (c *Cluster) Bootstrap() string { return strings.Join(c.Brokers, ",") }

// LoginAddr is what {login} stands for in the properties of broker 1.
func (c *Cluster) LoginAddr() string { return c.nodes[0].loginAddr }

// Close kills the brokers and removes their data. Tests need not call it.
func (c *Cluster) Close() error {
	for _, n := range c.nodes {
		if n.process != nil {
			n.process.Kill()
		}
	}
	if c.zooKeeper != nil {
		c.zooKeeper.Kill()
	}
	return os.RemoveAll(c.dir)
}

// LaunchKafka starts a cluster outside any test. The caller closes it.
func LaunchKafka(ctx context.Context, o KafkaOptions) (*Cluster, error) {
	o.Version, o.Nodes = cmp.Or(o.Version, DefaultVersion), cmp.Or(o.Nodes, 1)
	dir, err := os.MkdirTemp("", "topicgate-kafka-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, java: jvm{version: o.Version, logDir: dir, logLevel: "warn", flags: o.JVMFlags}}
	if err := c.launch(ctx, o); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) launch(ctx context.Context, o KafkaOptions) error {
	var controllers []string
	for range cmp.Or(o.Controllers, 1) {
		addr, err := reserveAddr()
		if err != nil {
			return err
		}
		controllers = append(controllers, addr)
	}
	if o.ZooKeeper {
		if err := c.startZooKeeper(ctx, controllers[0]); err != nil {
			return err
		}
	}
	for id := 1; id <= o.Nodes; id++ {
		n, err := newNode(id, c.dir, controllers, o)
		if err != nil {
			return err
		}
		c.nodes, c.Brokers = append(c.nodes, n), append(c.Brokers, n.addr)
	}

	c.id = rand.Text()[:21] + "A" // 16 bytes in unpadded base64
	c.options = o
	c.controllers = controllers
	group, groupCtx := errgroup.WithContext(ctx)
	for _, n := range c.nodes {
		group.Go(func() error { return c.startNew(groupCtx, n) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return c.awaitBrokers(ctx)
}

func (c *Cluster) startNew(ctx context.Context, n *node) error {
	if !c.options.ZooKeeper {
		if err := n.format(ctx, c.java, c.id, c.options.FormatArgs); err != nil {
			return err
		}
	}
	return n.start(ctx, c.java)
}

// awaitBrokers waits until each running broker lists all the running brokers.
func (c *Cluster) awaitBrokers(ctx context.Context) error {
	var running []*node
	for _, n := range c.nodes {
		if !n.stopped {
			running = append(running, n)
		}
	}
	// All are watched at once, so that one that fails to start is reported without waiting on the others.
	group, ctx := errgroup.WithContext(ctx)
	for _, n := range running {
		group.Go(func() error {
			return n.process.await(ctx, fmt.Sprintf("broker %d to list its cluster", n.id), func() bool {
				return n.lists(ctx, running)
			})
		})
	}
	return group.Wait()
}
