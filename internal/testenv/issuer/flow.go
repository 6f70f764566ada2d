package issuer

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"
)

// codeFlow signs in one person without asking, and insists on PKCE. It can give answers that a sound provider never would.
type codeFlow struct {
	key               jose.JSONWebKey
	idToken, userinfo Claims
	asked             map[string]url.Values // by code
}

// Present says whom the code flow signs in from now on: changes to a standard ID token, and all of userinfo.
func (i *Issuer) Present(idToken, userinfo Claims) {
	key := i.Key(OIDC)
	i.mu.Lock()
	defer i.mu.Unlock()
	i.flow = codeFlow{key: key, idToken: idToken, userinfo: userinfo, asked: map[string]url.Values{}}
}

func (f *codeFlow) serve(i *Issuer, w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	answer := f.userinfo
	switch r.URL.Path {
	case "/authorize":
		code, asked := rand.Text(), r.URL.Query()
		f.asked[code] = asked
		back := url.Values{"code": {code}, "state": {asked.Get("state")}}
		http.Redirect(w, r, asked.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
		return
	case "/token":
		asked := f.asked[r.FormValue("code")]
		delete(f.asked, r.FormValue("code"))
		if asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
			w.WriteHeader(http.StatusBadRequest)
			answer = Claims{"error": "invalid_grant"}
			break
		}
		standard := Claims{"iss": i.URL, "aud": asked.Get("client_id"), "nonce": asked.Get("nonce")}
		answer = Claims{"access_token": rand.Text(), "token_type": "Bearer", "id_token": Sign(i.t, f.key, "JWT", standard, f.idToken)}
	}
	_ = json.NewEncoder(w).Encode(answer)
}
