package auth

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// OIDC knows the tokens of OpenID Connect providers.
type OIDC struct{ providers []provider }

type provider struct {
	config.OIDC
	keys   *keySet
	client *http.Client
}

// NewOIDC calls no provider, so one that is down stops nothing else.
func NewOIDC(settings []config.OIDC) (*OIDC, error) {
	source := &OIDC{}
	for _, s := range settings {
		client, err := providerClient(s.CAFile)
		if err != nil {
			return nil, fmt.Errorf("auth.oidc %s: %w", s.Issuer, err)
		}
		locate := func(ctx context.Context) (string, error) { return discoverKeys(ctx, client, s.Issuer) }
		source.providers = append(source.providers, provider{s, newKeySet(s.Issuer, client, locate), client})
	}
	return source, nil
}

func readDiscovery(ctx context.Context, client *http.Client, issuer string) (*oidc.Provider, error) {
	discovered, err := oidc.NewProvider(oidc.ClientContext(ctx, client), issuer)
	if err != nil {
		return nil, fmt.Errorf("discovery: %.500s", err.Error()) // it can hold a whole error page
	}
	return discovered, nil
}

func discoverKeys(ctx context.Context, client *http.Client, issuer string) (string, error) {
	discovered, err := readDiscovery(ctx, client, issuer)
	if err != nil {
		return "", err
	}
	var document struct {
		Keys string `json:"jwks_uri"`
	}
	if discovered.Claims(&document) != nil || !config.IsSecureURL(document.Keys) {
		return "", fmt.Errorf("discovery: jwks_uri is %s, which is no https:// URL", problem.Quote(document.Keys))
	}
	return document.Keys, nil
}

// Authenticate returns the identity of an ID token, or of an access token that is a JWT.
func (o *OIDC) Authenticate(ctx context.Context, bearer string) (access.Identity, error) {
	token, err := parseSigned(bearer)
	if err != nil {
		return access.Identity{}, err
	}
	p, found := o.providerOf(token)
	if !found {
		return access.Identity{}, refuse("its issuer, %s, is not one that this service trusts", problem.Quote(token.claims.Issuer))
	}
	if err := token.check(ctx, p.keys, p.Issuer, p.Audience); err != nil {
		return access.Identity{}, err
	}
	var claims map[string]any
	if err := token.read(&claims); err != nil {
		return access.Identity{}, err
	}
	if _, event := claims["events"].(map[string]any); event || token.kind() == "logout+jwt" {
		return access.Identity{}, refuse("it reports an event, such as a logout, and is no credential")
	}
	return p.identity(claims)
}

// providerOf prefers the entry for the token's audience, since an issuer may be listed with several.
// A token with the audiences of both people and services is a service's.
func (o *OIDC) providerOf(token signed) (match provider, found bool) {
	for _, p := range o.providers {
		if p.Issuer != token.claims.Issuer {
			continue
		}
		named := token.claims.Audience.Contains(p.Audience)
		if named && p.ServicePrefix != "" {
			return p, true
		}
		if named || !found {
			match, found = p, true
		}
	}
	return match, found
}

func (p provider) identity(claims map[string]any) (access.Identity, error) {
	subject, _ := claim(claims, p.SubjectClaim).(string)
	who := access.Identity{Subject: p.ServicePrefix + subject}
	switch verified, stated := claims["email_verified"]; {
	case !IsName(subject):
		return access.Identity{}, refuse("its claim %q, which names the subject, is missing or is not plain text", p.SubjectClaim)
	case who.IsService() && p.ServicePrefix == "": // users can often choose their names
		return access.Identity{}, refuse("a provider cannot name a service: subject; give its entry a service_prefix, or list the client's own name under that subject in auth.people")
	case p.SubjectClaim == "email" && stated && verified != true && verified != "true":
		return access.Identity{}, refuse("its provider has not verified the email address")
	}
	groups, isList := claim(claims, p.GroupsClaim).([]any)
	if !isList {
		groups = []any{claim(claims, p.GroupsClaim)}
	}
	for _, group := range groups {
		if name, _ := group.(string); IsName(name) {
			who.Groups = append(who.Groups, name)
		}
	}
	who.Groups = slices.Compact(slices.Sorted(slices.Values(who.Groups)))
	return who, nil
}

// claim finds a claim by its name, which may be a URL, or else by a path such as realm_access.roles.
func claim(claims map[string]any, name string) any {
	if value, ok := claims[name]; ok {
		return value
	}
	for i, r := range name {
		if inner, ok := claims[name[:i]].(map[string]any); ok && r == '.' {
			return claim(inner, strings.TrimPrefix(name[i:], "."))
		}
	}
	return nil
}
