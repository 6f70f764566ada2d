package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// discoveryLasts spares the provider a request for each sign-in that anyone begins.
const discoveryLasts = 5 * time.Minute

// Every provider knows these. Some refuse "groups", and others give no groups without it.
var usualScopes = []string{"profile", "email"}

// oidcClient is the console as the client of one provider.
type oidcClient struct {
	provider
	// key changes with the settings that decide who a person is, which ends the sign-ins that were made under the old ones.
	key        string
	discovered atomic.Pointer[discovery]
}

type discovery struct {
	*oidc.Provider
	at time.Time
}

func clientsOf(source *OIDC) (clients []*oidcClient) {
	for _, p := range source.providers {
		if p.ClientID != "" {
			sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{p.Issuer, p.ClientID, p.SubjectClaim, p.GroupsClaim}))
			clients = append(clients, &oidcClient{provider: p, key: fmt.Sprintf("%x", sum[:8])})
		}
	}
	return clients
}

// Provider is one that people can sign in with.
type Provider struct {
	Key  string
	Host string
}

// Providers lists those that offer sign-in.
func (s *SignIns) Providers() (providers []Provider) {
	for _, client := range s.clients {
		address, _ := url.Parse(client.Issuer) // the config has checked it
		providers = append(providers, Provider{Key: client.key, Host: address.Host})
	}
	return providers
}

func (s *SignIns) client(key string) *oidcClient {
	if i := slices.IndexFunc(s.clients, func(c *oidcClient) bool { return c.key == key }); i >= 0 {
		return s.clients[i]
	}
	return nil
}

// Attempt is a sign-in through a provider that has begun. The browser keeps it, so any replica can finish it, and only for that browser.
type Attempt struct {
	Provider string
	State    string
	Nonce    string
	Verifier string // of PKCE
}

// Begin returns the provider's address to send the browser to. The provider sends it back to callback.
func (s *SignIns) Begin(ctx context.Context, providerKey, callback string) (address string, _ Attempt, _ error) {
	_, flow, _, err := s.flow(ctx, providerKey, callback)
	if err != nil {
		return "", Attempt{}, err
	}
	attempt := Attempt{Provider: providerKey, State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return flow.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), attempt, nil
}

// Finish trades the provider's code for the secret of a sign-in. issuer is the "iss" that came with the code, if any.
func (s *SignIns) Finish(ctx context.Context, attempt Attempt, code, issuer, callback string) (secret string, _ error) {
	client, flow, userinfo, err := s.flow(ctx, attempt.Provider, callback)
	if err != nil {
		return "", err
	}
	if issuer != "" && issuer != client.Issuer {
		return "", problem.Unauthenticated.New("the answer came from another provider than the one that was asked; sign in again")
	}
	tokens, err := flow.Exchange(oidc.ClientContext(ctx, client.client), code, oauth2.VerifierOption(attempt.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < http.StatusInternalServerError {
		return "", problem.Unauthenticated.New("the provider refused to finish the sign-in, with %s; try again, and if it stays, have an admin check client_id and client_secret",
			problem.Quote(refusal.ErrorCode))
	} else if err != nil {
		return "", client.away(fmt.Errorf("token endpoint: %.500s", err.Error()))
	}
	who, err := client.identify(ctx, tokens, attempt.Nonce, userinfo)
	if errors.Is(err, ErrInvalid) {
		return "", problem.Unauthenticated.New("the provider's answer cannot be used, since %s; have an admin check its entry in auth.oidc", err)
	} else if err != nil {
		return "", err
	}
	return s.keep(ctx, forBrowser, credential{Client: client.key, Subject: who.Subject, Groups: who.Groups})
}

// flow returns a provider's client with its code flow, and the address of its userinfo if it has one.
func (s *SignIns) flow(ctx context.Context, providerKey, callback string) (_ *oidcClient, _ *oauth2.Config, userinfo string, _ error) {
	client := s.client(providerKey)
	if client == nil {
		return nil, nil, "", problem.Unauthenticated.New("that provider is not offered here; choose a way to sign in below")
	}
	found, err := client.discover(ctx)
	if err != nil {
		return nil, nil, "", client.away(err)
	}
	scopes := client.Scopes
	if scopes == nil {
		scopes = usualScopes
	}
	flow := &oauth2.Config{
		ClientID:     client.ClientID,
		ClientSecret: client.ClientSecret.Reveal(),
		Endpoint:     found.Endpoint(),
		RedirectURL:  callback,
		Scopes:       slices.Compact(slices.Sorted(slices.Values(append([]string{oidc.ScopeOpenID}, scopes...)))),
	}
	if flow.ClientSecret == "" {
		flow.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return client, flow, found.UserInfoEndpoint(), nil
}

func (c *oidcClient) discover(ctx context.Context) (*oidc.Provider, error) {
	if last := c.discovered.Load(); last != nil && time.Since(last.at) < discoveryLasts {
		return last.Provider, nil
	}
	found, err := readDiscovery(ctx, c.client, c.Issuer)
	if err != nil {
		return nil, err
	}
	endpoint, userinfo := found.Endpoint(), found.UserInfoEndpoint()
	if !config.IsSecureURL(endpoint.AuthURL) || !config.IsSecureURL(endpoint.TokenURL) || userinfo != "" && !config.IsSecureURL(userinfo) {
		return nil, errors.New("discovery: an endpoint for sign-in is missing, or is no https:// URL")
	}
	c.discovered.Store(&discovery{Provider: found, at: time.Now()})
	return found, nil
}

// identify checks the ID token, and names its person as the API would name them.
func (c *oidcClient) identify(ctx context.Context, tokens *oauth2.Token, nonce, userinfo string) (access.Identity, error) {
	raw, _ := tokens.Extra("id_token").(string)
	token, err := parseSigned(raw)
	if err != nil {
		return access.Identity{}, err
	}
	if err := token.check(ctx, c.keys, c.Issuer, c.ClientID); err != nil {
		return access.Identity{}, err
	}
	var claims map[string]any
	if err := token.read(&claims); err != nil {
		return access.Identity{}, err
	}
	if party, named := claims["azp"]; nonce == "" || claims["nonce"] != nonce || named && party != c.ClientID {
		return access.Identity{}, refuse("it was made for another sign-in")
	}
	// The standard lets a provider keep all but sub out of the ID token.
	named := claim(claims, c.SubjectClaim) != nil
	if userinfo == "" || named && claim(claims, c.GroupsClaim) != nil {
		return c.identity(claims)
	}
	var more map[string]any
	switch err := getJSON(ctx, c.client, userinfo, tokens.AccessToken, &more); {
	case err != nil && named && !isOutage(err):
		return c.identity(claims) // it has no userinfo for us, and this person is in no group
	case err != nil:
		return access.Identity{}, c.away(err)
	case more["sub"] != token.claims.Subject:
		return access.Identity{}, refuse("its userinfo is about someone else")
	}
	maps.Copy(more, claims)
	return c.identity(more)
}

// isOutage reports whether a failure of getJSON may pass.
func isOutage(err error) bool {
	_, unreached := errors.AsType[*url.Error](err)
	refusal, _ := errors.AsType[statusError](err)
	return unreached || refusal.status >= http.StatusInternalServerError || refusal.status == http.StatusTooManyRequests
}

// away keeps the cause for the log, since it can name inner addresses.
func (c *oidcClient) away(cause error) error {
	return problem.IdentityUnavailable.New("the identity provider is not answering as it should; try again, or sign in with a token. The service's log has the cause").
		Because(fmt.Errorf("%s: %w", c.Issuer, cause))
}
