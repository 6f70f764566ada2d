package app

import (
	"context"

	"github.com/topicgate/topicgate/service/notify"
	"github.com/topicgate/topicgate/store"
)

func (a *App) startWebhooks(ctx context.Context, o Options, db *store.Store) error {
	links := notify.Links{API: a.addresses.Change, Page: a.addresses.ChangePage}
	var names []string
	var senders []func(context.Context)
	for _, hook := range o.Config.Webhooks {
		names, senders = append(names, hook.Name), append(senders, notify.New(hook, db, links, o.Config.Timing, o.Log).Run)
	}
	if err := db.RegisterWebhooks(ctx, names); err != nil {
		return err
	}
	a.background(senders...)
	return nil
}
