//go:build long

package e2e

import (
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestMovesRaiseNoAlarmAndHideNone(t *testing.T) {
	t.Parallel()
	f := startFleet(t, nil)
	f.topic("big", 400, []int32{1, 2, 3})
	f.topic("spread", 8, slices.Repeat([][]int32{{2, 3, 4}}, 12)...)
	misleadWith(t, f.kafka, filledTopic(f.kafka, "misled", 1), 1, 2)
	c := startChat(t, apitest.Options{Brokers: f.kafka.Brokers, Cluster: "refresh: 300ms"})
	c.await("the first audit", []string{"leaders-not-preferred"}, nil)
	c.Apply(elect("*"))
	c.await("the election", nil, []string{"leaders-not-preferred"})

	// The target of a move goes and comes back.
	move := c.Requester.Request(withField(moveTo("big", []int32{4, 2, 3}), "throttle", crawlRate)).Change(202)
	c.Approver.ApproveOnly(move).Want(202)
	awaitChange(t, c.Service, move, "some bytes to be copied", func(c wire.Change) bool { return c.Progress != nil && *c.Progress.BytesDone > 0 })
	f.stop(4)
	c.wantOne(c.await("the broker to be down", []string{"broker-down"}, nil), "Broker 4 is down")
	f.cluster.StartBroker(4)
	c.Requester.Post(apitest.Path(move)+"/cancel", nil).Want(202)
	c.Viewer.Wait(move).Problem(409, "change-cancelled")
	c.wantOne(c.await("the broker to be back", nil, []string{"broker-down", "broker-out-of-sync", "under-replicated"}), "Broker 4 is up and in sync")

	f.stop(4)
	c.wantOne(c.await("the broker to be down again", []string{"broker-down"}, nil), "Broker 4 is down")
	c.Fix(c.Viewer.Findings("fresh&code=broker-down")[0])
	c.wantOne(c.await("the drain", nil, codesOfAnOutage), "Broker 4 holds no replicas any more")
}
