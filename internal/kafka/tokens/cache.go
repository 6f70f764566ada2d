// Package tokens gets the bearer tokens with which the service logs in to Kafka.
package tokens

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	fetchLimit = 20 * time.Second
	// A connection has 4 seconds to be made, so a login stops waiting sooner, and can say why. The fetch goes on.
	waitLimit = 3 * time.Second
	// These keep a cluster that is retried often from flooding the issuer.
	restAfterFailure = 2 * time.Second
	restAfterRefusal = time.Minute
)

// Cache shares one token among all connections, and renews it halfway through its life: a Kafka session
// ends with its token and is renewed at two thirds, so it always finds a later one.
// While the issuer is away, the last token serves until it expires.
type Cache struct {
	issuer string // for messages
	advice string
	fetch  func(context.Context) (token string, expires time.Time, err error)

	mu               sync.Mutex
	token            string
	fetched, expires time.Time
	renewAt          time.Time
	failure          error           // of the last fetch
	fetching         <-chan struct{} // closed when the fetch under way ends or is overdue; nil if there is none
}

// Token implements kafka.Tokens.
func (c *Cache) Token(ctx context.Context) (string, error) {
	if fetching := c.renewIfDue(); fetching != nil {
		select {
		case <-fetching:
		case <-ctx.Done():
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case time.Now().Before(c.expires):
		return c.token, nil
	case c.fetching != nil:
		return "", fmt.Errorf("no answer from %s within %s", c.issuer, waitLimit)
	case c.failure != nil:
		return "", c.failure
	}
	return "", fmt.Errorf("the token from %s has already expired; check this machine's clock", c.issuer)
}

func (c *Cache) renewIfDue() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fetching == nil && !time.Now().Before(c.renewAt) {
		wait, done := context.WithTimeout(context.Background(), waitLimit)
		c.fetching = wait.Done()
		go func() {
			defer done()
			c.renew()
		}()
	}
	return c.fetching
}

func (c *Cache) renew() {
	ctx, cancel := context.WithTimeout(context.Background(), fetchLimit)
	defer cancel()
	token, expires, err := c.fetch(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	c.fetching, c.failure, c.renewAt = nil, err, now.Add(restAfterFailure)
	if err == nil && expires.After(now) {
		c.token, c.fetched, c.expires, c.renewAt = token, now, expires, now.Add(expires.Sub(now)/2)
	}
}

// Refused implements kafka.Tokens. A token that brokers refuse is not kept for its whole life.
func (c *Cache) Refused() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if soon := c.fetched.Add(restAfterRefusal); c.failure == nil && soon.Before(c.renewAt) {
		c.renewAt = soon
	}
}

// Advice implements kafka.Tokens.
func (c *Cache) Advice() string { return c.advice }
