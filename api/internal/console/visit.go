package console

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// largestForm is far above what a person types. A token of a provider is a few kilobytes.
const largestForm = 256 << 10

// visit is one request for a page.
type visit struct {
	*Console
	call   Call
	w      http.ResponseWriter
	r      *http.Request
	query  url.Values
	caller access.Caller // with no subject until someone is signed in
}

// page answers a visit, or returns the problem to answer it with.
type page func(*visit) error

func (c *Console) serve(p page) func(http.ResponseWriter, *http.Request, Call) error {
	return func(w http.ResponseWriter, r *http.Request, call Call) error {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Frame-Options", "DENY")
		header.Set("Referrer-Policy", "same-origin") // with none, a browser would leave our own origin out of a POST
		header.Set("Cache-Control", "no-store")
		v := &visit{Console: c, call: call, w: w, r: r, query: r.URL.Query()}
		err := v.readForm()
		if err == nil {
			err = p(v)
		}
		if err != nil {
			return v.showProblem(err)
		}
		return nil
	}
}

func (v *visit) readForm() error {
	if v.r.Method != http.MethodPost {
		return nil
	}
	if v.origins.Check(v.r) != nil {
		v.call.HoldAnonymous()
		return problem.Forbidden.New("this form came from another site, so nothing was done; open the page here, and send it from there")
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, largestForm)
	err := v.r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return problem.TooLarge.New("the form holds more than %d KiB, so nothing was done; go back and shorten it", largestForm>>10)
	} else if err != nil {
		return problem.BadRequest.New("the form could not be read, so nothing was done; go back and send it again").Because(err)
	}
	return nil
}

func anonymous(p page) page {
	return func(v *visit) error {
		v.call.HoldAnonymous()
		return p(v)
	}
}

// signedIn sends anyone else to sign in, and from there back to this page.
func signedIn(p page) page {
	return func(v *visit) error {
		caller, err := v.whoIsSignedIn()
		if problem.Unauthenticated.Is(err) {
			v.call.HoldAnonymous()
			back := url.Values{"next": {v.here(v.query)}}
			if v.r.Method == http.MethodPost {
				back.Set("unsent", "true")
			}
			return v.redirect(withQuery(v.path("login"), back))
		}
		if err != nil {
			return err
		}
		v.caller = caller
		if err := v.call.Enter(caller); err != nil {
			return err
		}
		return p(v)
	}
}

func (v *visit) redirect(address string) error {
	v.w.Header().Set("Location", address)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

func (v *visit) cluster() string { return v.call.Param("cluster") }

// mayRequest says whether to offer buttons that ask for changes. The API decides on each request.
func (v *visit) mayRequest(cluster string) bool {
	return !v.caller.Scope(access.Requester, cluster).Empty()
}

// filters returns those parameters of the page that the API's list takes. A form also sends its empty fields, which filter nothing.
func (v *visit) filters(names ...string) url.Values {
	filters := url.Values{}
	for _, name := range names {
		for _, value := range v.query[name] {
			if value != "" {
				filters.Add(name, value)
			}
		}
	}
	return filters
}
