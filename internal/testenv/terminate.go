package testenv

import (
	"context"
	"syscall"
)

// TerminateBroker stops a broker as a service manager does: it hands its partitions over first. StartBroker starts it again.
func (c *Cluster) TerminateBroker(id int) {
	c.t.Helper()
	n := c.node(id)
	must(c.t, n.process.cmd.Process.Signal(syscall.SIGTERM))
	must(c.t, n.process.await(context.Background(), n.process.name+" to stop", n.process.Exited))
	n.stopped = true
}
