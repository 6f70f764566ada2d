package observer

import (
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
)

// channel plays looks at a cluster whose topics a and b have a replica on broker 2, and c and d one on broker 3.
type channel struct {
	t    *testing.T
	open []change.Finding
}

func onBroker(id int32, code string, severity change.Severity) change.Finding {
	return change.Finding{Code: code, Severity: severity, Resource: new(change.BrokerRef(id))}
}

func onTopic(name, code string, severity change.Severity) change.Finding {
	return change.Finding{Code: code, Severity: severity, Topic: name}
}

func down(id int32) change.Finding     { return onBroker(id, rules.BrokerDown, change.Error) }
func noneSync(id int32) change.Finding { return onBroker(id, rules.BrokerOutOfSync, change.Warning) }
func lagging(id int32) change.Finding  { return onBroker(id, rules.BrokerOutOfSync, change.Info) }
func leaders(id int32) change.Finding  { return onBroker(id, rules.LeadersNotPreferred, change.Info) }
func under(name string) change.Finding { return onTopic(name, "under-replicated", change.Warning) }
func offline(name string) change.Finding {
	return onTopic(name, "partitions-offline", change.Critical)
}

// sees takes a look that shows these findings, and requires these messages, parted by "; ".
func (c *channel) sees(want string, present ...change.Finding) {
	c.t.Helper()
	snapshot := &inventory.Snapshot{Findings: present}
	for i, name := range []string{"a", "b", "c", "d"} {
		broker := int32(2 + i/2)
		entry := &inventory.Entry{}
		entry.Topic = cluster.Topic{Name: name, Partitions: []cluster.Partition{
			{Leader: 1, Replicas: []int32{1, broker}, ISR: []int32{1}},
			{Leader: cluster.NoLeader, Replicas: []int32{broker}},
		}}
		snapshot.Topics = append(snapshot.Topics, entry)
	}
	for id := range int32(4) {
		b := cluster.BrokerState{Load: cluster.Load{Replicas: 1}}
		b.ID = id
		snapshot.AllBrokers = append(snapshot.AllBrokers, b)
	}
	without := func(from, these []change.Finding) []change.Finding {
		return slices.DeleteFunc(slices.Clone(from), func(f change.Finding) bool {
			return slices.ContainsFunc(these, func(other change.Finding) bool { return other.Key() == f.Key() && other.Severity == f.Severity })
		})
	}
	opened, resolved := without(present, c.open), without(c.open, present)
	o := &Observer{}
	events := append(o.eventsOf(change.FindingResolved, resolved, nil), o.eventsOf(change.FindingOpened, opened, nil)...)
	announce(events, c.open, snapshot)
	c.open = append(without(c.open, resolved), opened...)

	var messages []string
	for _, e := range events {
		switch {
		case e.Announcement != nil:
			messages = append(messages, e.Announcement.Headline)
		case !e.Silent:
			messages = append(messages, string(e.Type)+" "+e.Summary)
		}
	}
	if got := strings.Join(messages, "; "); got != want {
		c.t.Errorf("got %q, want %q", got, want)
	}
}

func TestARestartThatTakesManyLooksIsTwoMessages(t *testing.T) {
	c := &channel{t: t}
	c.sees("Broker 2 is stopping, or has no replica in sync", noneSync(2), under("a"), offline("a"))
	c.sees("", down(2), under("a"), offline("a"), under("b"))
	c.sees("", noneSync(2), under("a"), offline("a"), under("b"))
	c.sees("", lagging(2), under("a"), under("b"), leaders(2))
	c.sees("", lagging(2), under("b"), leaders(2))
	c.sees("Broker 2 is up and in sync", leaders(2))
	c.sees("")
}

func TestARollingRestartTellsOfEachBroker(t *testing.T) {
	c := &channel{t: t}
	c.sees("Broker 2 is down", down(2), under("a"))
	c.sees("Broker 2 is up and in sync; Broker 3 is down", down(3), under("a"), under("c"), leaders(2))
	c.sees("Broker 3 is up and in sync", leaders(2), leaders(3))
	c.sees("Brokers 2, 3 are down", down(2), down(3), under("a"), under("c"))
}

func TestWhatGetsWorseOrHasAnotherCauseIsAnnounced(t *testing.T) {
	c := &channel{t: t}
	policy := func(name string) change.Finding { return onTopic(name, "policy-loses-data", change.Critical) }
	c.sees("Broker 2 has replicas out of sync", lagging(2), under("a"))
	c.sees("Broker 2 is down; finding.opened a: policy-loses-data (critical); finding.opened b: policy-loses-data (critical); Broker 3 has replicas out of sync",
		down(2), under("a"), policy("a"), policy("b"), offline("c"), lagging(3))
	c.open = []change.Finding{down(2)}
	c.sees("2 findings more from brokers that are down or out of sync", down(2), offline("a"), offline("b"), under("b"))
}

func TestFindingsOfOneRuleShareAMessage(t *testing.T) {
	c := &channel{t: t}
	unowned := func(name string) change.Finding { return onTopic(name, "owned", change.Warning) }
	c.sees("3 findings opened; finding.opened broker 2: leaders-not-preferred (info)", unowned("a"), unowned("b"), unowned("c"), leaders(2))
	c.sees("2 findings resolved; finding.resolved broker 2: leaders-not-preferred (info); finding.opened d: owned (warning)", unowned("a"), unowned("d"))
}
