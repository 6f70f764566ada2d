package api

import (
	"net/http"
	"sync"
	"time"

	"github.com/go-chi/httprate"

	"github.com/topicgate/topicgate/internal/problem"
)

const (
	maxBody = 8 << 20
	// Parsing takes many times a body's size in memory, so those above largeBody take turns at being read and parsed.
	largeBody      = 256 << 10
	largeBodySlots = 2

	bodyTimeout  = 30 * time.Second
	replyTimeout = time.Minute
)

// limits keeps one caller from taking the service away from the others.
type limits struct {
	perSecond int
	rate      *httprate.RateLimiter // nil for no limit
	slots     chan struct{}
}

func newLimits(perSecond int) *limits {
	l := &limits{perSecond: perSecond, slots: make(chan struct{}, largeBodySlots)}
	if perSecond > 0 {
		l.rate = httprate.NewRateLimiter(perSecond, time.Second, httprate.WithResponseHeaders(httprate.ResponseHeaders{RetryAfter: "Retry-After"}))
	}
	return l
}

func (c *call) checkRate() error {
	if l := c.limits; l.rate != nil && l.rate.OnLimit(c.w, c.r, c.caller.Subject) {
		return problem.RateLimited.New("%s has sent more than %d requests in a second; wait as Retry-After says, or have rate_limit raised", c.caller.Subject, l.perSecond)
	}
	return nil
}

// takeSlot waits for the turn of a large body. The slot is held until leaveSlot.
func (c *call) takeSlot() error {
	select {
	case c.limits.slots <- struct{}{}:
		c.leaveSlot = sync.OnceFunc(func() { <-c.limits.slots })
		return nil
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}

// dropSlowClients sets deadlines for each request, since one for the whole server would also end a long wait.
// Reading the body lifts its deadline, and a reply of the API has one of its own.
func dropSlowClients(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		if r.ContentLength != 0 {
			_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
		}
		_ = control.SetWriteDeadline(time.Now().Add(2 * maxWait))
		next.ServeHTTP(w, r)
	})
}
