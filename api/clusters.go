package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// @Summary	List clusters
// @ID			listClusters
// @Tags		clusters
// @Produce	json,plain
// @Param		options	query		api.ClustersQuery	false	"-"
// @Success	200		{object}	wire.List[wire.Cluster]
// @Router		/api/v1/clusters [get]
func (s *Server) listClusters(c *call) error {
	fresh := c.query.flag("fresh")
	limit := c.query.limit()
	after := readCursorOrZero[string](c.query, "clusters")
	if err := c.query.err(); err != nil {
		return err
	}
	page, total := s.Service.Clusters(c.ctx, c.caller, fresh, after, limit)
	list := wire.List[wire.Cluster]{
		Items:      wire.Each(page.Items, wireCluster),
		NextCursor: encodeCursor("clusters", page.Next),
		Freshness:  wire.Freshness{Total: total, AsOf: time.Now().UTC(), Unknown: []wire.Unknown{}},
	}
	for _, item := range list.Items {
		list.Stale = list.Stale || !item.Reachable
		if item.AsOf != nil && item.AsOf.Before(list.AsOf) {
			list.AsOf = *item.AsOf
		}
	}
	return reply(c, http.StatusOK, list, text.Clusters)
}

// @Summary		Describe a cluster
// @Description	Answers while Kafka is away too, with reachable false and what was last seen.
// @ID				getCluster
// @Tags			clusters
// @Produce		json,plain
// @Param			cluster	path		string			true	"The cluster's name"
// @Param			options	query		api.FreshQuery	false	"-"
// @Success		200		{object}	wire.Cluster
// @Router			/api/v1/clusters/{cluster} [get]
func (s *Server) getCluster(c *call) error {
	fresh := c.query.flag("fresh")
	if err := c.query.err(); err != nil {
		return err
	}
	state, err := s.Service.Cluster(c.ctx, c.caller, c.path("cluster"), fresh)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wireCluster(state), text.Cluster)
}

func wireCluster(state service.ClusterState) wire.Cluster {
	snapshot := state.Snapshot
	out := wire.Cluster{
		Name:      state.Config.Name,
		ClusterID: wire.Optional(snapshot.ClusterID),
		Reachable: snapshot.Reachable(),
		ReadOnly:  state.Config.ReadOnly,
		Approvals: wire.Approvals(state.Config.Approvals),
		Brokers:   []wire.Broker{},
		Unknown:   []wire.Unknown{},
	}
	reason := "the first read of the cluster has not ended yet"
	if p := problem.As(snapshot.Failure); p != nil {
		reason = p.Detail
	}
	if snapshot.Empty() {
		for _, field := range []string{"cluster_id", "brokers", "quorum", "findings", "topics", "partitions", "under_replicated", "offline"} {
			out.Unknown = append(out.Unknown, wire.Unknown{Field: field, Reason: reason})
		}
		return out
	}
	if snapshot.Stale() {
		out.Unknown = append(out.Unknown, wire.Unknown{Field: "brokers", Reason: reason})
	}
	diskKnown := true
	for _, b := range snapshot.Brokers {
		disk := snapshot.Disks[b.ID]
		diskKnown = diskKnown && disk.Total.Known && disk.Usable.Known
		out.Brokers = append(out.Brokers, wire.Broker{
			ID:   b.ID,
			Host: b.Host,
			Port: b.Port,
			Rack: wire.Optional(b.Rack),
			Disk: wire.Disk{TotalBytes: disk.Total.Ptr(), UsableBytes: disk.Usable.Ptr()},
		})
	}
	if !diskKnown {
		out.Unknown = append(out.Unknown, wire.Unknown{Field: "disk", Reason: cmp.Or(snapshot.SizesUnknown, "brokers report their disks from Kafka 3.3 on")})
	}
	out.Quorum = wireQuorum(snapshot.Quorum)
	if out.Quorum == nil {
		out.Unknown = append(out.Unknown, wire.Unknown{Field: "quorum", Reason: snapshot.QuorumUnknown})
	}
	out.Findings = map[string]int{}
	for _, severity := range change.Severities {
		out.Findings[string(severity)] = state.Findings[severity]
	}
	var partitions, underReplicated, offline int
	for _, topic := range state.Topics {
		under, off := topic.Health()
		partitions += len(topic.Partitions)
		underReplicated += under
		offline += off
	}
	out.Topics = new(len(state.Topics))
	out.Partitions = &partitions
	out.UnderReplicated = &underReplicated
	out.Offline = &offline
	out.AsOf = new(snapshot.AsOf.UTC())
	return out
}

func wireQuorum(q *cluster.Quorum) *wire.Quorum {
	if q == nil {
		return nil
	}
	replica := func(r cluster.QuorumReplica) wire.QuorumReplica {
		out := wire.QuorumReplica{ID: r.ID, EndOffset: r.EndOffset.Ptr()}
		if r.EndOffset.Known {
			out.Lag = new(max(q.HighWatermark-r.EndOffset.Value, 0))
		}
		return out
	}
	out := &wire.Quorum{
		Leader:        q.Leader,
		Epoch:         q.Epoch,
		HighWatermark: q.HighWatermark,
		Lag:           new(int64(0)),
		Voters:        wire.Each(q.Voters, replica),
		Observers:     wire.Each(q.Observers, replica),
	}
	for _, voter := range out.Voters {
		if voter.Lag == nil {
			out.Lag = nil
			break
		}
		*out.Lag = max(*out.Lag, *voter.Lag)
	}
	return out
}
