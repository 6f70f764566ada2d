package auth

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/testenv/issuer"
)

type claims = issuer.Claims

func oidcOf(url string) config.OIDC {
	return config.OIDC{Issuer: url, Audience: issuer.Audience, SubjectClaim: "sub", GroupsClaim: "groups"}
}

func trusting(i *issuer.Issuer) config.Auth {
	return config.Auth{
		OIDC:      []config.OIDC{oidcOf(i.URL)},
		Backstage: &config.Backstage{URL: i.URL, Issuer: i.URL + "/api/auth", PluginID: "kafka-topics", Plugins: []string{"catalog", "scaffolder"}},
	}
}

func gateOf(t *testing.T, settings config.Auth) *Gate {
	t.Helper()
	sources, err := Providers(settings)
	if err != nil {
		t.Fatal(err)
	}
	return NewGate(settings, sources...)
}

func admitted(t *testing.T, gate *Gate, bearer string, want access.Identity) {
	t.Helper()
	caller, err := gate.Admit(t.Context(), Credentials{Bearer: bearer})
	if diff := cmp.Diff(want, caller.Identity, cmpopts.IgnoreFields(want, "Aliases"), cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func refused(t *testing.T, gate *Gate, bearer string, kind problem.Kind, says string) {
	t.Helper()
	_, err := gate.Admit(t.Context(), Credentials{Bearer: bearer})
	if !kind.Is(err) || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), bearer) {
		t.Errorf("got %v, want %s that says %q and does not hold the token", err, kind.Code, says)
	}
}

