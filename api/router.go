package api

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"golang.org/x/sync/singleflight"

	"github.com/topicgate/topicgate/api/swaggerui"
	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service"
)

const prefix = "/api/v1"

// Gate turns a request's credentials into a caller.
type Gate interface {
	Admit(ctx context.Context, credentials auth.Credentials) (access.Caller, error)
}

// Metrics counts requests, and serves the figures.
type Metrics interface {
	Request(route string, status int, took time.Duration)
	Handler() http.Handler
}

// Server holds what the handlers need.
type Server struct {
	DefaultOwner string // in Backstage, of topics that have none
	Service      *service.Service
	Gate         Gate
	Grants       []access.Grant // those that Gate resolves callers against
	SignIns      *auth.SignIns  // for the console, which Addresses.Console turns on
	Addresses    Addresses
	CORSOrigins  []string
	RateLimit    int     // requests a second for each subject; 0 for no limit
	Metrics      Metrics // nil for none
	Log          *slog.Logger

	handlers  map[string]handler // by method and path, for the console
	limits    *limits
	readiness singleflight.Group
}

// Handler returns the router.
func (s *Server) Handler() http.Handler {
	s.limits = newLimits(s.RateLimit)
	s.limits.anonymous = newAnonymousLimit(s.Log)
	r := chi.NewRouter()
	r.Use(dropSlowClients, s.observe, allowOrigins(s.CORSOrigins), stripBasePath(s.Addresses.basePath(), r), middleware.GetHead)
	r.NotFound(s.limitOpen(s.open(notFound)))
	r.MethodNotAllowed(s.limitOpen(s.open(methodNotAllowed(r))))

	r.Get("/", s.limitOpen(s.open(redirectFromRoot)))
	r.Get("/healthz", s.open(healthz))
	r.Get("/readyz", s.open(s.readyz))
	r.Get("/openapi.json", s.limitOpen(s.open(openAPI)))
	if s.Metrics != nil {
		r.Method(http.MethodGet, "/metrics", s.Metrics.Handler())
	}
	docs := swaggerui.Handler()
	r.Get("/docs", s.limitOpen(docs.ServeHTTP))
	r.Get("/docs/*", s.limitOpen(docs.ServeHTTP))

	if s.Addresses.Console {
		s.routeConsole(r)
	}

	s.handlers = map[string]handler{}
	route := func(method, path string, h handler) {
		s.handlers[method+" "+path] = h
		r.Method(method, prefix+path, s.authenticated(h))
	}
	route(http.MethodGet, "/me", me)
	route(http.MethodGet, "/clusters", s.listClusters)
	route(http.MethodGet, "/clusters/{cluster}", s.getCluster)
	route(http.MethodGet, "/clusters/{cluster}/brokers", s.listBrokers)
	route(http.MethodGet, "/clusters/{cluster}/topics", s.listTopics)
	route(http.MethodGet, "/clusters/{cluster}/topics/{topic}", s.getTopic)
	route(http.MethodGet, "/clusters/{cluster}/findings", s.listFindings)
	route(http.MethodGet, "/clusters/{cluster}/topics/{topic}/usage", s.getUsage)
	route(http.MethodGet, "/clusters/{cluster}/topics/{topic}/access", s.getTopicAccess)
	route(http.MethodGet, "/clusters/{cluster}/acls", s.listACLs)
	route(http.MethodGet, "/clusters/{cluster}/grants", s.listAccessGrants)
	route(http.MethodGet, "/clusters/{cluster}/consumer-groups", s.listGroups)
	route(http.MethodGet, "/clusters/{cluster}/consumer-groups/{group}", s.getGroup)
	route(http.MethodGet, "/rules", s.listRules)
	route(http.MethodGet, "/kinds", listKinds)
	route(http.MethodGet, "/clusters/{cluster}/manifest", s.exportManifest)

	const connect = "/clusters/{cluster}/connect-clusters"
	route(http.MethodGet, connect, s.listConnectClusters)
	route(http.MethodGet, connect+"/{connect_cluster}", s.getConnectCluster)
	route(http.MethodGet, connect+"/{connect_cluster}/connectors", s.listConnectors)
	route(http.MethodGet, connect+"/{connect_cluster}/connectors/{connector}/offsets", s.getConnectorOffsets)
	route(http.MethodPost, "/worker-configs/check", s.checkWorkerConfig)

	route(http.MethodPost, "/clusters/{cluster}/changes", s.createChange)
	route(http.MethodPost, "/clusters/{cluster}/topics", s.createTopic)
	route(http.MethodPatch, "/clusters/{cluster}/topics/{topic}", s.updateTopic)
	route(http.MethodDelete, "/clusters/{cluster}/topics/{topic}", s.deleteTopic)
	route(http.MethodPost, "/clusters/{cluster}/manifest/apply", s.applyManifest)
	route(http.MethodDelete, "/clusters/{cluster}/topics/{topic}/source", s.releaseTopic)
	route(http.MethodPost, "/clusters/{cluster}/worker-configs/provision", s.provisionWorkerConfig)
	route(http.MethodPost, connect+"/{connect_cluster}/offsets/import", s.importOffsets)

	route(http.MethodGet, "/changes", s.listChanges)
	route(http.MethodGet, "/changes/{id}", s.getChange)
	route(http.MethodGet, "/changes/{id}/wait", s.waitForChange)
	route(http.MethodPost, "/changes/{id}/approve", s.approveChange)
	route(http.MethodPost, "/changes/{id}/reject", s.rejectChange)
	route(http.MethodPost, "/changes/{id}/cancel", s.cancelChange)
	route(http.MethodPost, "/changes/{id}/abandon", s.abandonChange)
	route(http.MethodGet, "/history", s.listHistory)
	route(http.MethodGet, "/history/verify", s.verifyHistory)

	route(http.MethodGet, "/teams", s.listTeams)
	route(http.MethodGet, "/teams/{team}", s.getTeam)
	route(http.MethodGet, "/grants", s.listGrants)
	route(http.MethodGet, "/tokens", s.listTokens)
	route(http.MethodPost, "/tokens", s.createToken)
	route(http.MethodDelete, "/tokens/{id}", s.revokeToken)
	route(http.MethodGet, "/webhooks", s.listWebhooks)
	route(http.MethodGet, "/backstage/entities", s.listEntities)
	route(http.MethodGet, "/backstage/kafka/consumers/{cluster}/{group}/offsets", s.getConsumerOffsets)
	return r
}

func notFound(c *call) error {
	return problem.NotFound.New("there is no route %s; the API lies under %s, and /docs lists its routes", problem.Quote(c.r.URL.Path), prefix)
}

func methodNotAllowed(router chi.Routes) handler {
	return func(c *call) error {
		allowed := methodsOf(router, c.r.URL.EscapedPath())
		if len(allowed) == 0 {
			return notFound(c)
		}
		c.w.Header().Set("Allow", strings.Join(allowed, ", "))
		return problem.MethodNotAllowed.New("this route does not take %s; use %s", problem.Quote(c.r.Method), strings.Join(allowed, " or "))
	}
}
