package text

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/wire"
)

func clusterState(c wire.Cluster) string {
	state := "reachable"
	if !c.Reachable {
		state = "UNREACHABLE"
	}
	if c.ReadOnly {
		state += ", read-only"
	}
	return state
}

// Clusters shows a list of clusters.
func Clusters(clusters wire.List[wire.Cluster]) string {
	var p page
	p.row("NAME", "STATE", "BROKERS", "TOPICS", "PARTITIONS", "UNDER-REPLICATED", "OFFLINE")
	for _, c := range clusters.Items {
		brokers := unknown
		if c.AsOf != nil {
			brokers = fmt.Sprint(len(c.Brokers))
		}
		p.row(c.Name, clusterState(c), brokers, or(c.Topics, unknown), or(c.Partitions, unknown), or(c.UnderReplicated, unknown), or(c.Offline, unknown))
	}
	p.more(clusters.NextCursor)
	return p.String()
}

// Cluster shows one cluster.
func Cluster(c wire.Cluster) string {
	var p page
	p.field("Cluster", fmt.Sprintf("%s (%s)", c.Name, or(c.ClusterID, "id unknown")))
	p.field("State", clusterState(c))
	p.field("Topics", or(c.Topics, unknown))
	p.field("Partitions", fmt.Sprintf("%s, of which %s under-replicated and %s offline", or(c.Partitions, unknown), or(c.UnderReplicated, unknown), or(c.Offline, unknown)))
	if c.Findings != nil {
		p.field("Findings", fmt.Sprintf("%d critical, %d error, %d warning, %d info", c.Findings["critical"], c.Findings["error"], c.Findings["warning"], c.Findings["info"]))
	}
	if q := c.Quorum; q != nil {
		p.field("Quorum", fmt.Sprintf("leader %d of voters %s, lag %s", q.Leader, list(wire.Each(q.Voters, func(v wire.QuorumReplica) int32 { return v.ID })), or(q.Lag, unknown)))
	}
	p.field("Approvals", fmt.Sprintf("low %d, medium %d, high %d", c.Approvals.Low, c.Approvals.Medium, c.Approvals.High))
	if c.AsOf != nil {
		p.field("As of", stamp(*c.AsOf))
		p.gap()
		p.row("BROKER", "ADDRESS", "RACK", "DISK", "FREE")
	}
	for _, b := range c.Brokers {
		p.row(b.ID, fmt.Sprintf("%s:%d", b.Host, b.Port), or(b.Rack, none), size(b.Disk.TotalBytes), size(b.Disk.UsableBytes))
	}
	p.unknown(c.Unknown)
	return p.String()
}
