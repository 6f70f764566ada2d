package store

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

const changeColumns = `id, cluster, state, summary, requested_by, via, reason, source, overrides, break_glass, digest, risk,
	approvals_required, approvals, topics, findings, detail, created_at, expires_at, not_before, cancellation, minted_by, plan_version,
	resources, needs`

func changeTargets(c *change.Change) []any {
	return []any{&c.ID, &c.Cluster, &c.State, &c.Summary, &c.RequestedBy, &c.Via, &c.Reason, &c.Source, &c.Overrides, &c.BreakGlass,
		&c.Digest, &c.Risk, &c.ApprovalsRequired, &c.Approvals, &c.Topics, &c.Findings, &c.Detail, &c.CreatedAt, &c.ExpiresAt, &c.NotBefore,
		&c.Cancellation, &c.MintedBy, &c.Plan.Version, &c.Resources, &c.Needs}
}

func scanChange(row pgx.CollectableRow) (c change.Change, err error) {
	err = row.Scan(changeTargets(&c)...)
	return c, err
}

// InsertChange stores a new change, which expires after lifetime, and sets its times from the database's clock.
// locks names the resources that no other change may touch while this one runs.
func (tx *Tx) InsertChange(ctx context.Context, c *change.Change, locks []string, lifetime time.Duration) error {
	scan := func(row pgx.CollectableRow) (bool, error) { return true, row.Scan(&c.CreatedAt, &c.ExpiresAt) }
	_, _, err := first(ctx, tx.Queries, scan, `
		WITH indexed AS (INSERT INTO change_topics SELECT unnest($14::text[]), $1),
		named AS (INSERT INTO change_terms SELECT unnest($25::text[]), $1)
		INSERT INTO changes (id, cluster, state, summary, requested_by, via, reason, source, overrides, break_glass, digest, risk,
			approvals_required, topics, locks, findings, plan_version, plan, created_at, expires_at, minted_by,
			resources, needs, awaited, consulted)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, coalesce($9::text[], '{}'), $10, $11, $12, $13, $14, $15, coalesce($16::json, '[]'), $17, $18,
			now(), now() + $19::interval, $20, $21, $22, $23, $24)
		RETURNING created_at, expires_at`,
		c.ID, c.Cluster, c.State, c.Summary, c.RequestedBy, c.Via, c.Reason, c.Source, c.Overrides, c.BreakGlass, c.Digest, c.Risk,
		c.ApprovalsRequired, c.Topics, locks, c.Findings, c.Plan.Version, c.Plan, lifetime, c.MintedBy,
		c.Resources, c.Needs, awaited(*c), c.Consulted(), resourceTerms(c.Resources))
	tx.queued = tx.queued || c.State == change.Approved
	return err
}

// awaited is nil for a change that involves no team, which any approver by auth.grants brings nearer.
func awaited(c change.Change) []string {
	if len(c.Needs) == 0 {
		return nil
	}
	return c.Awaited()
}

// LockChange reads a change, without plan and steps, and holds it until the transaction ends.
// It also returns the database's time.
func (tx *Tx) LockChange(ctx context.Context, id string) (c change.Change, now time.Time, err error) {
	scan := func(row pgx.CollectableRow) (bool, error) { return true, row.Scan(append(changeTargets(&c), &now)...) }
	_, _, err = first(ctx, tx.Queries, scan, `SELECT `+changeColumns+`, clock_timestamp() FROM changes WHERE id = $1 FOR UPDATE`, id)
	return c, now, err
}

// LockSource holds the open changes that a subject has filed from a source, oldest first. Requests
// from one source take turns until the transaction ends, so that each sees the one before.
func (tx *Tx) LockSource(ctx context.Context, cluster, subject, source string) ([]change.Change, error) {
	if _, err := tx.exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended(concat_ws(' ', $1::text, $2::text, $3::text), 0))`, cluster, subject, source); err != nil {
		return nil, err
	}
	return collect(ctx, tx.Queries, scanChange, `SELECT `+changeColumns+` FROM changes WHERE cluster = $1 AND requested_by = $2 AND source = $3
		AND state IN ('pending', 'approved', 'applying') AND NOT (`+pastExpiry+`) ORDER BY id FOR UPDATE`, cluster, subject, source)
}

// AskToCancel tells whoever applies the change to stop. Only an abandonment takes the place of an earlier request.
func (tx *Tx) AskToCancel(ctx context.Context, id string, request change.Cancellation) error {
	_, err := tx.exec(ctx, `UPDATE changes SET cancellation = $2 WHERE id = $1 AND (cancellation IS NULL OR $3)`, id, request, request.Abandon)
	return err
}

// Cancellation returns the request to stop the change, or nil.
func (q Queries) Cancellation(ctx context.Context, id string) (*change.Cancellation, error) {
	request, _, err := first(ctx, q, pgx.RowTo[*change.Cancellation], `SELECT cancellation FROM changes WHERE id = $1`, id)
	return request, err
}

const pastExpiry = `state IN ('pending', 'approved') AND expires_at <= now()`

// AnyExpired reports whether a change has waited past its expiry.
func (q Queries) AnyExpired(ctx context.Context) (bool, error) {
	due, _, err := first(ctx, q, pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM changes WHERE `+pastExpiry+`)`)
	return due, err
}

