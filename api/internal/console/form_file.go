package console

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// All that a form has been given is in its address, so Back, a reload and a copied tab show the same request.
const (
	previewParameter = "preview"
	// onceParameter is random. With the operations it makes the idempotency key, so one address files one change at most.
	onceParameter     = "once"
	overrideParameter = "override"
)

// longestAddress is within the 8 kB that proxies commonly take. The script has the same limit.
const longestAddress = 7000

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
		case v.query.Get(onceParameter) == "":
			return v.redirect(v.hereWith(onceParameter, rand.Text()))
		case len(f.Fields) > 0 && !v.query.Has(previewParameter):
			return v.showFields(f, http.StatusOK)
		case !f.check():
			return v.showFields(f, http.StatusUnprocessableEntity)
		}
		return v.preview(f, cmp.Or(v.query.Get("reason"), f.Reason), nil)
	}
}

func (v *visit) showFields(f *form, status int) error {
	return v.show("form", frame{Title: f.Title, Cluster: f.Cluster, Tab: f.Tab, Status: status}, struct {
		*form
		Action, Once, Reason string
	}{f, v.here(nil), v.query.Get(onceParameter), v.query.Get("reason")})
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

// sendForm takes both of a form's POSTs: its fields, and the button beside its plan.
// The fields are answered with the address of their plan. That takes no sign-in, so one that has ended loses nothing that was typed.
func sendForm(build formBuilder) page {
	return func(v *visit) error {
		if !v.r.PostForm.Has(previewParameter) {
			return signedIn(fileForm(build))(v)
		}
		if address := v.here(editedOnly(v.r.PostForm)); len(address) <= longestAddress {
			return v.redirect(address)
		}
		return signedIn(refuseLongForm(build))(v)
	}
}

func refuseLongForm(build formBuilder) page {
	return func(v *visit) error {
		f, err := build(v)
		if err != nil {
			return err
		}
		v.query = v.r.PostForm
		f.fill(v.query)
		f.Faults = append(f.Faults, "This is too much for one form. Shorten it, ask for it in parts, or send it to the API")
		return v.showFields(f, http.StatusRequestEntityTooLarge)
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
		shown := service.Shown{Digest: sent.Get("digest"), OrRisk: change.Risk(sent.Get("or_risk"))}
		filed, err := v.submit(f, wire.ChangeOptions{Reason: reason}, shown)
		if p := problem.As(err); p != nil && p.Status < http.StatusInternalServerError {
			return v.preview(f, reason, p)
		} else if err != nil {
			return err
		}
		switch {
		case filed.ID == nil: // there is nothing left to change
			return v.preview(f, reason, nil)
		case filed.Reason != reason:
			return v.redirect(v.path("changes", *filed.ID) + "?notice=" + filedBefore)
		case filed.Digest != shown.Digest:
			return v.redirect(v.path("changes", *filed.ID) + "?notice=" + planDiffers)
		}
		return v.redirect(v.path("changes", *filed.ID))
	}
}
