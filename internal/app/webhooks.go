package app

import (
	"context"

	"github.com/topicgate/topicgate/store"
)

func (a *App) startWebhooks(context.Context, Options, *store.Store) error { return nil }
