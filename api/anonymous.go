package api

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-chi/httprate"

	"github.com/topicgate/topicgate/internal/core/problem"
)

const (
	anonymousPerSecond = 100
	// A refusal costs about as much as a small reply, so a client that never pauses is slowed only by holding its call.
	anonymousHold = time.Second
	// mostHeld bounds the memory and the connections that held calls take. Further ones are answered at once.
	mostHeld   = 4000
	warningGap = time.Minute
)

// anonymousLimit counts the calls with no valid token. It counts them together, since behind a proxy all have one address.
// A call is counted only after its token has been checked, so the limit never touches a valid one.
type anonymousLimit struct {
	rate     *httprate.RateLimiter
	log      *slog.Logger
	held     chan struct{}
	warnedAt atomic.Int64 // in Unix seconds
}

func newAnonymousLimit(log *slog.Logger) *anonymousLimit {
	return &anonymousLimit{
		rate: httprate.NewRateLimiter(anonymousPerSecond, time.Second, httprate.WithResponseHeaders(httprate.ResponseHeaders{})),
		log:  log,
		held: make(chan struct{}, mostHeld),
	}
}

// holdIfOver counts a call. If that is over the limit, it holds the call and keeps it out of the log.
func (l *anonymousLimit) holdIfOver(w http.ResponseWriter, r *http.Request) (over bool) {
	if !l.rate.OnLimit(w, r, "") {
		return false
	}
	traceOf(r).quiet = true
	l.warn(r.Context())
	select {
	case l.held <- struct{}{}:
		time.Sleep(anonymousHold)
		<-l.held
	default:
	}
	return true
}

func (l *anonymousLimit) warn(ctx context.Context) {
	last, now := l.warnedAt.Load(), time.Now().Unix()
	if now-last >= int64(warningGap.Seconds()) && l.warnedAt.CompareAndSwap(last, now) {
		l.log.WarnContext(ctx, "calls with no valid token are over their limit; those over it are held and not logged", "per_second", anonymousPerSecond)
	}
}

// limitRefusal turns the 401 of a call that is over the limit into a 429. It returns any other error as it is.
func (c *call) limitRefusal(err error) error {
	if !problem.Unauthenticated.Is(err) || !c.limits.anonymous.holdIfOver(c.w, c.r) {
		return err
	}
	c.w.Header().Set("Retry-After", "1")
	return problem.RateLimited.New("%s. Over %d calls a second have come with no valid token; a call with a valid one is not held up",
		problem.As(err).Detail, anonymousPerSecond)
}

// limitOpen holds the calls to a route that needs no token while those are over the limit, and then serves them.
func (s *Server) limitOpen(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, err := s.admit(r); err != nil {
			s.limits.anonymous.holdIfOver(w, r)
		}
		next(w, r)
	}
}
