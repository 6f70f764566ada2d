package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestBrokersComeAndGoUnderTrafficAndNothingIsLost(t *testing.T) {
	t.Parallel()
	f := startFleet(t, nil)
	f.kafka.Create("orders", 8, 3, configs{"min.insync.replicas": "2"})
	f.kafka.Create("archive", 24, 2, nil)
	f.fill("archive", 24, 3)
	traffic := f.startTraffic("orders", 8)
	traffic.flow()
	testenv.Eventually(t, "every replica to be in sync", func() bool {
		lacked, _ := f.watch()()
		return lacked == 0
	})

	watched := f.watch()
	drainLiveBroker(f)
	f.stop(4)
	traffic.flow()
	fillNewBroker(f)
	traffic.flow()
	lacked, received := watched()
	apitest.Equal(t, "the replicas that a partition has lacked", lacked, 0)
	if received < 2 || received > 5 {
		t.Errorf("a broker has received up to %d partitions at a time, want several and at most 5", received)
	}

	replaceDeadBroker(f)
	traffic.flow()
	traffic.verify()
}

// drainLiveBroker kills the service twice at each kind of write, and at the move of each topic.
func drainLiveBroker(f *fleet) {
	t := f.t
	k := newKillable(t, apitest.Witness(t, f.cluster.Brokers), "", func(string) string { return "" })
	k.Requester.Request(drain(7)).Problem(422, "invalid-request", "there is no broker 7", "its brokers are 1,2,3,4")
	k.Requester.Request(drain(1, 4)).Problem(422, "invalid-request", "too few brokers", "__consumer_offsets, orders")
	k.Requester.Request(drain(2)).Problem(422, "invalid-request", "fewer racks", "__consumer_offsets, orders")
	k.Requester.Request(drain(4), set("orders", "segment.ms", "1d")).Problem(422, "invalid-request", "ask for it alone")
	k.As(apitest.Scoped).Request(drain(4)).Problem(403, "forbidden", "every topic")

	before := f.loads(4)[4]
	c := k.Requester.Request(withField(drain(4), "throttle", "20MiB")).Change(202)
	shown := c.Forecast.Brokers[3]
	apitest.Equal(t, "the plan", []any{c.Risk, shown.Before.Replicas, shown.Before.PreferredLeaders, shown.After, c.Forecast.LeastBytes, c.Forecast.Bytes},
		[]any{"medium", before.Replicas, before.PreferredLeaders, wire.BrokerLoad{SizeBytes: new(int64)}, shown.Before.SizeBytes, shown.Before.SizeBytes})
	stepOn(t, c, "__consumer_offsets")

	end, writes := k.approveAndKill(c)
	done := end.Change(200)
	for _, write := range []string{"SET throttled rate", "SET throttled replicas", "move archive", "DELETE throttled replicas", "DELETE throttled rate"} {
		apitest.Equal(t, "killed at "+write, slices.Contains(writes, write), true)
	}
	apitest.Equal(t, "the verdict", *done.Detail, "Broker 4 holds no replica, and is safe to stop. Kafka can put new topics on it until it stops")
	apitest.Equal(t, "the progress", []any{done.Progress.Done, done.Progress.BytesDone}, []any{before.Replicas, done.Progress.BytesTotal})
	requireForecastTrue(f, c, 1, 2, 3, 4)
	f.requireNoThrottle(1, 2, 3, 4)
	apitest.Equal(t, "events of the drain", len(k.Viewer.History("type=broker.drained")), 1)
	apitest.Equal(t, "events from outside", slices.ContainsFunc(k.Viewer.History("type=topic.*"), func(e wire.Event) bool { return e.Origin != "change" }), false)

	again := k.Requester.Request(drain(4)).Change(200)
	apitest.Equal(t, "asking again", again.State, "unchanged")
	apitest.Contains(t, findingWith(t, again.Findings, "broker-empty").Message, "is safe to stop")
	k.Stop()
}

// requireForecastTrue holds the plan's figures against the brokers. The running producer adds a little to their bytes.
func requireForecastTrue(f *fleet, c wire.Change, brokers ...int32) {
	f.t.Helper()
	for id, now := range f.loads(brokers...) {
		shown := c.Forecast.Brokers[slices.IndexFunc(c.Forecast.Brokers, func(b wire.BrokerForecast) bool { return b.ID == id })].After
		apitest.Equal(f.t, fmt.Sprint("the replicas and preferred leaders of broker ", id),
			[]int{now.Replicas, now.PreferredLeaders}, []int{shown.Replicas, shown.PreferredLeaders})
		if *now.SizeBytes < *shown.SizeBytes || *now.SizeBytes > *shown.SizeBytes*3/2 {
			f.t.Errorf("broker %d holds %d bytes, and the plan showed %d", id, *now.SizeBytes, *shown.SizeBytes)
		}
	}
}

func fillNewBroker(f *fleet) {
	t := f.t
	f.cluster.AddBroker()
	s := apitest.Start(t, apitest.Options{Brokers: f.kafka.Brokers})
	c := s.Apply(object{"op": "rebalance", "throttle": "20MiB"})
	apitest.Equal(t, "the risk", c.Risk, "medium")
	requireForecastTrue(f, c, 1, 2, 3, 5)
	f.requireNoThrottle(1, 2, 3, 5)
	var total int64
	for _, b := range c.Forecast.Brokers {
		total += *b.After.SizeBytes
	}
	for _, b := range c.Forecast.Brokers {
		if share := float64(*b.After.SizeBytes) / float64(total/4); share < 0.9 || share > 1.1 {
			t.Errorf("broker %d ends at %.2f times the mean", b.ID, share)
		}
	}
	s.Stop()
}

// replaceDeadBroker drains broker 5 once it has died, with the broker 4 of before still down beside it.
func replaceDeadBroker(f *fleet) {
	t := f.t
	s := apitest.Start(t, apitest.Options{Brokers: f.kafka.Brokers})
	f.stop(5)
	s.Requester.Request(object{"op": "rebalance"}).Problem(422, "invalid-request", "bring back broker 5", "drain_brokers")
	c := s.Apply(withField(drain(5), "throttle", "20MiB"))
	apitest.Equal(t, "the verdict", *c.Detail, "Broker 5 holds no replica, and is safe to stop")
	requireForecastTrue(f, c, 1, 2, 3)
	requireInSync(t, f.kafka, "orders", 3)
	requireInSync(t, f.kafka, "__consumer_offsets", 3)
	requireInSync(t, f.kafka, "archive", 2)
	f.requireNoThrottle(1, 2, 3)
	s.Requester.Post(apitest.Main+"/changes", object{"operations": c.Undo}).Problem(422, "invalid-request", "broker 5 is down")
}
