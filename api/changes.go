package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
	"github.com/topicgate/topicgate/service/plan"
)

const defaultWait = time.Minute

// @Summary	List changes, newest first
// @ID			listChanges
// @Tags		changes
// @Produce	json,plain
// @Param		options	query		api.ChangesQuery	false	"-"
// @Success	200		{object}	wire.Page[wire.ChangeSummary]
// @Router		/api/v1/changes [get]
func (s *Server) listChanges(c *call) error {
	q := c.query
	query := service.ChangeQuery{
		Cluster:     q.text("cluster"),
		States:      anyOf(q, "state", change.StoredStates),
		Risks:       anyOf(q, "risk", change.Risks),
		Topic:       q.text("topic"),
		RequestedBy: q.text("requested_by"),
		AwaitingMe:  q.oneOf("awaiting", "me") != "",
		Before:      readCursorOrZero[string](q, "changes"),
		Limit:       q.limit(),
	}
	query.Since, query.Until = q.moment("since"), q.moment("until")
	if err := q.err(); err != nil {
		return err
	}
	page, err := s.Service.Changes(c.ctx, c.caller, query)
	if err != nil {
		return err
	}
	list := wire.Page[wire.ChangeSummary]{Items: wire.Each(page.Items, c.wireChangeSummary), NextCursor: encodeCursor("changes", page.Next)}
	return reply(c, http.StatusOK, list, text.Changes)
}

// @Summary		Read a change
// @Description	With limit or cursor, its steps, operations, undo and findings come in pages.
// @ID				getChange
// @Tags			changes
// @Produce		json,plain
// @Param			id		path		string			true	"The change's id"
// @Param			options	query		api.PartsQuery	false	"-"
// @Success		200		{object}	wire.Change
// @Router			/api/v1/changes/{id} [get]
func (s *Server) getChange(c *call) error {
	skip := readCursorOrZero[uint32](c.query, changeList(c.path("id")))
	limit := c.query.limitIfPaged()
	if err := c.query.err(); err != nil {
		return err
	}
	found, err := s.Service.Change(c.ctx, c.caller, c.path("id"))
	if err != nil {
		return err
	}
	page := func(whole wire.Change) wire.Change { return pageOfChange(whole, int(skip), limit) }
	return replyAbout(c, http.StatusOK, "application/json", found, page, text.Change)
}

// @Summary		Wait for a change to end
// @Description	200 only if it was applied; otherwise 409 with the change inside. Waits 60s unless told otherwise.
// @ID				waitForChange
// @Tags			changes
// @Produce		json,plain
// @Param			id		path		string			true	"The change's id"
// @Param			options	query		api.WaitQuery	false	"-"
// @Success		200		{object}	wire.Change
// @Router			/api/v1/changes/{id}/wait [get]
func (s *Server) waitForChange(c *call) error {
	patience := cmp.Or(c.query.wait(""), new(defaultWait))
	if err := c.query.err(); err != nil {
		return err
	}
	if err := c.reserveWait(patience); err != nil {
		return err
	}
	found, err := s.Service.Change(c.ctx, c.caller, c.path("id"))
	if err != nil {
		return err
	}
	return s.replyChange(c, found, patience)
}

// @Summary		Approve a change
// @Description	Kafka is read again first. Your own change is 403; 409 is digest-mismatch, change-not-pending or change-stale.
// @ID				approveChange
// @Tags			changes
// @Produce		json,plain
// @Param			id		path		string				true	"The change's id"
// @Param			options	query		api.WaitQuery		false	"-"
// @Param			request	body		wire.ApproveRequest	true	"The digest of the plan that you approve"
// @Success		200		{object}	wire.Change			"Ended"
// @Success		202		{object}	wire.Change			"Open"
// @Router			/api/v1/changes/{id}/approve [post]
func (s *Server) approveChange(c *call) error {
	var body wire.ApproveRequest
	if err := c.decode(&body); err != nil {
		return err
	}
	comment, patience := c.query.remark("comment", body.Comment), c.query.wait(body.Wait)
	if err := c.query.err(); err != nil {
		return err
	}
	if body.Digest == "" {
		return problem.Of([]problem.Fault{{
			Kind:    problem.BadRequest,
			Pointer: "/digest",
			Detail:  `digest is missing; an approval names the plan that you read, so send {"digest": "sha256:..."} from the change`,
		}})
	}
	if err := c.reserveWait(patience); err != nil {
		return err
	}
	approved, err := s.Service.Approve(c.ctx, c.caller, c.path("id"), body.Digest, comment)
	if err != nil {
		return err
	}
	if patience == nil {
		return c.showChange(approved, text.Approved)
	}
	return s.replyChange(c, approved, patience)
}

