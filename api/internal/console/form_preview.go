package console

import (
	"net/http"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

type previewPage struct {
	Form   *form
	Change wire.Change
	Plan   planView
	Edit   string // leads back to the fields

	Action    string
	Button    string
	Awaited   []string
	Reason    *field
	MayDiffer bool
	Trouble   string

	Blocks   []findingRow
	Override string // leads to the same request with its blocks overridden
	Filed    string // leads to the change that this address has filed
	Again    string
}

// preview shows the plan, with the button that files it. refused is why the last press of that filed nothing.
func (v *visit) preview(f *form, reason string, refused *problem.Problem) error {
	// An override is planned only with a reason, which the person gives on this page.
	planned, err := v.submit(f, wire.ChangeOptions{DryRun: true, Reason: "a preview"}, service.Shown{})
	content := &previewPage{Form: f, Change: planned, Action: v.here(v.query), Reason: v.reasonField(reason)}
	if len(f.Fields) > 0 {
		content.Edit = v.hereWith(previewParameter, "", overrideParameter, "")
	}
	status := http.StatusOK
	p := problem.As(err)
	if p != nil {
		p, _ = v.call.Explain(err) // for the log
	}
	switch {
	case p != nil && p.Kind == problem.Blocked:
		v.addBlocks(content, p)
		status = p.Status
	case p != nil && p.Status < http.StatusInternalServerError && p.Kind != problem.ClusterNotFound:
		f.showRefusal(p)
		return v.showFields(f, p.Status)
	case err != nil:
		return err
	case planned.ID != nil:
		content.Filed = v.path("changes", *planned.ID)
		if !change.State(planned.State).Open() {
			content.Again = v.hereWith(onceParameter, "")
		}
	default:
		v.addPlan(content)
	}
	if refused != nil && err == nil {
		status = refused.Status
		content.showRefusal(refused)
	}
	return v.show("preview", frame{Title: f.Title, Cluster: f.Cluster, Tab: f.Tab, Status: status}, content)
}

func (v *visit) reasonField(reason string) *field {
	f := &field{Name: "reason", Label: "Reason", Hint: "For the approver and the history.", Lines: true, Value: reason}
	if v.query.Has(overrideParameter) {
		f.Required = true
		f.Hint = "Say why the guard does not apply."
	}
	return f
}

func (v *visit) addPlan(content *previewPage) {
	planned := content.Change
	content.Plan = v.planView(planned)
	content.Awaited = awaited(planned.Awaiting)
	switch {
	case planned.State == string(change.Unchanged):
	case len(planned.Awaiting) == 0:
		content.Button = "File and apply"
	default:
		content.Button = "File for approval"
	}
}

func (v *visit) addBlocks(content *previewPage, p *problem.Problem) {
	shown := p.Blocks[:min(len(p.Blocks), findingsPerPage)]
	content.Blocks = v.findingRowsOf(content.Form.Cluster, wire.FromFindings(shown), false)
	if len(shown) == 0 {
		content.Trouble = p.Detail
	}
	// Nobody overrides a block that they have not been shown.
	if len(shown) == 0 || slices.ContainsFunc(p.Blocks, func(f change.Finding) bool { return f.Final }) {
		return
	}
	query := v.r.URL.Query()
	for _, block := range shown {
		query.Add(overrideParameter, block.Key())
	}
	content.Override = v.here(query)
}

func (content *previewPage) showRefusal(p *problem.Problem) {
	content.Trouble = p.Detail
	content.MayDiffer = p.Kind == problem.DigestMismatch
	for _, fault := range p.Faults {
		if fault.Parameter == "reason" {
			content.Reason.fail(fault.Detail)
		}
	}
}
