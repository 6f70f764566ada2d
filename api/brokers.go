package api

import (
	"net/http"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// BrokersQuery pages brokers.
type BrokersQuery struct {
	FreshQuery
	PageQuery
}

// @Summary		List brokers with their load and disks
// @Description	A broker that is down stays listed while it is registered or should hold replicas.
// @ID				listBrokers
// @Tags			clusters
// @Produce		json,plain
// @Param			cluster	path		string				true	"The cluster's name"
// @Param			options	query		api.BrokersQuery	false	"-"
// @Success		200		{object}	wire.List[wire.BrokerState]
// @Router			/api/v1/clusters/{cluster}/brokers [get]
func (s *Server) listBrokers(c *call) error {
	query := service.BrokerQuery{
		After: readCursor[int32](c.query, "brokers"),
		Limit: c.query.limit(),
		Fresh: c.query.flag("fresh"),
	}
	if err := c.query.err(); err != nil {
		return err
	}
	page, freshness, err := s.Service.Brokers(c.ctx, c.caller, c.path("cluster"), query)
	if err != nil {
		return err
	}
	list := wire.List[wire.BrokerState]{
		Items:      wire.Each(page.Items, wireBroker),
		NextCursor: encodeCursor("brokers", page.Next),
		Freshness:  wireFreshness(freshness),
	}
	return reply(c, http.StatusOK, list, text.Brokers)
}

func wireBroker(b cluster.BrokerState) wire.BrokerState {
	out := wire.BrokerState{
		ID:               b.ID,
		Rack:             wire.Optional(b.Rack),
		State:            "up",
		Leaders:          b.Leaders,
		PreferredLeaders: b.Preferred,
		Replicas:         b.Replicas,
		OutOfSync:        b.OutOfSync,
		SizeBytes:        b.Size().Ptr(),
		Disk:             wire.Disk{TotalBytes: b.Disk.Total.Ptr(), UsableBytes: b.Disk.Usable.Ptr()},
	}
	if b.Identified() {
		out.Host = &b.Host
		out.Port = &b.Port
	}
	switch {
	case b.Down:
		out.State = "down"
	case b.Disk.Cordoned:
		out.State = "cordoned"
	}
	if b.Directories != nil {
		out.Directories = wire.Each(b.Directories, wireDirectory)
	}
	return out
}

func wireDirectory(dir cluster.Directory) wire.Directory {
	out := wire.Directory{Path: dir.Path, State: "up", TotalBytes: dir.Total.Ptr(), UsableBytes: dir.Usable.Ptr()}
	switch {
	case dir.Failed:
		out.State = "failed"
	case dir.Cordoned:
		out.State = "cordoned"
	}
	return out
}