// @Summary	Reject a pending change
// @ID			rejectChange
// @Tags		changes
// @Produce	json,plain
// @Param		id		path		string				true	"The change's id"
// @Param		options	query		api.FormatQuery		false	"-"
// @Param		request	body		wire.CommentRequest	false	"Why"
// @Success	200		{object}	wire.Change
// @Router		/api/v1/changes/{id}/reject [post]
func (s *Server) rejectChange(c *call) error { return s.endChange(c, s.Service.Reject) }

// @Summary		Cancel a change
// @Description	Possible until it begins to write. A move of replicas can be stopped later too: the answer is then 202.
// @ID				cancelChange
// @Tags			changes
// @Produce		json,plain
// @Param			id		path		string				true	"The change's id"
// @Param			options	query		api.FormatQuery		false	"-"
// @Param			request	body		wire.CommentRequest	false	"Why"
// @Success		200		{object}	wire.Change
// @Success		202		{object}	wire.Change	"The move is being stopped"
// @Router			/api/v1/changes/{id}/cancel [post]
func (s *Server) cancelChange(c *call) error { return s.endChange(c, s.Service.Cancel) }

// @Summary		Abandon a change that cannot go on
// @Description	For admins. A change that has begun ends as failed, even if a write cannot be confirmed, a throttle lifted or a connector put back; its steps say what to check. One that has not begun is cancelled.
// @ID				abandonChange
// @Tags			changes
// @Produce		json,plain
// @Param			id		path		string				true	"The change's id"
// @Param			options	query		api.FormatQuery		false	"-"
// @Param			request	body		wire.CommentRequest	false	"Why"
// @Success		200		{object}	wire.Change
// @Success		202		{object}	wire.Change	"It is being ended"
// @Router			/api/v1/changes/{id}/abandon [post]
func (s *Server) abandonChange(c *call) error { return s.endChange(c, s.Service.Abandon) }

func (s *Server) endChange(c *call, end func(ctx context.Context, caller access.Caller, id, comment string) (change.Change, error)) error {
	var body wire.CommentRequest
	if err := c.decode(&body); err != nil {
		return err
	}
	comment := c.query.remark("comment", body.Comment)
	if err := c.query.err(); err != nil {
		return err
	}
	ended, err := end(c.ctx, c.caller, c.path("id"), comment)
	if err != nil {
		return err
	}
	return s.replyChange(c, ended, nil)
}

func (c *call) changeURL(id string) string { return c.addresses.Change(id) }

func (c *call) changeLink(id string) *string {
	// Backstage's action leads to its own page for a change that has no link, and its people may have no way into the console.
	fromBackstage := c.caller.Via != "" && c.r.Header.Get("On-Behalf-Of") == ""
	if id == "" || fromBackstage && c.addresses.ChangeLink == "" {
		return nil
	}
	return wire.Optional(c.addresses.ChangePage(id))
}

func (c *call) wireChangeSummary(in change.Change) wire.ChangeSummary {
	out := wire.FromChangeSummary(in, c.changeURL(in.ID))
	out.Link = c.changeLink(in.ID)
	return out
}

func (c *call) wireChange(in change.Change) wire.Change {
	out := wire.FromChange(in, c.changeURL(in.ID), plan.Undo(in), plan.StepSummary)
	for i, step := range in.Steps {
		action := in.Plan.Actions[step.Index]
		out.Steps[i].LosesData = plan.LosesData(action)
		out.Steps[i].NoUndo = plan.LacksUndo(action)
	}
	out.Link = c.changeLink(in.ID)
	return out
}
