package resource

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// ReadTargets finds no cordon where Kafka does not describe log directories at all, as on some managed services.
func ReadTargets(ctx context.Context, from Readers, brokers []cluster.Broker) (targets Targets, err error) {
	sizes, unknown := from.Topics.Sizes(ctx, cluster.View{Brokers: brokers})
	for _, broker := range brokers {
		if disk, answered := sizes.Disks[broker.ID]; disk.Cordoned {
			targets.Cordoned = append(targets.Cordoned, broker.ID)
		} else if !answered && !WillNotTell(unknown) {
			targets.Unread = append(targets.Unread, broker.ID)
			targets.Unknown = unknown
		}
	}
	targets.Drains, err = from.Layout.Drains(ctx)
	return targets, err
}
