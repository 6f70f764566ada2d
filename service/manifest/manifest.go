// Package manifest reads topic manifests (Topicgate's, Strimzi's, Confluent's, topicctl's and Jikkou's)
// into ensure operations, and writes topics out as one. It is pure: no context, clock or I/O.
//
// Topicgate's own format also gives grants, and Strimzi's KafkaUser create_acl operations. Only an ensure
// lists a topic: the one that a grant names may be another file's, or a prefix.
//
// Whatever looks like a topic ends as an operation, a warning or a fault. None is dropped in silence.
package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/textfile"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
	"github.com/topicgate/topicgate/service/rules"
)

// File is a manifest that has been read. Nothing may be filed from one with faults. Its operations
// are then those that can still be planned, so that the planner's faults are reported in the same answer.
type File struct {
	Operations []change.Operation
	Findings   []change.Finding
	Faults     []problem.Fault
	Options    Options
	// Notes are for the file's author alone. Unlike findings they are not stored, and widen no approver's rights.
	Notes []change.Finding

	places   [][]place // of each operation; the first is the topic itself
	readings []reading // of each operation
	shared   reading   // holds for them all
	unread   int       // the first line that may want something of a topic and gave no operation or field; 0 if there is none
}

// place is where a field of an operation was written.
type place struct {
	field   string // as the planner points at it, such as /configs/retention.ms
	pointer string // within its document
	line    int
}

// operationPointer starts the origin of an operation, whatever the format. Its index follows.
const operationPointer = "/topics/"

// Parse reads a manifest as it was saved.
func Parse(data []byte) *File { return parse(data, false) }

// ParseWithUsers is Parse, and also reads the ACLs of Strimzi's KafkaUsers.
func ParseWithUsers(data []byte) *File { return parse(data, true) }

func parse(data []byte, readsUsers bool) *File {
	r := &reader{
		File:          &File{},
		readsUsers:    readsUsers,
		configMaps:    map[string][]value{},
		assumedGroups: map[string]bool{},
	}
	text, err := textfile.Decode(data)
	if err != nil {
		r.fault(problem.UnreadableFile, value{}, "%s", err)
		return r.File
	}
	documents, flaws := yamldoc.Parse(text)
	flaws = r.sort(documents, flaws)
	// What the YAML parser makes of another language would only mislead.
	if len(flaws) > 0 || r.unknown {
		if fault, found := otherLanguage(text); found {
			return &File{Faults: []problem.Fault{fault}}
		}
	}
	if len(flaws) > 0 {
		return &File{Faults: syntaxFaults(text, flaws)}
	}
	for _, d := range r.declarations {
		d.read(r, d.resource)
	}
	if len(r.declarations) == 0 && len(r.Faults) == 0 {
		r.noTopics(text, documents)
	}
	r.finish()
	slices.SortStableFunc(r.Faults, func(a, b problem.Fault) int { return cmp.Compare(a.Line, b.Line) })
	return r.File
}

// ListsTopic reports whether one of a file's operations says what a topic should look like.
func ListsTopic(op change.Operation) bool { return op.Op == change.OpEnsure }

// Locate turns the planner's fault with one of the operations into one at the field's place in the file.
func (f *File) Locate(fault problem.Fault) problem.Fault {
	rest, ours := strings.CutPrefix(fault.Pointer, operationPointer)
	number, _, _ := strings.Cut(rest, "/")
	index, err := strconv.Atoi(number)
	if !ours || err != nil || index >= len(f.places) {
		return fault
	}
	field, nearest := rest[len(number):], f.places[index][0]
	for _, p := range f.places[index] {
		if len(p.field) >= len(nearest.field) && (field == p.field || strings.HasPrefix(field, p.field+"/")) {
			nearest = p
		}
	}
	fault.Pointer, fault.Line = nearest.pointer, nearest.line
	if fault.Kind == problem.Forbidden && index < len(f.Operations) && f.Operations[index].Op == change.OpCreateACL {
		fault.Detail = usersTakeAdmin
	}
	return fault
}

// AddLines gives each finding that has no line the one where its topic is named. For a finding on access, that is in a grant or a rule.
func (f *File) AddLines(findings []change.Finding) {
	lines := make(map[string]int, len(f.Operations))
	for _, op := range slices.Backward(f.Operations) {
		if ListsTopic(op) {
			lines[op.Topic] = op.Origin.Line
		}
	}
	access := accessLinesOf(f.Operations)
	for i, finding := range findings {
		line := lines[finding.Topic]
		if line == 0 || rules.IsOnAccess(finding.Code) {
			line = cmp.Or(access.of(finding), line)
		}
		findings[i].Line = cmp.Or(finding.Line, line)
	}
}
