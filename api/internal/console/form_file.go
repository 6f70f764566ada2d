package console

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// All that a form has been given is in its address, so Back, a reload and a copied tab show the same request.
const (
	previewParameter = "preview"
	// onceParameter is random. With the operations it makes the idempotency key, so one address files one change at most.
	onceParameter        = "once"
	overrideParameter    = "override"
	filedBeforeParameter = "filed_before"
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

// showForm shows the fields, or the plan once they are sent.
func showForm(build formBuilder) page {
	return func(v *visit) error {
		f, err := build(v)
		if err != nil {
			return err
		}
		f.fill(v.query)
		switch {
		case !v.mayRequest(f.Cluster): // the API would say so only once the fields are filled in
			return problem.Forbidden.New("you may look at %s, but not ask for changes there; ask an admin for the requester role", f.Cluster)
		case len(f.Fields) > 0 && !v.query.Has(previewParameter):
			return v.showFields(f, http.StatusOK)
		case v.query.Get(onceParameter) == "":
			return v.redirect(v.hereWith(onceParameter, rand.Text()))
		case !f.check():
			return v.showFields(f, http.StatusUnprocessableEntity)
		}
		return v.preview(f, cmp.Or(v.query.Get("reason"), f.Reason), nil)
	}
}

func (v *visit) showFields(f *form, status int) error {
	once := v.query.Get(onceParameter)
	if once == "" {
		once = rand.Text()
	}
	return v.show("form", frame{Title: f.Title, Cluster: f.Cluster, Tab: f.Tab, Status: status}, struct {
		*form
		Action, Once, Reason string
	}{f, v.here(nil), once, v.query.Get("reason")})
}

// submit sends the form's operations. If this address has filed them before, or their plan is open already, the answer is that change.
func (v *visit) submit(f *form, options wire.ChangeOptions, shown service.Shown) (wire.Change, error) {
	options.Override = v.query[overrideParameter]
	asked, err := json.Marshal([]any{v.query.Get(onceParameter), f.Cluster, f.operations, options.Override})
	if err != nil {
		return wire.Change{}, err
	}
	return createChange.ask(v, Request{
		Params: []string{f.Cluster},
		Body: struct {
			Operations []any `json:"operations"`
			wire.ChangeOptions
		}{wire.Array(f.operations), options},
		Key:   fmt.Sprintf("console-%x", sha256.Sum256(asked)),
		Shown: &shown,
	})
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
	switch p := problem.As(err); {
	case p != nil && p.Kind == problem.Blocked:
		v.addBlocks(content, p)
		status = p.Status
	case p != nil && p.Status < http.StatusInternalServerError && p.Kind != problem.ClusterNotFound:
		v.call.Explain(err)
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
	v.call.Explain(p)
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

// fileForm files the plan that the preview has shown.
func fileForm(build formBuilder) page {
	return func(v *visit) error {
		f, err := build(v)
		if err != nil {
			return err
		}
		f.fill(v.query)
		sent := v.r.PostForm
		if v.query.Get(onceParameter) == "" || sent.Get("digest") == "" {
			return problem.BadRequest.New("this form has shown no plan, so nothing was filed; open it again")
		}
		if !f.check() {
			return v.showFields(f, http.StatusUnprocessableEntity)
		}
		reason := tidy(sent.Get("reason"))
		filed, err := v.submit(f, wire.ChangeOptions{Reason: reason}, service.Shown{Digest: sent.Get("digest"), MayDiffer: sent.Has("may_differ")})
		if p := problem.As(err); p != nil && p.Status < http.StatusInternalServerError {
			return v.preview(f, reason, p)
		} else if err != nil {
			return err
		}
		switch {
		case filed.ID == nil: // there is nothing left to change
			return v.preview(f, reason, nil)
		case filed.Reason != reason:
			return v.redirect(v.path("changes", *filed.ID) + "?" + filedBeforeParameter)
		}
		return v.redirect(v.path("changes", *filed.ID))
	}
}