// unsigned returns the token with no signature and a header that says so.
func unsigned(token, kind string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"`+kind+`"}`)) + "." + strings.Split(token, ".")[1] + "."
}

func TestTokensThatGet401(t *testing.T) {
	t.Parallel()
	const alice, user, plugin = "user:default/alice", "vnd.backstage.user", "vnd.backstage.plugin"
	i, other := issuer.Start(t), issuer.Start(t)
	past, future := time.Now().Add(-time.Second).Unix(), time.Now().Add(time.Hour).Unix()
	oidcClaims, userClaims := claims{"iss": i.URL, "aud": issuer.Audience, "sub": "alice"}, claims{"iss": i.URL + "/api/auth", "aud": "backstage", "sub": alice}
	sameID := func(set string) jose.JSONWebKey {
		key := other.Key(set)
		key.KeyID = i.Key(set).KeyID
		return key
	}
	publicAsSecret := func(set string) jose.JSONWebKey {
		key := i.Key(set)
		public, _ := json.Marshal(key.Public())
		return jose.JSONWebKey{Key: public, KeyID: key.KeyID, Algorithm: "HS256"}
	}
	good, bob := strings.Split(i.Token("alice", nil), "."), strings.Split(i.Token("bob", nil), ".")
	obo := func(inner any) string { return i.Plugin("scaffolder", claims{"obo": inner}) }
	gate := gateOf(t, trusting(i))
	admitted(t, gate, issuer.Sign(t, i.Key(issuer.OIDC), "JWT", oidcClaims), access.Identity{Subject: "alice"})
	admitted(t, gate, i.SignIn(alice), access.Identity{Subject: "alice"})

	var cases sync.WaitGroup
	for name, c := range map[string]struct{ token, says string }{
		"no JWT":                    {"a.b.c", "not valid"},
		"expired":                   {i.Token("alice", claims{"exp": past}), "expired at"},
		"no expiry":                 {i.Token("alice", claims{"exp": nil}), "no expiry"},
		"not yet":                   {i.Token("alice", claims{"nbf": future}), "not come"},
		"unsigned":                  {unsigned(i.Token("alice", nil), "JWT"), "unsigned"},
		"signature cut off":         {good[0] + "." + good[1] + ".", "no key"},
		"another's claims":          {good[0] + "." + bob[1] + "." + good[2], "no key"},
		"another key":               {other.Token("alice", claims{"iss": i.URL}), "no key"},
		"another key, same id":      {issuer.Sign(t, sameID(issuer.OIDC), "JWT", oidcClaims), "no key"},
		"HMAC with the public key":  {issuer.Sign(t, publicAsSecret(issuer.OIDC), "JWT", oidcClaims), "RSA, ECDSA"},
		"another audience":          {i.Token("alice", claims{"aud": []string{"wiki", "crm"}}), `meant for "wiki crm"`},
		"no audience":               {i.Token("alice", claims{"aud": nil}), "meant for"},
		"another issuer":            {other.Token("alice", nil), "its issuer"},
		"no issuer":                 {i.Token("alice", claims{"iss": nil}), "its issuer"},
		"no subject":                {i.Token("", nil), `claim "sub"`},
		"escape in the subject":     {i.Token("a\x1b[2J\x00", nil), `claim "sub"`},
		"poses as a group":          {i.Token("group:platform", nil), `claim "sub"`},
		"poses as a service":        {i.Token("Service:portal", nil), "auth.people"},
		"logout":                    {i.Token("alice", claims{"events": claims{"logout": claims{}}}), "no credential"},
		"claims of the wrong type":  {i.Token("alice", claims{"exp": "never"}), "cannot be read"},
		"user: expired":             {i.User(alice, claims{"exp": past}), "expired at"},
		"user: unsigned":            {unsigned(i.User(alice, nil), user), "unsigned"},
		"user: HMAC":                {issuer.Sign(t, publicAsSecret(issuer.Users), user, userClaims), "RSA, ECDSA"},
		"user: another Backstage":   {other.SignIn(alice), "its issuer"},
		"user: another key":         {issuer.Sign(t, sameID(issuer.Users), user, userClaims), "no key"},
		"user: a plugin's key":      {issuer.Sign(t, i.Key("catalog"), user, userClaims), "no key"},
		"user: another audience":    {i.User(alice, claims{"aud": "wiki"}), "meant for"},
		"user: a group":             {i.SignIn("group:default/platform"), "not a Backstage user"},
		"user: a service":           {i.SignIn("user:default/service:portal"), "not a Backstage user"},
		"user: unknown to userinfo": {i.User("user:default/nobody", nil), "no longer takes"},
		"limited, on its own":       {i.Limited(alice, userClaims), "only inside"},
		"plugin: expired":           {i.Plugin("catalog", claims{"exp": past}), "expired at"},
		"plugin: another Backstage": {other.Plugin("catalog", nil), "no key"},
		"plugin: for another":       {i.Plugin("catalog", claims{"aud": "search"}), "meant for"},
		"plugin: not listed":        {i.Plugin("techdocs", nil), "auth.backstage.plugins"},
		"plugin: another's key":     {issuer.Sign(t, i.Key("catalog"), plugin, claims{"sub": "scaffolder", "aud": "kafka-topics"}), "no key"},
		"obo: empty":                {obo(""), "not a limited"},
		"obo: no text":              {obo(7), "cannot be read"},
		"obo: a full token":         {obo(i.User(alice, nil)), "not a limited"},
		"obo: unsigned":             {obo(unsigned(i.Limited(alice, nil), "vnd.backstage.limited-user")), "not a limited"},
		"obo: expired":              {obo(i.Limited(alice, claims{"exp": past})), "expired at"},
		"obo: another Backstage":    {obo(other.Limited(alice, nil)), "in obo"},
	} {
		cases.Go(func() { // together, so that they share the fetches of keys
			t.Run(name, func(t *testing.T) { refused(t, gate, c.token, problem.Unauthenticated, c.says) })
		})
	}
	cases.Wait()
	if n := other.Requests("/") + i.Requests("techdocs"); n > 0 {
		t.Errorf("tokens chose where %d requests went", n)
	}
}

func TestOIDCClaims(t *testing.T) {
	t.Parallel()
	i := issuer.Start(t)
	byEmail := config.OIDC{Issuer: i.URL, Audience: "portal", SubjectClaim: "email", GroupsClaim: "realm_access.roles"}
	byURL := config.OIDC{Issuer: i.URL, Audience: "cli", SubjectClaim: "sub", GroupsClaim: "https://example.com/groups"}
	gate := gateOf(t, config.Auth{OIDC: []config.OIDC{byEmail, oidcOf(i.URL), byURL}})
	admitted(t, gate, i.Token("a", claims{"aud": []string{"wiki", issuer.Audience}, "groups": []any{"y", "x", "y", 7, "a\x00", ""}}), access.Identity{Subject: "a", Groups: []string{"x", "y"}})
	admitted(t, gate, i.Token("a", claims{"groups": "cn=x,ou=y"}), access.Identity{Subject: "a", Groups: []string{"cn=x,ou=y"}})
	admitted(t, gate, i.Token("a", claims{"aud": "cli", "https://example.com/groups": []string{"x"}}), access.Identity{Subject: "a", Groups: []string{"x"}})
	mail := claims{"aud": "portal", "email": "a@example.com", "realm_access": claims{"roles": []string{"x"}}}
	for _, mail["email_verified"] = range []any{nil, true, "true"} {
		admitted(t, gate, i.Token("1", mail), access.Identity{Subject: "a@example.com", Groups: []string{"x"}})
	}
	for _, mail["email_verified"] = range []any{false, "false"} {
		refused(t, gate, i.Token("1", mail), problem.Unauthenticated, "not verified")
	}
}

func TestBackstageIdentities(t *testing.T) {
	t.Parallel()
	i := issuer.Start(t)
	settings := trusting(i)
	if err := settings.People.Add("alice", []string{"user:default/asmith"}); err != nil {
		t.Fatal(err)
	}
	gate, groups := gateOf(t, settings), []string{"payments", "acme/sre"}
	bob := i.SignIn("user:default/Bob", "Group:default/Payments", "group:acme/sre")
	for range 3 {
		admitted(t, gate, bob, access.Identity{Subject: "bob", Groups: groups})
	}
	if n := i.Requests("userinfo"); n != 1 {
		t.Errorf("userinfo was asked %d times for one token", n)
	}
	admitted(t, gate, i.SignIn("user:default/asmith"), access.Identity{Subject: "alice", Listed: true})
	admitted(t, gate, i.SignIn("user:acme/bob"), access.Identity{Subject: "user:acme/bob"})
	admitted(t, gate, i.SignIn("user:development/guest"), access.Identity{Subject: "user:development/guest", Secondhand: true})
	admitted(t, gate, i.SignIn("user:default/guest"), access.Identity{Subject: "guest", Secondhand: true})
	admitted(t, gate, i.Plugin("catalog", nil), access.Identity{Subject: "service:backstage-catalog", Secondhand: true})
	admitted(t, gate, i.Plugin("scaffolder", claims{"obo": i.Limited("user:default/Bob", nil)}),
		access.Identity{Subject: "bob", Groups: groups, Via: "service:backstage-scaffolder", Secondhand: true})

	i.Fail("userinfo", 500)
	carol := i.SignIn("user:default/carol", "group:default/x")
	refused(t, gate, carol, problem.IdentityUnavailable, "answered 500")
	admitted(t, gate, i.User("user:default/dan", claims{"ent": []string{"group:default/y"}}), access.Identity{Subject: "dan", Groups: []string{"y"}})
	i.Fail("userinfo", 0)
	admitted(t, gate, carol, access.Identity{Subject: "carol", Groups: []string{"x"}})
}
