package connectcluster

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// read also asks for the Connect clusters' topics, when planning.
func read(ctx context.Context, from resource.Readers, needs *resource.Needs, into *resource.Facts) error {
	into.ConnectClusters = map[string]resource.ConnectClusterFacts{}
	for _, name := range resource.Distinct(needs.ConnectClusters) {
		facts, err := readOne(ctx, from, name, needs.Planning)
		if p := problem.As(err); p != nil && p.Status < problem.Internal.Status {
			facts = resource.ConnectClusterFacts{Absent: p}
		} else if err != nil {
			return err
		}
		into.ConnectClusters[name] = facts
		if needs.Planning {
			needs.Topics = resource.Distinct(append(needs.Topics, topicsOf(facts)...))
		}
	}
	return nil
}

func readOne(ctx context.Context, from resource.Readers, name string, planning bool) (facts resource.ConnectClusterFacts, err error) {
	if facts.ConnectCluster, err = from.Workers.ConnectCluster(ctx, name); err != nil || !planning {
		return facts, err
	}
	finder := newGapFinder(from, facts.ConnectCluster)
	if facts, err = finder.findAll(ctx); err != nil {
		return facts, err
	}
	if slices.ContainsFunc(facts.Gaps, needsStop) {
		if facts.Fragile, err = finder.findFragile(ctx, facts.Connectors, true); err != nil {
			return facts, err
		}
	}
	for _, gap := range facts.Gaps {
		if len(gap.Copies) == 0 {
			continue
		}
		lacked, err := from.Records.LackedRights(ctx, gap.Connector.OffsetsTopic, "Write")
		if err != nil {
			return facts, err
		}
		if len(lacked) > 0 {
			facts.Denied = resource.Distinct(append(facts.Denied, gap.Connector.OffsetsTopic))
		}
	}
	return facts, nil
}
