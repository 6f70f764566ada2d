package manifest

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
	"github.com/topicgate/topicgate/service/plan"
)

// The codes of the findings on a manifest.
const (
	fieldIgnored    = "manifest-field-ignored"
	resourceSkipped = "manifest-resource-skipped"
	clustersMixed   = "manifest-clusters-mixed"
	placeholderKept = "manifest-placeholder"
	topicPaused     = "manifest-topic-paused"
	layoutAssumed   = "manifest-layout-assumed"
)

// maxWarnings is how many findings of one code are listed. The rest are counted.
const maxWarnings = 200

type reader struct {
	*File
	readsUsers    bool
	declarations  []declaration
	unknown       bool               // a document is in no known format
	assumedGroups map[string]bool    // the unknown API groups that were read as Strimzi's
	configMaps    map[string][]value // the data of Jikkou's, by name
	borrowed      int                // configs taken from those so far
	cluster       string             // the first that a topic names
	mixed         bool
	full          bool
	warnings      map[string]int
	current       reading // of the topic being read
}

// add keeps an operation that has been read. The first of its places is its own.
func (r *reader) add(op change.Operation, places []place, how reading) {
	switch {
	case r.full:
	case len(r.Operations) == plan.MaxOperations:
		r.Faults = append(r.Faults, problem.Fault{
			Kind:   problem.Invalid,
			Line:   places[0].line,
			Detail: fmt.Sprintf("the file has more than %d topics, grants and ACLs, the most that a change holds; split it", plan.MaxOperations),
		})
		r.full = true
		r.Operations = nil
	default:
		op.Origin.Pointer = operationPointer + strconv.Itoa(len(r.Operations))
		op.Origin.Line = places[0].line
		r.Operations = append(r.Operations, op)
		r.places = append(r.places, places)
		r.readings = append(r.readings, how)
	}
}

func (r *reader) fault(kind problem.Kind, at value, format string, args ...any) {
	if len(r.Faults) < problem.MaxFaults {
		r.Faults = append(r.Faults, problem.Fault{Kind: kind, Pointer: at.pointer, Line: at.line, Detail: fmt.Sprintf(format, args...)})
	}
}

func (r *reader) warn(code, topic string, at value, message, remedy string) {
	if r.warnings == nil {
		r.warnings = map[string]int{}
	}
	if r.warnings[code]++; r.warnings[code] <= maxWarnings {
		r.Findings = append(r.Findings, change.Finding{Code: code, Severity: change.Warning, Topic: topic, Line: at.line, Message: message, Remedy: remedy})
	}
}

// finish says how many warnings were not listed.
func (r *reader) finish() {
	for _, code := range []string{fieldIgnored, resourceSkipped, placeholderKept, topicPaused, layoutAssumed} {
		if more := r.warnings[code] - maxWarnings; more > 0 {
			r.Findings = append(r.Findings, change.Finding{
				Code: code, Severity: change.Warning, Message: fmt.Sprintf("%d more of these are not listed.", more), Remedy: "Deal with those that are, and post the file again.",
			})
		}
	}
}

// layout is the fields that a format has, by the mapping that holds them.
type layout struct {
	strict  bool // what is not understood is a fault, and not a warning
	configs string
	holders []holder
}

type holder struct {
	name   string
	fields []string
}

// check reports the fields of a mapping that its holder, the i-th of the layout, does not have.
func (r *reader) check(l layout, i int, mapping value, topic string) {
	for field := range mapping.fields() {
		if !slices.Contains(l.holders[i].fields, field.key) {
			r.stray(l, i, field, topic)
		}
	}
}

func (r *reader) stray(l layout, i int, field value, topic string) {
	r.doubt(field)
	r.passOver(field)
	switch {
	case field.key == "dry_run": // overlooking it would file the change
		r.fault(problem.UnknownField, field, "dry_run has no effect here; put dry_run=true in the query")
	case l.strict && (field.key == "exact" || field.key == "fail_on"):
		r.fault(problem.UnknownField, field, "%s has no effect here; put it in the query", field.key)
	case l.strict && len(r.Faults) < problem.MaxFaults:
		r.fault(problem.UnknownField, field, "there is no field %s %s; %s", problem.Quote(field.key), l.holders[i].name, l.hint(i, field.key))
	case l.strict:
	case r.warnings[fieldIgnored] >= maxWarnings:
		r.warnings[fieldIgnored]++
	default:
		r.warn(fieldIgnored, topic, field, fmt.Sprintf("There is no field %s %s, so it is ignored.", problem.Quote(field.key), l.holders[i].name), sentence(l.hint(i, field.key)))
	}
}

// synonyms are what the formats call the same thing.
var synonyms = [][]string{
	{"replication_factor", "replicationFactor", "replicas"},
	{"partitions", "partitionCount"},
	{"configs", "config", "settings"},
	{"name", "topicName", "topic"},
}

func (l layout) hint(i int, key string) string {
	if topicconfig.Known(key) {
		return "it is a topic config, so move it under " + l.configs
	}
	for _, names := range synonyms {
		own := slices.IndexFunc(names, func(name string) bool { return slices.Contains(l.holders[i].fields, name) })
		if own >= 0 && slices.Contains(names, key) {
			return fmt.Sprintf("did you mean %q?", names[own])
		}
	}
	for _, other := range l.holders {
		if slices.Contains(other.fields, key) {
			return "it belongs " + other.name + ", so move it there"
		}
	}
	return suggest.Hint(key, l.holders[i].fields)
}

var kindNames = map[yamldoc.Kind]string{yamldoc.Null: "empty", yamldoc.Scalar: "a single value", yamldoc.List: "a list", yamldoc.Mapping: "a mapping of keys to values"}

// is reports whether a value is there and of this kind. One of another kind, unless empty, is a fault.
func (r *reader) is(kind yamldoc.Kind, v value) bool {
	if v.kind() != kind && v.kind() != yamldoc.Null && !r.unrendered(v) {
		r.fault(problem.Invalid, v, "%s must be %s, but is %s; check its indentation and punctuation", v.label(), kindNames[kind], kindNames[v.kind()])
	}
	return v.kind() == kind
}
