package connector

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// read also asks for the logs of the topics that the sinks read.
func read(ctx context.Context, from resource.Readers, needs *resource.Needs, into *resource.Facts) error {
	into.Connectors = map[change.ConnectorRef]resource.ConnectorFacts{}
	for _, key := range needs.Connectors {
		var facts resource.ConnectorFacts
		var err error
		facts.Connector, err = from.Connectors.LiveConnector(ctx, key.Cluster, key.Name)
		if err == nil {
			facts.Offsets, err = from.Connectors.LiveOffsets(ctx, key.Cluster, key.Name)
		}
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

// isFinal reports whether the error is an answer, such as "no such connector", and not an outage.
func isFinal(err error) bool {
	p := problem.As(err)
	return p != nil && p.Status < problem.Internal.Status
}
