package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/oklog/ulid/v2"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

var errKeyTaken = errors.New("the idempotency key was taken meanwhile")

// file stores a planned change. With a source, an open twin is returned instead, and the others are superseded.
func (s *Service) file(ctx context.Context, caller access.Caller, c change.Change, inv *inventory.Inventory, r Request) (change.Change, error) {
	if c.State == change.Unchanged && c.Source == "" {
		return c, nil
	}
	if c.State == change.Planned {
		c.ID, c.State = "chg_"+ulid.Make().String(), change.Pending
		if c.ApprovalsRequired == 0 {
			c.State = change.Approved
		}
	}
	limits, err := limitsAtFiling(ctx, inv, c)
	if err != nil {
		return c, err
	}
	var twin, double string
	err = s.store.Transact(ctx, func(tx *store.Tx) (err error) {
		if double, err = noteDouble(ctx, tx.Queries, caller, &c); err != nil {
			return err
		}
		if twin, err = supersede(ctx, tx, caller, c, inv.Config, r.Findings); err != nil {
			return err
		}
		if r.Shown != nil && twin == "" && c.ID != "" {
			if twin, err = tx.LockOwnPlan(ctx, c.Cluster, c.RequestedBy, c.Digest); err != nil {
				return err
			}
		}
		if err := keepListing(ctx, tx, caller, c, cmp.Or(twin, c.ID)); err != nil || c.ID == "" {
			return err
		}
		if r.Key != "" {
			won, err := tx.UseKey(ctx, c.RequestedBy, r.Key, store.KeyUse{Fingerprint: r.Fingerprint, ChangeID: cmp.Or(twin, c.ID)})
			if err != nil || !won {
				return cmp.Or(err, errKeyTaken)
			}
		}
		if twin != "" {
			return nil
		}
		if err := limits.admit(ctx, tx, c); err != nil {
			return err
		}
		tx.Record(c.Event(change.ChangeRequested, c.RequestedBy, ""))
		return tx.InsertChange(ctx, &c, plan.Locks(c.Plan.Actions), inv.Config.ChangeExpiry)
	})
	if err == nil && twin == "" {
		c.Allowed = s.allowed(caller, c)
		c.Approving = s.approving(caller, c)
	}
	if err == nil && twin != "" {
		notes := c.Notes
		c, err = s.Change(ctx, caller, twin)
		c.Notes = notes
		// The file can have new flaws and still give the same plan.
		for _, finding := range r.Findings {
			if !slices.ContainsFunc(c.Findings, func(f change.Finding) bool { return f.Key() == finding.Key() && f.Message == finding.Message }) {
				c.Findings = append(c.Findings, finding)
			}
		}
		slices.SortStableFunc(c.Findings, change.CompareFindings)
	}
	return linkDouble(c, double), err
}

// supersede ends the waiting changes from the same source, except a twin, whose id it returns.
func supersede(ctx context.Context, tx *store.Tx, caller access.Caller, c change.Change, settings config.Cluster, fileFindings []change.Finding) (twin string, err error) {
	if c.Source == "" {
		return "", nil
	}
	open, err := tx.LockSource(ctx, c.Cluster, c.RequestedBy, c.Source)
	if err != nil {
		return "", err
	}
	// A subject's credentials can differ in their rights.
	open = slices.DeleteFunc(open, func(earlier change.Change) bool { return !mayWithdraw(caller, earlier) })
	for _, earlier := range open {
		same, err := isTwin(ctx, tx, earlier, c, settings, fileFindings)
		if err != nil {
			return "", err
		}
		if same {
			twin = earlier.ID
		}
	}
	detail := "replaced by " + cmp.Or(twin, c.ID, "a request that changes nothing") + ", from the same source"
	for _, earlier := range open {
		if earlier.ID != twin && earlier.State.Waiting() {
			if err := endAs(ctx, tx, caller, earlier, change.Superseded, detail); err != nil {
				return "", err
			}
		}
	}
	return twin, nil
}
