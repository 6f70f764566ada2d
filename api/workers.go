package api

import (
	"net/http"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
	"github.com/topicgate/topicgate/service/workerconfig"
)

// WorkerFileQuery says how to read a worker's config.
type WorkerFileQuery struct {
	FormatQuery
	// By default it is inferred from the keys.
	Mode string `json:"mode,omitempty" enums:"distributed,standalone,mirror-maker"`
	// In a file that spans Kafka clusters: MirrorMaker's alias for this one, or the name of a service or resource.
	Target string `json:"target,omitempty"`
}

// WorkerCheckQuery says what a worker's config is held against.
type WorkerCheckQuery struct {
	WorkerFileQuery
	// Also check the live topics of this cluster.
	Cluster string `json:"cluster,omitempty"`
	// Answer 409 if any finding is at least this bad.
	FailOn string `json:"fail_on,omitempty" enums:"info,warning,error,critical"`
}

// ProvisionQuery says how to read a worker's config, and who the worker is to Kafka.
type ProvisionQuery struct {
	WorkerFileQuery
	// Also grant this principal, such as User:connect, what the worker needs. The first answer names the overrides that this takes.
	Principal string `json:"principal,omitempty"`
	// Limits that grant to one IP address.
	Host string `json:"host,omitempty"`
}

// grantee reads principal and host. An unset shell variable must neither drop the grant nor widen it.
func (q *query) grantee() (principal, host string) {
	principal, host = q.text("principal"), q.text("host")
	if principal == "" && (q.values.Has("principal") || q.values.Has("host")) {
		q.fault("principal", "a grant takes a principal; write it like principal=User:connect, or leave out principal and host to grant nothing")
	} else if err := acl.CheckPrincipal(principal); err != nil && principal != "" {
		q.fault("principal", "%s", err)
	}
	if host == "" && q.values.Has("host") {
		q.fault("host", "host is empty; give an IP address, or leave it out for any")
	} else if _, err := acl.Host(host); err != nil {
		q.fault("host", "%s", err)
	}
	return principal, host
}

// @Summary		Check a Connect worker's config
// @Description	The file is not stored, nothing that it names is opened, and no secret in it is repeated.
// @ID				checkWorkerConfig
// @Tags			connect
// @Accept			plain
// @Produce		json,plain
// @Param			file	body		string					true	"Properties, .env, a Dockerfile, any YAML or JSON, or the worker's start-up log"
// @Param			options	query		api.WorkerCheckQuery	false	"-"
// @Success		200		{object}	wire.WorkerCheck
// @Router			/api/v1/worker-configs/check [post]
func (s *Server) checkWorkerConfig(c *call) error {
	q := c.query
	mode, failOn := q.oneOf("mode", workerconfig.Modes...), q.failOn()
	query := service.WorkerQuery{Cluster: q.text("cluster"), Target: q.text("target")}
	if query.Cluster == "" && q.values.Has("cluster") { // an unset shell variable must not turn the live check off
		q.fault("cluster", "cluster is empty; name a cluster, or leave it out to check only the file")
	}
	if err := q.err(); err != nil {
		return err
	}
	data, err := c.rawBody()
	if err != nil {
		return err
	}
	file, err := workerconfig.Parse(data, mode)
	if err != nil {
		return err
	}
	findings, operations, err := s.Service.CheckWorkers(c.ctx, c.caller, file, query)
	if err != nil {
		return err
	}
	if err := service.FailOn(failOn, findings, len(findings)); err != nil {
		return err
	}
	check := wire.WorkerCheck{
		Workers:    wire.Each(file.Workers, wireWorker),
		Findings:   wire.FromFindings(findings),
		Operations: wire.Each(operations, wire.FromOperation),
	}
	var links text.Links
	if query.Cluster != "" {
		links = c.linksFor(query.Cluster)
	}
	return reply(c, http.StatusOK, check, links.WorkerCheck)
}

// @Summary		Ask for a Connect worker's topics to be created or repaired
// @Description	One change, which also records the topics' kinds and group. The partitions and replicas of a topic that exists stay as they are. With principal, it also grants the worker its ACLs.
// @ID				provisionWorkerConfig
// @Tags			connect
// @Accept			plain
// @Produce		json,plain
// @Param			cluster			path		string				true	"The cluster's name"
// @Param			Idempotency-Key	header		string				false	"Repeating the request with this key answers with the same change"
// @Param			file			body		string				true	"Properties, .env, a Dockerfile, any YAML or JSON, or the worker's start-up log"
// @Param			options			query		wire.ChangeOptions	false	"-"
// @Param			reading			query		api.ProvisionQuery	false	"-"
// @Success		200				{object}	wire.Change			"Applied, unchanged, or a dry run"
// @Success		202				{object}	wire.Change			"Open"
// @Router			/api/v1/clusters/{cluster}/worker-configs/provision [post]
func (s *Server) provisionWorkerConfig(c *call) error {
	mode, target := c.query.oneOf("mode", workerconfig.Modes...), c.query.text("target")
	principal, host := c.query.grantee()
	data, err := c.rawBody()
	if err != nil {
		return err
	}
	var request service.Request
	if file, err := workerconfig.Parse(data, mode); err != nil {
		request.Faults = problem.As(err).Faults // reported once the query and the caller's rights have been checked
	} else {
		request.Provision = &service.Provisioning{File: file, Target: target, Principal: principal, Host: host}
	}
	content := []any{mode, target, data}
	if principal != "" { // a request without one keeps the fingerprint that earlier releases stored
		content = append(content, principal, host)
	}
	return s.submit(c, request, wire.ChangeOptions{}, content)
}

func wireWorker(w workerconfig.Worker) wire.Worker {
	out := wire.Worker{
		Mode:       w.Mode,
		Form:       w.Form,
		Names:      wire.Array(w.Names),
		Line:       w.Line,
		Target:     wire.Optional(w.Target),
		GroupID:    wire.Optional(w.GroupID),
		OffsetFile: wire.Optional(w.OffsetFile),
		Unknown:    wire.FromUnknown(w.Unknown),
	}
	if topics := wire.Each(w.Topics, wireWorkerTopic); len(topics) > 0 {
		out.ConfigTopic, out.OffsetTopic, out.StatusTopic = topics[0], topics[1], topics[2]
	}
	return out
}

func wireWorkerTopic(t workerconfig.Topic) *wire.WorkerTopic {
	out := &wire.WorkerTopic{Name: wire.Optional(t.Name), Configs: t.Configs}
	if t.Partitions != 0 {
		out.Partitions = &t.Partitions
	}
	if t.ReplicationFactor != 0 {
		out.ReplicationFactor = &t.ReplicationFactor
	}
	return out
}
