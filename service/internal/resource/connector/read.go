package connector

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// read also asks for the logs of the topics that the sinks read.
func read(ctx context.Context, from resource.Readers, needs *resource.Needs, into *resource.Facts) error {
	into.Connectors = map[change.ConnectorRef]resource.ConnectorFacts{}
	for _, key := range needs.Connectors {
		readOne := readWithOffsets
		if slices.Contains(needs.Statuses, key) {
			readOne = readStatus
		}
		facts, err := readOne(ctx, from.Connectors, key)
		if isFinal(err) {
			facts = resource.ConnectorFacts{Absent: problem.As(err)}
		} else if err != nil {
			return err
		}
		into.Connectors[key] = facts
		*needs = needs.WithLogs(facts.SinkTopics())
	}
	return nil
}

func readWithOffsets(ctx context.Context, from resource.ConnectorReader, key change.ConnectorRef) (facts resource.ConnectorFacts, err error) {
	facts.Connector, err = from.LiveConnector(ctx, key.Cluster, key.Name)
	if err == nil {
		facts.Offsets, err = from.LiveOffsets(ctx, key.Cluster, key.Name)
	}
	return facts, err
}

func readStatus(ctx context.Context, from resource.ConnectorReader, key change.ConnectorRef) (resource.ConnectorFacts, error) {
	status, err := from.LiveStatus(ctx, key.Cluster, key.Name)
	return resource.ConnectorFacts{Connector: status.Connector, Status: status}, err
}

// isFinal reports whether the error is an answer, such as "no such connector", and not an outage.
func isFinal(err error) bool {
	p := problem.As(err)
	return p != nil && p.Status < problem.Internal.Status
}
