package auth

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-jose/go-jose/v4"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/testenv/issuer"
)

var alice = access.Identity{Subject: "alice"}

// age makes the OIDC provider's keys as old as they may get.
func age(gate *Gate) {
	keys := gate.sources[len(gate.sources)-1].(*OIDC).providers[0].keys
	aged := *keys.last.Load()
	aged.began = aged.began.Add(-keysLife)
	keys.last.Store(&aged)
}

func TestKeyRotation(t *testing.T) {
	t.Parallel()
	i := issuer.Start(t)
	gate, old := gateOf(t, trusting(i)), i.Token("alice", nil)
	admitted(t, gate, old, alice)
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	i.Add(issuer.OIDC, rsaKey, jose.RS256)
	admitted(t, gate, i.Token("alice", nil), alice)
	admitted(t, gate, old, alice)
	if n := i.Requests("/keys"); n != 2 {
		t.Errorf("two sets of keys took %d fetches", n)
	}
	misused := i.Key(issuer.OIDC)
	misused.Algorithm = "PS256"
	refused(t, gate, issuer.Sign(t, misused, "JWT", claims{"iss": i.URL, "aud": issuer.Audience, "sub": "alice"}), problem.Unauthenticated, "no key")

	i.Add(issuer.OIDC, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), jose.EdDSA)
	i.Withdraw(issuer.OIDC)
	age(gate)
	refused(t, gate, old, problem.Unauthenticated, "no key")
	admitted(t, gate, i.Token("alice", nil), alice)
}

func TestBackstageMakesAndRotatesItsKeysLate(t *testing.T) {
	t.Parallel()
	i, other := issuer.Start(t), issuer.Start(t)
	gate := gateOf(t, trusting(i))
	refused(t, gate, other.Plugin("catalog", nil), problem.Unauthenticated, "no key")
	for range 2 {
		i.Rotate("catalog")
		admitted(t, gate, i.Plugin("catalog", nil), access.Identity{Subject: "service:backstage-catalog", Secondhand: true})
	}
}

func TestAProviderThatIsAway(t *testing.T) {
	t.Parallel()
	i := issuer.Start(t)
	i.Fail("/", 502)
	gate, token := gateOf(t, trusting(i)), i.Token("alice", nil)
	refused(t, gate, token, problem.IdentityUnavailable, "502")
	refused(t, gate, i.Plugin("catalog", nil), problem.IdentityUnavailable, "502")
	i.Fail("/", 0)
	admitted(t, gate, token, alice)

	i.Fail("/", 502)
	age(gate)
	admitted(t, gate, token, alice)
	i.Rotate(issuer.OIDC)
	refused(t, gate, i.Token("alice", nil), problem.IdentityUnavailable, "502")
	admitted(t, gate, token, alice)
}

func TestUnknownKeysShareTheirFetches(t *testing.T) {
	t.Parallel()
	i := issuer.Start(t)
	gate, forged := gateOf(t, trusting(i)), issuer.Start(t).Token("alice", claims{"iss": i.URL})
	var calls sync.WaitGroup
	for range 200 {
		calls.Go(func() { refused(t, gate, forged, problem.Unauthenticated, "no key") })
	}
	calls.Wait()
	if n := i.Requests("/keys"); n > 20 {
		t.Errorf("200 tokens took %d fetches", n)
	}
}

func TestWhatDiscoveryMustSay(t *testing.T) {
	t.Parallel()
	i := issuer.Start(t)
	for says, edit := range map[string]claims{
		"":                  nil,
		"unknown authority": nil,
		"did not match":     {"issuer": i.URL},
		"no https:// URL":   {"jwks_uri": "file:///keys"},
		"too large":         {"padding": strings.Repeat("x", largestReply)},
		"no list of keys":   {"jwks_uri": i.URL + "/.well-known/openid-configuration"},
	} {
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			document := claims{"issuer": "https://" + r.Host, "jwks_uri": i.URL + "/keys"}
			for key, value := range edit {
				document[key] = value
			}
			_ = json.NewEncoder(w).Encode(document)
		}))
		t.Cleanup(server.Close)
		provider := oidcOf(server.URL)
		if says != "unknown authority" {
			provider.CAFile = filepath.Join(t.TempDir(), "ca.pem")
			if err := os.WriteFile(provider.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		gate, token := gateOf(t, config.Auth{OIDC: []config.OIDC{provider}}), i.Token("alice", claims{"iss": server.URL})
		if says == "" {
			admitted(t, gate, token, alice)
		} else {
			refused(t, gate, token, problem.IdentityUnavailable, says)
		}
	}
}
