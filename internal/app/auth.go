package app

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"slices"

	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/store"
)

// checkExposure keeps a service that nobody has secured off the network.
func checkExposure(c config.Config) error {
	host, _, err := net.SplitHostPort(c.Listen)
	if err != nil {
		return fmt.Errorf("cannot listen on %q; write the address as HOST:PORT, such as 127.0.0.1:8080", c.Listen)
	}
	if c.Auth == nil && !config.IsLoopback(host) {
		return fmt.Errorf("with no auth section the service listens on loopback only, not on %s; use 127.0.0.1, or add auth to a config file", c.Listen)
	}
	return nil
}

func (a *App) newGate(o *Options, db *store.Store) (*auth.Gate, error) {
	settings, err := a.loadAuth(o)
	if err != nil {
		return nil, err
	}
	providers, err := auth.Providers(settings)
	if err != nil {
		return nil, err
	}
	settings.Grants = slices.Concat(settings.Grants, access.GrantsOf(o.Config.Teams))
	return auth.NewGate(settings, append([]auth.Source{auth.NewMinted(db)}, providers...)...), nil
}

func (a *App) loadAuth(o *Options) (config.Auth, error) {
	if o.Config.Auth != nil {
		return *o.Config.Auth, nil
	}
	if err := o.settleDataDir(); err != nil {
		return config.Auth{}, err
	}
	admins, token, approverToken, err := auth.LocalAdmins(o.DataDir)
	if err != nil {
		return admins, err
	}
	a.localPeople = []localPerson{{admins.Tokens[0].Subject, token}, {admins.Tokens[1].Subject, approverToken}}
	a.TokensFile, err = filepath.Abs(filepath.Join(o.DataDir, auth.TokensFile))
	return admins, err
}

type localPerson struct{ subject, token string }

// SignInLink signs one person in to the console, once.
type SignInLink struct{ Subject, URL string }

// SignInLinks makes a link for each local admin. There are none with an auth section, or with the console off.
func (a *App) SignInLinks(ctx context.Context) (links []SignInLink, _ error) {
	if !a.addresses.Console {
		return nil, nil
	}
	for _, person := range a.localPeople {
		code, err := a.signIns.NewLink(ctx, person.token)
		if err != nil {
			return nil, err
		}
		links = append(links, SignInLink{Subject: person.subject, URL: a.addresses.SignInLink(code)})
	}
	return links, nil
}
