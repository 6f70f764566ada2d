package rules

import (
	"cmp"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
)

// Transition is what a plan does to one topic.
type Transition struct {
	Before *Subject // nil: the plan creates the topic
	After  *Subject // nil: the plan deletes it
	Purged bool
	// Usage is read for a topic that is deleted or purged.
	Usage *cluster.Usage
	// Drops is about how much a cut in retention would remove.
	Drops *change.Stake
}

// Judge returns the findings that a plan introduces or worsens, the worst first.
// What was wrong before and gets no worse passes, so that a topic can be repaired a step at a time.
func Judge(t Transition, env Env) []change.Finding {
	s := cmp.Or(t.Before, t.After)
	if s == nil {
		return nil
	}
	var findings []change.Finding
	add := func(r rule, v verdict) {
		v.fix, v.remedy = nil, cmp.Or(v.instead, v.remedy)
		f := v.finding(r.Code, s.Name)
		f.Final = v.final && v.severity.Blocks()
		findings = append(findings, f)
	}
	for _, r := range rulesFor(s.Class.Kind) {
		if r.Guard {
			if v := r.temper(r.guard(t, env), s.Class); v.found() {
				add(r, v)
			}
		}
	}
	if t.After == nil || t.createsReserved() {
		return worstFirst(findings)
	}
	for _, r := range rulesFor(t.After.Class.Kind) {
		if r.Guard || r.measured {
			continue
		}
		if v := r.audit(*t.After, env); v.found() && v.worseThan(t.earlier(r, env)) {
			v.message = "with this change, " + v.message
			add(r, v)
		}
	}
	if env.Policies != nil {
		var before *cluster.Topic
		if t.Before != nil {
			before = &t.Before.Topic
		}
		findings = append(findings, env.Policies.Judge(before, t.After.Topic)...)
	}
	return worstFirst(findings)
}

// earlier is the rule's verdict on the topic before the plan.
func (t Transition) earlier(r rule, env Env) verdict {
	if t.Before == nil {
		return verdict{}
	}
	// Recording what a topic is reveals its flaws, but does not bring them about.
	before := *t.Before
	if !before.Class.Kind.Special() || before.Class.Tentative {
		before.Class = t.After.Class
	}
	if !r.covers(before.Class.Kind) {
		return verdict{}
	}
	return r.audit(before, env)
}

func (t Transition) updates() bool { return t.Before != nil && t.After != nil }

func (t Transition) grows() bool {
	return t.updates() && len(t.After.Partitions) > len(t.Before.Partitions)
}
