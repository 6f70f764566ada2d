package manifest

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// With exact=true, what a file leaves out is removed. So "left out" must be told from "written, but not read":
// this file notes, for each topic, whether all that its author wrote has been understood.

const notExact = "manifest-not-exact"

// omittedKey is where an export names the fields that it was asked to omit. Any release skips a key that starts with x-.
const omittedKey = "x-omitted"

// reading is how fully one topic was read.
type reading struct {
	doubt        int      // the first line that may hold configs or labels and gave none; 0 if there is none
	omitsConfigs bool     // the file is an export that says nothing about configs
	omitsLabels  bool     // or about labels
	noLabels     bool     // it is in another tool's format, and has no label of a person's
	unreadLabels []string // the keys of labels that are skipped
}

// doubt notes a place that may have been meant to hold configs or labels.
func (r *reader) doubt(at value) {
	if r.current.doubt == 0 {
		r.current.doubt = max(at.line, 1)
	}
}

// doubtIfEmpty notes a key with nothing under it, which is also what an unset variable or a slip in indentation leaves.
func (r *reader) doubtIfEmpty(v value) {
	if v.present() && v.kind() == yamldoc.Null {
		r.doubt(v)
	}
}

// doubtIfConfigs notes configs that have slipped into a mapping whose other keys are free.
func (r *reader) doubtIfConfigs(mapping value) {
	for field := range mapping.fields() {
		if topicconfig.Known(field.key) || field.kind() == yamldoc.Mapping && slices.Contains([]string{"config", "configs", "labels"}, field.key) {
			r.doubt(field)
		}
	}
}

// shareDoubt makes a doubt that arises in check hold for every topic of the file, as one in a list's own fields does.
func (r *reader) shareDoubt(check func()) {
	r.current = reading{}
	check()
	r.shared = r.shared.and(r.current)
}

// and joins two readings of one topic. The more careful one wins.
func (a reading) and(b reading) reading {
	if a.doubt == 0 {
		a.doubt = b.doubt
	}
	a.omitsConfigs = a.omitsConfigs || b.omitsConfigs
	a.omitsLabels = a.omitsLabels || b.omitsLabels
	a.noLabels = a.noLabels || b.noLabels
	a.unreadLabels = slices.Concat(a.unreadLabels, b.unreadLabels)
	return a
}

// Exactness is what exact=true may remove from one topic.
type Exactness struct {
	cluster.Exact
	// OwnLabels is set in place of Labels: only those go that this file has set before.
	OwnLabels bool
	// Doubt is the line that could not be read as its author may have meant it, or 0. With one, nothing may be removed.
	Doubt int
}

// Exactness returns that of each topic, by name.
func (f *File) Exactness() map[string]Exactness {
	readings := make(map[string]reading, len(f.Operations))
	for i, op := range f.Operations {
		if ListsTopic(op) {
			readings[op.Topic] = readings[op.Topic].and(f.readings[i])
		}
	}
	byTopic := make(map[string]Exactness, len(readings))
	for name, own := range readings {
		all := own.and(f.shared)
		slices.Sort(all.unreadLabels)
		exactness := Exactness{Doubt: all.doubt}
		if all.doubt == 0 {
			exactness.OwnLabels = !all.omitsLabels && all.noLabels
			exactness.Exact = cluster.Exact{
				Configs:      !all.omitsConfigs,
				Labels:       !all.omitsLabels && !all.noLabels,
				UnreadLabels: slices.Compact(all.unreadLabels),
			}
		}
		byTopic[name] = exactness
	}
	return byTopic
}

// NotExact is the warning on a topic that keeps fields because of a doubt.
func NotExact(topic string, doubt int, kept string) change.Finding {
	return change.Finding{
		Code:     notExact,
		Severity: change.Warning,
		Topic:    topic,
		Line:     doubt,
		Message:  "This line is empty or was not read, so the file may say less than was meant. Despite exact=true, the topic keeps " + kept + ".",
		Remedy:   "Correct the line or delete it. Write {} for configs or labels that are meant to be empty.",
	}
}
