// Package console is the pages under /ui: HTML made on the server, which works without script.
//
// A page is a view of the API's published types. It gets them from the API's own handlers, called in this process
// as the person who is signed in. So a page has that person's rights and the API's checks, and no rule of its own.
//
//   - A GET changes nothing, apart from signing in. A form shows its plan on a GET, and files it on a POST.
//   - A POST from another origin is refused. One that succeeds ends in a redirect, and repeating it does nothing more.
//   - All text goes through html/template. The content policy allows no inline script or style, and no frame.
package console

import (
	"net/http"
	"net/url"

	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service"
)

// Call is one request for a page, with the API behind it.
type Call interface {
	// Param returns a parameter of the page's path, decoded.
	Param(name string) string
	// PublicURL is the service's address as the browser sees it.
	PublicURL() string
	// HoldAnonymous counts the request among those with no valid credential, and holds it while they are over their limit.
	HoldAnonymous()
	// Enter names the caller of all that follows. It fails if they are over their rate limit.
	Enter(access.Caller) error
	// Ask runs a route of the API, and returns its answer unsent.
	Ask(Request) (any, error)
	// Download sends a list of the API as CSV.
	Download(Request) error
	// Explain notes an error for the log, and returns what may be said of it.
	Explain(error) (_ *problem.Problem, requestID string)
	Send(status int, contentType string, body []byte) error
}

// Request is a call to the API.
type Request struct {
	Route  string   // such as "GET /changes/{id}"
	Params []string // for the route's parameters, in order
	Query  url.Values
	Body   any
	Whole  bool // a list in memory comes without pages
	// Key and Shown are a form's: its idempotency key, and the plan that it has shown.
	Key   string
	Shown *service.Shown
}

// Console holds what the pages share.
type Console struct {
	signIns   *auth.SignIns
	root      string // the path of /ui as the browser sees it
	origins   *http.CrossOriginProtection
	templates templates

	menus       rowCache[menus]
	filterForms rowCache[string]
	topicHeads  rowCache[topicsHead]
	brokerRows  rowCache[brokerRow]
	pictures    rowCache[connectPicture]
	topicRows   rowCache[topicRow]
	groupRows   rowCache[groupRow]
	findingRows rowCache[findingRow]
}

// New returns the console. publicURL is that of the config, and may be empty.
func New(signIns *auth.SignIns, publicURL string) *Console {
	c := &Console{signIns: signIns, root: "/ui", origins: http.NewCrossOriginProtection()}
	if public, err := url.Parse(publicURL); err == nil && public.Host != "" {
		c.root = public.EscapedPath() + c.root
		// Behind a proxy that rewrites Host, nothing else tells that an older browser's Origin is ours.
		_ = c.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host)
	}
	c.templates = c.parseTemplates()
	return c
}

// Route is a method and a path, in chi's notation, with what serves them.
type Route struct {
	Method, Path string
	Serve        func(http.ResponseWriter, *http.Request, Call) error
}

// Routes lists everything under /ui.
func (c *Console) Routes() (routes []Route) {
	const get, post = http.MethodGet, http.MethodPost
	open := func(method, path string, p page) {
		routes = append(routes, Route{Method: method, Path: "/ui" + path, Serve: c.serve(p)})
	}
	route := func(method, path string, p page) { open(method, path, signedIn(p)) }
	form := func(path string, build formBuilder) {
		route(get, path, showForm(build))
		open(post, path, sendForm(build))
	}

	open(get, "/static/{file}", anonymous(serveStatic))
	open(get, "/login", anonymous(showLogin))
	open(post, "/login", anonymous(signInWithToken))
	open(get, "/login/link", anonymous(signInWithLink))
	open(get, "/login/start", anonymous(beginSignIn))
	open(get, "/login/callback", anonymous(finishSignIn))
	open(post, "/logout", anonymous(signOut))

	route(get, "", showInbox)
	route(get, "/", showInbox)
	route(get, "/changes", showChanges)
	route(get, "/changes/{id}", showChange)
	route(post, "/changes/{id}", decide)
	form("/changes/{id}/undo", undoForm)
	form("/changes/{id}/again", againForm)
	route(get, "/history", showHistory)
	route(get, "/history.csv", downloadHistory)
	route(get, "/teams", showTeams)
	route(get, "/clusters", showClusters)

	const cluster = "/clusters/{cluster}"
	route(get, cluster, showCluster)
	route(get, cluster+"/findings", showFindings)
	route(get, cluster+"/topics", showTopics)
	route(get, cluster+"/topics/{topic}", showTopic)
	route(get, cluster+"/groups", showGroups)
	route(get, cluster+"/groups/{group}", showGroup)
	route(get, cluster+"/connectors", showConnectors)
	form(cluster+"/new-topic", newTopicForm)
	form(cluster+"/topics/{topic}/edit", editTopicForm)
	form(cluster+"/topics/{topic}/delete", deleteTopicForm)
	form(cluster+"/topics/{topic}/grant", grantForm)
	form(cluster+"/reset", resetForm)
	form(cluster+"/drain", drainForm)
	form(cluster+"/rebalance", rebalanceForm)
	form(cluster+"/request", operationsForm)

	route(get, "/*", func(*visit) error {
		return problem.NotFound.New("there is no page at this address; check it, or start from the inbox")
	})
	return routes
}
