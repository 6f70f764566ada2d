package app

import (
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
	admins, _, _, err := auth.LocalAdmins(o.DataDir)
	if err != nil {
		return admins, err
	}
	a.TokensFile, err = filepath.Abs(filepath.Join(o.DataDir, auth.TokensFile))
	return admins, err
}
