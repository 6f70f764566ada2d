package kafka

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
)

func portOf(address string) int { return int(netip.MustParseAddrPort(address).Port()) }

func TestFirstContactWithOneSeedAlive(t *testing.T) {
	seeds := []string{testenv.FreeAddr(t), testenv.FreeAddr(t)}
	c := connect(t, Options{Brokers: seeds})
	_, err := c.Metadata(t.Context(), AnyBroker, nil)
	mentions(t, err, seeds[0], seeds[1], "refused")
	err = c.Writer().Create(t.Context(), newTopics("a"))["a"]
	if !errors.Is(err, cluster.ErrNotSent) || cluster.AsRefusal(err) != nil {
		t.Errorf("a write to a dead cluster gave %v, want ErrNotSent and no refusal", err)
	}

	startFake(t, kfake.Ports(portOf(seeds[1])), kfake.NumBrokers(1))
	succeeded(t, c.Writer().Create(t.Context(), newTopics("a")))
}

func TestOutageAndReturn(t *testing.T) {
	for name, state := range map[string]gateState{"cut": gateCut, "stalled": gateStalled} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := startFake(t, kfake.SeedTopics(3, "a"))
			c := f.impatient(t)
			must(c.Describe(t.Context(), AnyBroker, nil))(t)

			f.setAll(state)
			_, err := c.Describe(t.Context(), AnyBroker, []string{"a"})
			mentions(t, err, f.ListenAddrs()...)
			equal(t, "reported as a stall", errors.Is(err, errStalled), state == gateStalled)

			f.setAll(gateOpen)
			view := must(c.Describe(t.Context(), AnyBroker, nil))(t)
			equal(t, "partitions with offsets", len(must(c.Offsets(t.Context(), view.Topics))(t)), 3)
		})
	}
}

func TestReadsSurviveOneListedBroker(t *testing.T) {
	for name, state := range map[string]gateState{"cut": gateCut, "stalled": gateStalled} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := startFake(t, kfake.SeedTopics(3, "a"))
			for id := range int32(3) {
				must(0, f.MoveTopicPartition("a", id, id))(t)
			}
			c := f.impatient(t)
			must(c.Metadata(t.Context(), AnyBroker, nil))(t)
			c.prefer(c.endpointOf(0))
			f.gates[0].set(state)

			view := must(c.Describe(t.Context(), AnyBroker, []string{"a"}))(t)
			equal(t, "why configs are unknown", view.Topics[0].Configs.Unknown, "")
			must(c.Defaults(t.Context(), "probe"))(t)
			var side sync.WaitGroup
			side.Go(func() {
				_, err := c.Describe(t.Context(), 0, []string{"a"})
				mentions(t, err, f.ListenAddrs()[0])
			})
			side.Go(func() {
				offsets, err := c.Offsets(t.Context(), view.Topics)
				mentions(t, err, f.ListenAddrs()[0])
				equal(t, "partitions with offsets", len(offsets), 2)
			})
			sizes, err := c.Sizes(t.Context(), view)
			mentions(t, err, f.ListenAddrs()[0])
			equal(t, "size", sizes.Partitions[cluster.TopicPartition{Topic: "a", Partition: 1}], cluster.Size{Leader: cluster.Known(0)})
			side.Wait()
		})
	}
}

func TestStalledBrokerStarvesNoOther(t *testing.T) {
	f := startFake(t)
	c := f.connect(t)
	c.timing.suspicion = c.timing.request // nothing frees the stalled requests
	must(c.Metadata(t.Context(), AnyBroker, nil))(t)
	f.gates[0].set(gateStalled)
	var stalled sync.WaitGroup
	for range 5 * requestsPerBroker {
		stalled.Go(func() {
			_, err := c.Metadata(t.Context(), 0, nil)
			equal(t, "ended by Close", errors.Is(err, errClosed), true)
		})
	}
	testenv.Eventually(t, "a full queue", func() bool { return len(c.endpointOf(0).slots) == requestsPerBroker })
	must(c.Metadata(t.Context(), 1, nil))(t)
	c.Close()
	stalled.Wait()
}

func TestBrokerIsFollowedToItsNewAddress(t *testing.T) {
	f := startFake(t)
	c := f.connect(t)
	c.timing.suspicion = c.timing.request // the lookup is not raced against a clock
	must(c.Metadata(t.Context(), 0, nil))(t)
	must(0, f.RemoveNode(0))(t)
	f.gates[0].set(gateCut)
	_, _, err := f.AddNode(0, portOf(testenv.FreeAddr(t)))
	must(0, err)(t)
	c.prefer(c.endpointOf(1))
	must(c.Metadata(t.Context(), 0, nil))(t)

	_, err = c.Metadata(t.Context(), 7, nil)
	mentions(t, err, "broker 7")
}

func TestAnotherClusterTakesOverTheAddress(t *testing.T) {
	address := testenv.FreeAddr(t)
	first := startFake(t, kfake.Ports(portOf(address)), kfake.NumBrokers(1), kfake.ClusterID("ours"))
	c := connect(t, Options{Brokers: []string{address}, ClusterID: "ours"})
	succeeded(t, c.Writer().Create(t.Context(), newTopics("a")))
	first.setAll(gateCut)
	first.Close()

	second := startFake(t, kfake.Ports(portOf(address)), kfake.NumBrokers(1), kfake.ClusterID("theirs"))
	equal(t, "is ErrWrongCluster", errors.Is(c.Writer().Create(t.Context(), newTopics("b"))["b"], cluster.ErrWrongCluster), true)
	equal(t, "created there", second.TopicInfo("b") != nil, false)
}

func TestAddressOfAnotherService(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			_, _ = conn.Write([]byte("HTTP/1.1 400 Bad Request\r\n\r\n"))
		}
	}
	server.Start()
	defer server.Close()
	address := server.Listener.Addr().String()
	_, err := connect(t, Options{Brokers: []string{address}}).Metadata(t.Context(), AnyBroker, nil)
	mentions(t, err, address, "check the port")

	_, err = connect(t, Options{}).Metadata(t.Context(), AnyBroker, nil)
	mentions(t, err, "no broker address")
}
