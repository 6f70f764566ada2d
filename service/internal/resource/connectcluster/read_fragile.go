package connectcluster

import (
	"context"
	"maps"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// findFragile names the sources that would not go on from where they are if their tasks were restarted.
// While there is one, no connector may be stopped: the workers then rebalance, and may move any task.
// With copiesWritten it leaves out those that lack only what a restore writes back before it stops anything.
func (f *gapFinder) findFragile(ctx context.Context, connectors []cluster.Connector, copiesWritten bool) (names []string, err error) {
	for _, c := range connectors {
		if c.OffsetsTopic == "" || len(c.Tasks) == 0 {
			continue
		}
		gap, err := f.find(ctx, c)
		fragile := gap.Unreadable || gap.Unchecked || !copiesWritten && (gap.OffsetsUnknown || len(gap.Copies) > 0)
		if err == nil && !gap.Uncached {
			fragile, err = f.mayHoldOlderOffsets(ctx, c)
		}
		if err != nil && !problem.ConnectorNotFound.Is(err) {
			return nil, err
		}
		if err == nil && fragile {
			names = append(names, c.Name)
		}
	}
	return names, nil
}

// mayHoldOlderOffsets reports whether the workers could start a source from other offsets than it has committed.
// That is so once the topic has grown under them: they write to the new partitions, and never read those.
func (f *gapFinder) mayHoldOlderOffsets(ctx context.Context, c cluster.Connector) (bool, error) {
	stored := f.offsets[c.OffsetsTopic]
	if err := f.catchUpOffsets(ctx, c.OffsetsTopic); err != nil {
		return false, err
	}
	before := maps.Clone(stored[c.Name])
	for _, offset := range before {
		if offset.strayed {
			return true, nil
		}
	}
	held, told, err := f.heldOffsets(ctx, c.Name)
	if err != nil || !told {
		return false, err
	}
	// The source may have committed meanwhile.
	if err := f.catchUpOffsets(ctx, c.OffsetsTopic); err != nil {
		return false, err
	}
	for _, offset := range held {
		id := idOf(offset.Partition)
		was, wasStored := before[id]
		delete(before, id)
		if value := idOf(offset.Offset); wasStored && isGiven(offset) && value != was.value && value != stored[c.Name][id].value {
			return true, nil
		}
	}
	for _, unheld := range before {
		if unheld.listed {
			return true, nil
		}
	}
	return false, nil
}

// needsStop reports whether something of the connector can be written back only by stopping it.
func needsStop(gap resource.Gap) bool {
	return gap.Tasks || len(gap.Offsets) > 0 && gap.Connector.State != cluster.ConnectorStopped
}
