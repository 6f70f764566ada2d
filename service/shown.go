package service

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// Shown is the plan that a requester has read before filing. If they have a change with that plan open already,
// the request is answered with that change, and nothing is filed.
type Shown struct {
	Digest string // empty for the dry run that shows it
	// OrRisk, if set, takes another plan too, if it has this risk and an approver will read it.
	// A reset to the end of a busy topic never has one plan twice.
	OrRisk change.Risk
}

// check refuses a plan that is not the one that was shown. A nil Shown takes any.
func (s *Shown) check(c change.Change) error {
	if s == nil || s.Digest == "" || s.Digest == c.Digest || s.OrRisk == c.Risk && s.OrRisk != "" && c.ApprovalsRequired > 0 {
		return nil
	}
	return problem.DigestMismatch.New("the cluster has changed since the plan was shown, so nothing was filed; read the new plan, and file it if you agree")
}

// openWithPlan finds the change that filing this plan would be answered with.
func (s *Service) openWithPlan(ctx context.Context, caller access.Caller, planned change.Change) (_ change.Change, found bool, _ error) {
	id, err := s.store.OwnPlan(ctx, planned.Cluster, caller.Subject, planned.Digest)
	if err != nil || id == "" {
		return change.Change{}, false, err
	}
	own, err := s.Change(ctx, caller, id)
	return own, true, err
}
