package observer

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
)

// This file decides which findings share a message in chat.
//
//   - A broker's trouble is announced when it begins or deepens, with the topics' findings that it brings, and when it is over.
//     In between, only new errors are.
//   - Other findings share a message if one look opens, or resolves, several with the same code and severity. A critical one never does.
//   - A message covers events of one type, so an endpoint's types select messages as they select events.

// cause is what the findings of one message have in common.
type cause struct {
	kind causeKind
	// These are set for sameRule.
	event    change.EventType
	code     string
	severity change.Severity
}

type causeKind int

// Where a topic's finding has several culprits, the highest kind takes it.
const (
	ownMessage causeKind = iota
	noMessage
	sameRule
	brokersBack
	brokersStillAiling
	brokersBehind
	brokersLeaving
	brokersDown
)

// look is what one look at the cluster has changed for its brokers.
type look struct {
	snapshot      *inventory.Snapshot
	before, after map[change.Ref]trouble
	deepened      map[change.Ref]causeKind
}

// announce marks the events of one look. open holds the findings that were open before it.
func announce(events []change.Event, open []change.Finding, snapshot *inventory.Snapshot) {
	recorded := inHistory(snapshot.Findings, open, events)
	l := look{
		snapshot: snapshot,
		before:   troubleIn(open),
		after:    troubleIn(recorded),
		deepened: map[change.Ref]causeKind{},
	}
	for _, f := range recorded {
		if troubleOf(f) > l.before[f.Ref()] {
			l.deepened[f.Ref()] = kindOfTrouble(f)
		}
	}
	groups := map[cause][]*change.Event{}
	for i := range events {
		e := &events[i]
		c := cause{kind: l.kindOf(*e)}
		if c.kind == sameRule {
			c = cause{kind: sameRule, event: e.Type, code: e.Finding.Code, severity: e.Finding.Severity}
		}
		groups[c] = append(groups[c], e)
	}
	for c, group := range groups {
		switch {
		case c.kind == ownMessage, c.kind == sameRule && len(group) == 1:
		case c.kind == noMessage:
			silence(group)
		default:
			join(group, l.word(c, group))
		}
	}
}

// inHistory leaves out the findings that this look holds back, so that no message speaks of them.
func inHistory(findings, open []change.Finding, events []change.Event) []change.Finding {
	known := map[string]bool{}
	for _, f := range open {
		known[f.Key()] = true
	}
	for _, e := range events {
		known[e.Finding.Key()] = true
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f change.Finding) bool { return !known[f.Key()] })
}

// announceFirstAudit makes one message of all that was wrong with a cluster when it was first seen.
func announceFirstAudit(events []change.Event) {
	if len(events) == 0 {
		return
	}
	group := make([]*change.Event, len(events))
	for i := range events {
		group[i] = &events[i]
	}
	join(group, wordFirstAudit(group))
}

func kindOfTrouble(f change.Finding) causeKind {
	switch {
	case f.Code == rules.BrokerDown:
		return brokersDown
	case troubleOf(f) == away:
		return brokersLeaving
	}
	return brokersBehind
}

func (l look) kindOf(e change.Event) causeKind {
	f, opened := *e.Finding, e.Type == change.FindingOpened
	broker := f.Ref()
	switch {
	case troubleOf(f) != sound && opened:
		return max(l.deepened[broker], noMessage)
	case troubleOf(f) != sound && l.after[broker] == sound:
		return brokersBack
	case troubleOf(f) != sound, f.Unannounced:
		return noMessage
	case f.Code == rules.LeadersNotPreferred && max(l.before[broker], l.after[broker]) != sound:
		return noMessage
	case rules.FromBrokers(f.Code) && opened:
		return l.blame(f)
	case rules.FromBrokers(f.Code) && f.Severity.Blocks() && l.allStayDown() && !l.isWorse(f.Topic):
		return byRule(f) // it was cured in another way, such as by a drain
	case rules.FromBrokers(f.Code) && len(l.before) > 0:
		return noMessage // the message that its broker is back covers it
	}
	return byRule(f)
}

// allStayDown reports whether no broker that was in trouble is on its way back.
func (l look) allStayDown() bool {
	for ref := range l.before {
		if b, _ := cluster.FindBroker(l.snapshot.AllBrokers, ref.BrokerID()); !b.Down || l.after[ref] == sound {
			return false
		}
	}
	return true
}

// isWorse reports whether the topic has partitions without a leader, which do not count as below min ISR any more.
func (l look) isWorse(topic string) bool {
	entry := l.snapshot.Topic(topic)
	return entry != nil && slices.ContainsFunc(entry.Partitions, cluster.Partition.Offline)
}

// blame finds the cause of a topic's new finding among the brokers.
func (l look) blame(f change.Finding) causeKind {
	kind := ownMessage
	for _, id := range rules.Culprits(l.snapshot.Topic(f.Topic).Subject, f.Code) {
		broker := change.BrokerRef(id)
		switch {
		case l.deepened[broker] != ownMessage:
			kind = max(kind, l.deepened[broker])
		case l.after[broker] != sound && f.Severity.Blocks():
			kind = max(kind, brokersStillAiling)
		case l.after[broker] != sound:
			kind = max(kind, noMessage)
		}
	}
	return kind
}

func byRule(f change.Finding) causeKind {
	if f.Severity == change.Critical {
		return ownMessage
	}
	return sameRule
}

// join gives the announcement to the first event. The events are committed together, so the others cannot be lost without it.
func join(group []*change.Event, a change.Announcement) {
	group[0].Announcement = &a
	for _, e := range group[1:] {
		e.Silent = true
	}
}

func silence(group []*change.Event) {
	for _, e := range group {
		e.Silent = true
		if e.Type == change.FindingOpened && e.Finding.Code == rules.LeadersNotPreferred {
			e.Finding.Unannounced = true // it ends with an election, long after the broker is back
		}
	}
}
