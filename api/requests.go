package api

import (
	"strconv"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// @Summary		Ask for a change
// @Description	Plans the operations as one change, which waits for its approvals.
// @ID				createChange
// @Tags			changes
// @Produce		json,plain
// @Param			cluster			path		string				true	"The cluster's name"
// @Param			Idempotency-Key	header		string				false	"Repeating the request with this key answers with the same change"
// @Param			options			query		wire.ChangeOptions	false	"-"
// @Param			view			query		api.FormatQuery		false	"-"
// @Param			request			body		wire.ChangeRequest	true	"The operations"
// @Success		200				{object}	wire.Change			"Applied, unchanged or a dry run"
// @Success		202				{object}	wire.Change			"Open"
// @Router			/api/v1/clusters/{cluster}/changes [post]
func (s *Server) createChange(c *call) error {
	var body wire.ChangeRequest
	if err := c.decode(&body); err != nil {
		return err
	}
	if body.Operations == nil {
		return problem.Of([]problem.Fault{{
			Kind:    problem.BadRequest,
			Pointer: "/operations",
			Detail:  `operations is missing; send a body such as {"operations": [{"op": "create", "topic": "orders"}]}`,
		}})
	}
	var request service.Request
	for i, op := range body.Operations {
		addOperation(&request, op, change.Origin{Pointer: "/operations/" + strconv.Itoa(i)})
	}
	return s.submit(c, request, body.ChangeOptions, body.Operations)
}

// @Summary		Ask for a topic
// @Description	One create, with a grant for each item of access. An identical topic is "unchanged"; a different one of that name is 409.
// @ID				createTopic
// @Tags			topics
// @Produce		json,plain
// @Param			cluster			path		string					true	"The cluster's name"
// @Param			Idempotency-Key	header		string					false	"Repeating the request with this key answers with the same change"
// @Param			options			query		wire.ChangeOptions		false	"-"
// @Param			view			query		api.FormatQuery			false	"-"
// @Param			request			body		wire.CreateTopicRequest	true	"The topic"
// @Success		200				{object}	wire.Change				"Applied, unchanged or a dry run"
// @Success		202				{object}	wire.Change				"Open"
// @Router			/api/v1/clusters/{cluster}/topics [post]
func (s *Server) createTopic(c *call) error {
	var body wire.CreateTopicRequest
	if err := c.decode(&body); err != nil {
		return err
	}
	create := wire.Operation{Op: string(change.OpCreate), Topic: body.Name, TopicSettings: body.TopicSettings}
	if len(body.Access) == 0 {
		return s.submitOne(c, create, body.ChangeOptions)
	}
	var request service.Request
	addOperation(&request, create, change.Origin{NameField: "name"})
	for i, grant := range body.Access {
		addOperation(&request, grant.Beside(body.Name), change.Origin{Pointer: "/access/" + strconv.Itoa(i)})
	}
	return s.submit(c, request, body.ChangeOptions, []any{create, body.Access})
}

// @Summary		Ask for a topic to be changed
// @Description	One update. What is left out stays as it is.
// @ID				updateTopic
// @Tags			topics
// @Produce		json,plain
// @Param			cluster			path		string					true	"The cluster's name"
// @Param			topic			path		string					true	"The topic's name"
// @Param			Idempotency-Key	header		string					false	"Repeating the request with this key answers with the same change"
// @Param			options			query		wire.ChangeOptions		false	"-"
// @Param			view			query		api.FormatQuery			false	"-"
// @Param			request			body		wire.UpdateTopicRequest	false	"What to change"
// @Success		200				{object}	wire.Change				"Applied, unchanged or a dry run"
// @Success		202				{object}	wire.Change				"Open"
// @Router			/api/v1/clusters/{cluster}/topics/{topic} [patch]
func (s *Server) updateTopic(c *call) error {
	var body wire.UpdateTopicRequest
	if err := c.decode(&body); err != nil {
		return err
	}
	op := wire.Operation{Op: string(change.OpUpdate), Topic: c.path("topic"), TopicSettings: body.TopicSettings, TopicRemovals: body.TopicRemovals}
	return s.submitOne(c, op, body.ChangeOptions)
}

// @Summary	Ask for a topic to be deleted
// @ID			deleteTopic
// @Tags		topics
// @Produce	json,plain
// @Param		cluster			path		string				true	"The cluster's name"
// @Param		topic			path		string				true	"The topic's name"
// @Param		Idempotency-Key	header		string				false	"Repeating the request with this key answers with the same change"
// @Param		options			query		wire.ChangeOptions	false	"-"
// @Param		view			query		api.FormatQuery		false	"-"
// @Success	200				{object}	wire.Change			"Applied, or a dry run"
// @Success	202				{object}	wire.Change			"Open"
// @Router		/api/v1/clusters/{cluster}/topics/{topic} [delete]
func (s *Server) deleteTopic(c *call) error {
	// A dry_run in a body must not be overlooked here, of all places.
	var options wire.ChangeOptions
	if err := c.decode(&options); err != nil {
		return err
	}
	return s.submitOne(c, wire.Operation{Op: string(change.OpDelete), Topic: c.path("topic")}, options)
}

func (s *Server) submitOne(c *call, op wire.Operation, options wire.ChangeOptions) error {
	var request service.Request
	addOperation(&request, op, change.Origin{NameField: "name"})
	return s.submit(c, request, options, op)
}

func addOperation(request *service.Request, op wire.Operation, origin change.Origin) {
	operation, faults := op.Core(origin, time.Now())
	request.Operations = append(request.Operations, operation)
	request.Faults = append(request.Faults, faults...)
}
