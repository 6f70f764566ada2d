package manifest

import (
	"math"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// Options are those of any change, which Topicgate's own format takes beside its topics.
type Options struct {
	Reason, Source, Wait string
	DryRun, BreakGlass   bool
	Override             []string
}

var ownLayout = layout{strict: true, configs: "a topic's configs", holders: []holder{
	// An export names in unknown what it had to leave out.
	{"at the top", []string{"topics", "access", "reason", "dry_run", "override", "break_glass", "source", "wait", "unknown"}},
	{"in a topic", []string{"name", "partitions", "replication_factor", "configs", "owner", "description", "labels", "remove_configs", "remove_labels", "throttle"}},
}}

func (r *reader) own(v resource) {
	if isKafkaGitops(v.value) {
		r.refuseFormat(v.get("topics"), "a state file of kafka-gitops")
		return
	}
	for field := range v.fields() {
		if !slices.Contains(ownLayout.holders[0].fields, field.key) && !holdsAnchors(field) {
			r.stray(ownLayout, 0, field, "")
		}
	}
	r.skipUnused(v.value)
	r.options(v.value)
	if v.get("topics").present() {
		r.ownTopics(v)
	}
	r.grants(v.value)
}

func (r *reader) ownTopics(v resource) {
	topics := v.get("topics")
	switch topics.kind() {
	case yamldoc.Null:
		r.fault(problem.Invalid, topics, "topics is empty; list some, or write topics: [] if there are none")
	case yamldoc.Mapping:
		r.fault(problem.Invalid, topics, `topics must be a list, but is keyed by name; start each topic with "- name:", or %s`, exportInstead)
	default:
		r.is(yamldoc.List, topics)
	}
	omitted := (&topic{reader: r}).texts("", v.get(omittedKey))
	for item := range topics.items() {
		if item.kind() == yamldoc.Scalar && !hasPlaceholder(item.text()) {
			r.fault(problem.Invalid, item, `a topic must be a mapping; write "- name: " before its name`)
		} else if r.is(yamldoc.Mapping, item) {
			r.ownTopic(item, omitted)
		}
	}
}

// holdsAnchors reports whether a field is there only to be referred to, as "defaults: &defaults" is.
func holdsAnchors(v value) bool {
	if v.node.Anchor || strings.HasPrefix(v.key, "x-") {
		return true
	}
	children := slices.AppendSeq(slices.Collect(v.fields()), v.items())
	return len(children) > 0 && !slices.ContainsFunc(children, func(child value) bool { return !child.node.Anchor })
}

func (r *reader) ownTopic(v value, omitted []string) {
	t := r.begin(ownLayout, v, v.get("name"))
	r.check(ownLayout, 1, v, "")
	t.counts(v.get("partitions"), v.get("replication_factor"))
	t.configs(v.get("configs"))
	t.describe(v.get("owner"), v.get("description"))
	t.labels(v.get("labels"), anyLabel)
	t.op.RemoveConfigs, t.op.RemoveLabels = t.texts("/remove_configs", v.get("remove_configs")), t.texts("/remove_labels", v.get("remove_labels"))
	t.op.Throttle = t.throttle(v.get("throttle"))
	t.current.omitsConfigs = slices.Contains(omitted, "configs") && !v.get("configs").present()
	t.current.omitsLabels = slices.Contains(omitted, "labels") && !v.get("labels").present()
	t.end()
}

// throttle takes a number, or a rate with a unit.
func (t *topic) throttle(v value) *int64 {
	if _, plain := topicconfig.Int(v.text()); plain || v.kind() != yamldoc.Scalar {
		return t.number("/throttle", v, math.MinInt64, math.MaxInt64)
	}
	if t.unrendered(v) {
		return nil
	}
	bytes, err := units.ParseRate(v.text())
	if err != nil {
		t.fault(problem.Invalid, v, "%s is in bytes a second: %s", v.label(), err)
		return nil
	}
	t.note("/throttle", v)
	return &bytes
}

func (r *reader) options(v value) {
	t, o := &topic{reader: r}, &r.Options
	text := func(v value, into *string) {
		switch {
		case !r.is(yamldoc.Scalar, v) || !t.storable(v):
		case *into != "" && *into != v.text():
			r.fault(problem.BadRequest, v, "%s is in two documents, with different values; keep one", v.key)
		default:
			*into = v.text()
		}
	}
	flag := func(v value, into *bool) {
		if v.present() && !v.says("true") && !v.says("false") {
			r.fault(problem.BadRequest, v, "%s cannot be %s; use true or false", v.key, problem.Quote(v.text()))
		}
		*into = *into || v.says("true")
	}
	text(v.get("reason"), &o.Reason)
	text(v.get("source"), &o.Source)
	text(v.get("wait"), &o.Wait)
	flag(v.get("dry_run"), &o.DryRun)
	flag(v.get("break_glass"), &o.BreakGlass)
	o.Override = append(o.Override, t.texts("", v.get("override"))...)
}
