package api

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/topicgate/topicgate/api/swaggerui"
	"github.com/topicgate/topicgate/internal/access"
	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/problem"
	"github.com/topicgate/topicgate/service"
)

const prefix = "/api/v1"

// Gate turns a request's credentials into a caller.
type Gate interface {
	Admit(ctx context.Context, credentials auth.Credentials) (access.Caller, error)
}

// Server holds what the handlers need.
type Server struct {
	Service   *service.Service
	Gate      Gate
	PublicURL string // empty: links use the address that the caller used
	Log       *slog.Logger
}

// routeFunc adds a route under the API's prefix, for authenticated callers.
type routeFunc func(method, path string, h handler)

// Handler returns the router.
func (s *Server) Handler() http.Handler {
	r := chi.NewRouter()
	r.Use(s.observe, middleware.GetHead)
	r.NotFound(s.open(notFound))
	r.MethodNotAllowed(s.open(methodNotAllowed(r)))

	r.Get("/", s.open(redirectToDocs))
	r.Get("/healthz", s.open(healthz))
	r.Get("/readyz", s.open(s.readyz))
	r.Get("/openapi.json", s.open(openAPI))
	docs := swaggerui.Handler()
	r.Get("/docs", docs.ServeHTTP)
	r.Get("/docs/*", docs.ServeHTTP)

	var route routeFunc = func(method, path string, h handler) { r.Method(method, prefix+path, s.authenticated(h)) }
	route(http.MethodGet, "/me", me)
	route(http.MethodGet, "/clusters", s.listClusters)
	route(http.MethodGet, "/clusters/{cluster}", s.getCluster)
	route(http.MethodGet, "/clusters/{cluster}/topics", s.listTopics)
	route(http.MethodGet, "/clusters/{cluster}/topics/{topic}", s.getTopic)
	route(http.MethodGet, "/clusters/{cluster}/findings", s.listFindings)
	route(http.MethodGet, "/clusters/{cluster}/topics/{topic}/usage", s.getUsage)
	route(http.MethodGet, "/clusters/{cluster}/consumer-groups", s.listGroups)
	route(http.MethodGet, "/clusters/{cluster}/consumer-groups/{group}", s.getGroup)
	route(http.MethodGet, "/rules", listRules)
	route(http.MethodGet, "/kinds", listKinds)

	route(http.MethodPost, "/clusters/{cluster}/changes", s.createChange)
	route(http.MethodPost, "/clusters/{cluster}/topics", s.createTopic)
	route(http.MethodPatch, "/clusters/{cluster}/topics/{topic}", s.updateTopic)
	route(http.MethodDelete, "/clusters/{cluster}/topics/{topic}", s.deleteTopic)

	route(http.MethodGet, "/changes", s.listChanges)
	route(http.MethodGet, "/changes/{id}", s.getChange)
	route(http.MethodGet, "/changes/{id}/wait", s.waitForChange)
	route(http.MethodPost, "/changes/{id}/approve", s.approveChange)
	route(http.MethodPost, "/changes/{id}/reject", s.rejectChange)
	route(http.MethodPost, "/changes/{id}/cancel", s.cancelChange)
	route(http.MethodGet, "/history", s.listHistory)
	route(http.MethodGet, "/tokens", s.listTokens)
	route(http.MethodPost, "/tokens", s.createToken)
	route(http.MethodDelete, "/tokens/{id}", s.revokeToken)
	s.routeWebhooks(route)
	s.routeConnect(route)
	s.routeWorkers(route)
	s.routeManifests(route)
	s.routeVerify(route)
	s.routeBackstage(route)
	return r
}

func notFound(c *call) error {
	return problem.NotFound.New("there is no route %s; the API lies under %s, and /docs lists its routes", problem.Quote(c.r.URL.Path), prefix)
}

func methodNotAllowed(router chi.Routes) handler {
	return func(c *call) error {
		allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete}, func(method string) bool {
			return !router.Match(chi.NewRouteContext(), method, c.r.URL.EscapedPath())
		})
		if len(allowed) == 0 {
			return notFound(c)
		}
		c.w.Header().Set("Allow", strings.Join(allowed, ", "))
		return problem.MethodNotAllowed.New("this route does not take %s; use %s", problem.Quote(c.r.Method), strings.Join(allowed, " or "))
	}
}
