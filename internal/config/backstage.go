package config

import (
	"cmp"
	"strings"

	"github.com/topicgate/topicgate/internal/core/entity"
)

// Backstage is the Backstage whose tokens are taken.
type Backstage struct {
	URL          string // of its backend, with no '/' at the end
	Issuer       string
	PluginID     string   // the audience of its plugins' tokens
	Plugins      []string // those that may call
	DefaultOwner string   // a full reference
	CAFile       string
}

var (
	pluginID = matching(`^[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*$`, "a Backstage plugin's id, such as catalog")
	ownerRef = scalar[string]{"a Backstage group or user, such as group:default/platform", func(text string) (string, error) {
		return accept(entity.Owner(text))
	}}
)

func readBackstage(section value) *Backstage {
	b := Backstage{PluginID: "kafka-topics", Plugins: []string{"catalog", "scaffolder"}, DefaultOwner: entity.Unowned}
	section.mapping(keys{
		"url":           issuerURL.into(&b.URL),
		"issuer":        anyName.into(&b.Issuer),
		"plugin_id":     pluginID.into(&b.PluginID),
		"plugins":       func(v value) { b.Plugins = pluginID.list(v) },
		"default_owner": ownerRef.into(&b.DefaultOwner),
		"ca_file":       section.path().into(&b.CAFile),
	}, "url")
	b.URL = strings.TrimRight(b.URL, "/")
	b.Issuer = cmp.Or(b.Issuer, b.URL+"/api/auth")
	return &b
}

// DefaultOwner is who, in Backstage's catalog, owns the topics that have no owner.
func (c Config) DefaultOwner() string {
	if c.Auth == nil || c.Auth.Backstage == nil {
		return entity.Unowned
	}
	return c.Auth.Backstage.DefaultOwner
}
