package observer

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
	"github.com/topicgate/topicgate/store"
)

// withoutFilesUnderWay holds back the drift of a topic that a change is writing, or that has been written since the
// snapshot. The topic and its file are read at different moments, so they can seem to differ when they never did.
func (o *Observer) withoutFilesUnderWay(ctx context.Context, snapshot *inventory.Snapshot, opened []change.Finding) ([]change.Finding, error) {
	isDrift := func(f change.Finding) bool { return f.Code == rules.SourceDrift }
	if !slices.ContainsFunc(opened, isDrift) {
		return opened, nil
	}
	inFlux, err := o.store.TopicsInFlux(ctx, o.cluster, snapshot.Position())
	if err != nil {
		return nil, err
	}
	// Read second, so that it shows the listing of a change that had ended by the first read.
	head, err := o.store.Head(ctx, store.Cluster{Name: o.cluster, ID: snapshot.ClusterID})
	outdated := head.Sources > snapshot.Head().Sources
	return slices.DeleteFunc(opened, func(f change.Finding) bool { return isDrift(f) && (outdated || inFlux[f.Topic]) }), err
}
