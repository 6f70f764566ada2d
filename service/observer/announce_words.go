package observer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/rules"
)

// mostNamed keeps an announcement small, however many findings it stands for.
const mostNamed = 5

func wordFirstAudit(group []*change.Event) change.Announcement {
	a := change.Announcement{Headline: "First audit: " + words.Count(len(group), "finding"), Tallies: tally(group)}
	if worst := *group[0].Finding; worst.Severity.Blocks() {
		a.Notes = []string{"The worst: " + describe(worst)}
	}
	return a
}

func (l look) word(c cause, group []*change.Event) change.Announcement {
	var brokers []change.Finding
	var others []*change.Event
	for _, e := range group {
		if troubleOf(*e.Finding) != sound {
			brokers = append(brokers, *e.Finding)
		} else {
			others = append(others, e)
		}
	}
	a := change.Announcement{Tallies: tally(others)}
	switch c.kind {
	case brokersBack:
		return l.wordReturn(brokers)
	case brokersDown:
		a.Headline = sentence(brokers, "is down", "are down")
	case brokersLeaving:
		a.Headline = sentence(brokers, "is stopping, or has no replica in sync", "are stopping, or have no replica in sync")
	case brokersBehind:
		a.Headline = sentence(brokers, "has replicas out of sync", "have replicas out of sync")
	case brokersStillAiling:
		a.Headline = words.Count(len(group), "finding") + " more from brokers that are down or out of sync"
	default:
		a.Headline = words.Count(len(group), "finding") + " " + strings.TrimPrefix(string(c.event), "finding.")
	}
	for _, f := range brokers[:min(len(brokers), mostNamed)] {
		a.Notes = append(a.Notes, f.Message)
	}
	switch {
	case len(brokers) > 0:
		a.Notes = append(a.Notes, "Remedy: "+brokers[0].Remedy)
	case group[0].Type == change.FindingOpened:
		a.Notes = append(a.Notes, "The first: "+describe(*group[0].Finding), "Remedy: "+group[0].Finding.Remedy)
	}
	return a
}

// wordReturn tells of brokers whose trouble is over: they have caught up, or no partition counts on them any more.
func (l look) wordReturn(brokers []change.Finding) (a change.Announcement) {
	var back, emptied []change.Finding
	for _, f := range brokers {
		if b, _ := cluster.FindBroker(l.snapshot.AllBrokers, f.Ref().BrokerID()); b.Replicas > 0 {
			back = append(back, f)
		} else {
			emptied = append(emptied, f)
		}
	}
	var sentences []string
	if back != nil {
		sentences = append(sentences, sentence(back, "is up and in sync", "are up and in sync"))
	}
	if emptied != nil {
		sentences = append(sentences, sentence(emptied, "holds no replicas any more", "hold no replicas any more"))
	}
	a.Headline = strings.Join(sentences, ". ")
	remedy := ""
	for _, f := range l.snapshot.Findings {
		isBack := func(b change.Finding) bool { return b.Ref() == f.Ref() }
		if f.Code == rules.LeadersNotPreferred && len(a.Notes) < mostNamed && slices.ContainsFunc(back, isBack) {
			a.Notes = append(a.Notes, f.Message)
			remedy = f.Remedy
		}
	}
	if remedy != "" {
		a.Notes = append(a.Notes, "Remedy: "+remedy)
	}
	if len(l.after) > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("Brokers that are still down or out of sync: %d.", len(l.after)))
	}
	return a
}

// sentence says something of the brokers that the findings are on: "Broker 2 is down", "Brokers 2, 3 are down".
func sentence(brokers []change.Finding, ofOne, ofMany string) string {
	if len(brokers) == 1 {
		return "Broker " + brokers[0].Ref().Name + " " + ofOne
	}
	byID := slices.SortedFunc(slices.Values(brokers), func(a, b change.Finding) int { return cmp.Compare(a.Ref().BrokerID(), b.Ref().BrokerID()) })
	var names []string
	for _, f := range byID[:min(len(byID), mostNamed)] {
		names = append(names, f.Ref().Name)
	}
	if rest := len(byID) - len(names); rest > 0 {
		return fmt.Sprintf("Brokers %s and %d more %s", strings.Join(names, ", "), rest, ofMany)
	}
	return "Brokers " + strings.Join(names, ", ") + " " + ofMany
}

func describe(f change.Finding) string {
	if f.Topic == "" {
		return f.Message
	}
	return f.Topic + ": " + f.Message
}

// tally counts the events' findings by code and severity, worst first.
func tally(group []*change.Event) (tallies []change.Tally) {
	for _, e := range group {
		f := e.Finding
		i := slices.IndexFunc(tallies, func(t change.Tally) bool { return t.Code == f.Code && t.Severity == f.Severity })
		if i < 0 {
			i = len(tallies)
			tallies = append(tallies, change.Tally{Code: f.Code, Severity: f.Severity})
		}
		t := &tallies[i]
		t.Count++
		if ref := f.Ref(); ref.Name != "" && len(t.Subjects) < mostNamed {
			t.Subjects = append(t.Subjects, ref.String())
		}
	}
	slices.SortStableFunc(tallies, func(a, b change.Tally) int { return b.Severity.Rank() - a.Severity.Rank() })
	return tallies
}
