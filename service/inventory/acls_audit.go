package inventory

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

// auditAccess adds the findings on who may use the topic to those of its other rules.
func (e *Entry) auditAccess(reading acl.Reading) {
	found, undecided := rules.AuditAccess(e.Topic, reading)
	e.Undecided = append(e.Undecided, undecided...)
	if len(found) > 0 {
		e.Findings = append(e.Findings, found...)
		slices.SortStableFunc(e.Findings, func(a, b change.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	}
}

// auditedAgain returns the topics, with new findings on those that a change of the entries can bear on.
func (s *Snapshot) auditedAgain(before *acl.Set) []*Entry {
	hasOwn := func(set *acl.Set, name string) bool { return set != nil && len(set.On(acl.Named(acl.Topic, name))) > 0 }
	topics := slices.Clone(s.Topics)
	for i, entry := range topics {
		if entry.Class.Kind.Special() || hasOwn(before, entry.Name) || hasOwn(s.ACLs, entry.Name) {
			topics[i] = withFiguresOf(entry.Topic, entry)
			topics[i].audit(s.env, s.Access())
		}
	}
	return topics
}

// auditEntries adds the findings on entries that are on no listed topic: those on a prefix, on every topic, or on one that is gone.
func (s *Snapshot) auditEntries() {
	reading := s.Access()
	if reading.Unknown() {
		s.Undecided = append(s.Undecided, rules.EveryoneCanWrite, rules.ACLWithoutTopic)
	}
	if s.ACLs == nil {
		return
	}
	for resource := range s.ACLs.Resources() {
		switch {
		case resource.Type != acl.Topic:
		case resource.IsMany():
			s.Findings = append(s.Findings, rules.AuditWildcard(resource, reading)...)
		case s.absent[resource.Name]:
			s.Findings = append(s.Findings, rules.AuditAbsent(resource.Name, reading))
		}
	}
}

// DecidesOnEntries reports whether a finding for which rules.OnEntries holds is known to be over, if it is not among Findings.
func (s *Snapshot) DecidesOnEntries(finding change.Finding) bool {
	if s.ACLs == nil {
		return s.Access().Unenforced()
	}
	name := finding.Topic
	mayBeHidden := cluster.CheckName(name) == nil && s.Topic(name) == nil && !s.absent[name]
	return !mayBeHidden || len(s.ACLs.On(acl.Named(acl.Topic, name))) == 0
}
