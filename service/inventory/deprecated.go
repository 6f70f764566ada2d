package inventory

import (
	"context"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/brokers"
	"github.com/topicgate/topicgate/service/internal/facts"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// The names in this file were released here, and forward to where they live now.

// Facts reads live what a plan needs.
//
// Deprecated: it has moved to Live.Read.
func (inv *Inventory) Facts(ctx context.Context, needs resource.Needs) (resource.Facts, error) {
	return inv.Live.Read(ctx, needs)
}

// Classified reads topics live, with their classes and the cluster's defaults.
//
// Deprecated: it has moved to Live.Classified.
func (inv *Inventory) Classified(ctx context.Context, names []string) (resource.Facts, error) {
	return inv.Live.Classified(ctx, names)
}

// Scrutinise adds to the facts what the guards need.
//
// Deprecated: it has moved to Live.ForGuards.
func (inv *Inventory) Scrutinise(ctx context.Context, read resource.Facts, actions []change.Action) (resource.Facts, error) {
	return inv.Live.ForGuards(ctx, read, facts.GuardsOf(actions))
}

// Estimate says what the actions would drop or copy.
//
// Deprecated: it has moved to Live.Estimate.
func (inv *Inventory) Estimate(ctx context.Context, read resource.Facts, actions []change.Action) map[resource.StakeKey]*change.Stake {
	return inv.Live.Estimate(ctx, read, actions)
}

// Validate asks the brokers whether they would accept the actions.
//
// Deprecated: it has moved to Live.Validate.
func (inv *Inventory) Validate(ctx context.Context, actions []change.Action) (map[int]*cluster.Refusal, error) {
	return inv.Live.Validate(ctx, actions)
}

// Recheck says why the actions of a change may no longer run.
//
// Deprecated: it has moved to Live.Recheck.
func (inv *Inventory) Recheck(ctx context.Context, c change.Change, actions []change.Action) (string, resource.Facts, error) {
	return inv.Live.Recheck(ctx, c, actions)
}

// OnEveryBroker returns the facts once more for each live broker.
//
// Deprecated: it has moved to Brokers.OnEveryBroker.
func (inv *Inventory) OnEveryBroker(ctx context.Context, shared resource.Facts, names []string) ([]resource.Facts, error) {
	return inv.Brokers.OnEveryBroker(ctx, shared, names)
}

// Moves lists the partitions whose replicas are being moved.
//
// Deprecated: it has moved to Brokers.Moves.
func (inv *Inventory) Moves(ctx context.Context) (map[cluster.TopicPartition]cluster.Move, error) {
	return inv.Brokers.Moves(ctx)
}

// Moving names the topics whose replicas are being moved.
//
// Deprecated: it has moved to Brokers.Moving.
func (inv *Inventory) Moving(ctx context.Context) (map[string]bool, error) {
	return inv.Brokers.Moving(ctx)
}

// ThrottleRates returns the rates of the brokers that answer.
//
// Deprecated: it has moved to Brokers.ThrottleRates.
func (inv *Inventory) ThrottleRates(ctx context.Context, ids []int32) (map[int32]cluster.Rates, error) {
	return inv.Brokers.ThrottleRates(ctx, ids)
}

// Disputed names the topics that the brokers do not all show alike.
//
// Deprecated: it has moved to service/internal/brokers.
func Disputed(all []resource.Facts, names []string) map[string]bool {
	return brokers.Disputed(all, names)
}

// Poll calls check until it is true or fails, or the time is up.
//
// Deprecated: it has moved to service/internal/poll.
func Poll(ctx context.Context, timeout time.Duration, check func() (bool, error)) (bool, error) {
	return poll.Until(ctx, timeout, check)
}

// Bytes returns what encode gave when it was first called.
//
// Deprecated: use [Encoding.Parts], which copies nothing.
func (e *Encoding) Bytes(encode func() ([]byte, error)) ([]byte, error) {
	parts, err := e.Parts(Common{}, encode)
	return []byte(parts[0] + parts[1] + parts[2] + parts[3]), err
}
