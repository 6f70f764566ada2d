package service

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/service/rules"
	"github.com/topicgate/topicgate/store"
)

// This file holds plans to their teams' limits.
//
// A change takes its room at the moment when it becomes approved, in that transaction and under a lock on its teams.
// It keeps the room until it ends, so the executor has nothing to check. A team's count is a union by topic name of
// the snapshot, the changes that the snapshot may not show, and the plan. So nothing counts twice, and a delete
// frees nothing until a snapshot shows it.

// limitCheck is a plan's growth with the snapshot to count it against. The zero value passes.
type limitCheck struct {
	owners    access.Owners
	clusterID string
	growth    map[string]*teamGrowth // by team
	snapshot  *inventory.Snapshot
}

// teamGrowth is what a plan gives a team that has limits.
type teamGrowth struct {
	team       *access.Team
	creates    bool
	partitions map[string]int // of each topic that it creates or grows, afterwards
}

// newLimitCheck does the part that may wait for Kafka, which a transaction must not. It skips the teams that an override names.
func newLimitCheck(ctx context.Context, inv *inventory.Inventory, p change.Plan, overrides []string) (l limitCheck, err error) {
	l = limitCheck{owners: inv.Config.Owners, clusterID: p.ClusterID, growth: map[string]*teamGrowth{}}
	for _, action := range growingActions(p) {
		team := l.owners.Of(action.Ref())
		if team == nil || team.Limits == (access.Limits{}) || slices.Contains(overrides, limitKey(team)) {
			continue
		}
		if l.growth[team.Name] == nil {
			l.growth[team.Name] = &teamGrowth{team: team, partitions: map[string]int{}}
		}
		if action.Kind == change.Create {
			l.growth[team.Name].creates = true
		}
		l.growth[team.Name].add(action)
	}
	if len(l.growth) == 0 {
		return l, nil
	}
	l.snapshot, err = inv.Current(ctx)
	if err != nil || !l.canCount() {
		l.snapshot, err = inv.Fresh(ctx)
	}
	return l, err
}

func growingActions(p change.Plan) (actions []change.Action) {
	for _, action := range p.Actions {
		if slices.Contains(change.GrowingKinds, action.Kind) {
			actions = append(actions, action)
		}
	}
	return actions
}

func limitKey(team *access.Team) string {
	return change.Finding{Code: rules.TeamLimit, Resource: new(change.TeamRef(team.Name))}.Key()
}

func (g *teamGrowth) add(action change.Action) {
	g.partitions[action.Topic] = max(g.partitions[action.Topic], int(action.Target.Int32(change.FieldPartitions)))
}

// canCount reports whether the snapshot is of the plan's cluster, and shows all of the teams' topics.
func (l limitCheck) canCount() bool {
	for team := range l.growth {
		if _, unreadable := l.snapshot.TeamTopics(team); len(unreadable) > 0 {
			return false
		}
	}
	return !l.snapshot.Stale() && l.snapshot.ClusterID == l.clusterID
}

// judge returns a finding for each team that the plan does not fit. undecided says that each only lacks a fact.
// Changes for which ignored is true are left out of the count; it may be nil.
func (l limitCheck) judge(ctx context.Context, q store.Queries, ignored func(store.Unseen) bool) (findings []change.Finding, undecided bool, err error) {
	if len(l.growth) == 0 {
		return nil, false, nil
	}
	others, err := l.unseenGrowth(ctx, q, ignored)
	if err != nil {
		return nil, false, err
	}
	decided := false
	for _, name := range slices.Sorted(maps.Keys(l.growth)) {
		own := l.growth[name]
		all := teamGrowth{partitions: maps.Clone(own.partitions)}
		for _, action := range others[name] {
			all.add(action)
		}
		exists := l.snapshot.TeamCount(name)
		finding, unknown := rules.JudgeTeam(own.team, exists, l.countWith(exists, all.partitions), own.creates)
		if finding != nil {
			findings = append(findings, *finding)
			decided = decided || !unknown
		}
	}
	return findings, len(findings) > 0 && !decided, nil
}

// countWith adds to a count what the snapshot lacks of these topics and their partitions.
func (l limitCheck) countWith(count rules.TeamCount, partitions map[string]int) rules.TeamCount {
	for topic, wanted := range partitions {
		if entry := l.snapshot.Topic(topic); entry != nil {
			count.Partitions += max(wanted-len(entry.Partitions), 0)
			continue
		}
		count.Partitions += wanted
		if l.snapshot.Unreadable[topic] == nil {
			count.Topics++
		}
	}
	return count
}

