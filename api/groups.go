package api

import (
	"net/http"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// GroupsQuery filters groups.
type GroupsQuery struct {
	FreshQuery
	PageQuery
	// Part of the name, in any case.
	Q string `json:"q,omitempty"`
	// Groups that read this topic.
	Topic string `json:"topic,omitempty"`
	Type  string `json:"type,omitempty" enums:"classic,consumer,streams,share"`
	State string `json:"state,omitempty"`
}

// @Summary	List consumer groups with their lag
// @ID			listConsumerGroups
// @Tags		consumer groups
// @Produce	json,plain
// @Param		cluster	path		string			true	"The cluster's name"
// @Param		options	query		api.GroupsQuery	false	"-"
// @Success	200		{object}	wire.List[wire.Group]
// @Router		/api/v1/clusters/{cluster}/consumer-groups [get]
func (s *Server) listGroups(c *call) error {
	q := c.query
	query := service.GroupQuery{
		Query: q.text("q"), Topic: q.text("topic"), State: q.text("state"),
		Type:  q.oneOf("type", cluster.ClassicGroup, cluster.ConsumerGroup, cluster.StreamsGroup, cluster.ShareGroup),
		After: readCursorOrZero[string](q, "groups"), Limit: q.limit(), Fresh: q.flag("fresh"),
	}
	if err := q.err(); err != nil {
		return err
	}
	page, freshness, err := s.Service.Groups(c.ctx, c.caller, c.path("cluster"), query)
	if err != nil {
		return err
	}
	list := wire.List[wire.Group]{Items: wire.Each(page.Items, wireGroup), NextCursor: encodeCursor("groups", page.Next), Freshness: wireFreshness(freshness)}
	return reply(c, http.StatusOK, list, text.Groups)
}

// @Summary		Describe a consumer group
// @Description	Read live. Percent-encode a name that holds '/', '%' or spaces.
// @ID				getConsumerGroup
// @Tags			consumer groups
// @Produce		json,plain
// @Param			cluster	path		string			true	"The cluster's name"
// @Param			group	path		string			true	"The group's name"
// @Param			options	query		api.FreshQuery	false	"-"
// @Success		200		{object}	wire.Group
// @Router			/api/v1/clusters/{cluster}/consumer-groups/{group} [get]
func (s *Server) getGroup(c *call) error {
	if err := c.query.alwaysFresh(); err != nil {
		return err
	}
	group, err := s.Service.Group(c.ctx, c.caller, c.path("cluster"), c.path("group"))
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wireGroup(group), text.Group)
}

// @Summary		Who uses a topic
// @Description	Read live. Producers, and readers that commit nothing, leave no trace but last_write, end_moved_at and their rights in principals.
// @ID				getTopicUsage
// @Tags			topics
// @Produce		json,plain
// @Param			cluster	path		string			true	"The cluster's name"
// @Param			topic	path		string			true	"The topic's name"
// @Param			options	query		api.FreshQuery	false	"-"
// @Success		200		{object}	wire.Usage
// @Router			/api/v1/clusters/{cluster}/topics/{topic}/usage [get]
func (s *Server) getUsage(c *call) error {
	if err := c.query.alwaysFresh(); err != nil {
		return err
	}
	usage, err := s.Service.Usage(c.ctx, c.caller, c.path("cluster"), c.path("topic"))
	if err != nil {
		return err
	}
	out := wire.Usage{
		ConsumerGroups: wire.Each(usage.Groups, func(g cluster.GroupUse) wire.GroupUse {
			return wire.GroupUse{Name: g.Name, State: g.State, Live: g.Live, CommitsMovedAt: wire.OptionalTime(g.MovedAt), Lag: g.Lag.Ptr()}
		}),
		Connectors: wire.Each(usage.Connectors, func(c cluster.Connector) wire.ConnectorUse {
			return wire.ConnectorUse{ConnectCluster: wire.Optional(c.ConnectCluster), Name: c.Name, Type: wire.Optional(c.Type), State: c.OverallState()}
		}),
		Applications: wire.Array(usage.Applications), SizeBytes: usage.Size.Ptr(), Records: usage.Records.Ptr(), Unknown: wire.FromUnknown(usage.Unknown),
		LastWrite: wire.OptionalTime(usage.LastWrite), EndMovedAt: wire.OptionalTime(usage.Writes.MovedAt),
	}
	out.Principals = wire.Each(usage.Principals, wire.FromPrincipalUse)
	if usage.Writes.Holds && usage.Writes.Newest.Stamp != cluster.NoStamp {
		out.NewestTimestamp = &usage.Writes.Newest.Millis
	}
	return reply(c, http.StatusOK, out, text.Usage)
}

// alwaysFresh ends the query of a live route, where fresh is true anyway.
func (q *query) alwaysFresh() error {
	q.flag("fresh")
	return q.err()
}

func wireGroup(g service.GroupState) wire.Group {
	out := wire.Group{
		Name: g.Name, Type: g.Type, ProtocolType: g.ProtocolType, State: g.State, Lag: g.Lag.Ptr(), OffsetsPartition: g.OffsetsPartition,
		Offsets: wire.Each(g.Positions, wire.FromPosition), Unknown: wire.FromUnknown(g.Gaps),
		LagSeconds: g.LagSeconds.Ptr(), CommitsMovedAt: wire.OptionalTime(g.LastMoved()), Findings: wire.FromFindings(g.Findings),
		Members: wire.Each(g.Members, func(m cluster.Member) wire.Member {
			return wire.Member{
				ID: m.ID, InstanceID: wire.Optional(m.InstanceID), ClientID: m.ClientID, Host: m.Host,
				Assigned: wire.Each(m.Assigned, func(p cluster.TopicPartition) wire.TopicPartition { return wire.TopicPartition(p) }),
			}
		}),
	}
	if g.Coordinator >= 0 {
		out.Coordinator = &g.Coordinator
	}
	return out
}
