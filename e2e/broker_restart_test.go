package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// chat is a service with a mock of Slack, and a JSON endpoint beside it.
type chat struct {
	*apitest.Service
	t           *testing.T
	slack, json *receiver
	read        int   // messages that the test has seen
	position    int64 // of the last event that they stood for
}

func startChat(t *testing.T, o apitest.Options) *chat {
	c := &chat{t: t, slack: newReceiver(t, 200), json: newReceiver(t, 200)}
	o.Config = "webhooks:" + c.slack.entry("name: slack, format: slack, types: [finding.*]") + c.json.entry("name: json, types: [finding.*]")
	c.Service = apitest.Start(t, o)
	return c
}

// openInHistory lists the findings that the history has opened and not resolved.
func (c *chat) openInHistory() (open []string) {
	for _, e := range c.Viewer.History("after=0&type=finding.*") {
		if e.Type == "finding.opened" {
			open = append(open, e.Summary)
		} else {
			open = slices.DeleteFunc(open, func(summary string) bool { return summary == e.Summary })
		}
	}
	return open
}

// await waits until the history has open findings with all the codes in present and none in absent, and Slack is up to date.
// It returns the new messages, each as one text.
func (c *chat) await(what string, present, absent []string) (messages []string) {
	c.t.Helper()
	testenv.Eventually(c.t, what, func() bool {
		c.Viewer.Get(brokerList + "?fresh")
		open := strings.Join(c.openInHistory(), "\n")
		isOpen := func(code string) bool { return strings.Contains(open, code+" (") }
		return !slices.ContainsFunc(absent, isOpen) && !slices.ContainsFunc(present, func(code string) bool { return !isOpen(code) })
	})
	testenv.Eventually(c.t, "Slack to be up to date", func() bool { return hookState(c.Service, "slack").Backlog == 0 })
	c.slack.mu.Lock()
	bodies := c.slack.bodies[c.read:]
	c.slack.mu.Unlock()
	c.read += len(bodies)
	for _, body := range bodies {
		var message struct {
			Blocks []struct{ Text struct{ Text string } }
		}
		mustInMove(c.t, json.Unmarshal(body, &message))
		messages = append(messages, fmt.Sprint(message))
	}
	events := c.Viewer.History(fmt.Sprintf("type=finding.*&after=%d", c.position))
	if len(events) > 0 {
		c.position = events[len(events)-1].Position
	}
	c.t.Logf("%s: %d events, %d messages %s", what, len(events), len(messages), messages)
	return messages
}

func (c *chat) wantOne(messages []string, phrases ...string) {
	c.t.Helper()
	if len(messages) != 1 {
		c.t.Fatalf("want one message, got %d:\n%s", len(messages), strings.Join(messages, "\n"))
	}
	apitest.Contains(c.t, messages[0], phrases...)
}

func (c *chat) wantEveryEventAsJSON() {
	c.t.Helper()
	want := c.Viewer.History("after=0&type=finding.*")
	samePosition := func(a, b wire.Event) bool { return a.Position == b.Position }
	apitest.Equal(c.t, "the JSON endpoint's events", slices.CompactFunc(c.json.await(c.t, want), samePosition), want)
}

var codesOfAnOutage = []string{"broker-down", "broker-out-of-sync", "under-replicated", "below-min-isr", "partitions-offline"}

func TestABrokersRestartIsTwoMessages(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 4, Properties: configs{
		"auto.leader.rebalance.enable": "false",
		"broker.session.timeout.ms":    "9000", // so that a busy machine fences no other broker
	}})
	kafka := apitest.Witness(t, cluster.Brokers[:3])

	// Kafka places nothing on a cordoned broker, which leaves this one as a drain would.
	altered, err := kafka.Admin.AlterBrokerConfigs(t.Context(), []kadm.AlterConfig{{Name: "cordoned.log.dirs", Value: new("*")}}, 4)
	mustInMove(t, err)
	mustInMove(t, altered[0].Err)
	probe := apitest.Start(t, apitest.Options{Brokers: cluster.Brokers})
	cordoned := awaitBrokerState(t, probe.Viewer, 4, "cordoned")
	apitest.Equal(t, "its directory", []string{cordoned.Directories[0].Path, cordoned.Directories[0].State}, []string{cluster.DataDir(4), "cordoned"})
	probe.Stop()
	cluster.TerminateBroker(4)

	createForRestart(t, kafka)
	c := startChat(t, apitest.Options{Brokers: cluster.Brokers, Cluster: "refresh: 300ms"})
	c.wantOne(c.await("the first start", []string{"min-isr-too-high"}, nil), "First audit", "warning min-isr-too-high: 5")
	// This service has never seen it alive, so only Kafka's list of fenced brokers can have told its rack.
	fenced := awaitBrokerState(t, c.Viewer, 4, "down")
	apitest.Equal(t, "the drained broker", []any{orNull(fenced.Rack), fenced.Replicas, orNull(fenced.SizeBytes)}, []any{"a", 0, "null"})
	apitest.Equal(t, "findings on it", briefly(c.Viewer.Findings("code=broker-*")), nil)

	c.restart(cluster, kafka, "a clean stop", cluster.TerminateBroker)
	c.restart(cluster, kafka, "a kill", cluster.StopBroker)
	c.wantEveryEventAsJSON()
}

