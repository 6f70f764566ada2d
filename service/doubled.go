package service

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
	"github.com/topicgate/topicgate/store"
)

// noteDouble adds a finding to a planned change if another open change has the same plan. It comes after
// planning, so it adds nothing to the change's rights, and it is no block.
//
// Whoever sees a change reads its findings. So the finding links to the other change only if all of them may see that one.
// If just the caller may, its id is returned, for linkDouble to put in their answer alone.
func noteDouble(ctx context.Context, q store.Queries, caller access.Caller, c *change.Change) (forCaller string, err error) {
	if c.State == change.Unchanged {
		return "", nil
	}
	others, err := q.OpenWithDigest(ctx, c.Cluster, c.Digest)
	others = slices.DeleteFunc(others, func(other change.Change) bool { return takesPlaceOf(caller, *c, other) })
	if err != nil || len(others) == 0 {
		return "", err
	}
	var forAll string
	for _, other := range slices.Backward(others) { // so that the oldest is named
		switch {
		case !maySee(caller, other):
		case readersMaySee(*c, other):
			forAll = other.ID
		default:
			forCaller = other.ID
		}
	}
	c.Findings = append(c.Findings, rules.OpenAlready(forAll))
	slices.SortStableFunc(c.Findings, change.CompareFindings)
	if forAll != "" {
		return "", nil
	}
	return forCaller, nil
}

// takesPlaceOf reports whether filing the change would supersede the open one, or be answered with it. The two have one digest.
func takesPlaceOf(caller access.Caller, c, open change.Change) bool {
	sameSource := c.Source != "" && open.Source == c.Source && open.RequestedBy == c.RequestedBy && mayWithdraw(caller, open)
	return sameSource && (open.State.Waiting() || open.BreakGlass == c.BreakGlass)
}

// readersMaySee reports whether all who may see the change surely may see another with its digest. The two have the
// same steps. But either can have more topics, of which its findings speak, and can be shown to a team that must approve it.
// One that was filed before there were teams names no resources, so no team sees it by owning them.
func readersMaySee(c, other change.Change) bool {
	if len(other.Resources) == 0 && len(c.Resources) > 0 {
		return false
	}
	return containsAll(c.Topics, other.Topics) && containsAll(c.Resources, other.Resources) && containsAll(other.Consulted(), c.Consulted())
}

func containsAll(all, some []string) bool {
	return len(resource.Distinct(slices.Concat(all, some))) == len(resource.Distinct(all))
}

// linkDouble returns the change with a link to the other one, if there is an id to link to.
func linkDouble(c change.Change, id string) change.Change {
	if i := slices.IndexFunc(c.Findings, isOnQueue); i >= 0 && id != "" {
		c.Findings = slices.Clone(c.Findings)
		c.Findings[i] = rules.OpenAlready(id)
	}
	return c
}

// isOnQueue reports whether a finding is about other changes, and not about the plan.
func isOnQueue(finding change.Finding) bool { return finding.Code == rules.AlreadyRequested }
