package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// Record adds events to the history if, and when, the transaction commits.
func (tx *Tx) Record(events ...change.Event) { tx.events = append(tx.events, events...) }

// chainHash is an event's hash: SHA-256 over the previous event's hash, a newline and the stored bytes.
func chainHash(previous, payload string) string {
	sum := sha256.Sum256([]byte(previous + "\n" + payload))
	return "sha256:" + hex.EncodeToString(sum[:])
}

func topicTerm(topic string) string { return "topic:" + topic }
func fieldTerm(field string) string { return "field:" + field }

// terms lists what an event can be found by.
func terms(e change.Event) []string {
	all := resourceTerms(e.Resources)
	for _, topic := range e.Topics {
		all = append(all, topicTerm(topic))
	}
	for _, diff := range e.Diff {
		all = append(all, fieldTerm(diff.Field))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

type head struct {
	Position int64
	At       time.Time
	Hash     string
}

func (tx *Tx) appendEvents(ctx context.Context) error {
	if len(tx.events) == 0 {
		return nil
	}
	// Time never runs backwards along the chain, so a span of time is a span of positions.
	h, _, err := first(ctx, tx.Queries, pgx.RowToStructByPos[head],
		`SELECT position, greatest(at, clock_timestamp()), hash FROM history_head FOR UPDATE`)
	if err != nil {
		return err
	}
	for events := range slices.Chunk(tx.events, eventsPerStatement) {
		if err := tx.appendAfter(ctx, &h, events); err != nil {
			return err
		}
	}
	return nil
}

// eventsPerStatement bounds the memory that a large cluster's first findings take. A connection keeps its last arguments.
const eventsPerStatement = 2000

// appendAfter writes events after the head, which is locked, and moves it.
func (tx *Tx) appendAfter(ctx context.Context, h *head, events []change.Event) error {
	var payloads, hashes, termNames []string
	var termPositions []int64
	for _, event := range events {
		h.Position++
		event.Position, event.At = h.Position, h.At.UTC()
		if ref := event.Ref(); ref.OwnedByName() {
			event.Resources = []string{ref.Right()}
		}
		payload, err := json.Marshal(event)
		if err != nil {
			return fmt.Errorf("encode an event: %w", err)
		}
		h.Hash = chainHash(h.Hash, string(payload))
		payloads, hashes = append(payloads, string(payload)), append(hashes, h.Hash)
		for _, term := range terms(event) {
			termNames, termPositions = append(termNames, term), append(termPositions, h.Position)
		}
	}
	_, err := tx.exec(ctx, `
		WITH moved AS (UPDATE history_head SET position = $1, at = $2, hash = $3),
		indexed AS (INSERT INTO history_terms SELECT * FROM unnest($6::text[], $7::bigint[]))
		INSERT INTO history (position, at, type, actor, cluster, change_id, topics, resources, payload, hash)
		SELECT e.position, $2, e.type, coalesce(e.actor, ''), coalesce(e.cluster, ''), coalesce(e.change_id, ''), coalesce(e.topics, '{}'),
			e.resources, payload, hash
		FROM unnest($4::text[], $5::text[]) AS given (payload, hash),
			json_to_record(payload::json) AS e (position bigint, type text, actor text, cluster text, change_id text, topics text[], resources text[])`,
		h.Position, h.At, h.Hash, payloads, hashes, termNames, termPositions)
	return err
}
