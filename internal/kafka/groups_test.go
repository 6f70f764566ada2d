package kafka

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// failsWith checks an error's cause, and that its text does not give a name away.
func failsWith(t *testing.T, err, cause error, name string) {
	t.Helper()
	if !errors.Is(err, cause) || strings.Contains(err.Error(), name) {
		t.Errorf("got %v, want %v without %q", err, cause, name)
	}
}

// startGroups returns a cluster whose nth group has committed offset n, and a client that soon gives up.
func startGroups(t *testing.T, count int) (*fake, *Client, []cluster.Broker) {
	f := startFake(t, kfake.SeedTopics(1, "orders"), kfake.SeedTopics(3, offsetsTopic))
	committer := newProducer(t, f.ListenAddrs())
	for i := range count {
		request := kmsg.NewPtrOffsetCommitRequest()
		request.Group = fmt.Sprintf("team-%04d", i)
		request.Topics = []kmsg.OffsetCommitRequestTopic{{
			Topic: "orders", TopicID: f.TopicInfo("orders").TopicID, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: int64(i)}},
		}}
		must(request.RequestWith(t.Context(), committer))(t)
	}
	c := f.connect(t)
	c.timing.settle = 200 * time.Millisecond
	return f, c, must(c.Metadata(t.Context(), AnyBroker, []string{}))(t).Brokers
}

func TestRequestsAboutGroupsGrowWithBrokers(t *testing.T) {
	f, c, brokers := startGroups(t, 1000)
	lists, describes, fetches, finds := f.count(kmsg.ListGroups), f.count(kmsg.DescribeGroups), f.count(kmsg.OffsetFetch), f.count(kmsg.FindCoordinator)
	groups := c.DescribeGroups(t.Context(), must(c.ListGroups(t.Context(), brokers))(t))
	equal(t, "groups", len(groups), 1000)
	for i, g := range groups {
		equal(t, g.Name, g.Committed, map[cluster.TopicPartition]int64{{Topic: "orders"}: int64(i)})
	}
	equal(t, "requests", []int64{lists.Load(), describes.Load(), fetches.Load(), finds.Load()}, []int64{3, 3, 3, 0})
}

func TestGroupsAreFollowedToTheirCoordinators(t *testing.T) {
	f, c, brokers := startGroups(t, 20)
	listed := must(c.ListGroups(t.Context(), brokers))(t)
	for i := range listed {
		listed[i].Coordinator = int32(i % 4) // there is no broker 3
	}
	for i, g := range c.DescribeGroups(t.Context(), listed) {
		equal(t, "name and reason", []string{g.Name, g.Unknown}, []string{listed[i].Name, ""})
		equal(t, "coordinator", g.Coordinator, f.CoordinatorFor(g.Name))
	}
	gone := c.DescribeGroups(t.Context(), []cluster.Group{{Name: "gone", Type: cluster.ClassicGroup, State: "Stable"}})[0]
	equal(t, "a group that was removed", []any{gone.State, gone.Unknown, gone.Live()}, []any{deadGroup, "", false})
}

func TestAListOfGroupsThatMayBeShortSaysSo(t *testing.T) {
	f, c, brokers := startGroups(t, 20)
	loading := f.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListGroups}, Nodes: []int32{1}, TopLevel: true, Err: kerr.CoordinatorLoadInProgress, Count: -1})
	groups, err := c.ListGroups(t.Context(), brokers)
	failsWith(t, err, kerr.CoordinatorLoadInProgress, "team")
	equal(t, "the other brokers' groups are listed", len(groups) > 0, true)
	loading.Remove()

	must(0, f.MoveTopicPartition(offsetsTopic, 0, 2))(t)
	_, err = c.ListGroups(t.Context(), brokers[:2])
	mentions(t, err, "broker 2 coordinates groups")

	metadata := must(c.metadata(t.Context(), AnyBroker, []string{offsetsTopic}))(t)
	metadata.Topics[0].Partitions[0].Leader = cluster.NoLeader
	f.ControlKey(kmsg.Metadata.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		f.KeepControl()
		return metadata, nil, request.GetVersion() == metadata.Version
	})
	_, err = c.ListGroups(t.Context(), brokers)
	failsWith(t, err, errCoordinatorOffline, offsetsTopic)
}

func TestAGroupThatCannotBeReadIsUnknown(t *testing.T) {
	f, c, brokers := startGroups(t, 20)
	listed := must(c.ListGroups(t.Context(), brokers))(t)
	fault := f.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetFetch}, Group: listed[0].Name, Err: kerr.CoordinatorLoadInProgress, Count: -1})
	for i, g := range c.DescribeGroups(t.Context(), listed) {
		equal(t, "described, unknown, without offsets", []bool{g.Described, g.Unknown != "", g.Committed == nil}, []bool{true, i == 0, i == 0})
	}
	fault.Remove()

	down := listed[0].Coordinator
	f.gates[down].set(gateCut)
	for _, g := range c.DescribeGroups(t.Context(), listed) {
		equal(t, "described, unknown", []bool{g.Described, g.Unknown != ""}, []bool{g.Coordinator != down, g.Coordinator == down})
	}
	found, err := c.Groups(t.Context(), []string{listed[0].Name})
	equal(t, "found", found, nil)
	mentions(t, err, "broker "+f.ListenAddrs()[down])
}
