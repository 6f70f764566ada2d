package testenv

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
)

// StopBroker kills a broker. Metadata goes on listing it until its session times out.
func (c *Cluster) StopBroker(id int) {
	c.t.Helper()
	n, err := c.node(id)
	must(c.t, err)
	n.process.Kill()
	n.stopped = true
}

// TerminateBroker is Terminate for a test.
func (c *Cluster) TerminateBroker(id int) {
	c.t.Helper()
	must(c.t, c.Terminate(context.Background(), id))
}

// Terminate stops a broker as a service manager does: it hands its partitions over first.
func (c *Cluster) Terminate(ctx context.Context, id int) error {
	n, err := c.node(id)
	if err != nil {
		return err
	}
	n.stopped = true
	return n.process.terminate(ctx)
}

// StartBroker is Restart for a test.
func (c *Cluster) StartBroker(id int) {
	c.t.Helper()
	must(c.t, c.Restart(context.Background(), id))
}

// Restart starts a stopped broker on its old address and data, and waits until every running broker lists it.
func (c *Cluster) Restart(ctx context.Context, id int) error {
	n, err := c.node(id)
	if err != nil {
		return err
	}
	if !n.stopped {
		return fmt.Errorf("broker %d is already running", id)
	}
	n.stopped = false
	if err := n.start(ctx, c.java); err != nil {
		return err
	}
	return c.awaitBrokers(ctx)
}

// Stopped reports whether a broker was stopped, and has not been started since.
func (c *Cluster) Stopped(id int) bool { return c.nodes[id-1].stopped }

// AddBroker starts an empty broker with the next id, which it returns, and waits until every running broker lists it.
func (c *Cluster) AddBroker() int {
	c.t.Helper()
	id, err := c.addBroker(context.Background(), c.controllers, c.options)
	must(c.t, err)
	return id
}

// AddBrokerBehindProxy is AddBroker for a broker that reaches the cluster's one controller through a proxy.
// While that is stalled, the broker goes on serving clients with the metadata that it has.
func (c *Cluster) AddBrokerBehindProxy() (int, *Proxy) {
	c.t.Helper()
	link := NewProxy(c.t, "tcp", c.controllers[0])
	id, err := c.addBroker(context.Background(), []string{link.Addr}, c.options)
	must(c.t, err)
	return id, link
}

// AddToRack is AddBroker outside any test, in a rack of the caller's choice.
func (c *Cluster) AddToRack(ctx context.Context, rack string) (int, error) {
	o := c.options
	o.Properties = map[string]string{}
	maps.Copy(o.Properties, c.options.Properties)
	o.Properties["broker.rack"] = rack
	return c.addBroker(ctx, c.controllers, o)
}

func (c *Cluster) addBroker(ctx context.Context, controllers []string, o KafkaOptions) (int, error) {
	n, err := newNode(len(c.nodes)+1, c.dir, controllers, o)
	if err != nil {
		return 0, err
	}
	if err := c.startNew(ctx, n); err != nil {
		return 0, err
	}
	c.nodes = append(c.nodes, n)
	c.Brokers = append(c.Brokers, n.addr)
	return n.id, c.awaitBrokers(ctx)
}

// RemoveLast kills the broker with the highest id and removes its data. The next one to be added gets that id.
func (c *Cluster) RemoveLast() error {
	last := len(c.nodes) - 1
	n := c.nodes[last]
	n.process.Kill()
	c.nodes = c.nodes[:last]
	c.Brokers = c.Brokers[:last]
	return os.RemoveAll(n.dataDir)
}

// DataDir is the folder of a node's logs, the metadata log among them.
func (c *Cluster) DataDir(id int) string {
	c.t.Helper()
	n, err := c.node(id)
	must(c.t, err)
	return n.dataDir
}

func (c *Cluster) node(id int) (*node, error) {
	if len(c.nodes) == 0 {
		return nil, errors.New("the brokers of the shared cluster cannot be stopped or started; use StartKafka")
	}
	if id < 1 || id > len(c.nodes) {
		return nil, fmt.Errorf("there is no broker %d; the ids are 1 to %d", id, len(c.nodes))
	}
	return c.nodes[id-1], nil
}
