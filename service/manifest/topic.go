package manifest

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// topic is an operation being read, in any format.
type topic struct {
	*reader
	strict bool
	op     change.Operation
	places []place
}

// begin starts on the topic that v declares. Without a name its fields are still checked.
func (r *reader) begin(l layout, v, name value) *topic {
	r.current = reading{noLabels: !l.strict} // other tools' files often leave labels to someone else
	t := &topic{reader: r, strict: l.strict, op: change.Operation{Op: change.OpEnsure}}
	t.places = append(make([]place, 0, 8), place{"", v.pointer, name.line}, place{"/name", name.pointer, name.line})
	switch {
	case name.kind() == yamldoc.Null || name.kind() == yamldoc.Scalar && name.text() == "":
		r.fault(problem.Invalid, name, "this topic has no name; give it one under %s", name.label())
	case r.is(yamldoc.Scalar, name) && !r.unrendered(name):
		t.op.Topic = name.text()
	}
	return t
}

func (t *topic) end() {
	if t.op.Topic != "" {
		t.op.Origin.NameField = "name"
		t.add(t.op, t.places, t.current)
	}
}

// subject is the topic of a finding: none, if the name is not fit to be shown.
func (t *topic) subject() string {
	if cluster.CheckName(t.op.Topic) != nil {
		return ""
	}
	return t.op.Topic
}

func (t *topic) note(field string, v value) {
	t.places = append(t.places, place{field, v.pointer, v.line})
}

// empty reports a key with no value. That is what an unset variable leaves behind, so it must not pass unseen.
func (t *topic) empty(v value, wayOut string) {
	t.doubt(v)
	t.passOver(v)
	if t.strict {
		t.fault(problem.Invalid, v, "%s is empty; %s", v.label(), wayOut)
	} else {
		t.warn(fieldIgnored, t.subject(), v, v.label()+" is empty, so it is ignored.", sentence(wayOut))
	}
}

// number is nil for a value that is absent or at fault.
func (t *topic) number(field string, v value, lowest, highest int64) *int64 {
	switch {
	case !v.present():
	case v.kind() == yamldoc.Null:
		t.empty(v, "give a number, or leave it out")
	case t.is(yamldoc.Scalar, v) && !t.unrendered(v):
		if n, ok := topicconfig.Int(v.text()); ok && n >= lowest && n <= highest {
			t.note(field, v)
			return &n
		}
		t.fault(problem.Invalid, v, "%s cannot be %s; give a whole number within range, in digits alone", v.label(), problem.Quote(v.text()))
	}
	return nil
}

func (t *topic) counts(partitions, replicas value) {
	if n := t.number("/partitions", partitions, math.MinInt32, math.MaxInt32); n != nil {
		t.op.Partitions = new(int32(*n))
	}
	if n := t.number("/replication_factor", replicas, math.MinInt32, math.MaxInt32); n != nil {
		t.op.ReplicationFactor = new(int32(*n))
	}
}

// storable reports whether Postgres can hold a value and its key. An escape in quotes can yield a NUL.
func (r *reader) storable(v value) bool {
	if strings.ContainsRune(v.key, 0) || strings.ContainsRune(v.text(), 0) {
		r.fault(problem.Invalid, v, "%s holds a NUL character; remove it", v.label())
		return false
	}
	return true
}

// freeText may hold anything, so a placeholder in it is only pointed out.
func (t *topic) freeText(field string, v value) *string {
	if !t.is(yamldoc.Scalar, v) || !t.storable(v) {
		return nil
	}
	if hasPlaceholder(v.text()) {
		t.warn(placeholderKept, t.subject(), v, v.label()+" looks like a placeholder, and is stored as it is written.", "If the file is a template, render it first.")
	}
	t.note(field, v)
	return new(v.text())
}

func (t *topic) describe(owner, description value) {
	if owner.present() && owner.kind() == yamldoc.Null {
		t.passOver(owner)
		t.warn(fieldIgnored, t.subject(), owner, owner.label()+" is empty, so it is ignored.", `Name the owner, write "" to remove it, or leave it out.`)
	}
	if !t.unrendered(owner) {
		t.op.Owner = t.freeText("/owner", owner)
	}
	t.op.Description = t.freeText("/description", description)
}

// labels reads those that keep accepts.
func (t *topic) labels(v value, keep func(key string) bool) {
	t.doubtIfEmpty(v)
	if !t.is(yamldoc.Mapping, v) {
		return
	}
	t.note("/labels", v)
	if len(v.node.Fields) == 0 {
		t.current.noLabels = false
	}
	t.doubtIfConfigs(v)
	for label := range v.fields() {
		if !keep(label.key) {
			t.current.unreadLabels = append(t.current.unreadLabels, label.key)
			continue
		}
		t.current.noLabels = false
		text := t.freeText(problem.Pointer("/labels", label.key), label)
		if label.kind() == yamldoc.Null {
			t.empty(label, `give the label a value, if only ""`)
		}
		if text != nil && t.op.Labels == nil {
			t.op.Labels = map[string]string{label.key: *text}
		} else if text != nil {
			t.op.Labels[label.key] = *text
		}
	}
}

func anyLabel(string) bool { return true }

// texts reads a list of names. A single one may stand alone.
func (t *topic) texts(field string, v value) (texts []string) {
	if v.kind() == yamldoc.Scalar {
		v.node = &yamldoc.Node{Kind: yamldoc.List, Items: []*yamldoc.Node{v.node}}
	}
	if !t.is(yamldoc.List, v) {
		return nil
	}
	t.note(field, v)
	for item := range v.items() {
		if t.is(yamldoc.Scalar, item) && t.storable(item) && !t.unrendered(item) {
			t.note(field+"/"+strconv.Itoa(len(texts)), item)
			texts = append(texts, item.text())
		}
	}
	return texts
}

// meantFor notes the cluster that another tool would apply the topic to.
func (t *topic) meantFor(v value) {
	switch name := v.text(); {
	case name == "" || t.mixed:
	case t.cluster == "":
		t.cluster = name
	case name != t.cluster:
		t.mixed = true
		t.warn(clustersMixed, t.subject(), v, fmt.Sprintf("The file has topics for the clusters %s and %s, and all are planned on this one.", problem.Quote(t.cluster), problem.Quote(name)),
			"Post each cluster's topics separately.")
	}
}
