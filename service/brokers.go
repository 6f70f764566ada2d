package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/inventory"
)

// BrokerQuery asks for a page of brokers, by id.
type BrokerQuery struct {
	After *int32
	Limit int
	Fresh bool
}

// Brokers lists a cluster's brokers from the snapshot, those that are down included.
// Their counts and bytes cover the topics that the caller may see.
func (s *Service) Brokers(ctx context.Context, caller access.Caller, clusterName string, q BrokerQuery) (page Page[cluster.BrokerState, int32], _ Freshness, err error) {
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return page, Freshness{}, err
	}
	snapshot, err := snapshotOf(ctx, inv, q.Fresh)
	if err != nil {
		return page, Freshness{}, err
	}
	brokers := snapshot.AllBrokers
	if !scope.Everything() {
		brokers = snapshot.BrokersWith(scope.Has)
	}
	rest := slices.DeleteFunc(slices.Clone(brokers), func(b cluster.BrokerState) bool { return q.After != nil && b.ID <= *q.After })
	page = pageOf(rest, q.Limit, func(b cluster.BrokerState) int32 { return b.ID })

	freshness := freshnessOf(snapshot, len(brokers), brokerGaps(snapshot, page.Items))
	freshness.Unknown = slices.DeleteFunc(freshness.Unknown, func(gap cluster.Unknown) bool { return gap.Field == "kind" }) // no broker has one
	return page, freshness, nil
}

// brokerGaps names the fields of these brokers that are unknown. No reason names a topic.
func brokerGaps(snapshot *inventory.Snapshot, brokers []cluster.BrokerState) (gaps []cluster.Unknown) {
	note := func(reason string, fields ...string) {
		for _, field := range fields {
			if gap := (cluster.Unknown{Field: field, Reason: reason}); !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	unread := cmp.Or(snapshot.SizesUnknown, "a broker has only just come up; ask with fresh=true")
	for _, b := range brokers {
		switch {
		case b.Down:
			note("a broker that is down reports nothing", "size_bytes", "disk", "directories")
		case b.Directories == nil:
			note(unread, "size_bytes", "disk", "directories")
			note("a broker whose directories are unknown shows as up even if it is cordoned", "state")
		case !b.Measured:
			note(unread, "size_bytes", "directories")
		case !b.Disk.Total.Known:
			note("brokers report their disks from Kafka 3.3 on", "disk", "directories")
		}
		if !b.Identified() {
			note("only replica lists name a broker that was down before Topicgate first saw it", "host", "port", "rack")
		}
	}
	if snapshot.FencedUnknown != "" {
		note("a broker that is down and holds no replica may be missing: "+snapshot.FencedUnknown, "items")
	}
	if len(snapshot.Unreadable) > 0 {
		note("Kafka does not describe some topics, so they are not counted", "replicas")
	}
	return gaps
}
