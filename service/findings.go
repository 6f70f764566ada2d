package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
)

// FindingQuery asks for a page of findings, worst first.
type FindingQuery struct {
	Severities []change.Severity
	Codes      []string
	Topic      string
	FailOn     change.Severity // if set, a finding at least this bad is a problem
	After      *change.Finding
	Limit      int
	Fresh      bool
}

func (q FindingQuery) matches(f *change.Finding) bool {
	return (len(q.Severities) == 0 || slices.Contains(q.Severities, f.Severity)) &&
		(len(q.Codes) == 0 || slices.Contains(q.Codes, f.Code)) &&
		(q.Topic == "" || f.Topic == q.Topic)
}

// Findings lists what is wrong with a cluster, from the snapshot.
func (s *Service) Findings(ctx context.Context, caller access.Caller, clusterName string, q FindingQuery) (page Page[inventory.Finding, change.Finding], _ Freshness, err error) {
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return page, Freshness{}, err
	}
	snapshot, err := snapshotOf(ctx, inv, q.Fresh)
	if err != nil {
		return page, Freshness{}, err
	}
	// A check does not give up on a Connect cluster before it has tried it once more.
	needsConnect := q.coversConnectors(scope) && q.failsOnConnectors()
	if q.Fresh && q.coversConnectors(scope) || needsConnect && requireConnectRead(snapshot) != nil {
		snapshot, err = withFreshConnectors(ctx, inv, snapshot)
		if err != nil {
			return page, Freshness{}, err
		}
	}
	asked := func(topic string) bool { return (q.Topic == "" || topic == q.Topic) && scope.Has(topic) }
	var matching []inventory.Finding
	var judged []change.Finding
	for i := range snapshot.Findings {
		if f := snapshot.Finding(i); q.matches(f.Finding) && seesFinding(scope, f.Finding) {
			if matching = append(matching, f); q.FailOn != "" {
				judged = append(judged, *f.Finding)
			}
		}
	}
	if err := FailOn(q.FailOn, judged, q.Limit); err != nil {
		return page, Freshness{}, err
	}
	// A check must not pass on what was last seen before an outage.
	if q.FailOn != "" && snapshot.Stale() {
		return page, Freshness{}, snapshot.Failure
	}
	if q.FailOn != "" && incomplete(snapshot, asked) {
		return page, Freshness{}, problem.KafkaUnavailable.New("the audit is not complete: some topics have yet to be sampled, or their records or configs cannot be read; ask again, or leave fail_on out to see what is unknown")
	}
	if err := requireConnectRead(snapshot); needsConnect && err != nil {
		return page, Freshness{}, err
	}
	gaps := unchecked(snapshot, asked)
	if q.coversConnectors(scope) {
		gaps = append(gaps, connectGaps(snapshot)...)
	}
	start := sort.Search(len(matching), func(i int) bool { return q.After == nil || change.CompareFindings(*matching[i].Finding, *q.After) > 0 })
	page = pageOf(matching[start:], q.Limit, func(f inventory.Finding) change.Finding {
		return change.Finding{Severity: f.Severity, Topic: f.Topic, Code: f.Code, Resource: f.Resource}
	})
	return page, freshnessOf(snapshot, len(matching), gaps), nil
}

func incomplete(snapshot *inventory.Snapshot, asked func(topic string) bool) bool {
	return snapshot.Unsampled > 0 || slices.ContainsFunc(snapshot.Topics, func(e *inventory.Entry) bool {
		needed := func() bool { return e.Class.Kind.Special() || slices.ContainsFunc(e.Undecided, isPolicy) }
		unrecognised := e.Class.Doubt != "" && !e.Class.SurelySpecial()
		return (unrecognised || e.Configs.Unknown != "" && needed()) && asked(e.Name)
	})
}

func isPolicy(code string) bool { return !rules.BuiltIn(code) }

// unchecked says which facts the rules had to do without.
func unchecked(snapshot *inventory.Snapshot, asked func(topic string) bool) []cluster.Unknown {
	doubtful := slices.DeleteFunc(slices.Clone(snapshot.Doubtful), func(e *inventory.Entry) bool { return !asked(e.Name) })
	var undecided []string
	if asked(access.WholeCluster) {
		undecided = slices.Clone(snapshot.Undecided)
	}
	for _, entry := range doubtful {
		undecided = append(undecided, entry.Undecided...)
	}
	gaps := inventory.Gaps(doubtful, snapshot.SizesUnknown)
	if slices.Sort(undecided); len(undecided) > 0 {
		gaps = append(gaps, cluster.Unknown{Field: "findings", Reason: "these rules lack facts, so they may have missed something: " + strings.Join(slices.Compact(undecided), ", ")})
	}
	return gaps
}

// FailOn is the problem for findings of which some are at least as bad as the threshold, if one is set.
func FailOn(threshold change.Severity, findings []change.Finding, shown int) error {
	if threshold == "" {
		return nil
	}
	bad := slices.DeleteFunc(slices.Clone(findings), func(f change.Finding) bool { return f.Severity.Rank() < threshold.Rank() })
	if len(bad) == 0 {
		return nil
	}
	p := problem.FindingsPresent.New("findings of severity %s or worse: %d; each has its remedy in findings", threshold, len(bad))
	p.Findings = bad[:min(len(bad), shown)]
	return p
}

// FindingCodes lists every code that a finding on the cluster can have.
func (s *Service) FindingCodes(caller access.Caller, clusterName string) (codes []string, err error) {
	inv, _, err := s.cluster(caller, clusterName)
	if err != nil {
		return nil, err
	}
	for _, rule := range append(rules.Catalogue(), policyRules(inv)...) {
		codes = append(codes, rule.Code)
	}
	return codes, nil
}

// Rules lists the built-in rules, and then the policies of each cluster that the caller may see.
func (s *Service) Rules(caller access.Caller) []rules.Rule {
	all := rules.Catalogue()
	for _, inv := range s.clusters {
		if !caller.Scope(access.Viewer, inv.Config.Name).Empty() {
			all = append(all, policyRules(inv)...)
		}
	}
	return all
}

func policyRules(inv *inventory.Inventory) (described []rules.Rule) {
	for _, p := range inv.Config.Policies {
		described = append(described, rules.Rule{
			Code: p.Code, Severity: p.Severity, Summary: cmp.Or(p.Message, p.String()),
			Why: fmt.Sprintf("A policy of the cluster %s requires %s", inv.Config.Name, p),
		})
	}
	return described
}
