package api

import (
	"net/http"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
	"github.com/topicgate/topicgate/service/connectors"
)

// ConnectorsQuery pages connectors.
type ConnectorsQuery struct {
	FormatQuery
	PageQuery
	// List the deleted connectors that have left offsets, in place of those that exist.
	Orphaned bool `json:"orphaned,omitempty"`
	// Only those in one of these states, separated by commas: RUNNING, PAUSED, STOPPED, FAILED, UNASSIGNED or RESTARTING.
	// A connector with a failed task counts as FAILED.
	State string `json:"state,omitempty"`
}

// @Summary		List Connect clusters
// @Description	Those in the config and those provisioned. No worker is asked, except with fresh. It takes a grant on all topics of the cluster.
// @ID				listConnectClusters
// @Tags			connect
// @Produce		json,plain
// @Param			cluster	path		string				true	"The cluster's name"
// @Param			options	query		api.ClustersQuery	false	"-"
// @Success		200		{object}	wire.List[wire.ConnectClusterSummary]
// @Router			/api/v1/clusters/{cluster}/connect-clusters [get]
func (s *Server) listConnectClusters(c *call) error {
	query, fresh := service.NameQuery{After: readCursor[string](c.query, "connect-clusters"), Limit: c.query.limit()}, c.query.flag("fresh")
	if err := c.query.err(); err != nil {
		return err
	}
	page, freshness, err := s.Service.ConnectClusters(c.ctx, c.caller, c.path("cluster"), query, fresh)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wire.List[wire.ConnectClusterSummary]{
		Items:      wire.Each(page.Items, wireConnectCluster),
		NextCursor: encodeCursor("connect-clusters", page.Next),
		Freshness:  wireFreshness(freshness),
	}, text.ConnectClusters)
}

func wireConnectCluster(c service.ConnectCluster) wire.ConnectClusterSummary {
	summary := wire.ConnectClusterSummary{
		Name:          c.Name,
		GroupID:       wire.Optional(c.GroupID),
		HasURL:        c.HasURL,
		Provisioned:   c.Provisioned,
		StorageTopics: []wire.ConnectTopic{},
		Findings:      wire.FromFindings(c.Findings),
	}
	storage := c.Storage()
	for _, kind := range []cluster.Kind{cluster.ConnectConfigs, cluster.ConnectOffsets, cluster.ConnectStatus} {
		topic := wire.ConnectTopic{Kind: string(kind), Name: storage[kind]}
		if entry := c.Topics[topic.Name]; entry != nil {
			topic.Exists = true
			topic.Partitions = new(int32(len(entry.Partitions)))
			topic.ReplicationFactor = new(entry.ReplicationFactor())
		}
		if topic.Name != "" {
			summary.StorageTopics = append(summary.StorageTopics, topic)
		}
	}
	return summary
}

// @Summary	Describe a Connect cluster
// @ID			getConnectCluster
// @Tags		connect
// @Produce	json,plain
// @Param		cluster			path		string			true	"The cluster's name"
// @Param		connect_cluster	path		string			true	"The Connect cluster's name"
// @Param		options			query		api.FreshQuery	false	"-"
// @Success	200				{object}	wire.ConnectCluster
// @Router		/api/v1/clusters/{cluster}/connect-clusters/{connect_cluster} [get]
func (s *Server) getConnectCluster(c *call) error {
	fresh := c.query.flag("fresh")
	if err := c.query.err(); err != nil {
		return err
	}
	detail, err := s.Service.ConnectCluster(c.ctx, c.caller, c.path("cluster"), c.path("connect_cluster"), fresh)
	if err != nil {
		return err
	}
	body := wire.ConnectCluster{ConnectClusterSummary: wireConnectCluster(detail.ConnectCluster), Unknown: wire.FromUnknown(detail.Unknown)}
	if l := detail.Listing; l != nil {
		body.Source = new(string(l.Source))
		body.SourceReason = wire.Optional(l.Reason)
		body.Version = wire.Optional(l.Version)
		body.Connectors = new(len(l.Connectors))
	}
	if detail.Workers != nil {
		body.Workers = wire.Each(detail.Workers, func(w service.ConnectWorker) wire.ConnectWorker {
			return wire.ConnectWorker{ID: w.ID, Connectors: w.Connectors.Ptr(), Tasks: w.Tasks.Ptr()}
		})
	}
	return reply(c, http.StatusOK, body, c.links().ConnectCluster)
}

// @Summary		List connectors
// @Description	From the workers, or from the storage topics when they are down or there is no url. Configs and traces are never shown.
// @ID				listConnectors
// @Tags			connect
// @Produce		json,plain
// @Param			cluster			path		string				true	"The cluster's name"
// @Param			connect_cluster	path		string				true	"The Connect cluster's name"
// @Param			options			query		api.ConnectorsQuery	false	"-"
// @Success		200				{object}	wire.ConnectorList
// @Router			/api/v1/clusters/{cluster}/connect-clusters/{connect_cluster}/connectors [get]
func (s *Server) listConnectors(c *call) error {
	query := service.ConnectorQuery{
		NameQuery: service.NameQuery{After: readCursor[string](c.query, "connectors"), Limit: c.query.limit()},
		Orphaned:  c.query.flag("orphaned"),
		States:    anyOf(c.query, "state", cluster.ConnectorStates),
	}
	if query.Orphaned && len(query.States) > 0 {
		c.query.fault("state", "a deleted connector has no state; leave out state or orphaned")
	}
	if err := c.query.err(); err != nil {
		return err
	}
	page, listing, err := s.Service.FindConnectors(c.ctx, c.caller, c.path("cluster"), c.path("connect_cluster"), query)
	if err != nil {
		return err
	}
	list := wire.ConnectorList{
		Items:         wire.Each(page.Items, wire.FromConnector),
		NextCursor:    encodeCursor("connectors", page.Next),
		Total:         len(listing.Connectors),
		ConnectSource: wireConnectSource(listing.Origin, listing.Unknown),
	}
	for i := range list.Items {
		list.Items[i].Orphaned = query.Orphaned
	}
	return reply(c, http.StatusOK, list, text.Connectors)
}

func wireConnectSource(origin connectors.Origin, unknown []cluster.Unknown) wire.ConnectSource {
	return wire.ConnectSource{Source: string(origin.Source), SourceReason: wire.Optional(origin.Reason), Unknown: wire.FromUnknown(unknown)}
}