// LockExpired holds up to limit changes that have waited past their expiry.
func (tx *Tx) LockExpired(ctx context.Context, limit int) ([]change.Change, error) {
	return collect(ctx, tx.Queries, scanChange, `SELECT `+changeColumns+` FROM changes
		WHERE `+pastExpiry+` ORDER BY id LIMIT $1 FOR UPDATE SKIP LOCKED`, limit)
}

// SaveApprovals writes the approvals of a locked change, with the state and times that follow from them.
func (tx *Tx) SaveApprovals(ctx context.Context, c change.Change) error {
	_, err := tx.exec(ctx, `UPDATE changes SET approvals = coalesce($2::jsonb, '[]'), state = $3, not_before = $4, expires_at = $5, awaited = $6
		WHERE id = $1`, c.ID, c.Approvals, c.State, c.NotBefore, c.ExpiresAt, awaited(c))
	tx.queued = tx.queued || c.State == change.Approved
	return err
}

// EndChange ends a locked change, frees what it held and records the event.
func (tx *Tx) EndChange(ctx context.Context, c change.Change, state change.State, actor, detail string) error {
	_, err := tx.exec(ctx, `
		WITH freed AS (DELETE FROM change_locks WHERE change_id = $1)
		UPDATE changes SET state = $2, detail = $3 WHERE id = $1`, c.ID, state, detail)
	tx.Record(c.Event(change.Ended(state), actor, detail))
	tx.ended = append(tx.ended, c.ID)
	return err
}

// ChangeFilter selects changes, newest first.
type ChangeFilter struct {
	Visible     Scopes
	Consulted   Teams // changes that one of these must approve are visible too
	Cluster     string
	States      []change.State
	Risks       []change.Risk
	Topic       string
	RequestedBy string
	Awaiting    *Awaiting
	Before      string // an id
	Limit       int
	Since       *time.Time // of filing
	Until       *time.Time
}

// Awaiting selects the changes that a subject could approve now.
type Awaiting struct {
	Names    []string // all of theirs, in lower case
	Approver Scopes   // by auth.grants
	Admin    Scopes
	Teams    Teams // those of which the subject is an approver
}

// Changes lists changes without their plans and steps.
func (q Queries) Changes(ctx context.Context, f ChangeFilter) ([]change.Change, error) {
	var c conditions
	from, id := "changes", "id"
	if f.Topic != "" {
		from, id = "change_topics JOIN changes ON id = change_id", "change_id"
		c.add("topic = ?", f.Topic)
	}
	c.addText("cluster = ?", f.Cluster)
	addOneOf(&c, "state", f.States)
	addOneOf(&c, "risk", f.Risks)
	c.addText("requested_by = ?", f.RequestedBy)
	c.addText(id+" < ?", f.Before)
	if f.Since != nil {
		c.add("created_at >= ?", *f.Since)
	}
	if f.Until != nil {
		c.add("created_at <= ?", *f.Until)
	}
	if a := f.Awaiting; a != nil {
		c.add(`state = 'pending' AND expires_at > now() AND lower(requested_by COLLATE "C") <> ALL(?::text[]) AND lower(minted_by COLLATE "C") <> ALL(?::text[])
			AND NOT EXISTS (SELECT FROM jsonb_array_elements(approvals) a WHERE lower((a->>'by') COLLATE "C") = ANY(?::text[]))`, a.Names)
		c.add("plan_version <= ?", change.PlanVersion)
		platform := "(awaited IS NULL OR '' = ANY(awaited)) AND " + c.inScope(a.Approver) + " AND (overrides = '{}' OR " + c.inScope(a.Admin) + ")"
		c.parts = append(c.parts, "("+strings.Join(append(c.namesTeam("awaited", a.Teams), platform), " OR ")+")")
	}
	return readPage(ctx, q, scanChange, &c, page{
		columns: changeColumns, from: from, key: id, order: " DESC", limit: f.Limit,
		visible: f.Visible, consulted: f.Consulted, terms: "change_terms", index: topicIndex{"change_topics", "change_id", "topic", ""},
	})
}

// HoldsAny reports whether a change takes one of these locks. It reads neither its plan nor its steps.
func (q Queries) HoldsAny(ctx context.Context, id string, locks []string) (bool, error) {
	holds, _, err := first(ctx, q, pgx.RowTo[bool], `SELECT locks && $2::text[] FROM changes WHERE id = $1`, id, locks)
	return holds, err
}
