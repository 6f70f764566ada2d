package api

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/entity"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// EntitiesQuery chooses the topics for a catalog.
type EntitiesQuery struct {
	FreshQuery
	PageQuery
	// The cluster's name.
	Cluster string `json:"cluster" validate:"required"`
	// Add the topics that other systems own.
	Special bool `json:"special,omitempty"`
}

// @Summary		List topics as Backstage entities
// @Description	Answers 503 rather than from a stale snapshot, since a catalog deletes what is left out.
// @ID				listBackstageEntities
// @Tags			backstage
// @Produce		json,plain
// @Param			options	query		api.EntitiesQuery	false	"-"
// @Success		200		{object}	wire.List[wire.Entity]
// @Router			/api/v1/backstage/entities [get]
func (s *Server) listEntities(c *call) error {
	q := c.query
	name, special := q.text("cluster"), q.flag("special")
	list := "entities " + name + " " + strconv.FormatBool(special)
	query := service.CatalogQuery{Special: special, After: readCursorOrZero[string](q, list), Limit: q.limit(), Fresh: q.flag("fresh")}
	if q.err() == nil && name == "" {
		q.fault("cluster", "cluster is missing; add ?cluster=NAME, with a name from %s/clusters", prefix)
	}
	if err := q.err(); err != nil {
		return err
	}
	page, freshness, err := s.Service.Catalog(c.ctx, c.caller, name, query)
	if err != nil {
		return err
	}
	items := wire.Each(page.Items, func(t service.CatalogTopic) wire.Entity { return s.wireEntity(name, t) })
	return reply(c, http.StatusOK, wire.List[wire.Entity]{
		Items:      items,
		NextCursor: encodeCursor(list, page.Next),
		Freshness:  wireFreshness(freshness),
	}, text.Entities)
}

func (s *Server) wireEntity(clusterName string, t service.CatalogTopic) wire.Entity {
	annotations := map[string]string{"topicgate.io/cluster": clusterName, "topicgate.io/topic": t.Name, "topicgate.io/kind": string(t.Class.Kind)}
	if t.Owner() != "" {
		annotations["topicgate.io/owner"] = t.Owner()
	}
	if t.Team != "" {
		annotations["topicgate.io/team"] = t.Team
	}
	// Its mere presence adds the plugin's tab.
	if groups := entity.ConsumerGroups(clusterName, t.Groups); groups != "" {
		annotations["kafka.apache.org/consumer-groups"] = groups
	}
	owner := entity.OwnerAsNamed(t.Owner())
	return wire.Entity{
		APIVersion: "backstage.io/v1alpha1",
		Kind:       "Resource",
		Spec:       wire.EntitySpec{Type: "kafka-topic", Owner: cmp.Or(owner, s.DefaultOwner)},
		Metadata: wire.EntityMetadata{
			Name:        entity.Name(t.Name),
			Namespace:   entity.Namespace(clusterName),
			Title:       t.Name,
			Description: entity.Description(t.Metadata.Description),
			Labels:      entity.Labels(t.Metadata.Labels),
			Annotations: annotations,
		},
	}
}

// @Summary		A group's offsets, for Backstage's Kafka tab
// @Description	Read live, in the shape that the community Kafka plugin expects.
// @ID				getBackstageConsumerOffsets
// @Tags			backstage
// @Produce		json,plain
// @Param			cluster	path		string			true	"The cluster's name"
// @Param			group	path		string			true	"The group's name"
// @Param			options	query		api.FormatQuery	false	"-"
// @Success		200		{object}	wire.ConsumerOffsets
// @Router			/api/v1/backstage/kafka/consumers/{cluster}/{group}/offsets [get]
func (s *Server) getConsumerOffsets(c *call) error {
	if err := c.query.err(); err != nil {
		return err
	}
	positions, err := s.Service.ConsumerOffsets(c.ctx, c.caller, c.path("cluster"), c.path("group"))
	if err != nil {
		return err
	}
	offsets := wire.Each(positions, func(p cluster.Position) wire.ConsumerOffset {
		return wire.ConsumerOffset{Topic: p.Topic, PartitionID: p.Partition, GroupOffset: digits(p.Committed), TopicOffset: digits(p.Log.End)}
	})
	return reply(c, http.StatusOK, wire.ConsumerOffsets{ConsumerID: c.path("group"), Offsets: offsets}, text.ConsumerOffsets)
}

// digits is empty for an unknown figure, which leaves the tab's lag blank.
func digits(f cluster.Figure) string {
	if !f.Known {
		return ""
	}
	return strconv.FormatInt(f.Value, 10)
}
