package app

import (
	"cmp"
	"context"

	"github.com/topicgate/topicgate/api"
	"github.com/topicgate/topicgate/service/notify"
	"github.com/topicgate/topicgate/store"
)

func (a *App) startWebhooks(ctx context.Context, o Options, db *store.Store) error {
	addresses := api.Addresses{PublicURL: cmp.Or(o.Config.PublicURL, a.URL), ChangeLink: o.Config.ChangeLink}
	links := notify.Links{API: addresses.Change, Page: addresses.ChangePage}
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
