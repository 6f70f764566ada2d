package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
)

// A copy of some rows stays true through the table recent_writes, in which triggers list the keys that each statement
// has written. Each write has a random mark. The table keeps only the last ones, but the sum of all marks never
// loses one: a write that removes old rows carries their marks on.
//
// So if the sum has grown by just the marks that are new to a reader, those are all the writes since it last asked.
// If not, it has missed some, or a failover or a restore has taken back some that it saw. It then reads everything.
// No order of commits, clock or server's identity is relied on.

// markMask takes a sum of marks modulo 2^48.
const markMask = 1<<48 - 1

// bookmark is how far a copy has followed the writes. The zero value belongs to an empty copy.
type bookmark struct {
	marks []int64 // those that were listed last time
	sum   int64

	complete bool     // the copy is true but for the keys that are due
	due      []string // written, and not read again yet
}

// catchUp has the copy read the keys that were written; or all, which it asks for with nil.
// With nothing written it costs one statement, and read is not called.
func (b *bookmark) catchUp(ctx context.Context, q Queries, subjects []string, read func(keys []string) error) error {
	if err := b.advance(ctx, q, subjects); err != nil || b.complete && len(b.due) == 0 {
		return err
	}
	if err := read(b.due); err != nil {
		*b = bookmark{}
		return err
	}
	b.complete = true
	b.due = nil
	// The rows may show writes that came after the list. Those are noted now, since a failover could take them back unseen.
	return b.advance(ctx, q, subjects)
}

// advance notes the writes since the last call. If it fails, the copy starts again.
func (b *bookmark) advance(ctx context.Context, q Queries, subjects []string) error {
	type write struct {
		Mark, Carried int64
		New           bool
		Keys          []string
	}
	writes, err := collect(ctx, q, pgx.RowToStructByPos[write], `SELECT mark, carried, new, CASE WHEN new THEN keys END
		FROM recent_writes, LATERAL (SELECT mark <> ALL(coalesce($2::bigint[], '{}')) AS new) w WHERE subject = ANY($1)`, subjects, b.marks)
	if err != nil {
		*b = bookmark{}
		return err
	}
	expected := b.sum
	b.marks = nil
	b.sum = 0
	for _, w := range writes {
		b.marks = append(b.marks, w.Mark)
		b.sum = (b.sum + w.Mark + w.Carried) & markMask
		if w.New {
			expected = (expected + w.Mark) & markMask
			b.complete = b.complete && w.Keys != nil
			b.due = append(b.due, w.Keys...)
		}
	}
	b.complete = b.complete && b.sum == expected
	if !b.complete {
		b.due = nil
	}
	slices.Sort(b.due)
	b.due = slices.Compact(b.due)
	return nil
}
