package api

import (
	"net/url"
	"time"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// @Summary		List webhooks
// @Description	Each endpoint's backlog and last error, for an admin of all clusters.
// @ID				listWebhooks
// @Tags			service
// @Produce		json,plain
// @Param			options	query		api.CatalogueQuery	false	"-"
// @Success		200		{object}	wire.Page[wire.Webhook]
// @Router			/api/v1/webhooks [get]
func (s *Server) listWebhooks(c *call) error {
	read := func() ([]service.Webhook, error) { return s.Service.Webhooks(c.ctx, c.caller) }
	return replyCatalogue(c, "webhooks", text.Webhooks, read, wireWebhook)
}

func wireWebhook(hook service.Webhook) wire.Webhook {
	out := wire.Webhook{
		Name:            hook.Name,
		Format:          "json",
		Types:           wire.Strings(hook.Types),
		Position:        hook.Position,
		Backlog:         hook.Backlog,
		Failures:        hook.Failures,
		LastDeliveredAt: inUTC(hook.DeliveredAt),
		LastError:       wire.Optional(hook.LastError),
		LastErrorAt:     inUTC(hook.FailedAt),
		NextTryAt:       inUTC(hook.NextTry),
	}
	if hook.Slack {
		out.Format = "slack"
	}
	if address, err := url.Parse(hook.URL.Reveal()); err == nil {
		out.Host = address.Host
	}
	return out
}

func inUTC(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}
