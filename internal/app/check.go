package app

import (
	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/config"
)

// CheckServer finds what would keep the HTTP server from starting, short of listening. It contacts nothing.
func CheckServer(c config.Config) error {
	if err := checkExposure(c); err != nil {
		return err
	}
	if c.HTTPS != nil {
		if _, err := c.HTTPS.Load(); err != nil {
			return err
		}
	}
	if c.Auth == nil {
		return nil
	}
	_, err := auth.Providers(*c.Auth)
	return err
}
