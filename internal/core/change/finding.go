package change

import (
	"cmp"
	"slices"
)

// Severity says how bad a finding is.
type Severity string

// The severities.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Error    Severity = "error"
	Critical Severity = "critical"
)

// Severities lists the severities, mildest first.
var Severities = []Severity{Info, Warning, Error, Critical}

// Rank orders severities; that of no severity is the lowest.
func (s Severity) Rank() int { return slices.Index(Severities, s) }

// Blocks reports whether a plan that brings a finding this bad is refused.
func (s Severity) Blocks() bool { return s.Rank() >= Error.Rank() }

// Finding is something wrong with a topic or another resource, or that a plan would make wrong.
type Finding struct {
	Code     string      `json:"code"`
	Severity Severity    `json:"severity"`
	Topic    string      `json:"topic,omitempty"` // empty: the cluster as a whole, or Resource
	Message  string      `json:"message"`
	Remedy   string      `json:"remedy"`
	Fix      []Operation `json:"fix,omitempty"`
	Line     int         `json:"line,omitempty"` // in the file that was sent
	// Final marks a block that no override lifts.
	Final bool `json:"final,omitempty"`
	// Resource is set for a finding on anything but a topic. Read it with Ref.
	Resource *Ref `json:"resource,omitempty"`
	// Unannounced marks an open finding that had no message in chat, so that its end gets none either.
	Unannounced bool `json:"unannounced,omitempty"`
}

// Key is "code:topic", by which an override names the finding. For another resource it is
// "code:type/parent/name", so that an override lifts the block on that one alone. No topic has a '/' in its name.
func (f Finding) Key() string {
	if r := f.Resource; r != nil {
		return f.Code + ":" + string(r.Type) + "/" + r.Parent + "/" + r.Name
	}
	return f.Code + ":" + f.Topic
}

// CompareFindings orders findings worst first, then by topic, code and resource.
func CompareFindings(a, b Finding) int {
	order := cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Code, b.Code))
	if order != 0 {
		return order
	}
	x, y := a.Ref(), b.Ref()
	return cmp.Or(cmp.Compare(x.Type, y.Type), cmp.Compare(x.Parent, y.Parent), cmp.Compare(x.Name, y.Name))
}
