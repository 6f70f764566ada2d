package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/acl"
)

func grantKey(grant acl.Grant) []byte {
	sum := sha256.Sum256([]byte(grant.Key()))
	return sum[:]
}

func entryKey(entry acl.Entry) []byte {
	encoded, _ := json.Marshal(entry) // strings always encode
	sum := sha256.Sum256(encoded)
	return sum[:]
}

// Ledger returns the grants of these principals, and the entries that grants have made for them.
func (q Queries) Ledger(ctx context.Context, clusterID string, principals []string) (acl.Ledger, error) {
	// One statement reads both tables, so that it sees a step's update whole or not at all.
	rows, err := collect(ctx, q, pgx.RowToStructByPos[struct {
		Granted *acl.Granted
		Made    *acl.Entry
	}], `SELECT granted, NULL FROM acl_grants WHERE cluster_id = $1 AND principal = ANY($2)
		UNION ALL SELECT NULL, entry FROM acl_made WHERE cluster_id = $1 AND principal = ANY($2)`, clusterID, principals)
	ledger := acl.Ledger{Grants: map[string]acl.Granted{}, Made: map[acl.Entry]bool{}}
	for _, row := range rows {
		if row.Granted != nil {
			ledger.Grants[row.Granted.Key()] = *row.Granted
		} else {
			ledger.Made[*row.Made] = true
		}
	}
	return ledger, err
}

// SaveACLs records what the applied steps of one batch have done to grants and entries,
// so that a revoke finds them and the observer does not take them for the work of other tools.
func (tx *Tx) SaveACLs(ctx context.Context, cluster Cluster, updates []acl.Update) error {
	if len(updates) == 0 {
		return nil
	}
	// First, because the observer too locks the baselines before it disowns entries.
	if err := tx.advanceACLBaselines(ctx, cluster, updates); err != nil {
		return err
	}
	var grants, made keyedRows
	var forgotten [][]byte
	var disowned []acl.Entry
	for _, update := range updates {
		disowned = append(disowned, update.Delete...)
		if update.Forget != nil {
			forgotten = append(forgotten, grantKey(update.Forget.Grant))
		}
		if update.Record == nil {
			// An admin's entry is no grant's, even if a grant once made its like.
			disowned = append(disowned, update.Create...)
			continue
		}
		grants.add(grantKey(update.Record.Grant), update.Record.Principal, update.Record)
		for _, entry := range update.Create {
			made.add(entryKey(entry), entry.Principal, entry)
		}
	}
	_, err := tx.exec(ctx, `
		WITH forgotten AS (DELETE FROM acl_grants WHERE cluster_id = $1 AND key = ANY($2)),
		made AS (INSERT INTO acl_made SELECT $1, * FROM unnest($3::bytea[], $4::text[], $5::text[]::jsonb[]) ON CONFLICT DO NOTHING)
		INSERT INTO acl_grants SELECT $1, * FROM unnest($6::bytea[], $7::text[], $8::text[]::jsonb[])
		ON CONFLICT (cluster_id, key) DO UPDATE SET granted = excluded.granted`,
		cluster.ID, forgotten, made.keys, made.principals, made.values, grants.keys, grants.principals, grants.values)
	if err != nil {
		return err
	}
	return tx.DisownACLs(ctx, cluster.ID, disowned)
}

// DisownACLs forgets that grants have made these entries. If one is created again by other hands, no revoke removes it.
func (tx *Tx) DisownACLs(ctx context.Context, clusterID string, entries []acl.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	keys := make([][]byte, len(entries))
	for i, entry := range entries {
		keys[i] = entryKey(entry)
	}
	_, err := tx.exec(ctx, `DELETE FROM acl_made WHERE cluster_id = $1 AND key = ANY($2)`, clusterID, keys)
	return err
}

// keyedRows is the columns of rows to insert.
type keyedRows struct {
	keys       [][]byte
	principals []string
	values     []string
}

func (r *keyedRows) add(key []byte, principal string, value any) {
	encoded, _ := json.Marshal(value) // strings always encode
	r.keys = append(r.keys, key)
	r.principals = append(r.principals, principal)
	r.values = append(r.values, string(encoded))
}
