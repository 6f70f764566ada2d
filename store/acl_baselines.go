package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/acl"
)

// entriesPerStatement keeps each write of a large baseline well inside the limit on a statement's time.
const entriesPerStatement = 5000

// ACLSight is how far a name's ACLs have been observed.
type ACLSight struct {
	ClusterID  string // the Kafka cluster that the baseline is of; empty before its entries were first read
	Version    string // changes with each write of the baseline
	ObservedAt time.Time
}

// ACLSight reads how far a name's ACLs have been observed.
func (q Queries) ACLSight(ctx context.Context, name string) (ACLSight, error) {
	sight, _, err := first(ctx, q, pgx.RowToStructByPos[ACLSight], `SELECT cluster_id, version, observed_at FROM acl_sights WHERE cluster = $1`, name)
	return sight, err
}

// ACLBaseline reads the entries as the history last left them.
func (q Queries) ACLBaseline(ctx context.Context, name string) (*acl.Set, error) {
	scan := func(row pgx.CollectableRow) (acl.Entry, error) {
		var encoded []byte
		if err := row.Scan(&encoded); err != nil {
			return acl.Entry{}, err
		}
		return decodeEntry(encoded)
	}
	entries, err := collect(ctx, q, scan, `SELECT entry FROM acl_baselines WHERE cluster = $1`, name)
	return acl.NewSet(entries), err
}

// StartACLBaseline makes the entries a name's baseline, in place of any that it has. The caller holds the lease.
func (tx *Tx) StartACLBaseline(ctx context.Context, c Cluster, entries []acl.Entry, readAt time.Time) error {
	if err := tx.dropACLBaseline(ctx, c.Name); err != nil {
		return err
	}
	if _, err := tx.exec(ctx, `INSERT INTO acl_sights VALUES ($1, $2, $3, $4)`, c.Name, c.ID, rand.Text(), readAt); err != nil {
		return err
	}
	return tx.SaveACLBaseline(ctx, c.Name, entries, nil)
}

// SaveACLBaseline adds entries to a name's baseline, and then removes others.
func (tx *Tx) SaveACLBaseline(ctx context.Context, name string, created, deleted []acl.Entry) error {
	if len(created)+len(deleted) == 0 {
		return nil
	}
	if _, err := tx.exec(ctx, `UPDATE acl_sights SET version = $2 WHERE cluster = $1`, name, rand.Text()); err != nil {
		return err
	}
	for entries := range slices.Chunk(created, entriesPerStatement) {
		keys, encoded := encodeEntries(entries)
		_, err := tx.exec(ctx, `INSERT INTO acl_baselines SELECT $1, * FROM unnest($2::bytea[], $3::bytea[]) ON CONFLICT DO NOTHING`, name, keys, encoded)
		if err != nil {
			return err
		}
	}
	for entries := range slices.Chunk(deleted, entriesPerStatement) {
		keys, _ := encodeEntries(entries)
		if _, err := tx.exec(ctx, `DELETE FROM acl_baselines WHERE cluster = $1 AND key IN (SELECT unnest($2::bytea[]))`, name, keys); err != nil {
			return err
		}
	}
	return nil
}

// MarkACLsObserved notes when a read began whose differences are all recorded.
func (q Queries) MarkACLsObserved(ctx context.Context, c Cluster, at time.Time) error {
	_, err := q.exec(ctx, `UPDATE acl_sights SET observed_at = $3 WHERE cluster = $1 AND cluster_id = $2 AND observed_at < $3`, c.Name, c.ID, at)
	return err
}

// PrincipalsInFlux names the principals whose entries a change is writing now, or that have had an event since the position,
// under any name of the cluster. It is one statement, so a change that ends meanwhile is in one of the two.
func (q Queries) PrincipalsInFlux(ctx context.Context, c Cluster, since int64) (map[string]bool, error) {
	return byKey[bool](ctx, q, `
		SELECT substr(resource, length('acl:') + 1), true FROM (
			SELECT unnest(locks) FROM changes WHERE state = 'applying' AND (cluster = $1 OR cluster_id = $2)
			UNION SELECT unnest(resources) FROM history h WHERE position > $3 AND (type LIKE 'access.%' OR type LIKE 'acl.%')
				AND (cluster = ANY(`+namesOfSameCluster+`) OR $2 = (SELECT cluster_id FROM changes WHERE id = h.change_id COLLATE "C"))
		) touched (resource) WHERE starts_with(resource, 'acl:')`, c.Name, c.ID, since)
}

// advanceACLBaselines moves the baselines past Topicgate's own steps. It does so under every name of the Kafka cluster,
// so that none records them as done outside. A name without a baseline has nothing to move.
func (tx *Tx) advanceACLBaselines(ctx context.Context, c Cluster, updates []acl.Update) error {
	created, deleted := netEffect(updates)
	names, err := tx.lockACLBaselines(ctx, c)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := tx.SaveACLBaseline(ctx, name, created, deleted); err != nil {
			return err
		}
	}
	return nil
}

// netEffect gives each entry to the last update that writes it.
func netEffect(updates []acl.Update) (created, deleted []acl.Entry) {
	exists := map[acl.Entry]bool{}
	for _, update := range updates {
		for _, entry := range update.Create {
			exists[entry] = true
		}
		for _, entry := range update.Delete {
			exists[entry] = false
		}
	}
	for entry, is := range exists {
		if is {
			created = append(created, entry)
		} else {
			deleted = append(deleted, entry)
		}
	}
	return created, deleted
}

// encodeEntries joins each entry's fields with NUL, after escaping those that they hold. Unlike JSON, that keeps every byte.
func encodeEntries(entries []acl.Entry) (keys, encoded [][]byte) {
	for _, e := range entries {
		fields := []string{string(e.Type), e.Name, string(e.Pattern), e.Principal, e.Host, string(e.Operation), string(e.Permission)}
		for i, field := range fields {
			fields[i] = escapeNUL.Replace(field)
		}
		text := []byte(strings.Join(fields, "\x00"))
		key := sha256.Sum256(text)
		keys = append(keys, key[:])
		encoded = append(encoded, text)
	}
	return keys, encoded
}

var (
	escapeNUL   = strings.NewReplacer(`\`, `\\`, "\x00", `\0`)
	unescapeNUL = strings.NewReplacer(`\\`, `\`, `\0`, "\x00")
)

func decodeEntry(encoded []byte) (acl.Entry, error) {
	fields := strings.Split(string(encoded), "\x00")
	if len(fields) != 7 {
		return acl.Entry{}, pgx.ScanArgError{Err: fmt.Errorf("an entry of the baseline has %d fields", len(fields))}
	}
	for i, field := range fields {
		if strings.Contains(field, `\`) {
			fields[i] = unescapeNUL.Replace(field)
		}
	}
	return acl.Entry{
		Resource:   acl.Resource{Type: acl.ResourceType(fields[0]), Name: fields[1], Pattern: acl.Pattern(fields[2])},
		Principal:  fields[3],
		Host:       fields[4],
		Operation:  acl.Operation(fields[5]),
		Permission: acl.Permission(fields[6]),
	}, nil
}
