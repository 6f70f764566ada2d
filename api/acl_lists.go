package api

import (
	"net/http"
	"strings"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// ACLFilterQuery filters entries and grants. With both topic and group, either will do.
type ACLFilterQuery struct {
	// Exactly this principal, such as User:billing or User:*.
	Principal string `json:"principal,omitempty"`
	// What bears on this topic, prefixes and * included. A name that ends in * is a prefix.
	Topic string `json:"topic,omitempty"`
	// What bears on this group, likewise.
	Group string `json:"group,omitempty"`
}

// ACLsQuery asks for entries.
type ACLsQuery struct {
	FreshQuery
	PageQuery
	ACLFilterQuery
}

// AccessGrantsQuery asks for recorded grants.
type AccessGrantsQuery struct {
	FormatQuery
	PageQuery
	ACLFilterQuery
}

func readACLFilter(q *query) service.ACLFilter {
	filter := service.ACLFilter{Principal: q.text("principal"), Topic: q.text("topic"), Group: q.text("group")}
	// Kafka stores any principal that has a colon, and a faulty entry must be found to be removed.
	if filter.Principal != "" && !strings.Contains(filter.Principal, ":") {
		q.fault("principal", "%s", acl.CheckPrincipal(filter.Principal))
	}
	return filter
}

// @Summary		List ACLs
// @Description	From the snapshot: the entries that bear on what the caller may see. An item can be posted as the acl of a delete_acl.
// @ID				listACLs
// @Tags			access
// @Produce		json,plain
// @Param			cluster	path		string			true	"The cluster's name"
// @Param			options	query		api.ACLsQuery	false	"-"
// @Success		200		{object}	wire.List[wire.ACL]
// @Router			/api/v1/clusters/{cluster}/acls [get]
func (s *Server) listACLs(c *call) error {
	q := c.query
	query := service.ACLQuery{
		ACLFilter: readACLFilter(q),
		After:     readMemoryCursor[acl.Entry](q, "acls"),
		Limit:     q.limit(),
		Fresh:     q.flag("fresh"),
	}
	if err := q.err(); err != nil {
		return err
	}
	page, freshness, err := s.Service.ACLs(c.ctx, c.caller, c.path("cluster"), query)
	if err != nil {
		return err
	}
	items := wire.Each(page.Items, func(listed service.ListedACL) wire.ACL {
		item := wire.FromACL(listed.Entry)
		item.MadeByGrant = listed.MadeByGrant
		return item
	})
	list := wire.List[wire.ACL]{Items: items, NextCursor: encodeCursor("acls", page.Next), Freshness: wireFreshness(freshness)}
	return reply(c, http.StatusOK, list, text.ACLs)
}

// @Summary		Who has access to a topic
// @Description	What Kafka really allows each principal, on one page. From the snapshot, or live with fresh=true. If unknown names items, others may have access too.
// @ID				getTopicAccess
// @Tags			access
// @Produce		json,plain
// @Param			cluster	path		string			true	"The cluster's name"
// @Param			topic	path		string			true	"The topic's name"
// @Param			options	query		api.FreshQuery	false	"-"
// @Success		200		{object}	wire.List[wire.Access]
// @Router			/api/v1/clusters/{cluster}/topics/{topic}/access [get]
func (s *Server) getTopicAccess(c *call) error {
	fresh := c.query.flag("fresh")
	if err := c.query.err(); err != nil {
		return err
	}
	clients, freshness, err := s.Service.TopicAccess(c.ctx, c.caller, c.path("cluster"), c.path("topic"), fresh)
	if err != nil {
		return err
	}
	list := wire.List[wire.Access]{Items: wire.Each(clients, wire.FromAccess), Freshness: wireFreshness(freshness)}
	return reply(c, http.StatusOK, list, text.TopicAccess)
}

// @Summary		List the grants of access to Kafka
// @Description	Those that have been applied and not revoked. An item with "op": "revoke" added is the operation that takes it back.
// @ID				listAccessGrants
// @Tags			access
// @Produce		json,plain
// @Param			cluster	path		string					true	"The cluster's name"
// @Param			options	query		api.AccessGrantsQuery	false	"-"
// @Success		200		{object}	wire.Page[wire.AccessGrant]
// @Router			/api/v1/clusters/{cluster}/grants [get]
func (s *Server) listAccessGrants(c *call) error {
	q := c.query
	query := service.GrantQuery{
		ACLFilter: readACLFilter(q),
		After:     readCursorOrZero[string](q, "grants"),
		Limit:     q.limit(),
	}
	if err := q.err(); err != nil {
		return err
	}
	page, err := s.Service.AccessGrants(c.ctx, c.caller, c.path("cluster"), query)
	if err != nil {
		return err
	}
	list := wire.Page[wire.AccessGrant]{Items: wire.Each(page.Items, wire.FromGranted), NextCursor: encodeCursor("grants", page.Next)}
	return reply(c, http.StatusOK, list, text.AccessGrants)
}
