package kafka

import (
	"testing"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// dropConnections closes every connection, as a broker that restarts does.
func (f *fake) dropConnections() {
	f.setAll(gateCut)
	f.setAll(gateOpen)
}

// The Transport opens a connection for its own metadata and leaves it in the pool, where it can die before our first use.
func TestAConnectionThatDiedUnusedCostsNoRequest(t *testing.T) {
	f := startFake(t, kfake.NumBrokers(1), kfake.SeedTopics(1, "a"))
	c := f.connect(t)
	view := must(c.Describe(t.Context(), AnyBroker, nil))(t)
	e := c.endpointOf(0)
	leaveOnlyThatConnection := func() {
		e.disconnect()
		must(e.transport.RoundTrip(t.Context(), kafkago.TCP(e.address), &metadata.Request{}))(t)
		f.dropConnections()
	}

	leaveOnlyThatConnection()
	must(c.Offsets(t.Context(), view.Topics))(t)

	creates := f.count(kmsg.CreateTopics)
	leaveOnlyThatConnection()
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: "b", NumPartitions: 1, ReplicationFactor: 1}}
	must(e.send(t.Context(), &call{request: request, write: true}))(t)
	equal(t, "writes", creates.Load(), 1)
}

func TestReadsSideBySideSurviveEveryDrop(t *testing.T) {
	f := startFake(t, kfake.NumBrokers(1), kfake.SeedTopics(1, "a"))
	c := f.connect(t)
	view := must(c.Describe(t.Context(), AnyBroker, nil))(t)
	for range 200 {
		f.dropConnections()
		must(c.Offsets(t.Context(), view.Topics))(t)
	}
}
