package service

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/connectors"
)

// ConnectorQuery asks for a page of connectors.
type ConnectorQuery struct {
	NameQuery
	Orphaned bool     // list the deleted ones that have left offsets
	States   []string // if any: only those in one of them. One with a failed task counts as FAILED
}

// Connectors is FindConnectors for connectors in any state.
func (s *Service) Connectors(ctx context.Context, caller access.Caller, clusterName, name string, q NameQuery, orphaned bool) (page Page[cluster.Connector, string], _ connectors.Listing, err error) {
	return s.FindConnectors(ctx, caller, clusterName, name, ConnectorQuery{NameQuery: q, Orphaned: orphaned})
}

// FindConnectors lists those of a Connect cluster's connectors that match. The listing holds all pages.
func (s *Service) FindConnectors(ctx context.Context, caller access.Caller, clusterName, name string, q ConnectorQuery) (page Page[cluster.Connector, string], _ connectors.Listing, err error) {
	inv, _, c, err := s.connectCluster(ctx, caller, clusterName, name, false)
	if err != nil {
		return page, connectors.Listing{}, err
	}
	list := inv.Connect.Connectors
	if q.Orphaned {
		list = inv.Connect.Orphans
	}
	listing, err := list(ctx, c)
	listing = listingWithin(caller.Scope(access.Viewer, clusterName), listing)
	if len(q.States) > 0 {
		listing.Connectors = slices.DeleteFunc(listing.Connectors, func(c cluster.Connector) bool {
			return !slices.Contains(q.States, c.OverallState())
		})
	}
	return pageByName(listing.Connectors, q.NameQuery, func(c cluster.Connector) string { return c.Name }), listing, err
}

// ConnectorOffsets is a connector's offsets; for a sink, with its group's positions.
type ConnectorOffsets struct {
	connectors.Location
	Positions []cluster.Position
}

// ConnectorOffsets finds a connector's offsets, live. It may have been deleted.
func (s *Service) ConnectorOffsets(ctx context.Context, caller access.Caller, clusterName, name, connector string) (ConnectorOffsets, error) {
	found, err := s.FindConnectorOffsets(ctx, caller, clusterName, name, connector)
	found.Location = found.Unpacked()
	return found, err
}

// FindConnectorOffsets is ConnectorOffsets for any number of offsets. Read them with Page, or with EachOffset and EachIgnored.
func (s *Service) FindConnectorOffsets(ctx context.Context, caller access.Caller, clusterName, name, connector string) (ConnectorOffsets, error) {
	inv, _, c, err := s.connectCluster(ctx, caller, clusterName, name, false)
	if err != nil {
		return ConnectorOffsets{}, err
	}
	if !seesConnector(caller.Scope(access.Viewer, clusterName), connector) {
		return ConnectorOffsets{}, problem.ConnectorNotFound.New("there is no connector %s in %s that you may see; check the name against the list of connectors",
			problem.Quote(connector), name)
	}
	location, err := inv.Connect.Find(ctx, c, connector)
	found := ConnectorOffsets{Location: location}
	if err != nil || !found.InGroup {
		return found, err
	}
	group, positions, err := readGroup(ctx, inv, found.Connector.Group)
	if err != nil {
		return found, err
	}
	if group.Unknown != "" {
		return found, problem.KafkaUnavailable.New("cannot read the sink's group %s: %s; try again", problem.Quote(group.Name), group.Unknown)
	}
	// The workers' own config can move every sink to another group or cluster, which no connector's config shows.
	if group.Name == "" && found.Source == connectors.FromWorkers {
		if offsets, err := inv.Connect.LiveOffsets(ctx, name, connector); err == nil && len(offsets) > 0 {
			const why = "the workers have offsets for the sink, but its usual group does not exist; see consumer.group.id and consumer.bootstrap.servers in their config"
			found.Offsets, found.Connector.Group = offsets, ""
			found.Unknown = append(found.Unknown, cluster.Unknown{Field: "stored_in", Reason: why}, cluster.Unknown{Field: "lag", Reason: why})
			return found, nil
		}
	}
	// A group with members is not a deleted sink's: some other Connect cluster runs one of that name.
	orphaned := found.Orphaned != nil && *found.Orphaned
	if found.IfEmpty != nil && (len(group.Committed) == 0 || orphaned && len(group.Members) > 0) {
		return found, found.IfEmpty
	}
	found.Positions = positions
	found.Offsets = sinkOffsets(positions)
	if slices.ContainsFunc(positions, func(p cluster.Position) bool { return p.Committed.Known && !p.Lag.Known }) {
		found.Unknown = append(found.Unknown, cluster.Unknown{Field: "lag", Reason: "the offsets of some partitions' logs could not be read"})
	}
	return found, nil
}

// sinkOffsets writes a group's commits in Connect's own form.
func sinkOffsets(positions []cluster.Position) (offsets []cluster.ConnectorOffset) {
	for _, p := range positions {
		if p.Committed.Known {
			offsets = append(offsets, cluster.SinkOffset(p.TopicPartition, p.Committed.Value))
		}
	}
	return offsets
}
