package plan

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// NeedsOf names the facts that planning these operations takes.
func NeedsOf(operations []change.Operation) resource.Needs {
	needs := resource.Needs{Planning: true}
	for _, op := range operations {
		needSubject(&needs, SubjectOf(op))
		if kind, known := table.All.Op(op.Op); known && kind.Needs != nil {
			kind.Needs(op, &needs)
		}
	}
	return needs.WithLogs(nil)
}

// NeedsToObserve names the facts that show whether these actions took effect.
func NeedsToObserve(actions []change.Action) resource.Needs {
	var needs resource.Needs
	for _, action := range actions {
		needSubject(&needs, resource.SubjectOf(action))
		if add := table.All.Step(action.Kind).NeedsToObserve; add != nil {
			add(action, &needs)
		}
	}
	return needs.WithLogs(nil)
}

// NeedsToRecheck names the facts that rechecking these actions takes.
func NeedsToRecheck(actions []change.Action) resource.Needs {
	needs := NeedsToObserve(actions)
	for _, action := range actions {
		if add := table.All.Step(action.Kind).NeedsToRecheck; add != nil {
			add(action, &needs)
		}
	}
	return needs.WithLogs(nil)
}

func needSubject(needs *resource.Needs, subject resource.Subject) {
	if owner, known := table.All.Type(subject.Ref.Type); known {
		owner.Needs(subject.Ref, needs)
	}
	if subject.Topic != "" && !subject.Ref.IsTopic() {
		needs.Topics = append(needs.Topics, subject.Topic)
	}
}
