// Package policy holds a cluster's own rules, which are written in CEL. It has no context, clock or I/O.
package policy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Policy is something that topics must meet.
type Policy struct {
	Code     string
	Severity change.Severity
	When     *Expression // the topics that it is about; nil for all
	Require  *Expression
	// Message and Remedy may be empty.
	Message, Remedy string
}

// Set is a cluster's policies. It is safe for concurrent use.
type Set []Policy

// Audit returns the policies that a topic breaks, and the codes of those that need configs which could not be read.
func (set Set) Audit(topic cluster.Topic) (findings []change.Finding, undecided []string) {
	if len(set) == 0 {
		return nil, nil
	}
	s := &subject{Topic: topic}
	for _, p := range set {
		s.missedConfigs = false
		switch met, err := p.metBy(s); {
		case err != nil && s.missedConfigs:
			undecided = append(undecided, p.Code)
		case !met:
			findings = append(findings, p.finding(topic.Name, err))
		}
	}
	return findings, undecided
}

// Judge returns what a plan introduces or worsens, and every policy that cannot be evaluated on its result.
// before is nil for a new topic.
func (set Set) Judge(before *cluster.Topic, after cluster.Topic) (findings []change.Finding) {
	if len(set) == 0 {
		return nil
	}
	var was *subject
	now := &subject{Topic: after}
	if before != nil {
		if was = (&subject{Topic: *before}); alike(was, now) { // a purge
			return nil
		}
	}
	for _, p := range set {
		met, err := p.metBy(now)
		if !met && (err != nil || was == nil || p.worsened(was, now)) {
			findings = append(findings, p.finding(after.Name, err))
		}
	}
	return findings
}

// metBy is false with every error.
func (p Policy) metBy(s *subject) (bool, error) {
	if p.When != nil {
		if applies, err := p.When.holds(s); !applies {
			return err == nil, err
		}
	}
	return p.Require.holds(s)
}

// worsened is asked of a topic that breaks the policy now.
func (p Policy) worsened(was, now *subject) bool {
	met, err := p.metBy(was)
	return met || err != nil || p.Require.furtherOff(was, now)
}

// String is the policy as one line.
func (p Policy) String() string {
	if p.When == nil {
		return p.Require.String()
	}
	return fmt.Sprintf("%s, where %s", p.Require, p.When)
}

func (p Policy) finding(topic string, failure error) change.Finding {
	f := change.Finding{
		Code: p.Code, Severity: p.Severity, Topic: topic,
		Message: cmp.Or(p.Message, "The topic breaks the policy "+p.Code+"."),
		Remedy:  cmp.Or(p.Remedy, "Make the topic meet the cluster's policy: "+p.String()),
	}
	if failure != nil {
		f.Message = strings.TrimSpace(fmt.Sprintf("The policy cannot be evaluated on this topic (%.200s), so it is not met. %s", failure, p.Message))
		f.Remedy = "Give the topic what the policy reads, or have the policy corrected in the service's config: " + p.String()
	}
	return f
}
