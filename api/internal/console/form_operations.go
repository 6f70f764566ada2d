package console

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/strictjson"
)

// operationsForm takes any operations as the API does. A finding's fix and a connector's buttons lead to its plan.
func operationsForm(v *visit) (*form, error) {
	f, err := v.newForm("Request a change", "overview")
	if err != nil {
		return nil, err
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
		for _, fault := range strictjson.Decode(operations.Value, &f.operations) {
			operations.fail(fault.Detail)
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
	if change.State(done.State).Open() || len(done.Undo) == 0 || !hasWritten(done) {
		return nil, problem.Invalid.New("this change has nothing to undo: it has not ended, has written nothing, or cannot be reversed")
	}
	if !v.query.Has("reason") {
		v.query.Set("reason", "undo "+*done.ID)
	}
	f := &form{
		Title:   "Undo a change",
		Intro:   "An undo is a new change. It brings back no deleted record, takes away no partition, and deletes no topic.",
		Cluster: done.Cluster,
		Leave:   link{Text: "Back to the change", To: v.path("changes", *done.ID)},
	}
	f.read = func() { f.operations = done.Undo }
	return f, nil
}
