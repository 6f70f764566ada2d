package api

import "net/http"

// @Summary		Release a topic from its file
// @Description	The topic forgets its source, and the findings about its file resolve. Nothing changes in Kafka. A file that still lists the topic takes it back when it is next applied.
// @ID				releaseTopic
// @Tags			manifests
// @Produce		json,plain
// @Param			cluster	path		string			true	"The cluster's name"
// @Param			topic	path		string			true	"The topic's name"
// @Param			options	query		api.FormatQuery	false	"-"
// @Success		200		{object}	wire.Topic
// @Router			/api/v1/clusters/{cluster}/topics/{topic}/source [delete]
func (s *Server) releaseTopic(c *call) error {
	if err := c.query.err(); err != nil {
		return err
	}
	detail, err := s.Service.ReleaseTopic(c.ctx, c.caller, c.path("cluster"), c.path("topic"))
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wireTopic(detail), c.links().Topic)
}
