package api

import (
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/problem"
)

// mostWaiters bounds one subject's calls that wait for a change. A portal is often one subject for all its users.
const mostWaiters = 5000

// waiters counts the calls that have asked to wait, by subject.
type waiters struct {
	mu        sync.Mutex
	bySubject map[string]int
}

// reserveWait takes a place among the subject's waiters until the call ends, if the call asks to wait.
// Call it before anything is written: a 429 after a change was filed would look as if none had been.
func (c *call) reserveWait(patience *time.Duration) error {
	if patience == nil {
		return nil
	}
	w, subject := &c.limits.waiters, c.caller.Subject
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.bySubject[subject] >= mostWaiters {
		c.w.Header().Set("Retry-After", "5")
		return problem.RateLimited.New("%s already has %d calls waiting for changes, so this call did nothing; "+
			"send it without wait, or follow /api/v1/history in place of waiting for each change", subject, mostWaiters)
	}
	w.bySubject[subject]++
	c.waiting = true
	return nil
}

func (c *call) releaseWait() {
	if !c.waiting {
		return
	}
	w, subject := &c.limits.waiters, c.caller.Subject
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bySubject[subject]--
	if w.bySubject[subject] == 0 {
		delete(w.bySubject, subject)
	}
}
