package api

import (
	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// @Summary		List grants
// @Description	Who may do what, for an admin of all clusters: one item for each role of a subject or group, from auth.grants, teams and minted tokens.
// @ID				listGrants
// @Tags			teams
// @Produce		json,plain
// @Param			options	query		api.CatalogueQuery	false	"-"
// @Success		200		{object}	wire.Page[wire.HeldGrant]
// @Router			/api/v1/grants [get]
func (s *Server) listGrants(c *call) error {
	read := func() ([]service.HeldGrant, error) { return s.Service.Grants(c.ctx, c.caller, s.Grants) }
	return replyCatalogue(c, "grants", text.Grants, read, wireHeldGrant)
}

func wireHeldGrant(held service.HeldGrant) wire.HeldGrant {
	out := wire.HeldGrant{
		To:       held.Holder,
		Role:     string(held.Grant.Role),
		From:     "grant",
		Clusters: held.Grant.Clusters.Globs(),
		Topics:   wire.Array(held.Grant.Topics.Globs()),
	}
	if team := held.Grant.Team; team != nil {
		out.From = "team"
		out.Team = &wire.GrantTeam{
			Name:           team.Name,
			ConsumerGroups: wire.Array(team.Groups.Globs()),
			Connectors:     wire.Array(team.Connectors.Globs()),
			Principals:     wire.Array(team.Principals.Globs()),
			SelfApprove:    selfApproveOf(team),
		}
	}
	if token := held.Token; token != nil {
		out.From = "token"
		out.Token = &wire.GrantToken{ID: token.ID, Name: token.Name, MintedBy: token.MintedBy, ExpiresAt: token.ExpiresAt.UTC()}
	}
	return out
}
