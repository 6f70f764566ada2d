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
	if isPending(c.State) && hasSay(caller, c) {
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

// approving says what the caller's approval would do. It is nil unless the change is pending.
func (s *Service) approving(caller access.Caller, c change.Change) *change.Approving {
	if c.State != change.Pending {
		return nil
	}
	approving := &change.Approving{Grace: s.graceOf(c)}
	refusal := problem.As(s.mayApprove(caller, c, c.Digest))
	switch {
	case !time.Now().Before(c.ExpiresAt):
		approving.Refusal = change.ExpiryDetail
	case refusal != nil:
		approving.Refusal = refusal.Detail
	case slices.ContainsFunc(c.ApprovedBy(), caller.Is):
		approving.Refusal = "you have approved this change already, and the approvals that it still needs must come from others"
	default:
		c.Approvals = append(slices.Clone(c.Approvals), approvalBy(caller, c))
		approving.Applies = c.HasApprovals()
	}
	return approving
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
	case !hasSay(caller, c):
		return lacksSay(caller, c)
	case len(c.Overrides) > 0 && !hasRole(caller, access.Admin, c) && !isConsulted(caller, c):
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
	return checkAwaited(caller, c)
}

// checkAwaited refuses an approval that would bring a pending change no nearer. A repeat of one's own is accepted.
func checkAwaited(caller access.Caller, c change.Change) error {
	awaiting, voices := c.Awaiting(), speaksFor(caller, c)
	if slices.ContainsFunc(c.ApprovedBy(), caller.Is) || slices.ContainsFunc(awaiting, func(need change.Need) bool { return need.MetBy(voices) }) {
		return nil
	}
	return problem.Forbidden.New("an approval by %s would not advance this change, which awaits %s; send its link to them", caller.Subject, change.JoinNeeds(awaiting))
}

// speaksFor lists whose approval the caller can give to a change that they see: their teams' that it involves, and the Platform's.
func speaksFor(caller access.Caller, c change.Change) []string {
	voices := teamsInvolved(caller, c)
	if isPlatformApprover(caller, c) && (len(c.Overrides) == 0 || hasRole(caller, access.Admin, c)) {
		voices = append(voices, change.Platform)
	}
	return voices
}

// teamsInvolved lists the teams of which the caller is an approver, and whose resources the change wrote when it was filed.
func teamsInvolved(caller access.Caller, c change.Change) []string {
	return slices.DeleteFunc(caller.Scope(access.Approver, c.Cluster).Teams(), func(team string) bool {
		return !slices.ContainsFunc(c.Needs, func(need change.Need) bool { return need.Team == team })
	})
}

func isPlatformApprover(caller access.Caller, c change.Change) bool {
	return hasRole(caller.WithoutTeams(), access.Approver, c)
}

// isConsulted reports whether the caller is an approver of a team that must approve the change. They then see all of it.
func isConsulted(caller access.Caller, c change.Change) bool {
	return slices.ContainsFunc(teamsInvolved(caller, c), func(team string) bool { return slices.Contains(c.Consulted(), team) })
}

// hasSay reports whether the caller may reject and cancel a change that they see.
func hasSay(caller access.Caller, c change.Change) bool {
	return isPlatformApprover(caller, c) || len(teamsInvolved(caller, c)) > 0
}

func lacksSay(caller access.Caller, c change.Change) error {
	if len(c.Needs) == 0 && len(caller.Scope(access.Approver, c.Cluster).Teams()) == 0 || c.State != change.Pending {
		return lacksRole(caller, access.Approver)
	}
	return problem.Forbidden.New("%s is not an approver of this change, which awaits %s; send its link to them", caller.Subject, change.JoinNeeds(c.Awaiting()))
}

func maySee(caller access.Caller, c change.Change) bool {
	return hasRole(caller, access.Viewer, c) || isConsulted(caller, c)
}

// hasRole reports whether the caller has the role on all the change's topics or, through a team, on all that it writes.
func hasRole(caller access.Caller, role access.Role, c change.Change) bool {
	return caller.Scope(role, c.Cluster).Covers(c.Topics, c.Resources)
}

func mayCancel(caller access.Caller, c change.Change) bool {
	return mayWithdraw(caller, c) || hasSay(caller, c)
}

func askedFor(caller access.Caller, c change.Change) bool {
	return caller.Is(c.RequestedBy) || caller.Is(c.MintedBy)
}

// mayWithdraw reports whether the caller may end a change as their own. Any admin can mint a token
// under a service's name, so that name counts only if the minter could have ended the change too.
func mayWithdraw(caller access.Caller, c change.Change) bool {
	if minted := caller.Minted; minted != nil && !minted.By.Is(c.RequestedBy) && !minted.By.Is(c.MintedBy) && !hasSay(caller.AsMinter(), c) {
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
