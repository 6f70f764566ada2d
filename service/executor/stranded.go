package executor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// A change is stranded when it has begun, and the name that it was filed under has left the config or stands for another
// Kafka cluster. A replica that has the change's Kafka cluster under another name finishes the step under way, so that
// no throttle stays on and no connector stays stopped. It begins no further step: those were approved under the old
// name's grants and policies. If no name is left, the change waits until an admin abandons it.

// claimStranded takes the stranded changes whose name has left the config. claimAll finds the others.
func (e *Executor) claimStranded(ctx context.Context, start startRun) error {
	var ids []string
	for _, c := range e.clusters {
		snapshot := c.Inventory.Latest()
		if snapshot.Empty() && snapshot.Failure == nil {
			return nil // its first read may show that it is the cluster of an abandoned change, which can then be cleaned up
		}
		if snapshot.ClusterID != "" && !c.Inventory.Config.ReadOnly {
			ids = append(ids, snapshot.ClusterID)
		}
	}
	for {
		claim, found, err := e.store.ClaimStranded(ctx, slices.Collect(maps.Keys(e.clusters)), ids, e.timing.Lease)
		if err != nil || !found {
			return err
		}
		start(claim, nil)
	}
}

// clusterFor picks the configured cluster for work that was begun under a name, on the Kafka cluster with this id.
// If it has no other name, the result is whatever the first name stands for: the zero value once that has left the config.
func (e *Executor) clusterFor(ctx context.Context, name, id string) (Cluster, error) {
	named, configured := e.clusters[name]
	if configured && slices.Contains([]string{id, ""}, named.Inventory.Latest().ClusterID) {
		return named, nil
	}
	return e.writableFor(ctx, name, id)
}

// writableFor is clusterFor without the preference for the name itself, which may be read-only.
func (e *Executor) writableFor(ctx context.Context, name, id string) (Cluster, error) {
	named, others := e.clusters[name], e.writableWithID(id)
	if len(others) == 0 || slices.Contains(others, name) {
		return named, nil
	}
	// Clusters that were set up from one template can share an id. Their topics tell them apart,
	// as long as the name's baselines are still those of the cluster in question.
	ids, err := e.store.ClusterIDs(ctx)
	var unrelated []string
	if err == nil && ids[name] == id {
		unrelated, err = e.store.WithOtherTopics(ctx, name, others)
	}
	if err != nil {
		return Cluster{}, err
	}
	for _, other := range others {
		if !slices.Contains(unrelated, other) {
			return e.clusters[other], nil
		}
	}
	return named, nil
}

// writableWithID lists the names under which a Kafka cluster with this id may be written to.
func (e *Executor) writableWithID(id string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.clusters)), func(name string) bool {
		inv := e.clusters[name].Inventory
		return id == "" || inv.Latest().ClusterID != id || inv.Config.ReadOnly
	})
}

// clusterName is the name under which this replica reaches the change's Kafka cluster, if it does.
func (r *run) clusterName() string {
	if r.Inventory == nil {
		return r.claim.Cluster
	}
	return r.Inventory.Config.Name
}

// renamed says why no further step may begin under another name, or "" if the name is the change's own.
func (r *run) renamed() string {
	if r.clusterName() == r.claim.Cluster {
		return ""
	}
	return fmt.Sprintf("its Kafka cluster is no longer named %s in the config, but %s", r.claim.Cluster, r.clusterName())
}

// endWithoutCluster ends a change whose Kafka cluster has no name left, if it is done or abandoned. Any other waits.
func (r *run) endWithoutCluster(ctx context.Context) error {
	cause := problem.ClusterRemoved.New("the cluster %s is no longer in the config, and no name there can write to its Kafka cluster", r.claim.Cluster)
	switch {
	case isFinished(r.change):
		return r.finish(ctx, nil, resource.Result{})
	case r.Abandoned():
		return r.leaveOpenSteps(ctx, cause)
	}
	return cause
}
