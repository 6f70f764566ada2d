package api

import (
	"cmp"
	"math"
	"net/http"
	"strings"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
	"github.com/topicgate/topicgate/service/inventory"
)

// @Summary		List topics
// @Description	From the snapshot, so a page costs Kafka nothing. While Kafka is away the last snapshot is served, marked stale.
// @ID				listTopics
// @Tags			topics
// @Produce		json,plain
// @Param			cluster	path		string			true	"The cluster's name"
// @Param			options	query		api.TopicsQuery	false	"-"
// @Success		200		{object}	wire.List[wire.TopicSummary]
// @Router			/api/v1/clusters/{cluster}/topics [get]
func (s *Server) listTopics(c *call) error {
	q := c.query
	sort := cmp.Or(q.oneOf("sort", "name", "-name", "size", "-size", "partitions", "-partitions"), "name")
	field, reverse := strings.CutPrefix(sort, "-")
	query := service.TopicQuery{
		TopicFilter: readTopicFilter(q), Order: inventory.Order{Field: field, Reverse: reverse},
		After: readCursor[inventory.Place](q, "topics "+sort), Limit: q.limit(), Fresh: q.flag("fresh"), Idle: q.duration("idle"),
	}
	if err := q.err(); err != nil {
		return err
	}
	page, freshness, err := s.Service.Topics(c.ctx, c.caller, c.path("cluster"), query)
	if err != nil {
		return err
	}
	list := wire.List[wire.TopicSummary]{NextCursor: encodeCursor("topics "+sort, page.Next), Freshness: wireFreshness(freshness)}
	return replyListed(c, list, page.Items, wireTopicSummary, func(t *inventory.Entry) *inventory.Encoding { return &t.Listed }, text.Topics)
}

func readTopicFilter(q *query) service.TopicFilter {
	filter := service.TopicFilter{
		Query: q.text("q"), Owner: q.text("owner"), Unowned: q.optionalFlag("unowned"), Labels: q.all("label"), Unhealthy: q.optionalFlag("unhealthy"),
		Kinds: anyOf(q, "kind", cluster.Kinds), Special: q.optionalFlag("special"), Application: q.text("application"),
		Team: q.text("team"),
	}
	filter.Source = strings.TrimSpace(q.text("source"))
	if broker := q.integer("broker", 0, math.MaxInt32); broker != nil {
		filter.Broker = new(int32(*broker))
	}
	return filter
}

// @Summary		Describe a topic
// @Description	Read live. Sizes are as of sizes_as_of, or live too with fresh=true.
// @ID				getTopic
// @Tags			topics
// @Produce		json,plain
// @Param			cluster	path		string			true	"The cluster's name"
// @Param			topic	path		string			true	"The topic's name"
// @Param			options	query		api.FreshQuery	false	"-"
// @Success		200		{object}	wire.Topic
// @Router			/api/v1/clusters/{cluster}/topics/{topic} [get]
func (s *Server) getTopic(c *call) error {
	fresh := c.query.flag("fresh")
	if err := c.query.err(); err != nil {
		return err
	}
	detail, err := s.Service.Topic(c.ctx, c.caller, c.path("cluster"), c.path("topic"), fresh)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wireTopic(detail), c.links().Topic)
}

func wireFreshness(f service.Freshness) wire.Freshness {
	return wire.Freshness{Total: f.Total, AsOf: f.AsOf.UTC(), Stale: f.Stale, Unknown: wire.FromUnknown(f.Unknown)}
}

func wireTopicSummary(t *inventory.Entry) wire.TopicSummary {
	out := wire.TopicSummary{
		Name: t.Name, ID: t.ID, Partitions: int32(len(t.Partitions)), ReplicationFactor: t.ReplicationFactor(),
		Kind: string(t.Class.Kind), Special: t.Class.Kind.Special(), Evidence: string(t.Class.Evidence), Application: wire.Optional(t.Class.Application),
		SizeBytes: t.Size.Leader.Ptr(), DiskBytes: t.Size.Total.Ptr(),
		Owner: wire.Optional(t.Owner()), Team: wire.Optional(t.Team),
		Description: t.Metadata.Description, Labels: wire.Object(t.Metadata.Labels),
	}
	out.UnderReplicated, out.Offline = t.Health()
	if len(t.Findings) > 0 {
		out.WorstSeverity = new(string(t.Findings[0].Severity))
	}
	if t.File != nil {
		out.Source = &t.File.Source
		out.SourceSubject = &t.File.Subject
	}
	if t.Configs.Unknown == "" {
		out.Configs = wire.Object(t.Configs.Overrides)
	}
	if policy, known := t.Configs.Value("cleanup.policy"); known {
		out.CleanupPolicy = &policy
	}
	return out
}

func wireTopic(t *inventory.Detail) wire.Topic {
	out := wire.Topic{TopicSummary: wireTopicSummary(t.Entry), SizesAsOf: t.SizesAsOf.UTC(), Findings: wire.FromFindings(t.Findings), Unknown: wire.FromUnknown(t.Unknown)}
	if t.Configs.Unknown == "" {
		out.EffectiveConfigs = map[string]wire.EffectiveConfig{}
		for key, setting := range t.Configs.Effective() {
			config := wire.EffectiveConfig{Source: string(setting.Source)}
			if !setting.Hidden {
				config.Value = &setting.Value
			}
			out.EffectiveConfigs[key] = config
		}
	}
	out.PartitionDetails = make([]wire.Partition, len(t.Partitions))
	for i, p := range t.Partitions {
		offsets := t.Offsets[i]
		out.PartitionDetails[i] = wire.Partition{
			ID: p.ID, Replicas: wire.Array(p.Replicas), ISR: wire.Array(p.ISR),
			StartOffset: offsets.Start.Ptr(), EndOffset: offsets.End.Ptr(), StableOffset: offsets.Stable.Ptr(),
			SizeBytes: t.PartitionSize(i).Ptr(),
		}
		if !p.Offline() {
			out.PartitionDetails[i].Leader = &p.Leader
		}
	}
	return out
}
