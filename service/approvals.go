package service

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/store"
)

// Approve records the caller's consent to the plan with this digest, if that plan still holds.
func (s *Service) Approve(ctx context.Context, caller access.Caller, id, digest, comment string) (change.Change, error) {
	c, err := s.Change(ctx, caller, id)
	if err != nil {
		return c, err
	}
	switch {
	case c.State == change.Pending && !s.isConfigured(c.Cluster):
		return c, problem.ClusterRemoved.New("%s", strings.TrimPrefix(c.Detail, change.WaitingDetail)).About(c)
	case !s.isConfigured(c.Cluster):
		return c, notPending(c)
	case askedFor(caller, c):
		return c, problem.OwnChange.New("%s asked for this change, and nobody approves their own; send its link to another approver", caller.Subject)
	case !caller.IsPerson():
		return c, problem.Forbidden.New("approving takes a person's own credential: not a service's, a minted token or a call on their behalf")
	case !caller.Scope(access.Approver, c.Cluster).HasAll(c.Topics):
		return c, lacksRole(caller, access.Approver)
	case len(c.Overrides) > 0 && !caller.Scope(access.Admin, c.Cluster).HasAll(c.Topics):
		return c, problem.Forbidden.New("this change overrides a guard, so only an admin of its topics can approve it")
	case digest != c.Digest:
		return c, problem.DigestMismatch.New("the digest is not that of this change's plan; read the change again, and send its digest if you agree with it")
	case c.State != change.Pending:
		return c, notPending(c)
	case !table.All.Understands(c.Plan):
		// A recheck that cannot read every step would pass the plan blindly, or end it for no reason.
		return c, problem.NewerPlan.New("%s was planned by a newer release of Topicgate, which this replica cannot check; "+
			"it stays pending, so approve it once every replica is upgraded", c.ID).About(c)
	}
	inv, _, err := s.cluster(caller, c.Cluster)
	if err != nil {
		return c, err
	}
	var grace time.Duration
	if destroys(c.Plan) {
		grace = inv.Config.DeleteGrace
	}
	staleness, _, err := inv.Live.Recheck(ctx, c, c.Plan.Actions)
	if err != nil {
		return c, err
	}
	return s.decide(ctx, caller, id, isPending, func(tx *store.Tx, c change.Change, now time.Time) (change.State, error) {
		if staleness != "" {
			return change.Stale, tx.EndChange(ctx, c, change.Stale, change.System, change.StaleDetail(staleness))
		}
		if slices.ContainsFunc(c.ApprovedBy(), caller.Is) {
			return "", nil
		}
		c.Approvals = append(c.Approvals, change.Approval{By: caller.Subject, At: now.UTC(), Comment: comment})
		if len(c.Approvals) >= c.ApprovalsRequired {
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

// Reject ends a pending change.
func (s *Service) Reject(ctx context.Context, caller access.Caller, id, comment string) (change.Change, error) {
	caller, c, err := s.changeFor(ctx, caller, id)
	if err != nil {
		return c, err
	}
	if !caller.Scope(access.Approver, c.Cluster).HasAll(c.Topics) {
		return c, lacksRole(caller, access.Approver)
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
	if !mayWithdraw(caller, c) && !caller.Scope(access.Approver, c.Cluster).HasAll(c.Topics) {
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
	if !caller.Scope(access.Admin, c.Cluster).HasAll(c.Topics) {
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
			Approval: change.Approval{By: caller.Subject, At: now.UTC(), Comment: comment}, Abandon: abandon, Via: caller.Via, MintedBy: caller.Minter(),
		})
	})
}

// endAs ends a change with an event that names the caller's portal and minter, not the requester's.
func endAs(ctx context.Context, tx *store.Tx, caller access.Caller, c change.Change, state change.State, detail string) error {
	c.Via, c.MintedBy = caller.Via, caller.Minter()
	return tx.EndChange(ctx, c, state, caller.Subject, detail)
}

// decide runs a decision on a locked change whose state allows it, and returns the change as it then is.
// A decision returns a state to say that it ended the change against the caller's wish.
func (s *Service) decide(ctx context.Context, caller access.Caller, id string, allowed func(change.State) bool,
	decision func(*store.Tx, change.Change, time.Time) (change.State, error),
) (change.Change, error) {
	var instead change.State
	err := s.store.Transact(ctx, func(tx *store.Tx) error {
		c, now, err := tx.LockChange(ctx, id)
		switch {
		case err != nil:
		case !allowed(c.State):
			instead = c.State
		case c.State.Waiting() && !now.Before(c.ExpiresAt):
			instead, err = change.Expired, tx.EndChange(ctx, c, change.Expired, change.System, change.ExpiryDetail)
		default:
			instead, err = decision(tx, c, now)
		}
		return err
	})
	if err != nil {
		return change.Change{}, err
	}
	c, err := s.Change(ctx, caller, id)
	if p := problem.As(err); p != nil && instead == "" {
		return c, p.New("%s. Your decision on %s is recorded, but the change could not be read back", p.Detail, id).Because(p.Cause)
	}
	if err == nil && instead != "" {
		err = notPending(c)
	}
	return c, err
}

func askedFor(caller access.Caller, c change.Change) bool {
	return caller.Is(c.RequestedBy) || caller.Is(c.MintedBy)
}

// mayWithdraw reports whether the caller may end a change as their own. Any admin can mint a token
// under a service's name, so that name counts only if the minter could have ended the change too.
func mayWithdraw(caller access.Caller, c change.Change) bool {
	if minted := caller.Minted; minted != nil && !minted.By.Is(c.RequestedBy) && !minted.By.Is(c.MintedBy) &&
		!caller.MintersScope(access.Approver, c.Cluster).HasAll(c.Topics) {
		return false
	}
	return askedFor(caller, c) && caller.Scope(access.Requester, c.Cluster).HasAll(c.Topics)
}

// canBeStopped reports whether a change that has begun has a step left that a cancel can stop.
func canBeStopped(c change.Change) bool {
	left := c.ActionsIn(change.StepPending, change.StepApplying)
	return table.All.Any(left, func(step *resource.Step) bool { return step.Write.Stoppable })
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
