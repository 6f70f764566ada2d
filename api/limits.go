package api

import (
	"cmp"
	"net/http"
	"sync"
	"time"

	"github.com/go-chi/httprate"

	"github.com/topicgate/topicgate/internal/core/problem"
)

const (
	maxBody = 8 << 20
	// Parsing takes many times a body's size in memory, so those above largeBody take turns at being read and parsed.
	largeBody      = 256 << 10
	largeBodySlots = 2
	// longestLine bounds one caller's large bodies that wait, each with its first part in memory.
	longestLine = 32

	largeRepliesAtOnce = 1

	bodyTimeout  = 30 * time.Second
	replyTimeout = time.Minute
)

// limits keeps one caller from taking the service away from the others.
type limits struct {
	perSecond int
	rate      *httprate.RateLimiter // nil for no limit
	slots     chan struct{}

	largeReplies chan struct{} // the turns of replies about large changes
	waiters      waiters
	anonymous    *anonymousLimit

	mu    sync.Mutex
	lines map[string]*line // by caller
}

// line is one caller's large bodies. Only the first may take a slot, so a slow sender cannot hold them all.
type line struct {
	first  chan struct{}
	length int
}

func newLimits(perSecond int) *limits {
	l := &limits{
		perSecond:    perSecond,
		slots:        make(chan struct{}, largeBodySlots),
		largeReplies: make(chan struct{}, largeRepliesAtOnce),
		waiters:      waiters{bySubject: map[string]int{}},
		lines:        map[string]*line{},
	}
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
	who := cmp.Or(c.caller.Minter(), c.caller.Subject)
	own, joined := c.limits.join(who)
	if !joined {
		c.w.Header().Set("Retry-After", "5")
		return problem.RateLimited.New("%s already has %d bodies of over %d KiB under way; send fewer at once", who, longestLine, largeBody>>10)
	}
	var held []chan struct{}
	c.leaveSlot = sync.OnceFunc(func() {
		for _, turn := range held {
			<-turn
		}
		c.limits.leave(who)
	})
	for _, turn := range []chan struct{}{own.first, c.limits.slots} {
		select {
		case turn <- struct{}{}:
			held = append(held, turn)
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	}
	return nil
}

func (l *limits) join(who string) (_ *line, joined bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lines[who] == nil {
		l.lines[who] = &line{first: make(chan struct{}, 1)}
	}
	own := l.lines[who]
	if own.length == longestLine {
		return nil, false
	}
	own.length++
	return own, true
}

func (l *limits) leave(who string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lines[who].length--; l.lines[who].length == 0 {
		delete(l.lines, who)
	}
}

// dropSlowClients sets deadlines for each request, since one for the whole server would also end a long wait.
// Reading the body lifts its deadline, and a valid token puts off that of the reply until there is one.
func dropSlowClients(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		if r.ContentLength != 0 {
			_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
		}
		_ = control.SetWriteDeadline(time.Now().Add(replyTimeout))
		next.ServeHTTP(w, r)
	})
}
