package testenv

import (
	"context"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// ConsumerOptions describes one member of a group.
type ConsumerOptions struct {
	Group  string
	Type   string // "classic", the default, "consumer" or "share"
	Topics []string
}

// StartConsumer starts a member that reads, and commits or accepts, all that it is given. It does not
// wait for the member to join. A share group begins at the end of the log, the others at its start.
// stop leaves the group. When the test ends it is called, and the group is removed.
func StartConsumer(t testing.TB, c *Cluster, o ConsumerOptions) (stop func()) {
	t.Helper()
	options := []kgo.Opt{kgo.SeedBrokers(c.Brokers...), kgo.ConsumeTopics(o.Topics...), kgo.MetadataMinAge(pollInterval)}
	switch o.Type {
	case "share":
		options = append(options, kgo.ShareGroup(o.Group))
	case "consumer":
		options = append(options, kgo.ConsumerGroup(o.Group), kgo.DisableAutoCommit(), kgo.ServerSideBalancer())
	case "classic", "":
		options = append(options, kgo.ConsumerGroup(o.Group), kgo.DisableAutoCommit())
	default:
		t.Fatalf("testenv: %q is no type of consumer; use classic, consumer or share", o.Type)
	}
	janitor := newClient(t, c)
	member, err := kgo.NewClient(append(options, kgo.FetchMaxWait(4*pollInterval))...)
	must(t, err)

	ctx, cancel := context.WithCancel(context.Background())
	var polling sync.WaitGroup
	polling.Go(func() {
		for ctx.Err() == nil {
			member.PollFetches(ctx) // in a share group, this accepts the records of the poll before
			if o.Type != "share" {
				_ = member.CommitUncommittedOffsets(ctx) // after a rebalance the records are read again
			}
		}
	})
	stop = sync.OnceFunc(func() {
		cancel()
		polling.Wait()
		member.Close()
	})
	t.Cleanup(func() {
		stop()
		removeGroup(janitor, o.Group)
	})
	return stop
}
