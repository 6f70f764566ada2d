package connectcluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const (
	offsetsAtOnce  = 2000
	workerPatience = 90 * time.Second // for which a worker stays at a request whose caller has gone
)

// restoreOffsets reads the workers' offsets of a source once it has stopped, so that none is written over a later one.
func (r *restoring) restoreOffsets(ctx context.Context, gap resource.Gap) error {
	if len(gap.Offsets) == 0 {
		return r.writeCopies(ctx, gap)
	}
	if err := r.stop(ctx, gap.Connector); err != nil {
		return err
	}
	gap, err := r.look(ctx)
	if err != nil {
		return err
	}
	for offsets := range slices.Chunk(gap.Offsets, offsetsAtOnce) {
		if err := r.alterOffsets(ctx, offsets); err != nil {
			return err
		}
	}
	return nil
}

// alterOffsets has a worker write offsets that it gave. It found each by the key that it now makes again, so the bytes are the connector's own.
func (r *restoring) alterOffsets(ctx context.Context, offsets []cluster.ConnectorOffset) error {
	r.step.Saved.Sent = true
	var answer error
	// A leader that has yet to see the tasks go refuses it.
	_, err := poll.Until(ctx, showTimeout, func() (answered bool, err error) {
		answer, err = r.write(ctx, func(ctx context.Context, to resource.Writers) error {
			return to.Connectors.AlterOffsets(ctx, r.cluster.Name, r.progress.Current, offsets)
		})
		refusal := cluster.AsRefusal(answer)
		return refusal == nil || refusal.Code != cluster.CodeNotStopped, err
	})
	if err != nil {
		return err
	}
	result := explain("write its offsets", answer)
	r.step.Saved.Sent = result != nil && !resource.IsFailure(result) && !errors.Is(answer, cluster.ErrNotSent)
	return result
}

// awaitUnanswered keeps a source stopped for as long as an earlier attempt's offsets can land. Later they would set it back.
func (r *restoring) awaitUnanswered(ctx context.Context) error {
	if !r.step.Saved.Sent {
		return nil
	}
	_, err := poll.Until(ctx, min(workerPatience, 3*r.run.Lease()), func() (landed bool, err error) {
		gap, err := r.look(ctx)
		return len(gap.Offsets) == 0 && !gap.OffsetsUnknown, err
	})
	if err != nil && !resource.IsFailure(err) {
		return err
	}
	r.step.Saved.Sent = false
	return nil
}
