package api

import (
	"net/http"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
)

// @Summary		List findings, worst first
// @Description	What is set up to lose data, or is unhealthy. Posting a finding's fix as a change's operations repairs it.
// @ID				listFindings
// @Tags			findings
// @Produce		json,plain
// @Param			cluster	path		string				true	"The cluster's name"
// @Param			options	query		api.FindingsQuery	false	"-"
// @Success		200		{object}	wire.List[wire.Finding]
// @Router			/api/v1/clusters/{cluster}/findings [get]
func (s *Server) listFindings(c *call) error {
	q := c.query
	var codes []string
	if q.values.Has("code") { // they include the cluster's policies
		var err error
		if codes, err = s.Service.FindingCodes(c.caller, c.path("cluster")); err != nil {
			return err
		}
	}
	query := service.FindingQuery{
		Severities: anyOf(q, "severity", change.Severities), Codes: anyOf(q, "code", codes), Topic: q.text("topic"),
		FailOn: q.failOn(), After: readCursor[change.Finding](q, "findings"), Limit: q.limit(), Fresh: q.flag("fresh"),
	}
	if err := q.err(); err != nil {
		return err
	}
	page, freshness, err := s.Service.Findings(c.ctx, c.caller, c.path("cluster"), query)
	if err != nil {
		return err
	}
	list := wire.List[wire.Finding]{NextCursor: encodeCursor("findings", page.Next), Freshness: wireFreshness(freshness)}
	publish := func(f inventory.Finding) wire.Finding { return wire.FromFinding(*f.Finding) }
	return replyListed(c, list, page.Items, publish, func(f inventory.Finding) *inventory.Encoding { return f.Listed }, c.links().Findings)
}

func (q *query) failOn() change.Severity {
	return change.Severity(q.oneOf("fail_on", wire.Strings(change.Severities)...))
}

// @Summary	List the rules, and the policies of your clusters
// @ID			listRules
// @Tags		findings
// @Produce	json,plain
// @Param		options	query		api.CatalogueQuery	false	"-"
// @Success	200		{object}	wire.Page[wire.Rule]
// @Router		/api/v1/rules [get]
func (s *Server) listRules(c *call) error {
	read := func() ([]rules.Rule, error) { return s.Service.Rules(c.caller), nil }
	return replyCatalogue(c, "rules", text.Rules, read, func(r rules.Rule) wire.Rule {
		return wire.Rule{Code: r.Code, Severity: string(r.Severity), Summary: r.Summary, Why: r.Why, Kinds: wire.Strings(r.Kinds), Guard: r.Guard}
	})
}

// @Summary	List the kinds of topic
// @ID			listKinds
// @Tags		findings
// @Produce	json,plain
// @Param		options	query		api.CatalogueQuery	false	"-"
// @Success	200		{object}	wire.Page[wire.Kind]
// @Router		/api/v1/kinds [get]
func listKinds(c *call) error {
	read := func() ([]rules.KindInfo, error) { return rules.Kinds(), nil }
	return replyCatalogue(c, "kinds", text.Kinds, read, func(k rules.KindInfo) wire.Kind {
		return wire.Kind{Kind: string(k.Kind), Special: k.Kind.Special(), Owner: k.Owner, Purpose: k.Purpose, Needs: k.Needs, Breaks: k.Breaks, RecognisedBy: k.RecognisedBy}
	})
}

// replyCatalogue pages a short list by position. It reads the list only once the query has passed.
func replyCatalogue[S, T any](c *call, name string, view func(wire.Page[T]) string, read func() ([]S, error), publish func(S) T) error {
	limit := c.query.limit()
	skip := readCursorOrZero[uint](c.query, name)
	if err := c.query.err(); err != nil {
		return err
	}
	items, err := read()
	if err != nil {
		return err
	}
	all := wire.Each(items, publish)
	start := int(min(skip, uint(len(all))))
	page := wire.Page[T]{Items: all[start:min(start+limit, len(all))]}
	if end := start + limit; end < len(all) {
		page.NextCursor = encodeCursor(name, &end)
	}
	return reply(c, http.StatusOK, page, view)
}
