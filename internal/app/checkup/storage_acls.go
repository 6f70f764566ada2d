package checkup

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/kafka"
)

// checkStorageACLs judges Write on a Connect cluster's topics alone, since the service needs it on no other.
// The other rights that a rebuild takes there are among those that checkACLs judges on every topic.
func (s *Section) checkStorageACLs(ctx context.Context, client *kafka.Client, c cluster.ConnectCluster) {
	storage := c.Storage()
	delete(storage, cluster.ConnectStatus) // it is only ever emptied
	written := slices.Sorted(maps.Values(storage))
	var denied []string
	for _, topic := range written {
		lacked, err := client.LackedRights(ctx, topic, "Write")
		if err != nil {
			s.add(Warning, "Connect %s: cannot ask what the service may do on %s: %v", c.Name, topic, err)
			return
		}
		if len(lacked) > 0 {
			denied = append(denied, topic)
		}
	}
	switch {
	case len(denied) > 0:
		s.add(Warning, "Connect %s: lacks the ACL Write on %s, so there it cannot rebuild, restore or import", c.Name, strings.Join(denied, ", "))
	case len(written) > 0:
		s.add(OK, "Connect %s: is not denied Write on %s, to rebuild, restore and import", c.Name, strings.Join(written, ", "))
	}
}
