package service

import (
	"context"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/store"
)

// Webhook is an endpoint with its state.
type Webhook struct {
	config.Webhook
	store.WebhookState
}

// Webhooks lists the endpoints. They are sent events of every cluster, so it takes an admin of all.
func (s *Service) Webhooks(ctx context.Context, caller access.Caller) ([]Webhook, error) {
	if !caller.RunsTheService() {
		return nil, problem.Forbidden.New("webhooks are shown to admins of every cluster and topic, which %s is not; ask one", caller.Subject)
	}
	return s.webhookStates(ctx)
}

func (s *Service) webhookStates(ctx context.Context) ([]Webhook, error) {
	var states []Webhook
	for _, hook := range s.webhooks {
		state, err := s.store.WebhookState(ctx, hook.Name, hook.Types)
		if err != nil {
			return nil, err
		}
		states = append(states, Webhook{hook, state})
	}
	return states, nil
}