// unseenGrowth returns, by team, the growing actions that are approved or have been applied since the snapshot.
func (l limitCheck) unseenGrowth(ctx context.Context, q store.Queries, ignored func(store.Unseen) bool) (map[string][]change.Action, error) {
	changes, err := q.UnseenChanges(ctx, l.clusterID, l.snapshot.Position())
	if err != nil {
		return nil, err
	}
	topicsOf := map[string][]string{}
	for _, c := range changes {
		concerned := slices.ContainsFunc(c.Topics, func(topic string) bool { return l.growth[l.owners.TeamOf(topic)] != nil })
		if concerned && (ignored == nil || !ignored(c)) {
			slices.Sort(c.Topics)
			topicsOf[c.ID] = c.Topics
		}
	}
	plans, err := q.GrowingPlans(ctx, slices.Collect(maps.Keys(topicsOf)))
	byTeam := map[string][]change.Action{}
	for _, p := range plans {
		for _, action := range growingActions(p.Plan) {
			if _, unseen := slices.BinarySearch(topicsOf[p.ID], action.Topic); unseen {
				team := l.owners.TeamOf(action.Topic)
				byTeam[team] = append(byTeam[team], action)
			}
		}
	}
	return byTeam, err
}

// judgeLocked is judge for a transaction that may approve the plan. Until that ends, nothing else is approved for its teams.
func (l limitCheck) judgeLocked(ctx context.Context, tx *store.Tx) (findings []change.Finding, undecided bool, err error) {
	if len(l.growth) == 0 {
		return nil, false, nil
	}
	if err := tx.LockTeams(ctx, l.clusterID, slices.Collect(maps.Keys(l.growth))); err != nil {
		return nil, false, err
	}
	return l.judge(ctx, tx.Queries, nil)
}

// admit refuses a change that is filed as approved, if another has taken its room since it was planned.
func (l limitCheck) admit(ctx context.Context, tx *store.Tx, c change.Change) error {
	findings, _, err := l.judgeLocked(ctx, tx)
	if err != nil || len(findings) == 0 {
		return err
	}
	all := slices.Concat(findings, c.Findings)
	slices.SortStableFunc(all, change.CompareFindings)
	return blocked(plan.Result{Blocks: findings, Findings: all})
}

// staleness says why a pending change no longer fits, or "" if it does. A count that is unknown neither ends it nor lets it pass.
func (l limitCheck) staleness(ctx context.Context, tx *store.Tx) (string, error) {
	findings, undecided, err := l.judgeLocked(ctx, tx)
	if err != nil || len(findings) == 0 {
		return "", err
	}
	var messages []string
	for _, finding := range findings {
		messages = append(messages, finding.Message)
	}
	why := strings.Join(messages, " ")
	if undecided {
		return "", problem.KafkaUnavailable.New("the approval is not recorded; send it again shortly. %s", why)
	}
	return "it is now blocked by " + rules.TeamLimit + ": " + strings.TrimSuffix(why, "."), nil
}

// limitsAtFiling is the check for a change that needs no approval. One that does takes its room at the last of them.
func limitsAtFiling(ctx context.Context, inv *inventory.Inventory, c change.Change) (limitCheck, error) {
	if c.State != change.Approved {
		return limitCheck{}, nil
	}
	return newLimitCheck(ctx, inv, c.Plan, c.Overrides)
}

// limitsAtApproval is the check for a pending change. One that does not fit ends for good, so Kafka is read again first:
// the snapshot may still hold topics that were deleted outside.
func (s *Service) limitsAtApproval(ctx context.Context, inv *inventory.Inventory, c change.Change) (limitCheck, error) {
	l, err := newLimitCheck(ctx, inv, c.Plan, c.Overrides)
	if err != nil {
		return l, err
	}
	findings, undecided, err := l.judge(ctx, s.store.Queries, nil)
	if err == nil && len(findings) > 0 && !undecided {
		l.snapshot, err = inv.Fresh(ctx)
	}
	return l, err
}

// limitsOn returns the function that gives the findings on a request's plan. It takes no lock and writes nothing.
func (s *Service) limitsOn(ctx context.Context, caller access.Caller, inv *inventory.Inventory, r Request) func(change.Plan) ([]change.Finding, error) {
	superseded := func(c store.Unseen) bool {
		return r.Source != "" && c.Source == r.Source && c.Cluster == r.Cluster && c.RequestedBy == caller.Subject && c.State.Waiting()
	}
	return func(p change.Plan) ([]change.Finding, error) {
		l, err := newLimitCheck(ctx, inv, p, nil) // an override needs its finding
		if err != nil {
			return nil, err
		}
		findings, _, err := l.judge(ctx, s.store.Queries, superseded)
		return findings, err
	}
}
