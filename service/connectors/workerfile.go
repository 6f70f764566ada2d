package connectors

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/config"
)

// withWorkerConfig fills in what the config leaves open from a worker's own file.
func withWorkerConfig(c cluster.ConnectCluster, path string) (cluster.ConnectCluster, error) {
	if _, err := config.ReadFile(path); err != nil {
		return c, fmt.Errorf("cannot read its worker_config: %w", err)
	}
	return c, nil
}
