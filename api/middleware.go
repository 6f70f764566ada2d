package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const requestIDHeader = "X-Request-Id"

var plainRequestID = regexp.MustCompile(`^[A-Za-z0-9._:-]{1,128}$`)

// trace is what the log line of a request learns from its handler.
type trace struct {
	id      string
	subject string
	err     error
	quiet   bool // it is over the limit on calls with no valid token, and gets no line

	brokenOff bool // err came after the status was sent
}

type traceKey struct{}

func traceOf(r *http.Request) *trace { return r.Context().Value(traceKey{}).(*trace) }

// observe gives each request an id, one line in the log and its place in the metrics.
func (s *Server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t := &trace{id: r.Header.Get(requestIDHeader)}
		if !plainRequestID.MatchString(t.id) {
			t.id = "req_" + rand.Text()
		}
		w.Header().Set(requestIDHeader, t.id)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		recorder, began := middleware.NewWrapResponseWriter(w, r.ProtoMajor), time.Now()
		next.ServeHTTP(recorder, r.WithContext(context.WithValue(r.Context(), traceKey{}, t)))
		if s.Metrics != nil {
			s.Metrics.Request(routeOf(r), recorder.Status(), time.Since(began))
		}
		if t.quiet {
			return
		}

		level := slog.LevelInfo
		attrs := []slog.Attr{
			slog.String("request_id", t.id), slog.String("method", r.Method), slog.String("path", access.MaskSecrets(r.URL.Path[:min(len(r.URL.Path), 512)])),
			slog.Int("status", recorder.Status()), slog.Int64("duration_ms", time.Since(began).Milliseconds()), slog.String("subject", t.subject),
		}
		// The detail of a caller's mistake can repeat what they sent, so only its code is logged.
		switch p := problem.As(t.err); {
		case recorder.Status() >= http.StatusInternalServerError:
			level, attrs = slog.LevelError, append(attrs, slog.Any("error", t.err))
		case t.brokenOff:
			level = slog.LevelWarn // it may only be that the caller has left
			attrs = append(attrs, slog.Bool("broken_off", true), slog.Any("error", t.err))
		case p == nil && t.err != nil && recorder.Status() == http.StatusOK: // a page has done without one of its parts
			level, attrs = slog.LevelError, append(attrs, slog.Any("error", t.err))
		case p != nil:
			attrs = append(attrs, slog.String("code", p.Code))
		case !strings.Contains(r.URL.Path, prefix) && t.subject == "":
			level = slog.LevelDebug
		}
		s.Log.LogAttrs(r.Context(), level, "request", attrs...)
	})
}

// routeOf names a request that has been routed by one of a fixed set of names.
func routeOf(r *http.Request) string {
	if pattern := chi.RouteContext(r.Context()).RoutePattern(); pattern != "" && slices.Contains(methods, r.Method) {
		return r.Method + " " + pattern
	}
	return "other"
}

// handler answers a call, or returns the problem to answer it with.
type handler func(*call) error

// open serves a route that anyone may call.
func (s *Server) open(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := s.newCall(w, r)
		defer func() {
			c.leaveSlot()
			c.releaseWait()
			if value := recover(); value != nil {
				c.fail(fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
			}
		}()
		if err := h(c); err != nil {
			c.fail(err)
		}
	}
}

// authenticated serves a route that takes a bearer token.
func (s *Server) authenticated(h handler) http.HandlerFunc {
	return s.open(func(c *call) error {
		c.w.Header().Set("Cache-Control", "no-store")
		if c.redirectToChangePage() {
			return nil
		}
		caller, err := s.admit(c.r)
		if err != nil {
			return c.limitRefusal(err)
		}
		if err := cmp.Or(c.enter(caller), c.checkPath(), c.checkFormat()); err != nil {
			return err
		}
		if c.asCSV {
			return c.serveCSV(h)
		}
		return h(c)
	})
}

// admit finds out who sends a request.
func (s *Server) admit(r *http.Request) (access.Caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return access.Caller{}, problem.Unauthenticated.New("the request has no token; send the header 'Authorization: Bearer TOKEN', and check that the shell variable holding it is set")
	}
	credentials := auth.Credentials{Bearer: token, OnBehalfOf: strings.Join(r.Header.Values("On-Behalf-Of"), "\n")}
	for group := range strings.SplitSeq(strings.Join(r.Header.Values("On-Behalf-Of-Groups"), ","), ",") {
		group = strings.TrimSpace(group)
		if group != "" {
			credentials.OnBehalfOfGroups = append(credentials.OnBehalfOfGroups, group)
		}
	}
	caller, err := s.Gate.Admit(r.Context(), credentials)
	// A portal that lost its user's name must not fall back on its own rights.
	if _, sent := r.Header["On-Behalf-Of"]; sent && credentials.OnBehalfOf == "" && !problem.Unauthenticated.Is(err) {
		return access.Caller{}, problem.BadRequest.New("On-Behalf-Of is empty; name the person, or leave the header out")
	}
	return caller, err
}
