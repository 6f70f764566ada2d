package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
)

// accessLines finds the grant or the rule that a finding comes from.
type accessLines struct {
	entries *acl.Set
	lines   map[acl.Entry]int
	// workers holds the grants to Connect workers, whose entries the file does not show.
	workers []asker
}

// asker is a line that asks for something for a principal.
type asker struct {
	line      int
	principal string
}

func accessLinesOf(operations []change.Operation) accessLines {
	a := accessLines{lines: map[acl.Entry]int{}}
	for _, op := range slices.Backward(operations) { // so that the first line stays
		switch {
		case op.Access == nil:
		case op.Access.ACL != nil:
			a.lines[*op.Access.ACL] = op.Origin.Line
		case op.Access.As == acl.ConnectWorker:
			a.workers = append(a.workers, asker{op.Origin.Line, op.Access.Principal})
		case len(op.Access.Reads)+len(op.Access.Writes) <= mostTopicsOfGrant:
			for _, entry := range op.Grant().Entries(acl.Worker{}) {
				a.lines[entry] = op.Origin.Line
			}
		}
	}
	a.entries = acl.NewSet(slices.Collect(maps.Keys(a.lines)))
	return a
}

// mostTopicsOfGrant is above what the planner takes. It bounds the work on a grant that is refused anyway.
const mostTopicsOfGrant = 1000

// of returns the first line with an entry on the finding's resource, or 0. One whose principal the finding names goes first.
func (a accessLines) of(finding change.Finding) int {
	on := acl.Written(acl.Topic, finding.Topic)
	if ref := finding.Resource; ref != nil {
		on = acl.Written(acl.ResourceType(ref.Type), ref.Name)
	} else if finding.Topic == "" {
		return 0
	}
	var askers []asker
	for _, entry := range a.entries.Covering(on) {
		askers = append(askers, asker{a.lines[entry], entry.Principal})
	}
	isNamed := func(each asker) bool { return strings.Contains(finding.Message, " "+each.principal+" ") }
	for _, those := range [][]asker{only(askers, isNamed), only(a.workers, isNamed), askers} {
		if len(those) > 0 {
			return slices.MinFunc(those, func(x, y asker) int { return x.line - y.line }).line
		}
	}
	return 0
}

func only(askers []asker, keep func(asker) bool) []asker {
	return slices.DeleteFunc(slices.Clone(askers), func(each asker) bool { return !keep(each) })
}