// createForRestart makes 21 topics on brokers 1 to 3. Without one broker, five refuse writes and one is partly offline.
func createForRestart(t *testing.T, kafka *apitest.Kafka) {
	create := func(prefix string, n int, replicas int16, minISR string) {
		var names []string
		for i := range n {
			names = append(names, fmt.Sprint(prefix, i))
		}
		created, err := kafka.Admin.CreateTopics(t.Context(), 3, replicas, map[string]*string{"min.insync.replicas": &minISR}, names...)
		mustInMove(t, err, created.Error())
	}
	create("sound-", 15, 3, "2")
	create("strict-", 5, 3, "3")
	kafka.Create("single", 3, 1, nil)
	testenv.Eventually(t, "every replica to be in sync", func() bool {
		topics, err := kafka.Admin.ListTopics(t.Context())
		inSync := 0
		topics.EachPartition(func(p kadm.PartitionDetail) { inSync += len(p.ISR) })
		return err == nil && inSync == 20*3*3+3
	})
}

// restart takes broker 2 away and brings it back, with the service restarted in between.
func (c *chat) restart(cluster *testenv.Cluster, kafka *apitest.Kafka, how string, stop func(id int)) {
	t := c.t
	before := awaitBrokerState(t, c.Viewer, 2, "up")
	stop(2)
	c.wantOne(c.await(how, []string{"broker-down", "under-replicated", "below-min-isr", "partitions-offline"}, nil),
		"Broker 2 is", "error partitions-offline: 1 (single)", "error below-min-isr: 5", "warning under-replicated: 20")

	c.Stop()
	c.Service = c.Replica()
	down := awaitBrokerState(t, c.Viewer, 2, "down")
	apitest.Equal(t, "while it is down", []any{orNull(down.Rack), down.Replicas, down.Leaders, orNull(down.SizeBytes)}, []any{"b", before.Replicas, 0, "null"})

	cluster.StartBroker(2)
	c.wantOne(c.await("the return", []string{"leaders-not-preferred"}, codesOfAnOutage), "Broker 2 is up and in sync", "Elect the preferred leaders")
	leaders := c.Viewer.Findings("code=leaders-not-preferred")
	apitest.Equal(t, "the leaders' finding", []any{len(leaders), leaders[0].Resource.Name, leaders[0].Fix}, []any{1, "2", []wire.Operation{{Op: "elect_leaders"}}})

	_, err := kafka.Admin.ElectLeaders(t.Context(), kadm.ElectPreferredReplica, nil)
	mustInMove(t, err)
	apitest.Equal(t, "messages about the election", c.await("the election", nil, []string{"leaders-not-preferred"}), nil)
	apitest.Equal(t, "its leaders afterwards", awaitBrokerState(t, c.Viewer, 2, "up").Leaders, before.PreferredLeaders)
}

func TestAMessageThatSlackRefusedIsSentOnceAfterARestart(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	kafka := apitest.Story(t)
	proxy := apitest.NewProxy(t, kafka.Brokers)
	c := startChat(t, apitest.Options{Brokers: proxy.Brokers})
	c.wantOne(c.await("the first start", []string{"policy-loses-data"}, nil), "First audit", "critical policy-loses-data: 2", "critical retention-loses-data: 1")

	c.slack.status.Store(500)
	hideBroker(proxy, 2)
	testenv.Eventually(t, "a refusal", func() bool {
		c.Viewer.Get(brokerList + "?fresh")
		return hookState(c.Service, "slack").Failures > 0
	})
	c.Stop()
	c.slack.status.Store(200)
	c.Service = c.Replica()
	c.wantOne(c.await("the outage", []string{"broker-down"}, nil), "Broker 2 is down")
	c.wantEveryEventAsJSON()
}
