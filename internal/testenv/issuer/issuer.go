// Package issuer is an identity provider for tests, on loopback. It answers both as an OpenID Connect
// provider and, under /api, as Backstage does.
package issuer

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// Audience is that of its OIDC tokens.
const Audience = "topicgate"

// The key sets that are not a Backstage plugin's.
const (
	OIDC  = "oidc"
	Users = "auth"
)

// Claims are a token's claims. As changes to a standard token, nil removes one.
type Claims = map[string]any

// Issuer signs tokens and publishes their keys. Like Backstage, it makes a key when it first needs one.
type Issuer struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	keys     map[string][]jose.JSONWebKey // by set; the last one signs
	groups   map[string][]string          // by Backstage user
	failing  map[string]int
	requests map[string]int
	flow     codeFlow
}

// Start returns an issuer that stops when the test ends.
func Start(t testing.TB) *Issuer {
	i := &Issuer{t: t, keys: map[string][]jose.JSONWebKey{}, groups: map[string][]string{}, failing: map[string]int{}, requests: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(i.serve))
	t.Cleanup(server.Close)
	i.URL = server.URL
	return i
}

func (i *Issuer) serve(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	path := r.URL.Path
	i.requests[path]++
	for part, status := range i.failing {
		if status != 0 && strings.Contains(path, part) {
			w.WriteHeader(status)
			return
		}
	}
	var answer any
	switch plugin, isPlugin := strings.CutSuffix(strings.TrimPrefix(path, "/api/"), "/.backstage/auth/v1/jwks.json"); {
	case path == "/.well-known/openid-configuration":
		answer = Claims{
			"issuer":                 i.URL,
			"jwks_uri":               i.URL + "/keys",
			"authorization_endpoint": i.URL + "/authorize",
			"token_endpoint":         i.URL + "/token",
			"userinfo_endpoint":      i.URL + "/userinfo",
		}
	case path == "/authorize" || path == "/token" || path == "/userinfo":
		i.flow.serve(i, w, r)
		return
	case path == "/keys":
		answer = i.published(OIDC)
	case path == "/api/auth/.well-known/jwks.json":
		answer = i.published(Users)
	case isPlugin:
		answer = i.published(plugin)
	case path == "/api/auth/v1/userinfo":
		var claims jwt.Claims
		token, err := jwt.ParseSigned(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), []jose.SignatureAlgorithm{jose.ES256})
		if err != nil || token.UnsafeClaimsWithoutVerification(&claims) != nil || i.groups[claims.Subject] == nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		answer = Claims{"claims": Claims{"sub": claims.Subject, "ent": i.groups[claims.Subject]}}
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}

func (i *Issuer) published(set string) Claims {
	keys := []any{Claims{"kty": "of-the-future"}}
	for _, key := range i.keys[set] {
		keys = append(keys, key.Public())
	}
	return Claims{"keys": keys}
}

// Fail answers every path that holds the part with a status; 0 ends that.
func (i *Issuer) Fail(part string, status int) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.failing[part] = status
}

// Requests counts the requests so far whose path holds the part.
func (i *Issuer) Requests(part string) (n int) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for path, count := range i.requests {
		if strings.Contains(path, part) {
			n += count
		}
	}
	return n
}

// Add publishes a key that signs from now on.
func (i *Issuer) Add(set string, key crypto.Signer, algorithm jose.SignatureAlgorithm) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.keys[set] = append(i.keys[set], jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: string(algorithm), Use: "sig"})
}

// Rotate adds a key of the usual type.
func (i *Issuer) Rotate(set string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		i.t.Fatal(err)
	}
	i.Add(set, key, jose.ES256)
}

// Withdraw drops all but the newest key.
func (i *Issuer) Withdraw(set string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.keys[set] = i.keys[set][len(i.keys[set])-1:]
}

// Key returns the key that signs for a set.
func (i *Issuer) Key(set string) jose.JSONWebKey {
	i.mu.Lock()
	keys := i.keys[set]
	i.mu.Unlock()
	if len(keys) == 0 {
		i.Rotate(set)
		return i.Key(set)
	}
	return keys[len(keys)-1]
}

// Sign makes a token that lasts an hour, from layers of claims.
func Sign(t testing.TB, key jose.JSONWebKey, kind string, layers ...Claims) string {
	t.Helper()
	claims := Claims{"iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix()}
	for _, layer := range layers {
		maps.Copy(claims, layer)
	}
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	options := new(jose.SignerOptions).WithType(jose.ContentType(kind))
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}, options)
	if err != nil {
		t.Fatal(err)
	}
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// Token returns an OIDC token.
func (i *Issuer) Token(subject string, changes Claims) string {
	return Sign(i.t, i.Key(OIDC), "JWT", Claims{"iss": i.URL, "aud": Audience, "sub": subject}, changes)
}

// SignIn has userinfo name a Backstage user's groups, and returns their token.
func (i *Issuer) SignIn(user string, groups ...string) string {
	i.mu.Lock()
	i.groups[user] = append([]string{user}, groups...)
	i.mu.Unlock()
	return i.User(user, nil)
}

// User returns a Backstage user's token.
func (i *Issuer) User(user string, changes Claims) string {
	return Sign(i.t, i.Key(Users), "vnd.backstage.user", Claims{"iss": i.URL + "/api/auth", "aud": "backstage", "sub": user}, changes)
}

// Limited returns the token that a plugin carries in obo.
func (i *Issuer) Limited(user string, changes Claims) string {
	return Sign(i.t, i.Key(Users), "vnd.backstage.limited-user", Claims{"sub": user}, changes)
}

// Plugin returns a Backstage plugin's token.
func (i *Issuer) Plugin(plugin string, changes Claims) string {
	return Sign(i.t, i.Key(plugin), "vnd.backstage.plugin", Claims{"aud": "kafka-topics", "sub": plugin}, changes)
}
