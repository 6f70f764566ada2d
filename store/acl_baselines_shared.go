package store

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/jackc/pgx/v5"
)

// A name's baseline of ACLs goes wherever those of its topics go: to a new name, to the shelf and back.

// lockACLBaselines keeps observers and other changes from a Kafka cluster's baselines, and lists the names that have one.
func (tx *Tx) lockACLBaselines(ctx context.Context, c Cluster) ([]string, error) {
	sights, err := tx.LockAllBaselines(ctx, c)
	if err != nil {
		return nil, err
	}
	const ofCluster = `SELECT cluster FROM acl_sights WHERE cluster_id = $1 ORDER BY cluster`
	if _, err := tx.exec(ctx, ofCluster+` FOR UPDATE`, c.ID); err != nil {
		return nil, err
	}
	// Asked again, since a new name may have copied a baseline while this waited for the lock.
	names, err := collect(ctx, tx.Queries, pgx.RowTo[string], ofCluster, c.ID)
	if err != nil || sights[c.Name].ClusterID != c.ID {
		return names, err
	}
	unrelated, err := tx.WithOtherTopics(ctx, c.Name, names)
	return slices.DeleteFunc(names, func(name string) bool { return name != c.Name && slices.Contains(unrelated, name) }), err
}

// inheritACLBaseline copies the donor's baseline, if it has one of this Kafka cluster, and clears the shelf.
func (tx *Tx) inheritACLBaseline(ctx context.Context, c Cluster, donor string) error {
	// The lock waits for a change that is moving the donor's baseline.
	if _, err := tx.exec(ctx, `SELECT FROM acl_sights WHERE cluster = $1 FOR SHARE`, donor); err != nil {
		return err
	}
	if err := tx.dropACLBaseline(ctx, c.Name); err != nil {
		return err
	}
	_, err := tx.exec(ctx, `
		WITH sight AS (INSERT INTO acl_sights SELECT $1, cluster_id, $4, observed_at FROM acl_sights
			WHERE cluster = $3 AND cluster_id = $2 RETURNING cluster)
		INSERT INTO acl_baselines SELECT sight.cluster, key, entry FROM sight, acl_baselines b WHERE b.cluster = $3`,
		c.Name, c.ID, donor, rand.Text())
	if err != nil {
		return err
	}
	return tx.dropACLBaseline(ctx, shelfPrefix+c.ID)
}

func (tx *Tx) shelveACLBaseline(ctx context.Context, name, clusterID string) error {
	if err := tx.dropACLBaseline(ctx, shelfPrefix+clusterID); err != nil {
		return err
	}
	_, err := tx.exec(ctx, `
		WITH sight AS (UPDATE acl_sights SET cluster = $2 WHERE cluster = $1)
		UPDATE acl_baselines SET cluster = $2 WHERE cluster = $1`, name, shelfPrefix+clusterID)
	return err
}

func (tx *Tx) dropACLBaseline(ctx context.Context, name string) error {
	_, err := tx.exec(ctx, `
		WITH sight AS (DELETE FROM acl_sights WHERE cluster = $1)
		DELETE FROM acl_baselines WHERE cluster = $1`, name)
	return err
}
