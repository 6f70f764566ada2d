package observer

import (
	"context"
	"log/slog"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

const liveCheckTimeout = 2 * time.Minute

// Pending ends the pending changes of one cluster that no longer hold for a lasting reason.
//
// It follows the refreshes in a loop of its own, so it holds none up. Each step costs more than the last, and is taken
// only if that one calls for it: compare a hash of the plan's facts, judge the plan by the snapshot, and judge it live.
//
// Every replica runs one, with no lease. A change is ended under its row lock, and only while it is still pending.
type Pending struct {
	inventory *inventory.Inventory
	store     *store.Store
	log       *slog.Logger
	poll      time.Duration
	startedAt time.Time

	watched map[string]*watched // by the change's id
}

// NewPending returns one that looks for a new refresh at every poll.
func NewPending(inv *inventory.Inventory, db *store.Store, poll time.Duration, log *slog.Logger) *Pending {
	return &Pending{
		inventory: inv,
		store:     db,
		log:       log.With("cluster", inv.Config.Name),
		poll:      poll,
		startedAt: time.Now(),
	}
}

// Run goes through the pending changes after each refresh, until the context ends.
func (p *Pending) Run(ctx context.Context) {
	var topicsAsOf, groupsAsOf time.Time
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(p.poll):
		}
		known := p.inventory.Known()
		isNew := !known.Snapshot.AsOf.Equal(topicsAsOf) || !known.Activity.AsOf.Equal(groupsAsOf)
		if !isNew || known.Snapshot.Empty() || known.Snapshot.Stale() {
			continue
		}
		topicsAsOf = known.Snapshot.AsOf
		groupsAsOf = known.Activity.AsOf
		err := p.checkAll(ctx, known)
		if err != nil && !failing && ctx.Err() == nil {
			p.log.Warn("cannot check the pending changes; trying again after the next refresh", "error", err)
		}
		failing = err != nil
	}
}

func (p *Pending) checkAll(ctx context.Context, known inventory.Known) error {
	pending, err := p.store.PendingChanges(ctx, p.inventory.Config.Name)
	if err != nil {
		return err
	}
	listedAt := time.Now()
	earlier := p.watched
	p.watched = make(map[string]*watched, len(pending))
	for _, each := range pending {
		w := earlier[each.ID]
		if w == nil {
			w = &watched{id: each.ID, filedAt: listedAt.Add(-each.Age), refresh: p.inventory.Config.Refresh}
		}
		p.watched[each.ID] = w
	}
	for _, each := range pending {
		if p.inventory.Latest().Stale() {
			return nil
		}
		if err := p.check(ctx, known, p.watched[each.ID]); err != nil {
			return err
		}
	}
	return nil
}

// check fails only if the database does.
func (p *Pending) check(ctx context.Context, known inventory.Known, w *watched) error {
	// A snapshot that is older than a plan would contradict it for no reason.
	if known.Snapshot.AsOf.Before(w.filedAt) || !w.isDue(known, time.Now()) {
		return nil
	}
	place := store.Cluster{Name: p.inventory.Config.Name, ID: known.Snapshot.ClusterID}
	if held, err := p.store.IsHeldUp(ctx, place, w.id); err != nil || held {
		return err
	}
	c, found, err := p.store.Change(ctx, w.id)
	if err != nil || !found || c.State != change.Pending {
		return err
	}
	var actions []change.Action
	if table.All.Understands(c.Plan) {
		actions = plan.Binding(c.Plan.Actions)
	}
	needs := plan.NeedsToRecheck(actions)
	facts := known.Facts(needs, w.filedAt)
	facts.Defaults = plannedDefaults(known, actions)
	facts.NewClasses = known.NewClasses(ctx, needs.Creating)
	if !w.wasJudged && c.CreatedAt.After(p.startedAt) {
		w.doubtsUntil = w.filedAt.Add(longestRollout)
	}
	judge := plan.Lasting
	suspicion := judge(c, actions, facts)
	if w.doubtsConfig(suspicion, time.Now()) {
		judge = plan.Contradicted
		suspicion = judge(c, actions, facts)
	}
	w.judged(needs, hashOf(facts), len(c.Plan.Actions), time.Now())
	if !w.suspect(suspicion, time.Now()) {
		return nil
	}
	if reason := p.confirm(ctx, c, actions, judge); reason != "" {
		return p.end(ctx, place, c.ID, reason)
	}
	return nil
}

// plannedDefaults takes the plan's word for the defaults that it relies on, which its topic's overrides hide from a snapshot.
func plannedDefaults(known inventory.Known, actions []change.Action) cluster.Defaults {
	defaults := known.Defaults()
	for _, action := range actions {
		values, unknown := action.Expect.Under(change.DefaultPrefix)
		for key, value := range values {
			defaults.Configs[key] = cluster.Setting{Value: value, Source: cluster.SourceDefault}
		}
		for _, key := range unknown {
			delete(defaults.Configs, key)
		}
	}
	return defaults
}

func (p *Pending) confirm(ctx context.Context, c change.Change, actions []change.Action, judge plan.Judge) (reason string) {
	ctx, cancel := context.WithTimeout(ctx, liveCheckTimeout)
	defer cancel()
	reason, err := p.inventory.Live.RecheckLasting(ctx, c, actions, judge)
	if err != nil {
		p.log.Debug("cannot tell whether a pending change still holds", "change", c.ID, "error", err)
	}
	return reason
}

func (p *Pending) end(ctx context.Context, place store.Cluster, id, reason string) error {
	return p.store.Transact(ctx, func(tx *store.Tx) error {
		c, now, err := tx.LockChange(ctx, id)
		if err != nil || c.State != change.Pending || !now.Before(c.ExpiresAt) {
			return err
		}
		// A change that has begun meanwhile may have been seen halfway.
		if held, err := tx.IsHeldUp(ctx, place, id); err != nil || held {
			return err
		}
		return tx.EndChange(ctx, c, change.Stale, change.System, change.StaleDetail(reason))
	})
}
