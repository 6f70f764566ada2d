package secured

import (
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// relay passes connections on to an address, and counts those that have ended.
func relay(t *testing.T, target string) (address string, ended *atomic.Int32) {
	listener, ended := must(net.Listen("tcp", "127.0.0.1:0"))(t), new(atomic.Int32)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			go func() {
				_, _ = io.Copy(server, client)
				_ = server.Close()
			}()
			go func() {
				_, _ = io.Copy(client, server)
				ended.Add(1)
				_ = client.Close()
			}()
		}
	}()
	return listener.Addr().String(), ended
}

// outliveSessions has to sleep: a broker gives no sign that a session has ended until it hangs up on a request.
func outliveSessions() { time.Sleep(sessionLimit + 100*time.Millisecond) }

func testRenewedSessions(t *testing.T, b *broker) {
	address, ended := relay(t, b.brief)
	tokens := startIssuer(t, 2*sessionLimit)
	clients := []*kafka.Client{connect(t, address, withPassword("scram-sha-256", "admin", password)), connect(t, address, tokens.keys(password, "kafka"))}
	for _, client := range clients {
		must(0, outcome(t, client))(t)
	}
	before := ended.Load()
	for round := range 2 {
		outliveSessions()
		for i, client := range clients {
			topic := fmt.Sprintf("renewed-%d-%d", round, i)
			must(0, client.Writer().Create(t.Context(), []cluster.NewTopic{{Name: topic, Partitions: 1, ReplicationFactor: 1}})[topic])(t)
		}
	}
	apitest.Equal(t, "connections lost", ended.Load()-before, 0)
	if issued := tokens.issued.Load(); issued < 2 {
		t.Errorf("%d tokens were issued; the first has expired", issued)
	}
}

// Kafka does not renew a session for another principal.
func testRefusedRenewal(t *testing.T, b *broker) {
	tokens := startIssuer(t, 2*sessionLimit)
	client := connect(t, b.brief, tokens.keys(password, "kafka"))
	must(0, outcome(t, client))(t)
	tokens.subject.Store("nobody")
	outliveSessions()
	// kafka-go refreshes its metadata at a random time, which can renew the session with the old token just before
	// that is replaced. The refusal then comes one session later. No call may fail on the way.
	testenv.Eventually(t, "the new principal, who sees no topic", func() bool {
		return len(must(client.Metadata(t.Context(), kafka.AnyBroker, nil))(t).Topics) == 0
	})
}
