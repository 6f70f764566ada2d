package console

import (
	"encoding/json"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/strictjson"
	"github.com/topicgate/topicgate/internal/wire"
)

// operationsForm takes any operations as the API does. A finding's fix and a connector's buttons lead to its plan.
func operationsForm(v *visit) (*form, error) {
	f, err := v.newForm("Request a change", "overview")
	if err != nil {
		return nil, err
	}
	if v.query.Get("from") == "connectors" {
		f.Tab = "connectors"
		f.Leave = link{Text: "Back to the connectors", To: v.path("clusters", f.Cluster, "connectors")}
	}
	f.Intro = "For what has no form of its own, such as a purge or a revoke."
	operations := f.add(field{
		Name:     "operations",
		Label:    "Operations",
		Lines:    true,
		Required: true,
		Hint:     `A JSON list, such as [{"op": "elect_leaders"}]. The API's docs have every operation.`,
	})
	f.read = func() {
		if operations.Value == "" {
			return
		}
		for _, fault := range strictjson.Decode(operations.Value, new([]wire.Operation)) {
			operations.fail(fault.Detail)
		}
		// They go on as they were typed. Written anew, an empty only_partitions would be left out, and so mean all.
		var typed []json.RawMessage
		if !f.Faulty() && json.Unmarshal([]byte(operations.Value), &typed) != nil {
			operations.fail("This is no JSON list")
		}
		for _, op := range typed {
			f.operations = append(f.operations, op)
		}
		f.blamed = map[string]*field{"/operations": operations}
	}
	return f, nil
}

func undoForm(v *visit) (*form, error) {
	done, err := getChange.get(v, nil, v.call.Param("id"))
	if err != nil {
		return nil, err
	}
	if !canBeUndone(done) {
		return nil, problem.Invalid.New("this change has nothing to undo: it has not ended, has written nothing, or cannot be reversed")
	}
	f := v.followUp(done, "Undo a change", "undo "+*done.ID, done.Undo)
	f.Intro = "An undo is a new change. It brings back no deleted record, takes away no partition, and deletes no topic."
	return f, nil
}

// againForm plans the operations of a change that came to nothing, for the cluster as it is now.
func againForm(v *visit) (*form, error) {
	ended, err := getChange.get(v, nil, v.call.Param("id"))
	if err != nil {
		return nil, err
	}
	if !canBeAskedAgain(ended) {
		return nil, problem.Invalid.New("this change is open, has written something, or came from a file, so it cannot simply be asked for again")
	}
	return v.followUp(ended, "Ask again", ended.Reason, ended.Operations), nil
}

func canBeUndone(c wire.Change) bool {
	return !change.State(c.State).Open() && len(c.Undo) > 0 && hasWritten(c)
}

// canBeAskedAgain leaves out what has been done in part, since a repeated shift or purge would do more than was meant.
// A change from a file is asked for again by its pipeline.
func canBeAskedAgain(c wire.Change) bool {
	return !change.State(c.State).Open() && !hasWritten(c) && c.Source == nil && len(c.Operations) > 0
}

// hasWritten takes a change that has failed for one that has, since a write without an answer may have been done.
func hasWritten(c wire.Change) bool {
	return c.State == string(change.Applied) || c.State == string(change.Failed) ||
		slices.ContainsFunc(c.Steps, func(step wire.Step) bool {
			return step.State == string(change.StepApplied) || orZero(step.Progress).Done > 0
		})
}

// followUp is a form that is only the plan of some operations of a change.
func (v *visit) followUp(c wire.Change, title, reason string, operations []wire.Operation) *form {
	f := &form{Title: title, Cluster: c.Cluster, Reason: reason, Leave: link{Text: "Back to the change", To: v.path("changes", *c.ID)}}
	f.read = func() {
		for _, op := range operations {
			f.ask(op)
		}
	}
	return f
}
