package text

import (
	"cmp"
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/wire"
)

// ACLs shows a list of entries.
func ACLs(entries wire.List[wire.ACL]) string {
	var p page
	p.row("TYPE", "NAME", "PATTERN", "PRINCIPAL", "HOST", "OPERATION", "PERMISSION", "MADE BY")
	for _, e := range entries.Items {
		maker := none
		if e.MadeByGrant {
			maker = "grant"
		}
		p.row(e.ResourceType, acl.Legible(e.Name), e.Pattern, acl.Legible(e.Principal), acl.Legible(e.Host), e.Operation, e.Permission, maker)
	}
	p.footer(len(entries.Items), "entries", entries.Freshness, entries.NextCursor)
	return p.String()
}

var bases = map[acl.Basis]string{
	acl.BySuperUser:    "a super user",
	acl.ByDefault:      "no ACL covers the topic, and the brokers then allow everyone",
	acl.ByNoAuthorizer: "the brokers have no authorizer",
}

// TopicAccess shows who may do what on a topic.
func TopicAccess(clients wire.List[wire.Access]) string {
	var p page
	p.row("PRINCIPAL", "HOST", "OPERATIONS", "WHY")
	for _, a := range clients.Items {
		why := cmp.Or(bases[acl.Basis(a.Basis)], strings.Join(wire.Each(a.Entries, entryWords), "; "))
		p.row(acl.Legible(a.Principal), acl.Legible(a.Host), list(a.Operations), why)
	}
	p.footer(len(clients.Items), "principals", clients.Freshness, nil)
	return p.String()
}

func entryWords(e wire.ACL) string {
	name := e.Name
	if e.Pattern == string(acl.Prefixed) {
		name += acl.Any
	}
	words := e.Permission + " " + e.Operation + " on " + name
	if e.Principal == acl.Everyone {
		words += " to everyone"
	}
	if e.Host != acl.Any {
		words += " from " + acl.Legible(e.Host)
	}
	return words
}

// AccessGrants shows a list of recorded grants.
func AccessGrants(grants wire.Page[wire.AccessGrant]) string {
	var p page
	p.row("PRINCIPAL", "GRANTED AS")
	for _, g := range grants.Items {
		p.row(g.Principal, acl.Grant{
			Host:            g.Host,
			As:              acl.Purpose(g.As),
			Topic:           g.Topic,
			TransactionalID: g.TransactionalID,
			Group:           g.Group,
			Application:     g.Application,
			Reads:           g.Reads,
			Writes:          g.Writes,
			ConnectCluster:  g.ConnectCluster,
			ExactlyOnce:     g.ExactlyOnce,
		})
	}
	p.more(grants.NextCursor)
	return p.String()
}

// principals shows in a topic's usage who can use it.
func (p *page) principals(users []wire.PrincipalUse) {
	p.gap()
	p.row("PRINCIPAL", "HOST", "MAY")
	for _, u := range users {
		p.row(acl.Legible(u.Principal), acl.Legible(u.Host), list(u.Operations))
	}
}

// principalsAtStake shows in a step who can use its topic.
func (p *page) principalsAtStake(s wire.Stake) {
	parts := wire.Each(s.Principals, func(u wire.PrincipalUse) string {
		who := u.Principal
		if u.Host != acl.Any {
			who += " from " + u.Host
		}
		return who + " (" + strings.Join(u.Operations, ", ") + ")"
	})
	if s.PrincipalsUnknown != "" {
		parts = append(parts, "not all are known: "+s.PrincipalsUnknown)
	}
	if len(parts) > 0 {
		p.line("  Has access: %s", strings.Join(parts, "; "))
	}
}
