package service

import (
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// This file says who may decide what about a change. The decisions and the published list "allowed" both ask here.

// allowed lists the decisions that would be accepted from the caller now, and would have an effect.
// A change that is being applied can be cancelled only by what its steps show.
func (s *Service) allowed(caller access.Caller, c change.Change) []change.Decision {
	if !c.State.Open() || c.State.Waiting() && !time.Now().Before(c.ExpiresAt) {
		return nil
	}
	var allowed []change.Decision
	if s.mayApprove(caller, c, c.Digest) == nil && !slices.ContainsFunc(c.ApprovedBy(), caller.Is) {
		allowed = append(allowed, change.Approve)
	}
	if isPending(c.State) && hasRole(caller, access.Approver, c) {
		allowed = append(allowed, change.Reject)
	}
	if mayCancel(caller, c) && (c.State.Waiting() || c.Cancellation == nil && canBeStopped(c)) {
		allowed = append(allowed, change.Cancel)
	}
	if hasRole(caller, access.Admin, c) && (c.Cancellation == nil || !c.Cancellation.Abandon) {
		allowed = append(allowed, change.Abandon)
	}
	return allowed
}

// mayApprove says why the caller cannot approve the plan with this digest, as far as that takes no read of Kafka.
func (s *Service) mayApprove(caller access.Caller, c change.Change, digest string) error {
	switch {
	case c.State == change.Pending && !s.isConfigured(c.Cluster):
		return problem.ClusterRemoved.New("%s", strings.TrimPrefix(c.Detail, change.WaitingDetail)).About(c)
	case !s.isConfigured(c.Cluster):
		return notPending(c)
	case askedFor(caller, c):
		return problem.OwnChange.New("%s asked for this change, and nobody approves their own; send its link to another approver", caller.Subject)
	case !caller.IsPerson():
		return problem.Forbidden.New("approving takes a person's own credential: not a service's, a minted token or a call on their behalf")
	case !hasRole(caller, access.Approver, c):
		return lacksRole(caller, access.Approver)
	case len(c.Overrides) > 0 && !hasRole(caller, access.Admin, c):
		return problem.Forbidden.New("this change overrides a guard, so only an admin of its topics can approve it")
	case digest != c.Digest:
		return problem.DigestMismatch.New("the digest is not that of this change's plan; read the change again, and send its digest if you agree with it")
	case c.State != change.Pending:
		return notPending(c)
	case !table.All.Understands(c.Plan):
		// A recheck that cannot read every step would pass the plan blindly, or end it for no reason.
		return problem.NewerPlan.New("%s was planned by a newer release of Topicgate, which this replica cannot check; "+
			"it stays pending, so approve it once every replica is upgraded", c.ID).About(c)
	}
	return nil
}

// hasRole reports whether the caller has the role on all the change's topics.
func hasRole(caller access.Caller, role access.Role, c change.Change) bool {
	return caller.Scope(role, c.Cluster).HasAll(c.Topics)
}

func mayCancel(caller access.Caller, c change.Change) bool {
	return mayWithdraw(caller, c) || hasRole(caller, access.Approver, c)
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
	return askedFor(caller, c) && hasRole(caller, access.Requester, c)
}

// canBeStopped reports whether a change that has begun has a step left that a cancel can stop.
func canBeStopped(c change.Change) bool {
	left := c.ActionsIn(change.StepPending, change.StepApplying)
	return table.All.Any(left, func(step *resource.Step) bool { return step.Write.Stoppable })
}

// stoppableLocks lists the locks of which a change holds one if it has a step that a cancel can stop.
func stoppableLocks() (locks []string) {
	for _, kind := range table.All.Kinds() {
		if step := table.All.Step(kind); step.Write.Stoppable {
			locks = append(locks, step.SharedLock)
		}
	}
	return locks
}
