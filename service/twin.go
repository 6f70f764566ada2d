package service

import (
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/service/rules"
	"github.com/topicgate/topicgate/store"
)

// isTwin reports whether an open change from the same source can be the answer to a new one. The digest covers only
// the plan, so the open change must also be held to all that the new one would be. fileFindings are those on the request's file.
func isTwin(ctx context.Context, tx *store.Tx, open, c change.Change, settings config.Cluster, fileFindings []change.Finding) (bool, error) {
	if open.Digest != c.Digest || open.BreakGlass != c.BreakGlass {
		return false, nil
	}
	if !open.State.Waiting() {
		return true, nil // it runs to its end, and would leave a second change nothing to do
	}
	if !hasTermsOf(open, c, settings) || !hasFindingsOf(open, c, fileFindings) {
		return false, nil
	}
	if plan.DigestSaysAll(c.Plan) {
		return true, nil
	}
	open, _, err := tx.Change(ctx, open.ID) // with its plan
	return err == nil && plan.StakesHold(open, c.Plan) && plan.FollowSameStarts(open.Plan, c.Plan), err
}

// hasTermsOf reports whether the open change is as hard to approve, waits as long and expires as soon as the new one would.
func hasTermsOf(open, c change.Change, settings config.Cluster) bool {
	var grace time.Duration
	if open.NotBefore != nil && len(open.Approvals) > 0 {
		grace = open.NotBefore.Sub(open.Approvals[len(open.Approvals)-1].At)
	}
	// A pending change gets the grace that is in force at its last approval.
	inGrace := open.State == change.Approved && !open.BreakGlass && destroys(c.Plan)
	switch {
	case !hasNeedsOf(open, c):
		return false
	case inGrace && grace < settings.DeleteGrace:
		return false
	case open.ExpiresAt.Sub(open.CreatedAt)-grace > settings.ChangeExpiry:
		return false
	}
	// Whoever minted the token that asks may not approve.
	return c.MintedBy == "" || access.Fold(c.MintedBy) == access.Fold(open.MintedBy)
}

func hasNeedsOf(open, c change.Change) bool {
	for _, need := range c.Needed() {
		if !slices.ContainsFunc(open.Needed(), func(held change.Need) bool { return held.Implies(need) }) {
			return false
		}
	}
	return true
}

// hasFindingsOf reports whether the open change's approvers see every finding on the new plan.
// A flaw in the file is its author's concern, not theirs, and so is a file that would undo the change.
// Nor is a double that has been filed since a reason to replace the change.
func hasFindingsOf(open, c change.Change, fileFindings []change.Finding) bool {
	shown := map[string]int{}
	for _, finding := range slices.Concat(open.Findings, fileFindings) {
		shown[finding.Key()] = max(shown[finding.Key()], finding.Severity.Rank())
	}
	return !slices.ContainsFunc(c.Findings, func(finding change.Finding) bool {
		rank, found := shown[finding.Key()]
		return (!found || rank < finding.Severity.Rank()) && finding.Code != rules.SourceWillUndo && !isOnQueue(finding)
	})
}
