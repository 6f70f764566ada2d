package service

import (
	"context"

	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/store"
)

// Vitals is what monitoring reads. Nobody is authorised for it, so only counts may be published.
type Vitals struct {
	Snapshots map[string]*inventory.Snapshot
	Changes   []store.Tally
	Webhooks  []Webhook
}

// Vitals asks nothing of Kafka. With an error it still holds the snapshots.
func (s *Service) Vitals(ctx context.Context) (v Vitals, err error) {
	v.Snapshots = map[string]*inventory.Snapshot{}
	for _, inv := range s.clusters {
		v.Snapshots[inv.Config.Name] = inv.Latest()
	}
	if v.Changes, err = s.store.TallyChanges(ctx); err == nil {
		v.Webhooks, err = s.webhookStates(ctx)
	}
	return v, err
}
