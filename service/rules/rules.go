// Package rules finds what is wrong with a topic. Run on live topics the rules are the audit;
// run on what a plan would leave they are the guard. It has no context, clock or I/O.
package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Subject is a topic with what was measured of it.
type Subject struct {
	cluster.Topic
	// Sizes and Offsets are in the order of Partitions. What is missing is unknown.
	Sizes   []cluster.Figure
	Offsets []cluster.Range
	// SplitKeys counts the keys of Connect's offsets or status topic that lie in two partitions.
	SplitKeys cluster.Figure
	// Storage is set for Connect's topics.
	Storage *Storage
	// Writes is nil where there is nothing odd in them, which saves memory for most topics.
	Writes *cluster.Writes
	// Transactions holds those that are open and worth reporting.
	Transactions []cluster.Transaction
}

// Env is what the rules know of the cluster around a topic.
type Env struct {
	Brokers       int     // those that are down included; 0 when unknown
	CleanersOff   []int32 // brokers whose log cleaner is off
	CleanersKnown bool
	Groups        []cluster.Group
	Applications  map[string]bool // the Streams applications that own topics; a stopped one's group does not show it
	Policies      Policies        // the cluster's own rules; may be nil
	Owners        access.Owners
}

// Policies is rules that come from the config.
type Policies interface {
	Audit(topic cluster.Topic) (findings []change.Finding, undecided []string)
	// Judge returns what a plan introduces or worsens. before is nil for a new topic.
	Judge(before *cluster.Topic, after cluster.Topic) []change.Finding
}

// Audit returns a topic's findings, at most one for each code and the worst first. It also returns
// the codes whose facts are unknown, which are neither found nor resolved.
func Audit(s Subject, env Env) (findings []change.Finding, undecided []string) {
	for _, r := range rulesFor(s.Class.Kind) {
		if r.Guard {
			continue
		}
		switch v := r.audit(s, env); {
		case v.unknown:
			undecided = append(undecided, r.Code)
		case v.found():
			findings = append(findings, v.finding(r.Code, s.Name))
		}
	}
	if env.Policies != nil {
		broken, unchecked := env.Policies.Audit(s.Topic)
		findings, undecided = append(findings, broken...), append(undecided, unchecked...)
	}
	return worstFirst(findings), undecided
}

// Concerns reports whether the rule with this code runs on topics of a kind. Policies run on all.
func Concerns(code string, kind cluster.Kind) bool {
	return !BuiltIn(code) || slices.ContainsFunc(rulesFor(kind), func(r rule) bool { return r.Code == code })
}

// AuditCluster is Audit for what concerns no single topic.
func AuditCluster(env Env) (findings []change.Finding, undecided []string) {
	for _, r := range all {
		if r.checkCluster == nil {
			continue
		}
		switch v := r.checkCluster(env); {
		case v.unknown:
			undecided = append(undecided, r.Code)
		case v.found():
			findings = append(findings, v.finding(r.Code, ""))
		}
	}
	return worstFirst(findings), undecided
}

func worstFirst(findings []change.Finding) []change.Finding {
	slices.SortStableFunc(findings, func(a, b change.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	return findings
}

// verdict is one rule's answer. The zero value says that all is well.
type verdict struct {
	unknown  bool
	severity change.Severity
	// harm tells two findings of one severity apart: a plan worsens a finding if it raises any measure.
	harm    [3]int64
	message string // starts in lower case, so that it can follow "With this change,"
	remedy  string
	instead string // the remedy when a plan is at fault, if it differs
	fix     *change.Operation
	final   bool // no override lets a plan bring this about
}

var unknown = verdict{unknown: true}

func (v verdict) found() bool { return v.severity != "" }

func (v verdict) worseThan(before verdict) bool {
	if order := cmp.Compare(v.severity.Rank(), before.severity.Rank()); order != 0 {
		return order > 0
	}
	for i, harm := range v.harm {
		if harm > before.harm[i] {
			return true
		}
	}
	return false
}

func (v verdict) finding(code, topic string) change.Finding {
	f := change.Finding{
		Code: code, Severity: v.severity, Topic: topic,
		Message: strings.ToUpper(v.message[:1]) + v.message[1:], Remedy: v.remedy,
	}
	if v.fix != nil {
		f.Fix = []change.Operation{*v.fix}
	}
	return f
}

// asGuess softens a verdict that rests on a tentative kind. Its fix goes: on an ordinary topic it could lose data.
func (v verdict) asGuess() verdict {
	if !v.found() {
		return v
	}
	if v.severity.Blocks() {
		v.severity = change.Warning
	}
	v.fix, v.final = nil, false
	v.message += " The topic's kind is a guess; `kinds` in the cluster's config settles it."
	return v
}

func setConfigs(topic string, configs map[string]string) *change.Operation {
	return &change.Operation{Op: change.OpUpdate, Topic: topic, Configs: configs}
}
