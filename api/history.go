package api

import (
	"math"
	"net/http"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// @Summary		List the history
// @Description	Newest first, or oldest first with after. Positions follow commit order, so following it misses nothing.
// @ID				listHistory
// @Tags			history
// @Produce		json,plain
// @Param			options	query		api.HistoryQuery	false	"-"
// @Success		200		{object}	wire.Page[wire.Event]
// @Router			/api/v1/history [get]
func (s *Server) listHistory(c *call) error {
	q := c.query
	query := service.HistoryQuery{
		Cluster:    q.text("cluster"),
		Topic:      q.text("topic"),
		Actor:      q.text("actor"),
		Types:      anyOf(q, "type", change.EventTypes),
		Field:      q.text("field"),
		ChangeID:   q.text("change_id"),
		Origin:     q.oneOf("origin", change.OriginChange, change.OriginOutside),
		BreakGlass: q.optionalFlag("break_glass"),
		Since:      q.moment("since"),
		Until:      q.moment("until"),
		After:      q.integer("after", 0, math.MaxInt64),
		Limit:      q.limit(),
	}
	list, resume := "history", &query.Before
	if query.After != nil {
		list, resume = "history after", &query.After
	}
	if position := readCursor[int64](q, list); position != nil {
		*resume = position
	}
	if err := q.err(); err != nil {
		return err
	}
	page, err := s.Service.History(c.ctx, c.caller, query)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wire.Page[wire.Event]{Items: wire.Each(page.Items, wire.FromEvent), NextCursor: encodeCursor(list, page.Next)}, text.History)
}
