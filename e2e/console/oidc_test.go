package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/issuer"
)

func withProvider(t *testing.T) (rig, *issuer.Issuer, string) {
	provider := issuer.Start(t)
	r := start(t, apitest.Options{Config: fmt.Sprintf(`
auth:
  oidc: [{issuer: %q, audience: topicgate, client_id: web, client_secret: hunter2, subject_claim: email}]
  people: {rita: [rita@example.com]}
  grants: [{to: ["group:leads"], role: approver}]`, provider.URL)})
	return r, provider, "Sign in with " + strings.TrimPrefix(provider.URL, "http://")
}

func TestAProviderNamesThePersonAsTheAPIDoes(t *testing.T) {
	r, provider, button := withProvider(t)
	_, path := r.ask(create("a"))

	provider.Present(issuer.Claims{"sub": "1"}, issuer.Claims{"sub": "1", "email": "lee@example.com", "groups": []string{"leads"}})
	lee := apitest.NewBrowser(t, r.URL)
	page := lee.Open(path).Follow(button).Want(200, "Approve and apply")
	apitest.Equal(t, "who is signed in", apitest.Words(page.Find(".who span")), "lee@example.com")

	provider.Present(issuer.Claims{"sub": "2", "email": "Rita@example.com", "groups": []string{"leads"}}, nil)
	apitest.NewBrowser(t, r.URL).Open(path).Follow(button).Want(200, "nobody approves their own")

	options := r.Options
	options.Config = ""
	apitest.Equal(t, "signed in once the provider has left the config", isSignedIn(lee.At(apitest.Start(t, options).URL)), false)
	apitest.Lacks(t, r.Log(), "hunter2")
}

func TestAProvidersAnswerIsChecked(t *testing.T) {
	r, provider, button := withProvider(t)
	for _, c := range []struct {
		idToken, userinfo issuer.Claims
		says              string
	}{
		{issuer.Claims{"nonce": "another"}, nil, "another sign-in"},
		{issuer.Claims{"nonce": nil}, nil, "another sign-in"},
		{issuer.Claims{"azp": "another"}, nil, "another sign-in"},
		{issuer.Claims{"aud": "topicgate"}, nil, `not for "web"`},
		{issuer.Claims{"iss": "https://other.invalid"}, nil, "not one that this service trusts"},
		{issuer.Claims{"exp": 1}, nil, "expired"},
		{issuer.Claims{}, issuer.Claims{"sub": "2", "email": "lee@example.com"}, "someone else"},
		{issuer.Claims{}, issuer.Claims{"sub": "1", "email": "lee@example.com", "email_verified": false}, "not verified"},
		{issuer.Claims{}, issuer.Claims{"sub": "1"}, `claim "email"`},
	} {
		c.idToken["sub"] = "1"
		provider.Present(c.idToken, c.userinfo)
		b := apitest.NewBrowser(t, r.URL)
		b.Open("/ui/").Follow(button).Want(401, c.says)
		apitest.Equal(t, "signed in with "+c.says, isSignedIn(b), false)
	}
	provider.Present(issuer.Claims{"sub": "1", "email": "lee@example.com"}, nil)
	provider.Fail("/userinfo", http.StatusForbidden)
	apitest.NewBrowser(t, r.URL).Open("/ui/").Follow(button).Want(200, "have no role")
	provider.Fail("/userinfo", http.StatusBadGateway) // it may hold the groups
	apitest.NewBrowser(t, r.URL).Open("/ui/").Follow(button).Want(503, "not answering")
	provider.Fail("/token", http.StatusBadGateway)
	apitest.NewBrowser(t, r.URL).Open("/ui/").Follow(button).Want(503, "not answering", "Token")
}

func TestOnlyTheBrowserThatBeganASignInCanFinishIt(t *testing.T) {
	r, provider, button := withProvider(t)
	provider.Present(issuer.Claims{"sub": "1", "email": "lee@example.com", "groups": []string{}}, nil)
	b := apitest.NewBrowser(t, r.URL)
	begin := func(next string) (callback string) {
		link := b.Open(next).Want(200, button).Find("a.main").AttrOr("href", "")
		atProvider := b.Send(http.MethodGet, link, nil).Want(303).Header.Get("Location")
		return b.Send(http.MethodGet, atProvider, nil).Want(302).Header.Get("Location")
	}
	first, second, third := begin("/ui/teams"), begin("/ui/history"), begin("/ui/")

	apitest.NewBrowser(t, r.URL).Open(first).Want(401, "not begun in this browser")
	b.Open(third+"&iss="+url.QueryEscape("https://other.invalid")).Want(401, "another provider")
	apitest.Equal(t, "the first tab", b.Open(first).URL.Path, "/ui/teams")
	apitest.Equal(t, "the second tab", b.Open(second).URL.Path, "/ui/history")
	b.Open(first).Want(401, "not begun in this browser")
}
