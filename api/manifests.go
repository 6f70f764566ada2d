package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
	"github.com/topicgate/topicgate/service/manifest"
)

// @Summary		Ask for the topics and the access of a manifest
// @Description	One change that creates or updates each topic, and makes each grant under access. What the file leaves out stays as it is, unless exact is set. No topic is deleted, and nothing is revoked.
// @ID				applyManifest
// @Tags			manifests
// @Accept			plain
// @Produce		json,plain
// @Param			cluster			path		string				true	"The cluster's name"
// @Param			Idempotency-Key	header		string				false	"Repeating the request with this key answers with the same change"
// @Param			file			body		string				true	"Topicgate's, Strimzi's, Confluent's, topicctl's or Jikkou's format, in YAML or JSON"
// @Param			options			query		wire.ChangeOptions	false	"-"
// @Param			file_options	query		api.ApplyQuery		false	"-"
// @Param			view			query		api.FormatQuery		false	"-"
// @Success		200				{object}	wire.Change			"Applied, unchanged, or a dry run"
// @Success		202				{object}	wire.Change			"Open"
// @Router			/api/v1/clusters/{cluster}/manifest/apply [post]
func (s *Server) applyManifest(c *call) error {
	data, err := c.rawBody()
	if err != nil {
		return err
	}
	parse := manifest.Parse
	if c.query.kafkaUsers() {
		parse = manifest.ParseWithUsers
	}
	file := parse(data)
	o := file.Options
	options := wire.ChangeOptions{Reason: o.Reason, DryRun: o.DryRun, Override: o.Override, BreakGlass: o.BreakGlass, Source: o.Source, Wait: o.Wait}
	// A file that reads the same is the same request, unless it has faults: then the operations are only a part of it.
	content := []any{file.Operations, len(file.Faults)}
	request := service.ManifestRequest(file)
	request.Exact = c.query.exact(o.Source)
	request.FailOnDrift = c.query.failOnDrift(o.DryRun)
	if request.Exact {
		content = append(content, file.Exactness())
	}
	return s.submit(c, request, options, content)
}

// ApplyQuery holds the options that only a manifest has.
type ApplyQuery struct {
	// Also remove the overrides and labels that the file leaves out of the topics that it lists. It takes a source.
	Exact bool `json:"exact,omitempty"`
	// With dry_run, answer 409 if there is anything to change, or a part of the file could not be compared.
	FailOn string `json:"fail_on,omitempty" enums:"drift"`
	// Also create the ACLs of Strimzi's KafkaUsers, which are otherwise skipped. It takes the admin role.
	KafkaUsers bool `json:"kafka_users,omitempty"`
}

func (q *query) kafkaUsers() bool {
	asked := q.flag("kafka_users")
	if asked && q.values.Get("kafka_users") == "" { // as an unset variable leaves it
		q.fault("kafka_users", "kafka_users has no value; write kafka_users=true, or leave it out")
	}
	return asked
}

func (q *query) exact(sourceInFile string) bool {
	exact := q.flag("exact")
	switch {
	case exact && q.values.Get("exact") == "": // as an unset variable leaves it
		q.fault("exact", "exact has no value; write exact=true, or leave it out")
	case exact && strings.TrimSpace(q.values.Get("source")+sourceInFile) == "":
		q.fault("source", "exact=true takes a source, so that each topic remembers which file decides for it; add one, such as source=topics.yaml")
	}
	return exact
}

func (q *query) failOnDrift(dryRunInFile bool) bool {
	asked := q.oneOf("fail_on", "drift") != ""
	switch {
	case q.values.Has("fail_on") && q.values.Get("fail_on") == "":
		q.fault("fail_on", "fail_on has no value; write fail_on=drift, or leave it out")
	case asked && !dryRunInFile && !q.flag("dry_run"):
		q.fault("fail_on", "fail_on=drift is a check, and files nothing; add dry_run=true, or leave out fail_on to apply the file")
	}
	return asked
}

// ExportQuery selects what a manifest holds. Its filters are those of the list of topics.
type ExportQuery struct {
	FormatQuery
	TopicFilterQuery
	// Changes nothing: an export always reads Kafka first.
	Fresh bool `json:"fresh,omitempty"`
	// Only application topics are exported.
	Kind []string `json:"kind,omitempty"`
	// Only false: special topics belong to the systems that create them.
	Special bool `json:"special,omitempty"`
	// Fields to leave out: partitions, replication_factor, configs, owner, description or labels.
	Omit []string `json:"omit,omitempty"`
}

// @Summary		Export topics as a manifest
// @Description	The application topics, read afresh, as a manifest that plans as no change. format=text gives YAML. If Kafka answers only in part, the call fails.
// @ID				exportManifest
// @Tags			manifests
// @Produce		json,plain
// @Param			cluster	path		string			true	"The cluster's name"
// @Param			options	query		api.ExportQuery	false	"-"
// @Success		200		{object}	wire.Manifest
// @Router			/api/v1/clusters/{cluster}/manifest [get]
func (s *Server) exportManifest(c *call) error {
	q := c.query
	query := service.ExportQuery{TopicFilter: readTopicFilter(q), Idle: q.duration("idle"), Omit: anyOf(q, "omit", manifest.Omittable)}
	q.flag("fresh")
	const onlyApplication = "a manifest holds only application topics, since special ones belong to the systems that create them; leave out %s"
	if query.Special != nil && *query.Special {
		q.fault("special", onlyApplication, "special")
	}
	if slices.ContainsFunc(query.Kinds, cluster.Kind.Special) {
		q.fault("kind", onlyApplication, "kind")
	}
	if err := q.err(); err != nil {
		return err
	}
	export, err := s.Service.Export(c.ctx, c.caller, c.path("cluster"), query)
	if err != nil {
		return err
	}
	body := wire.Manifest{Topics: wire.Each(export.Operations, wire.ManifestTopicOf), Unknown: wire.FromUnknown(export.Unknown)}
	body.Omitted = slices.DeleteFunc(query.Omit, func(field string) bool { return field != "configs" && field != "labels" })
	return reply(c, http.StatusOK, body, text.Manifest)
}
