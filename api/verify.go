package api

import (
	"math"
	"net/http"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
)

// VerifyQuery names an earlier head, which the history must extend.
type VerifyQuery struct {
	FormatQuery
	// The position of an earlier verification or event.
	Position int64 `json:"position,omitempty" minimum:"0"`
	// The hash that went with that position.
	Hash string `json:"hash,omitempty"`
}

// @Summary		Verify the history
// @Description	Reads every event and checks the chain of hashes. A fault is a 200 with ok false. Only an earlier position and hash can show that the end was cut off or the chain computed anew.
// @ID				verifyHistory
// @Tags			history
// @Produce		json,plain
// @Param			options	query		api.VerifyQuery	false	"-"
// @Success		200		{object}	wire.Verification
// @Router			/api/v1/history/verify [get]
func (s *Server) verifyHistory(c *call) error {
	position, hash := c.query.integer("position", 0, math.MaxInt64), c.query.text("hash")
	if err := c.query.err(); err != nil {
		return err
	}
	earlier, err := change.ParseLink(position, hash)
	if err != nil {
		return problem.BadRequest.New("%s", err)
	}
	result, err := s.Service.VerifyHistory(c.ctx, c.caller, earlier)
	if err != nil {
		return err
	}
	if result.Fault != nil {
		s.Log.Error("the history failed a verification", "position", result.Fault.Position, "reason", result.Fault.Reason, "subject", c.caller.Subject)
	}
	return reply(c, http.StatusOK, wire.FromVerification(result), text.Verification)
}
