package service

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
)

// coversConnectors reports whether a finding on a connector could be in the answer. Only then does the answer depend on Connect.
func (q FindingQuery) coversConnectors(scope access.Scope) bool {
	return seesConnect(scope) && q.Topic == "" &&
		(len(q.Codes) == 0 || slices.Contains(q.Codes, rules.ConnectorFailed)) &&
		(len(q.Severities) == 0 || slices.Contains(q.Severities, rules.ConnectorFailedSeverity))
}

// failsOnConnectors reports whether a failed connector is bad enough for FailOn.
func (q FindingQuery) failsOnConnectors() bool {
	return q.FailOn != "" && q.FailOn.Rank() <= rules.ConnectorFailedSeverity.Rank()
}

// withFreshConnectors reads the Connect clusters of a snapshot again, and returns the snapshot that holds the result.
func withFreshConnectors(ctx context.Context, inv *inventory.Inventory, snapshot *inventory.Snapshot) (*inventory.Snapshot, error) {
	if len(snapshot.Connect) == 0 {
		return snapshot, nil
	}
	if err := inv.FreshConnectors(ctx); err != nil {
		return nil, err
	}
	return inv.Current(ctx)
}

// connectGaps names the Connect clusters whose failed connectors would be missed.
func connectGaps(snapshot *inventory.Snapshot) (gaps []cluster.Unknown) {
	for _, name := range slices.Sorted(maps.Keys(snapshot.Connect)) {
		if why := snapshot.Connect[name].Unknown; why != "" {
			gaps = append(gaps, cluster.Unknown{
				Field:  "findings",
				Reason: fmt.Sprintf("%s was not checked on the Connect cluster %s: %s", rules.ConnectorFailed, name, why),
			})
		}
	}
	return gaps
}

// requireConnectRead fails if a Connect cluster that should be readable is not.
func requireConnectRead(snapshot *inventory.Snapshot) error {
	for _, name := range slices.Sorted(maps.Keys(snapshot.Connect)) {
		if health := snapshot.Connect[name]; health.Unread() {
			return problem.ConnectUnavailable.New(
				"the audit is not complete, since the Connect cluster %s may have failed connectors: %s; ask again, or leave %s out with the filter code",
				name, health.Unknown, rules.ConnectorFailed)
		}
	}
	return nil
}
