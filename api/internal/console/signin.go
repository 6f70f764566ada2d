package console

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const (
	// attemptCookie is followed by the attempt's state, so that two tabs can sign in at once.
	attemptCookie   = "topicgate_attempt_"
	attemptLifetime = 15 * time.Minute
	// longestReturn keeps that cookie within the 4,096 bytes that a browser stores.
	longestReturn = 2000
)

func (v *visit) whoIsSignedIn() (access.Caller, error) {
	secret := v.cookieValue(signInCookie)
	if secret == "" {
		return access.Caller{}, problem.Unauthenticated.New("nobody is signed in")
	}
	return v.signIns.Caller(v.r.Context(), secret)
}

type loginPage struct {
	Next      string
	Providers []link
	Notice    string
	Fault     string
}

func showLogin(v *visit) error { return v.askToSignIn(v.query.Get("next"), nil) }

// askToSignIn also shows why an attempt has failed, if one has.
func (v *visit) askToSignIn(next string, failure error) error {
	content := loginPage{Next: v.ownAddress(next)}
	for _, provider := range v.signIns.Providers() {
		query := url.Values{"provider": {provider.Key}, "next": {content.Next}}
		content.Providers = append(content.Providers, link{Text: provider.Host, To: withQuery(v.path("login", "start"), query)})
	}
	f := frame{Title: "Sign in"}
	switch {
	case failure != nil:
		p, _ := v.call.Explain(failure)
		content.Fault = p.Detail
		f.Status = p.Status
	case v.query.Has("unsent"):
		content.Notice = "Your sign-in had ended, so nothing was done. Sign in, and send the form again."
	case v.query.Has("out"):
		content.Notice = "You are signed out."
	}
	return v.show("login", f, content)
}

// enter ends every way of signing in. A sign-in that the browser had before is ended, not just forgotten.
func (v *visit) enter(secret, next string, err error) error {
	if err == nil {
		err = v.endSignIn()
	}
	if err != nil {
		return v.askToSignIn(next, err)
	}
	v.setCookie(signInCookie, secret, v.signIns.Lifetime())
	return v.redirect(v.ownAddress(next))
}

func (v *visit) endSignIn() error {
	if secret := v.cookieValue(signInCookie); secret != "" {
		return v.signIns.End(v.r.Context(), secret)
	}
	return nil
}

func signInWithToken(v *visit) error {
	token := strings.TrimSpace(v.r.PostForm.Get("token"))
	secret, err := v.signIns.WithToken(v.r.Context(), strings.TrimPrefix(token, "Bearer "))
	return v.enter(secret, v.r.PostForm.Get("next"), err)
}

func signInWithLink(v *visit) error {
	secret, err := v.signIns.WithLink(v.r.Context(), v.query.Get("code"))
	return v.enter(secret, "", err)
}

func signOut(v *visit) error {
	v.clearCookie(signInCookie)
	if err := v.endSignIn(); err != nil {
		p, _ := v.call.Explain(err)
		return v.askToSignIn("", p.New("this browser is signed out, but the sign-in could not be ended, and lasts until it expires: %s", p.Detail).Because(err))
	}
	return v.redirect(v.path("login") + "?out")
}

// attempt is what the browser keeps while it is at the provider.
type attempt struct {
	auth.Attempt
	Next string
}

func (v *visit) callback() string { return v.publicURL() + "/ui/login/callback" }

func beginSignIn(v *visit) error {
	next := v.ownAddress(v.query.Get("next"))
	address, begun, err := v.signIns.Begin(v.r.Context(), v.query.Get("provider"), v.callback())
	if err != nil {
		return v.askToSignIn(next, err)
	}
	if len(next) > longestReturn {
		next, _, _ = strings.Cut(next, "?")
	}
	kept, _ := json.Marshal(attempt{Attempt: begun, Next: next}) // strings only
	v.setCookie(attemptCookie+begun.State, base64.RawURLEncoding.EncodeToString(kept), attemptLifetime)
	return v.redirect(address)
}

func finishSignIn(v *visit) error {
	state := v.query.Get("state")
	var begun attempt
	kept, err := base64.RawURLEncoding.DecodeString(v.cookieValue(attemptCookie + state))
	if err != nil || json.Unmarshal(kept, &begun) != nil || begun.State != state {
		return v.askToSignIn("", problem.Unauthenticated.New("this sign-in was not begun in this browser, or took too long; sign in again"))
	}
	v.clearCookie(attemptCookie + state)
	if refusal := v.query.Get("error"); refusal != "" {
		return v.askToSignIn(begun.Next, problem.Unauthenticated.New("the provider did not sign you in, and answered %s; try again, or ask its admin",
			problem.Quote(refusal)))
	}
	secret, err := v.signIns.Finish(v.r.Context(), begun.Attempt, v.query.Get("code"), v.query.Get("iss"), v.callback())
	return v.enter(secret, begun.Next, err)
}
