package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/topicgate/topicgate/api/internal/console"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// routeConsole serves the pages. They get all that they show and do from the API's own handlers, through pageCall.
func (s *Server) routeConsole(r chi.Router) {
	for _, route := range console.New(s.SignIns, s.Addresses.PublicURL).Routes() {
		r.Method(route.Method, route.Path, s.open(func(c *call) error {
			return route.Serve(c.w, c.r, pageCall{server: s, call: c})
		}))
	}
}

// wantsPage reports whether a person's browser is asking, and there is a console to send it to.
func (c *call) wantsPage() bool {
	return c.addresses.Console && weightOf(c.r.Header.Get("Accept"), "text/html") > 0
}

// redirectToChangePage answers a browser that has opened a change's address in the API, to which it can send no token.
func (c *call) redirectToChangePage() (redirected bool) {
	if c.r.Header.Get("Authorization") != "" || !c.wantsPage() || routeOf(c.r) != "GET "+prefix+"/changes/{id}" {
		return false
	}
	c.limits.anonymous.holdIfOver(c.w, c.r)
	http.Redirect(c.w, c.r, c.addresses.basePath()+console.ChangePath(c.path("id")), http.StatusSeeOther)
	return true
}

// pageCall is the API as one request for a page sees it.
type pageCall struct {
	server *Server
	call   *call
}

func (p pageCall) Param(name string) string { return p.call.path(name) }

func (p pageCall) PublicURL() string { return p.call.addresses.PublicURL }

func (p pageCall) HoldAnonymous() { p.call.limits.anonymous.holdIfOver(p.call.w, p.call.r) }

func (p pageCall) Enter(caller access.Caller) error { return p.call.enter(caller) }

func (p pageCall) Explain(err error) (_ *problem.Problem, requestID string) {
	return p.call.explain(err), p.call.trace.id
}

func (p pageCall) Send(status int, contentType string, body []byte) error {
	return p.call.send(status, contentType, body)
}

func (p pageCall) Ask(request console.Request) (answer any, _ error) {
	inner, h, err := p.innerCall(request)
	if err != nil {
		return nil, err
	}
	defer func() { inner.leaveSlot() }()
	inner.w = unsentHeaders{ResponseWriter: inner.w, header: http.Header{}}
	inner.keep = func(kept any) { answer = kept }
	err = h(inner)
	return answer, err
}

func (p pageCall) Download(request console.Request) error {
	inner, h, err := p.innerCall(request)
	if err != nil {
		return err
	}
	return inner.serveCSV(h)
}

// innerCall makes the call that the same person would have made to the API.
func (p pageCall) innerCall(request console.Request) (*call, handler, error) {
	h := p.server.handlers[request.Route]
	if h == nil {
		return nil, nil, fmt.Errorf("the API has no route %s", request.Route)
	}
	method, pattern, _ := strings.Cut(request.Route, " ")
	route, path := fillPattern(prefix+pattern, request.Params)
	r := p.call.r.WithContext(context.WithValue(p.call.ctx, chi.RouteCtxKey, route))
	r.Method = method
	r.URL = &url.URL{Path: path}
	r.Header = http.Header{"Idempotency-Key": {request.Key}}
	if request.Body != nil {
		body, err := json.Marshal(request.Body)
		if err != nil {
			return nil, nil, err
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.ContentLength = int64(len(body))
	}
	inner := *p.call
	inner.r = r
	inner.query = &query{values: request.Query, now: time.Now()}
	if request.Whole {
		inner.query.pageSize = math.MaxInt32
	}
	inner.asText = false
	inner.shown = request.Shown
	return &inner, h, inner.checkPath()
}

// fillPattern gives a route's parameters their values, in order, as the router would have.
func fillPattern(pattern string, values []string) (_ *chi.Context, path string) {
	route := chi.NewRouteContext()
	route.RoutePatterns = []string{pattern}
	parts := strings.Split(pattern, "/")
	for i, part := range parts {
		if strings.HasPrefix(part, "{") {
			parts[i] = values[len(route.URLParams.Keys)]
			route.URLParams.Add(strings.Trim(part, "{}"), parts[i])
		}
	}
	return route, strings.Join(parts, "/")
}

// unsentHeaders keeps what a handler says of its JSON, such as Location, off the page's reply.
type unsentHeaders struct {
	http.ResponseWriter
	header http.Header
}

func (u unsentHeaders) Header() http.Header { return u.header }
