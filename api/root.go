package api

import (
	"context"
	"net/http"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/docs"
	"github.com/topicgate/topicgate/internal/wire"
)

// redirectFromRoot sends a browser to the console, and anyone else to the API's docs.
// With no path in public_url the location is relative, so that it holds behind any proxy.
func redirectFromRoot(c *call) error {
	location := "docs"
	if c.wantsPage() {
		location = "ui/"
	}
	if base := c.addresses.basePath(); base != "" {
		location = base + "/" + location
	}
	c.w.Header().Add("Vary", "Accept")
	c.w.Header().Set("Location", location)
	return c.send(http.StatusFound, plainText, nil)
}

func openAPI(c *call) error { return c.send(http.StatusOK, "application/json", docs.OpenAPI) }

// @Summary	Liveness
// @ID			getHealth
// @Tags		service
// @Produce	json,plain
// @Success	200	{object}	wire.Health
// @Router		/healthz [get]
func healthz(c *call) error { return reply(c, http.StatusOK, wire.Health{Status: "ok"}, text.Health) }

// @Summary		Readiness
// @Description	Ready while the database takes writes: not while it is away, read-only, full or waiting for its synchronous standby. Kafka does not count: the history is served without it.
// @ID				getReadiness
// @Tags			service
// @Produce		json,plain
// @Success		200	{object}	wire.Health
// @Router			/readyz [get]
func (s *Server) readyz(c *call) error {
	// Anyone may ask, so those who ask together share one check and one connection to the database.
	_, err, _ := s.readiness.Do("", func() (any, error) { return nil, s.Service.Ready(context.WithoutCancel(c.ctx)) })
	if err != nil {
		return err
	}
	return healthz(c)
}

// @Summary	Who you are, and what you may do
// @ID			getMe
// @Tags		service
// @Produce	json,plain
// @Param		options	query		api.FormatQuery	false	"-"
// @Success	200		{object}	wire.Me
// @Router		/api/v1/me [get]
func me(c *call) error {
	if err := c.query.err(); err != nil {
		return err
	}
	return reply(c, http.StatusOK, wire.FromCaller(c.caller), text.Me)
}
