package service

import (
	"context"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/store"
)

// HistoryQuery asks for a page of events: newest first, or oldest first when After is set.
type HistoryQuery struct {
	Cluster  string
	Topic    string
	Actor    string
	Types    []change.EventType
	Field    string
	ChangeID string
	Since    *time.Time
	Until    *time.Time
	After    *int64
	Before   *int64
	Limit    int

	Origin     string
	BreakGlass *bool
}

// History lists the events that the caller may see.
func (s *Service) History(ctx context.Context, caller access.Caller, q HistoryQuery) (page Page[change.Event, int64], err error) {
	clusters, err := s.store.Clusters(ctx)
	if err != nil {
		return page, err
	}
	filter := store.EventFilter{
		Visible:    scopes(caller, access.Viewer, clusters),
		Cluster:    q.Cluster,
		Topic:      q.Topic,
		Actor:      q.Actor,
		Types:      q.Types,
		ChangeID:   q.ChangeID,
		Origin:     q.Origin,
		BreakGlass: q.BreakGlass,
		Since:      q.Since,
		Until:      q.Until,
		After:      q.After,
		Before:     q.Before,
		Limit:      q.Limit + 1,
	}
	if caller.IsFirsthand() {
		filter.Own = caller.Subject
	}
	if caller.RunsTheService() {
		filter.Visible[""] = caller.Scope(access.Admin, "")
	}
	// An approver whose approval is required sees the whole change, and so its events.
	if q.ChangeID != "" && len(approverOf(caller, clusters)) > 0 && !caller.RunsTheService() {
		c, err := s.Change(ctx, caller, q.ChangeID)
		if err != nil && !problem.ChangeNotFound.Is(err) {
			return page, err
		}
		if err == nil && isConsulted(caller, c) {
			filter.Visible[c.Cluster] = access.WholeScope()
		}
	}
	if q.Field != "" {
		filter.Fields = []string{q.Field, change.ConfigPrefix + q.Field}
	}
	events, err := s.store.Events(ctx, filter)
	return pageOf(events, q.Limit, func(e change.Event) int64 { return e.Position }), err
}

// verifying lets a process walk the history for one caller at a time, so that walks cannot take up the pool.
var verifying = make(chan struct{}, 1)

// VerifyHistory checks the whole history, and that it extends an earlier head. The answer shows nothing of any event's content.
func (s *Service) VerifyHistory(ctx context.Context, caller access.Caller, earlier change.Link) (change.Verification, error) {
	if !caller.Holds(access.Viewer) {
		return change.Verification{}, problem.Forbidden.New("verifying the history takes the viewer role; ask an admin for a grant")
	}
	select {
	case verifying <- struct{}{}:
		defer func() { <-verifying }()
	case <-ctx.Done():
		return change.Verification{}, ctx.Err()
	}
	return s.store.VerifyHistory(ctx, earlier)
}
