package api

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

const (
	longestTokenLife = 366 * 24 * time.Hour
	longestTokenName = 200
	mostTokenGrants  = 20
	mostPatterns     = 50
	// Every list that the token reads is matched against its patterns, here and in Postgres.
	mostPatternBytes = 2000
)

// @Summary		Mint an API token
// @Description	Its secret is shown this once. It never has more rights than its minter, and cannot approve.
// @ID				createToken
// @Tags			tokens
// @Produce		json,plain
// @Param			options	query		api.FormatQuery		false	"-"
// @Param			request	body		wire.TokenRequest	false	"The token"
// @Success		201		{object}	wire.Token
// @Router			/api/v1/tokens [post]
func (s *Server) createToken(c *call) error {
	var body wire.TokenRequest
	if err := cmp.Or(c.decode(&body), c.query.err()); err != nil {
		return err
	}
	request, err := readTokenRequest(body)
	if err != nil {
		return err
	}
	token, secret, err := s.Service.Mint(c.ctx, c.caller, request)
	if err != nil {
		return err
	}
	out := wireToken(token)
	out.Token = secret
	return reply(c, http.StatusCreated, out, text.Token)
}

func readTokenRequest(body wire.TokenRequest) (request service.TokenRequest, err error) {
	var faults []problem.Fault
	check := func(ok bool, pointer, detail string) {
		if !ok {
			faults = append(faults, problem.Fault{Kind: problem.Invalid, Pointer: pointer, Detail: detail})
		}
	}
	request.Name, request.Subject = body.Name, body.Subject
	request.Lifetime, err = units.ParseDuration(cmp.Or(body.ExpiresIn, "30d"))
	check(err == nil && request.Lifetime > 0 && request.Lifetime <= longestTokenLife, "/expires_in", "expires_in must be a duration such as 90d, of at most 366d")
	check(len(body.Name) <= longestTokenName, "/name", "the name is too long; shorten it to 200 bytes")
	check(body.Subject == "" || auth.IsName(body.Subject) && body.Subject != access.ServicePrefix, "/subject", "subject must be plain text, such as service:ci")
	check(body.Grants == nil || len(body.Grants) > 0, "/grants", "grants is empty; list some, or leave it out for all that the subject may do")
	check(len(body.Grants) <= mostTokenGrants, "/grants", "there are too many grants; give at most 20")
	if patternBytes(body.Grants) > mostPatternBytes {
		check(false, "/grants", `the patterns are longer than 2,000 bytes in all; cover more names with each, as "payments.*" does`)
		return request, problem.Of(faults)
	}
	for i, given := range body.Grants[:min(len(body.Grants), mostTokenGrants)] {
		at := "/grants/" + strconv.Itoa(i)
		var grant access.Grant
		if grant.Role, err = access.ParseRole(given.Role[:min(len(given.Role), 64)]); err != nil {
			check(false, at+"/role", err.Error())
		}
		patterns := func(field string, globs []string) (p access.Patterns) {
			if tooLong := slices.ContainsFunc(globs, func(g string) bool { return len(g) > 300 }); globs != nil && len(globs) == 0 || len(globs) > mostPatterns || tooLong {
				check(false, at+"/"+field, field+" must hold 1 to 50 patterns, each no longer than a name; leave it out for all")
			} else if p, err = access.ParsePatterns(globs...); err != nil {
				check(false, at+"/"+field, err.Error())
			}
			return p
		}
		grant.Clusters = patterns("clusters", given.Clusters)
		grant.Topics = patterns("topics", given.Topics)
		request.Grants = append(request.Grants, grant)
	}
	if len(faults) > 0 {
		return request, problem.Of(faults)
	}
	return request, nil
}

func patternBytes(grants []wire.GrantRequest) (total int) {
	for _, grant := range grants {
		for _, glob := range slices.Concat(grant.Clusters, grant.Topics) {
			total += len(glob)
		}
	}
	return total
}

// @Summary		List API tokens
// @Description	Those that you minted, or everyone's for an admin of all clusters.
// @ID				listTokens
// @Tags			tokens
// @Produce		json,plain
// @Param			options	query		api.CatalogueQuery	false	"-"
// @Success		200		{object}	wire.Page[wire.Token]
// @Router			/api/v1/tokens [get]
func (s *Server) listTokens(c *call) error {
	before := readCursorOrZero[string](c.query, "tokens")
	limit := c.query.limit()
	if err := c.query.err(); err != nil {
		return err
	}
	page, err := s.Service.Tokens(c.ctx, c.caller, before, limit)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wire.Page[wire.Token]{Items: wire.Each(page.Items, wireToken), NextCursor: encodeCursor("tokens", page.Next)}, text.Tokens)
}

// @Summary		Revoke an API token
// @Description	It stops working on every replica at once.
// @ID				revokeToken
// @Tags			tokens
// @Produce		json,plain
// @Param			id		path		string			true	"The token's id"
// @Param			options	query		api.FormatQuery	false	"-"
// @Success		200		{object}	wire.Token
// @Router			/api/v1/tokens/{id} [delete]
func (s *Server) revokeToken(c *call) error {
	if err := c.query.err(); err != nil {
		return err
	}
	token, err := s.Service.Revoke(c.ctx, c.caller, c.path("id"))
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wireToken(token), text.Token)
}

func wireToken(t service.Token) wire.Token {
	return wire.Token{
		ID:        t.ID,
		Name:      t.Name,
		Subject:   t.Subject,
		MintedBy:  t.MintedBy,
		Grants:    wire.Each(t.Grants, wire.FromGrant),
		CreatedAt: t.CreatedAt.UTC(),
		ExpiresAt: t.ExpiresAt.UTC(),
	}
}
