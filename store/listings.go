package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// A manifest's listing becomes its topics' sources at once if the file changes nothing. Otherwise it waits beside
// the change until that is applied. Where two listings disagree, the one that was asked for later wins.

// WaitingListing is the listing of an open change.
type WaitingListing struct {
	ChangeID    string
	Listing     change.Listing
	RequestedAt time.Time
}

// WaitingListings returns the listings of a file's open changes. It takes LockSources.
//
// It also drops those of all the cluster's changes that have ended without being applied, since their files may never come again.
func (tx *Tx) WaitingListings(ctx context.Context, f File) ([]WaitingListing, error) {
	if err := tx.LockSources(ctx, f.Cluster); err != nil {
		return nil, err
	}
	return collect(ctx, tx.Queries, pgx.RowToStructByPos[WaitingListing], `
		WITH ended AS (DELETE FROM change_listings
			WHERE (SELECT cluster = $1 AND state NOT IN ('pending', 'approved', 'applying') FROM changes WHERE id = change_id))
		SELECT change_id, listing, requested_at FROM change_listings JOIN changes ON id = change_id
		WHERE cluster = $1 AND requested_by = $2 AND source = $3 AND state IN ('pending', 'approved', 'applying')`, f.Cluster.Name, f.Subject, f.Source)
}

// SaveListing keeps a listing until its change is applied. It replaces an earlier one that differs.
func (tx *Tx) SaveListing(ctx context.Context, changeID string, listing change.Listing) error {
	_, err := tx.exec(ctx, `INSERT INTO change_listings SELECT $1, $2, clock_timestamp()
		WHERE NOT EXISTS (SELECT FROM change_listings WHERE change_id = $1 AND listing = $2::jsonb)
		ON CONFLICT (change_id) DO UPDATE SET listing = excluded.listing, requested_at = excluded.requested_at`, changeID, listing)
	return err
}

// RecordListing records the listing of a request that changes nothing. waiting is what WaitingListings has returned.
func (tx *Tx) RecordListing(ctx context.Context, f File, listing change.Listing, waiting []WaitingListing) error {
	if err := tx.amendListings(ctx, waiting, listing); err != nil {
		return err
	}
	return tx.writeSources(ctx, f, listing, nil)
}

// RecordListingOf records the listing of a change that is about to end as applied, if it has one.
// clusterName is the name under which its steps were written.
func (tx *Tx) RecordListingOf(ctx context.Context, c change.Change, clusterName string) error {
	if c.Source == "" {
		return nil
	}
	f := File{Cluster: Cluster{Name: c.Cluster, ID: c.Plan.ClusterID}, Subject: c.RequestedBy, Source: c.Source}
	waiting, err := tx.WaitingListings(ctx, f)
	if err != nil {
		return err
	}
	own, found, err := updateOne(ctx, tx.Queries, pgx.RowToStructByPos[WaitingListing],
		`DELETE FROM change_listings WHERE change_id = $1 RETURNING change_id, listing, requested_at`, c.ID)
	if err != nil || !found {
		return err
	}
	var older []WaitingListing
	for _, other := range waiting {
		if other.RequestedAt.Before(own.RequestedAt) {
			older = append(older, other)
		}
	}
	if err := tx.amendListings(ctx, older, own.Listing); err != nil {
		return err
	}
	if err := tx.addNewIDs(ctx, clusterName, own.Listing.Topics); err != nil {
		return err
	}
	return tx.writeSources(ctx, f, own.Listing, &own.RequestedAt)
}

// amendListings keeps older changes from undoing a listing when they are applied after it.
func (tx *Tx) amendListings(ctx context.Context, older []WaitingListing, newer change.Listing) error {
	for _, each := range older {
		_, err := tx.exec(ctx, `UPDATE change_listings SET listing = $2 WHERE change_id = $1 AND listing <> $2`, each.ChangeID, each.Listing.YieldTo(newer))
		if err != nil {
			return err
		}
	}
	return nil
}

// addNewIDs takes the ids of the topics that a change has created from the baselines, where its steps have put them.
func (tx *Tx) addNewIDs(ctx context.Context, clusterName string, topics []change.Listed) error {
	var created []string
	for _, topic := range topics {
		if topic.ID == "" {
			created = append(created, topic.Name)
		}
	}
	baselines, err := tx.Baselines(ctx, clusterName, created)
	for i, topic := range topics {
		if baseline := baselines[topic.Name]; baseline != nil && topic.ID == "" {
			topics[i].ID = baseline.ID
		}
	}
	return err
}

// writeSources writes only the rows that differ, so a file at rest costs no write. A nil time is now.
//
// A topic is taken from another file, or back after a release, only by a request that is later than that.
// A topic that has left the file already is taken from nobody.
func (tx *Tx) writeSources(ctx context.Context, f File, listing change.Listing, requestedAt *time.Time) error {
	key := f.Cluster.sourcesKey()
	claimed, err := tx.exec(ctx, `
		WITH given AS (SELECT id, name, wants, coalesce("left", false) AS has_left, coalesce($6::timestamptz, clock_timestamp()) AS at
			FROM jsonb_to_recordset(coalesce($5::jsonb, '[]')) AS t (id text, name text, wants jsonb, "left" boolean) WHERE id <> '')
		INSERT INTO topic_sources
		SELECT $1, g.id, g.name, $4, $2, $3, g.wants, g.has_left, g.at, `+nextVersion+`
		FROM given g LEFT JOIN LATERAL (SELECT * FROM topic_sources WHERE cluster_id = $1 AND topic_id = g.id LIMIT 1) s ON true
		WHERE CASE
			WHEN s.topic_id IS NULL THEN true
			WHEN g.has_left THEN false
			WHEN s.subject = $2 AND s.source = $3 THEN s.has_left OR s.wants <> g.wants
			ELSE s.has_left OR s.requested_at < g.at END
		ON CONFLICT (cluster_id, topic_id) DO UPDATE SET cluster = excluded.cluster, subject = excluded.subject, source = excluded.source,
			wants = excluded.wants, has_left = false, requested_at = excluded.requested_at, version = excluded.version`,
		key, f.Subject, f.Source, f.Cluster.Name, listing.Topics, requestedAt)
	if err != nil {
		return err
	}
	left, err := tx.exec(ctx, `UPDATE topic_sources SET has_left = true, wants = '{}', version = `+nextVersion+`
		WHERE `+ofFile+` AND NOT has_left AND topic = ANY($4)`, key, f.Subject, f.Source, listing.Leaving)
	if err != nil || claimed+left == 0 {
		return err
	}
	return tx.publishSources(ctx, f.Cluster)
}
