package auth

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// The kinds of token that Backstage signs, as their typ header names them.
const (
	userToken    = "vnd.backstage.user"
	pluginToken  = "vnd.backstage.plugin"
	limitedToken = "vnd.backstage.limited-user"
)

var userRef = regexp.MustCompile(`^user:[^:/]+/([^:/]+)$`)

// Backstage knows the tokens of one Backstage: its users', and its plugins' with and without a user.
type Backstage struct {
	settings   config.Backstage
	userKeys   *keySet
	pluginKeys map[string]*keySet // made from the config, so no token chooses an address
	userinfo   *userinfo
}

// NewBackstage does not call Backstage, which has no keys until somebody signs in.
func NewBackstage(settings config.Backstage) (*Backstage, error) {
	client, err := providerClient(settings.CAFile)
	if err != nil {
		return nil, fmt.Errorf("auth.backstage: %w", err)
	}
	keysAt := func(name, path string) *keySet {
		return newKeySet(name, client, func(context.Context) (string, error) { return settings.URL + path, nil })
	}
	b := &Backstage{
		settings: settings, userKeys: keysAt("Backstage", "/api/auth/.well-known/jwks.json"), pluginKeys: map[string]*keySet{},
		userinfo: &userinfo{client: client, address: settings.URL + "/api/auth/v1/userinfo"},
	}
	for _, plugin := range settings.Plugins {
		b.pluginKeys[plugin] = keysAt("Backstage's "+plugin+" plugin", "/api/"+plugin+"/.backstage/auth/v1/jwks.json")
	}
	return b, nil
}

// Authenticate returns the identity of a user's or a plugin's token.
func (b *Backstage) Authenticate(ctx context.Context, bearer string) (access.Identity, error) {
	token, err := parseSigned(bearer)
	if err != nil {
		return access.Identity{}, err
	}
	switch token.kind() {
	case userToken:
		if err := token.check(ctx, b.userKeys, b.settings.Issuer, "backstage"); err != nil {
			return access.Identity{}, err
		}
		return b.user(ctx, token)
	case pluginToken:
		return b.plugin(ctx, token)
	case limitedToken:
		return access.Identity{}, refuse("a limited Backstage token counts only inside a plugin's")
	}
	return access.Identity{}, ErrInvalid
}

func (b *Backstage) plugin(ctx context.Context, token signed) (access.Identity, error) {
	keys := b.pluginKeys[token.claims.Subject]
	if keys == nil {
		return access.Identity{}, refuse("the Backstage plugin %s is not listed in auth.backstage.plugins", problem.Quote(token.claims.Subject))
	}
	var claims struct {
		OnBehalfOf *string `json:"obo"`
	}
	if err := token.read(&claims); err != nil {
		return access.Identity{}, err
	}
	if err := token.check(ctx, keys, "", b.settings.PluginID); err != nil {
		return access.Identity{}, err
	}
	plugin := access.ServicePrefix + "backstage-" + token.claims.Subject
	if claims.OnBehalfOf == nil {
		return access.Identity{Subject: plugin, Secondhand: true}, nil
	}
	inner, err := parseSigned(*claims.OnBehalfOf)
	if err != nil || inner.kind() != limitedToken {
		return access.Identity{}, refuse("its obo claim is not a limited user token")
	}
	if err := inner.check(ctx, b.userKeys, "", ""); err != nil {
		return access.Identity{}, fmt.Errorf("%w (the user's token, in obo)", err)
	}
	who, err := b.user(ctx, inner)
	who.Via, who.Secondhand = plugin, true
	return who, err
}

// user returns the person of a token that has been checked, under their full reference, which access.People shortens.
func (b *Backstage) user(ctx context.Context, token signed) (access.Identity, error) {
	ref := access.Fold(token.claims.Subject)
	parts := userRef.FindStringSubmatch(ref)
	if parts == nil || !IsName(ref) || !IsName(parts[1]) {
		return access.Identity{}, refuse("its subject, %s, is not a Backstage user", problem.Quote(ref))
	}
	owned, err := b.userinfo.ownership(ctx, token)
	if err != nil {
		return access.Identity{}, err
	}
	who := access.Identity{Subject: ref}
	for _, ref := range owned {
		if group, ok := strings.CutPrefix(access.Fold(ref), access.GroupPrefix); ok && IsName(group) {
			who.Groups = append(who.Groups, strings.TrimPrefix(group, access.DefaultNamespace))
		}
	}
	return who, nil
}
