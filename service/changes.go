package service

import (
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

// Change reads a change, which the caller must be able to see.
// Other callers may share its plan, steps and topics, so those must not be modified.
func (s *Service) Change(ctx context.Context, caller access.Caller, id string) (change.Change, error) {
	_, c, err := s.changeFor(ctx, caller, id)
	return c, err
}

// changeFor is Change, and also returns the caller with the rights that count for ending that change.
func (s *Service) changeFor(ctx context.Context, caller access.Caller, id string) (access.Caller, change.Change, error) {
	c, found, err := s.changes.read(ctx, id)
	if err != nil {
		return caller, change.Change{}, err
	}
	if !found {
		return caller, change.Change{}, noSuchChange(id)
	}
	return s.asSeenBy(ctx, caller, c)
}

func noSuchChange(id string) error {
	return problem.ChangeNotFound.New("there is no change %s that you may see; check the id against the list of changes", problem.Quote(id))
}

// asSeenBy is changeFor for a change that has been read.
func (s *Service) asSeenBy(ctx context.Context, caller access.Caller, c change.Change) (access.Caller, change.Change, error) {
	renamed, err := s.renamesOf(ctx, c.Cluster)
	if err != nil {
		return caller, change.Change{}, err
	}
	caller = renamed.widen(caller)
	if !maySee(caller, c) {
		return caller, change.Change{}, noSuchChange(c.ID)
	}
	c = renamed.explain(caller, within(caller.Scope(access.Viewer, c.Cluster), c))
	c.Allowed = s.allowed(caller, c)
	c.Approving = s.approving(caller, c)
	return caller, c, nil
}

// within leaves out the operations and findings that have no step and may name something outside the scope.
// The change's rights do not cover those.
func within(scope access.Scope, c change.Change) change.Change {
	if scope.Everything() {
		return c
	}
	// A team sees the topics of a change to its group, or of one that it must approve.
	shown := func(topic string) bool {
		_, has := slices.BinarySearch(c.Topics, topic)
		return topic == "" || has || scope.Has(topic)
	}
	written := map[change.Ref]bool{}
	for _, action := range c.Plan.Actions {
		written[action.Ref()] = true
	}
	hidden := func(op change.Operation) bool {
		subject := plan.SubjectOf(op)
		switch {
		case subject.Ref.Type == change.BrokerResource:
			return !slices.Contains(c.Topics, access.WholeCluster)
		case subject.Ref.IsTopic():
			return !written[subject.Ref] && !scope.Has(subject.Topic)
		}
		return !written[subject.Ref] || !shown(subject.Topic) // only a step says which topics a group has
	}
	if slices.ContainsFunc(c.Plan.Operations, hidden) {
		c.Plan.Operations = slices.DeleteFunc(slices.Clone(c.Plan.Operations), hidden)
	}
	// A connector's step takes the whole cluster, and so do the findings on the topics that it reads.
	if !slices.Contains(c.Topics, access.WholeCluster) {
		c.Findings = slices.DeleteFunc(slices.Clone(c.Findings), func(f change.Finding) bool { return !shown(f.Topic) })
	}
	return c
}

// ChangeQuery asks for a page of changes, newest first.
type ChangeQuery struct {
	Cluster     string
	States      []change.State
	Risks       []change.Risk
	Topic       string
	RequestedBy string
	AwaitingMe  bool
	Before      string
	Limit       int
	Since       *time.Time
	Until       *time.Time
}

// Changes lists changes, without their plans and steps.
func (s *Service) Changes(ctx context.Context, caller access.Caller, q ChangeQuery) (page Page[change.Change, string], err error) {
	clusters, err := s.store.Clusters(ctx)
	if err != nil || q.AwaitingMe && !caller.IsPerson() {
		return page, err
	}
	renamed, err := s.renamesOf(ctx, clusters...)
	if err != nil {
		return page, err
	}
	caller = renamed.widen(caller)
	filter := store.ChangeFilter{
		Visible:     scopes(caller, access.Viewer, clusters),
		Consulted:   approverOf(caller, clusters),
		Cluster:     q.Cluster,
		States:      q.States,
		Risks:       q.Risks,
		Topic:       q.Topic,
		RequestedBy: q.RequestedBy,
		Before:      q.Before,
		Limit:       q.Limit + 1,
		Since:       q.Since,
		Until:       q.Until,
	}
	if q.AwaitingMe {
		configured := slices.DeleteFunc(clusters, func(name string) bool { return !s.isConfigured(name) })
		filter.Awaiting = &store.Awaiting{
			Names:    caller.Names(),
			Approver: scopes(caller.WithoutTeams(), access.Approver, configured),
			Admin:    scopes(caller, access.Admin, configured),
			Teams:    approverOf(caller, configured),
		}
	}
	changes, err := s.store.Changes(ctx, filter)
	if err != nil {
		return page, err
	}
	for i, c := range changes {
		changes[i] = renamed.explain(caller, within(filter.Visible[c.Cluster], c))
		if changes[i].Allowed, err = s.allowedInList(ctx, caller, c); err != nil {
			return page, err
		}
	}
	return pageOf(changes, q.Limit, func(c change.Change) string { return c.ID }), nil
}

// allowedInList reads a change's steps only where they decide whether the caller can cancel it, since they can be many.
// Its locks say whether it has a step that can be stopped at all.
func (s *Service) allowedInList(ctx context.Context, caller access.Caller, c change.Change) ([]change.Decision, error) {
	if c.State != change.Applying || !mayCancel(caller, c) {
		return s.allowed(caller, c), nil
	}
	stoppable, err := s.store.HoldsAny(ctx, c.ID, stoppableLocks())
	if err == nil && stoppable {
		c, _, err = s.changes.read(ctx, c.ID)
	}
	return s.allowed(caller, c), err
}

// Wait returns the change once it is applied. Any other ending, or none in time, is a problem that holds the change.
func (s *Service) Wait(ctx context.Context, caller access.Caller, c change.Change, patience time.Duration) (change.Change, error) {
	if c.State.Open() {
		notes := c.Notes // they are for this caller alone, and all who wait share one change
		c.Notes, c.Listing = nil, nil
		filed, err := s.awaitEnd(ctx, c, patience)
		if err == nil {
			c, err = s.Change(ctx, caller, filed.ID)
			c.Notes = notes
		}
		if p := problem.As(err); p != nil {
			return filed, p.New("%s. The change %s is stored and goes on: wait for it, and do not file it again", p.Detail, filed.ID).Because(p.Cause).About(filed)
		} else if err != nil {
			return filed, err
		}
	}
	switch {
	case c.State.Open():
		return c, problem.WaitExpired.New("the wait is over, and %s is still %s; it stays open, so wait again at /api/v1/changes/%s/wait", c.ID, c.State, c.ID).About(c)
	case c.State == change.Applied || c.ID == "":
		return c, nil
	}
	return c, ended(c)
}

func ended(c change.Change) error {
	detail := c.ID + " has ended as " + string(c.State)
	if c.Detail != "" {
		detail += ": " + c.Detail
	}
	return problem.ChangeEnded(c.State).New("%s", detail).About(c)
}

// awaitEnd waits until the change has ended, the time is over or the replica stops. It returns the change as it was given.
func (s *Service) awaitEnd(ctx context.Context, c change.Change, patience time.Duration) (change.Change, error) {
	watch := s.watcher.Join(c.ID)
	defer s.watcher.Leave(watch)
	c = watch.Share(c)
	select {
	case <-watch.Done():
		return c, watch.Err()
	case <-time.After(patience):
		return c, nil
	case <-s.draining:
		return c, nil
	case <-ctx.Done():
		return c, ctx.Err()
	}
}
