// Package notify sends the history to webhooks: at least once, and in order for each endpoint. Every replica runs
// a sender for each endpoint, and a lease lets one of them work.
package notify

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	mathrand "math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/store"
)

const (
	batchSize      = 100
	longestSend    = 10 * time.Second
	longestBackoff = 10 * time.Minute
)

// Links says where a change can be reached.
type Links struct {
	API  func(changeID string) string
	Page func(changeID string) string // empty if people have no page for it
}

// Sender serves one endpoint.
type Sender struct {
	hook   config.Webhook
	store  *store.Store
	links  Links
	timing config.Timing
	log    *slog.Logger
	client *http.Client
	mask   *strings.Replacer
	id     string
}

// New returns a sender for an endpoint that the store knows.
func New(hook config.Webhook, db *store.Store, links Links, timing config.Timing, log *slog.Logger) *Sender {
	return &Sender{
		hook:   hook,
		store:  db,
		links:  links,
		timing: timing,
		log:    log.With("webhook", hook.Name),
		client: newClient(),
		mask:   newMask(hook),
		id:     rand.Text(),
	}
}

// Run sends events until the context ends.
func (s *Sender) Run(ctx context.Context) {
	defer s.client.CloseIdleConnections()
	for failing := false; ctx.Err() == nil; {
		changed := s.store.Changed()
		more, err := s.catchUp(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("cannot follow the history for a webhook; trying again", "error", err)
		}
		if failing = err != nil; more {
			continue
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(s.timing.Poll):
		}
	}
}

// catchUp sends one batch. Its error is the database's; the endpoint's is stored.
func (s *Sender) catchUp(ctx context.Context) (more bool, err error) {
	renewed := time.Now()
	lease, held, err := s.store.ClaimWebhook(ctx, s.hook.Name, s.id, s.timing.Lease)
	if err != nil || !held {
		return false, err
	}
	// What was sent is recorded, and the lease handed over, even while the service stops.
	last := context.WithoutCancel(ctx)
	done := lease.Position
	defer func() { err = errors.Join(err, s.store.ReleaseWebhook(last, s.hook.Name, s.id, done)) }()

	events, err := s.store.EventsBetween(ctx, lease.Position, lease.Head, s.hook.Types, batchSize)
	if err != nil {
		return false, err
	}
	for _, event := range events {
		if s.hook.Slack && event.Silent {
			done = event.Position
			continue
		}
		body, err := s.body(ctx, event)
		if err != nil {
			return false, err
		}
		// A send ends inside the lease, so a replica that was frozen cannot overtake its successor.
		failure := s.send(ctx, renewed.Add(min(longestSend, s.timing.Lease/2)), event, body)
		if failure != nil && ctx.Err() != nil {
			return false, ctx.Err()
		} else if failure != nil {
			pause := backoff(s.timing.Poll, lease.Failures, failure.retryAfter)
			s.log.Warn("a webhook failed", "position", event.Position, "error", failure.cause, "next_try_in", pause.String())
			return false, s.store.WebhookFailed(last, s.hook.Name, s.id, failure.cause, pause)
		}
		renewed, lease.Failures = time.Now(), 0
		if held, err := s.store.WebhookDelivered(last, s.hook.Name, s.id, event.Position, s.timing.Lease); err != nil || !held {
			return false, err
		}
	}
	if len(events) < batchSize {
		done = lease.Head
	}
	return true, nil
}

// backoff doubles with each failure in a row. Up to half is taken off at random, so that senders
// which failed together do not try again together. The endpoint may ask for longer.
func backoff(first time.Duration, failures int, asked time.Duration) time.Duration {
	pause := first
	for ; failures > 0 && pause < longestBackoff; failures-- {
		pause *= 2
	}
	pause = min(pause, longestBackoff)
	pause -= mathrand.N(pause/2 + 1)
	return min(max(pause, asked), longestBackoff)
}
