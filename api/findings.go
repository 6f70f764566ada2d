package api

import (
	"cmp"
	"net/http"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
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
	query := service.FindingQuery{
		Severities: anyOf(q, "severity", change.Severities), Codes: anyOf(q, "code", s.Service.FindingCodes()), Topic: q.text("topic"),
		FailOn: q.failOn(), After: readCursor[change.Finding](q, "findings"), Limit: q.limit(), Fresh: q.flag("fresh"),
	}
	if err := q.err(); err != nil {
		return err
	}
	page, freshness, err := s.Service.Findings(c.ctx, c.caller, c.path("cluster"), query)
	if err != nil {
		return err
	}
	list := wire.List[wire.Finding]{Items: wire.FromFindings(page.Items), NextCursor: encodeCursor("findings", page.Next), Freshness: wireFreshness(freshness)}
	return reply(c, http.StatusOK, list, c.links().Findings)
}

func (q *query) failOn() change.Severity {
	return change.Severity(q.oneOf("fail_on", wire.Strings(change.Severities)...))
}

// @Summary	List the rules
// @ID			listRules
// @Tags		findings
// @Produce	json,plain
// @Param		options	query		api.CatalogueQuery	false	"-"
// @Success	200		{object}	wire.Page[wire.Rule]
// @Router		/api/v1/rules [get]
func listRules(c *call) error {
	return replyCatalogue(c, "rules", text.Rules, wire.Each(rules.Catalogue(), func(r rules.Rule) wire.Rule {
		return wire.Rule{Code: r.Code, Severity: string(r.Severity), Summary: r.Summary, Why: r.Why, Kinds: wire.Strings(r.Kinds), Guard: r.Guard}
	}))
}

// @Summary	List the kinds of topic
// @ID			listKinds
// @Tags		findings
// @Produce	json,plain
// @Param		options	query		api.CatalogueQuery	false	"-"
// @Success	200		{object}	wire.Page[wire.Kind]
// @Router		/api/v1/kinds [get]
func listKinds(c *call) error {
	return replyCatalogue(c, "kinds", text.Kinds, wire.Each(rules.Kinds(), func(k rules.KindInfo) wire.Kind {
		return wire.Kind{Kind: string(k.Kind), Special: k.Kind.Special(), Owner: k.Owner, Purpose: k.Purpose, Needs: k.Needs, Breaks: k.Breaks, RecognisedBy: k.RecognisedBy}
	}))
}

// replyCatalogue pages a short list by position.
func replyCatalogue[T any](c *call, name string, view func(wire.Page[T]) string, all []T) error {
	limit, start := c.query.limit(), int(min(*cmp.Or(readCursor[uint](c.query, name), new(uint(0))), uint(len(all))))
	if err := c.query.err(); err != nil {
		return err
	}
	page := wire.Page[T]{Items: all[start:min(start+limit, len(all))]}
	if end := start + limit; end < len(all) {
		page.NextCursor = encodeCursor(name, &end)
	}
	return reply(c, http.StatusOK, page, view)
}
