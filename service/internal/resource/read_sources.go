package resource

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// SourceReader tells of connectors that need not exist, also while the workers are down. Its errors are problems.
type SourceReader interface {
	Sources(ctx context.Context, connectCluster string, names []string) (map[string]cluster.SourceStanding, error)
}
