package secured

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

// issuer is an OAuth token endpoint. A token has the scopes that were asked for.
type issuer struct {
	url     string
	issued  atomic.Int32
	subject atomic.Value
}

func startIssuer(t *testing.T, life time.Duration) *issuer {
	i := &issuer{}
	i.subject.Store("admin")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if id, secret, _ := r.BasicAuth(); id != "topicgate" || secret != password || r.PostFormValue("grant_type") != "client_credentials" {
			w.WriteHeader(http.StatusUnauthorized)
			_ = json.NewEncoder(w).Encode(object{"error": "invalid_client", "error_description": secret + r.PostFormValue("client_secret")})
			return
		}
		i.issued.Add(1)
		claims := fmt.Sprintf(`{"sub":%q,"scope":%q,"exp":%d}`, i.subject.Load(), r.PostFormValue("scope"), time.Now().Add(life).Unix()+1)
		encode := base64.RawURLEncoding.EncodeToString
		token := encode([]byte(`{"alg":"none"}`)) + "." + encode([]byte(claims)) + "."
		_ = json.NewEncoder(w).Encode(object{"access_token": token, "token_type": "Bearer", "expires_in": int(life.Seconds())})
	}))
	t.Cleanup(server.Close)
	i.url = server.URL
	return i
}

func (i *issuer) keys(secret, scope string) string {
	return fmt.Sprintf("sasl: {mechanism: oauthbearer, token_url: %q, client_id: topicgate, client_secret: %s, scopes: [%s], extensions: {logicalCluster: one}}\n", i.url, secret, scope)
}
