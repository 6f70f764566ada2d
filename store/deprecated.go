package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// The names in this file were released, and the service no longer calls them.

// ChangeState reads only a change's state.
func (q Queries) ChangeState(ctx context.Context, id string) (change.State, error) {
	state, _, err := first(ctx, q, pgx.RowTo[change.State], `SELECT state FROM changes WHERE id = $1`, id)
	return state, err
}

// LeaveRates is LeaveRatesUnder for a cluster whose key is its name.
func (tx *Tx) LeaveRates(ctx context.Context, cluster string, rates []change.RateChange) error {
	return tx.LeaveRatesUnder(ctx, cluster, cluster, rates)
}

// ClustersWithLeftovers names those that have a rate to put back.
func (q Queries) ClustersWithLeftovers(ctx context.Context) ([]string, error) {
	return collect(ctx, q, pgx.RowTo[string], `SELECT DISTINCT cluster FROM leftover_rates`)
}

// Claim is NextTurn for a caller who needs only the claim.
func (s *Store) Claim(ctx context.Context, clusters []string, lease time.Duration) (claim Claim, found bool, err error) {
	return claimOf(s.NextTurn(ctx, clusters, lease))
}

// OpenFindings lists the findings that the history has opened and not resolved.
func (q Queries) OpenFindings(ctx context.Context, cluster string) ([]change.Finding, error) {
	var known ObservedCopy
	if err := known.Update(ctx, q, cluster); err != nil {
		return nil, err
	}
	return known.OpenFindings(), nil
}

// The methods below are for callers who know only a cluster's name. They take it for the Kafka cluster that was last seen
// under that name. The service itself passes the id that Kafka has just given.

// TopicNotes is NotesOn by the cluster's name.
func (q Queries) TopicNotes(ctx context.Context, clusterName string, ids []string) (map[string]Notes, error) {
	sight, err := q.Sight(ctx, clusterName)
	if err != nil {
		return nil, err
	}
	return q.NotesOn(ctx, Cluster{Name: clusterName, ID: sight.ClusterID}, ids)
}

// RememberClasses is SaveClasses by the cluster's name.
func (q Queries) RememberClasses(ctx context.Context, clusterName string, byID map[string]cluster.Class) error {
	sight, err := q.Sight(ctx, clusterName)
	if err != nil {
		return err
	}
	return q.SaveClasses(ctx, Cluster{Name: clusterName, ID: sight.ClusterID}, byID)
}

// SaveTopicMetadata is SaveMetadata by the cluster's name.
func (tx *Tx) SaveTopicMetadata(ctx context.Context, clusterName string, byID map[string]cluster.Metadata) error {
	sight, err := tx.Sight(ctx, clusterName)
	if err != nil {
		return err
	}
	return tx.SaveMetadata(ctx, Cluster{Name: clusterName, ID: sight.ClusterID}, byID)
}

// ForgetTopics is ForgetNotes by the cluster's name.
func (tx *Tx) ForgetTopics(ctx context.Context, clusterName string, ids []string) error {
	sight, err := tx.Sight(ctx, clusterName)
	if err != nil {
		return err
	}
	return tx.ForgetNotes(ctx, Cluster{Name: clusterName, ID: sight.ClusterID}, ids)
}
