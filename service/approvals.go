package service

import (
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

// Approve records the caller's consent to the plan with this digest, if that plan still holds.
func (s *Service) Approve(ctx context.Context, caller access.Caller, id, digest, comment string) (change.Change, error) {
	c, err := s.Change(ctx, caller, id)
	if err != nil {
		return c, err
	}
	if err := s.mayApprove(caller, c, digest); err != nil {
		return c, err
	}
	inv, _, err := s.cluster(caller, c.Cluster)
	if err != nil {
		return c, err
	}
	grace := s.graceOf(c)
	staleness, _, err := inv.Live.Recheck(ctx, c, plan.Binding(c.Plan.Actions))
	if err != nil {
		return c, err
	}
	var limits limitCheck
	if staleness == "" {
		if limits, err = s.limitsAtApproval(ctx, inv, c); err != nil {
			return c, err
		}
	}
	return s.decide(ctx, caller, id, isPending, func(tx *store.Tx, c change.Change, now time.Time) (change.State, error) {
		if staleness == "" {
			if staleness, err = limits.staleness(ctx, tx); err != nil {
				return "", err
			}
		}
		if staleness != "" {
			return change.Stale, tx.EndChange(ctx, c, change.Stale, change.System, change.StaleDetail(staleness))
		}
		if slices.ContainsFunc(c.ApprovedBy(), caller.Is) {
			return "", nil
		}
		if err := checkAwaited(caller, c); err != nil {
			return "", err // another approver was quicker
		}
		approval := approvalBy(caller, c)
		approval.At = now.UTC()
		approval.Comment = comment
		c.Approvals = append(c.Approvals, approval)
		if c.HasApprovals() {
			c.State = change.Approved
			if grace > 0 {
				c.NotBefore = new(now.Add(grace))
				c.ExpiresAt = c.ExpiresAt.Add(grace)
			}
		}
		tx.Record(c.Event(change.ChangeApproved, caller.Subject, comment))
		return "", tx.SaveApprovals(ctx, c)
	})
}

// approvalBy names the caller, and whom they speak for.
func approvalBy(caller access.Caller, c change.Change) change.Approval {
	approval := change.Approval{By: caller.Subject}
	if len(c.Needs) > 0 {
		approval.For = speaksFor(caller, c)
	}
	return approval
}

// graceOf is how long the change waits after its last approval.
func (s *Service) graceOf(c change.Change) time.Duration {
	for _, inv := range s.clusters {
		if inv.Config.Name == c.Cluster && destroys(c.Plan) {
			return inv.Config.DeleteGrace
		}
	}
	return 0
}

// Reject ends a pending change.
func (s *Service) Reject(ctx context.Context, caller access.Caller, id, comment string) (change.Change, error) {
	caller, c, err := s.changeFor(ctx, caller, id)
	if err != nil {
		return c, err
	}
	if !hasSay(caller, c) {
		return c, lacksSay(caller, c)
	}
	return s.decide(ctx, caller, id, isPending, func(tx *store.Tx, c change.Change, _ time.Time) (change.State, error) {
		return "", endAs(ctx, tx, caller, c, change.Rejected, change.ByWhom("rejected", caller.Subject, comment))
	})
}

// Cancel ends a change that has written nothing yet, or asks for its move to be stopped.
// Its requester may, and so may anyone who could have approved it.
func (s *Service) Cancel(ctx context.Context, caller access.Caller, id, comment string) (change.Change, error) {
	caller, c, err := s.changeFor(ctx, caller, id)
	if err != nil {
		return c, err
	}
	if !mayCancel(caller, c) {
		return c, problem.Forbidden.New("only %s, who asked for this change, or an approver of its topics can cancel it", c.RequestedBy)
	}
	return s.stop(ctx, caller, id, comment, false)
}

// Abandon cancels a change and, if it has begun, has it end as failed as soon as it would otherwise have to wait.
func (s *Service) Abandon(ctx context.Context, caller access.Caller, id, comment string) (change.Change, error) {
	caller, c, err := s.changeFor(ctx, caller, id)
	if err != nil {
		return c, err
	}
	if !hasRole(caller, access.Admin, c) {
		return c, lacksRole(caller, access.Admin)
	}
	return s.stop(ctx, caller, id, comment, true)
}

func (s *Service) stop(ctx context.Context, caller access.Caller, id, comment string, abandon bool) (change.Change, error) {
	return s.decide(ctx, caller, id, change.State.Open, func(tx *store.Tx, c change.Change, now time.Time) (change.State, error) {
		if c.State.Waiting() {
			return "", endAs(ctx, tx, caller, c, change.Cancelled, change.ByWhom("cancelled", caller.Subject, comment))
		}
		// The steps are read under the lock, so that a cancel is accepted only while a move is left to stop.
		c, _, err := tx.Change(ctx, id)
		if err != nil || !abandon && !canBeStopped(c) {
			return c.State, err
		}
		return "", tx.AskToCancel(ctx, id, change.Cancellation{
			Approval: change.Approval{By: caller.Subject, At: now.UTC(), Comment: comment},
			Abandon:  abandon,
			Via:      caller.Via,
			MintedBy: caller.Minter(),
		})
	})
}

// endAs ends a change with an event that names the caller's portal and minter, not the requester's.
func endAs(ctx context.Context, tx *store.Tx, caller access.Caller, c change.Change, state change.State, detail string) error {
	c.Via = caller.Via
	c.MintedBy = caller.Minter()
	return tx.EndChange(ctx, c, state, caller.Subject, detail)
}

// decide runs a decision on a locked change whose state allows it, and returns the change as it then is.
// A decision returns a state to say that it ended the change against the caller's wish.
func (s *Service) decide(ctx context.Context, caller access.Caller, id string, allowed func(change.State) bool,
	decision func(*store.Tx, change.Change, time.Time) (change.State, error),
) (change.Change, error) {
	var instead change.State
	var after change.Change
	var isSmall bool
	err := s.store.Transact(ctx, func(tx *store.Tx) error {
		c, now, err := tx.LockChange(ctx, id)
		switch {
		case err != nil:
		case !allowed(c.State):
			instead = c.State
		case c.State.Waiting() && !now.Before(c.ExpiresAt):
			instead = change.Expired
			err = tx.EndChange(ctx, c, change.Expired, change.System, change.ExpiryDetail)
		default:
			instead, err = decision(tx, c, now)
		}
		if err == nil { // a large change is read afterwards, so that it is not locked for so long
			after, isSmall, err = tx.SmallChange(ctx, id)
		}
		return err
	})
	if err != nil {
		return change.Change{}, err
	}
	if isSmall {
		_, after, err = s.asSeenBy(ctx, caller, after)
	} else {
		after, err = s.Change(ctx, caller, id)
	}
	if p := problem.As(err); p != nil && instead == "" {
		return after, p.New("%s. Your decision on %s is recorded, but the change could not be read back", p.Detail, id).Because(p.Cause)
	}
	if err == nil && instead != "" {
		err = notPending(after)
	}
	return after, err
}

// destroys reports whether the plan removes records at once, and so waits out the delete grace.
func destroys(p change.Plan) bool {
	return table.All.Any(p.Actions, func(step *resource.Step) bool { return step.Destroys })
}

func isPending(state change.State) bool { return state == change.Pending }

func notPending(c change.Change) error {
	if c.State == change.Stale {
		return ended(c)
	}
	return problem.ChangeNotPending.New("%s is already %s, so it is too late for that; file a new request if something else is needed", c.ID, c.State).About(c)
}

func lacksRole(caller access.Caller, role access.Role) error {
	return problem.Forbidden.New("%s lacks the %s role for the topics of this change; ask someone who has it", caller.Subject, role)
}
