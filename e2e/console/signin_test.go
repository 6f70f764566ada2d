package console

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func isSignedIn(b *apitest.Browser) bool { return b.Open("/ui/").URL.Path == "/ui/" }

// copyOf is another browser with the same cookie, as someone would have who had kept it.
func copyOf(t *testing.T, b *apitest.Browser, base string) *apitest.Browser {
	address, _ := url.Parse(base + "/ui/")
	other := apitest.NewBrowser(t, base)
	other.Jar.SetCookies(address, b.Jar.Cookies(address))
	return other
}

func TestALinkOpenedSignedOutLeadsBackToItsPage(t *testing.T) {
	r := start(t, apitest.Options{})
	filed, path := r.ask(create("a"))
	apitest.Equal(t, "the change's link", *filed.Link, r.URL+path)
	for _, link := range []string{*filed.Link, *filed.URL} {
		login := apitest.NewBrowser(t, r.URL).Open(link).Want(200, "Sign in")
		apitest.Equal(t, "the token's field", login.Find("[name=token]").AttrOr("type", ""), "password")
		refused := login.Press("Sign in", "token", "not-the-token").Want(401, "The token is not valid")
		apitest.Lacks(t, refused.HTML, "not-the-token")
		page := refused.Press("Sign in", "token", " "+apitest.Token(apitest.Approver)+"\n").Want(200, "Approve and apply")
		apitest.Equal(t, "the page after signing in", page.URL.Path, path)
	}
	apitest.Lacks(t, r.Log(), "not-the-token", apitest.Token(apitest.Approver))
	apitest.Equal(t, "where a browser at / lands", r.requester.Open("/").URL.Path, "/ui/")
	apitest.Equal(t, "where curl at / is sent", r.Admin.AtRoot().Get("/").Want(302).Header.Get("Location"), "docs")
}

func TestTheReturnAddressStaysInTheConsole(t *testing.T) {
	r := start(t, apitest.Options{})
	after := func(next string) string {
		form := url.Values{"token": {apitest.Token(apitest.Viewer)}, "next": {next}}
		return apitest.NewBrowser(t, r.URL).Send(http.MethodPost, "/ui/login", form).Want(303).Header.Get("Location")
	}
	for _, next := range []string{
		"", "https://other.invalid/ui/", "//other.invalid/ui/", `/\other.invalid`, "///other.invalid", "javascript:alert(1)", "ui/x",
		"/ui/../../other", "/ui/%2e%2e/%2e%2e//other.invalid", "/ui//other.invalid", "/\t/other.invalid", "/uix", "/api/v1/me", "/ui/login/link?code=x",
	} {
		apitest.Equal(t, "after "+next, after(next), "/ui/")
	}
	apitest.Equal(t, "backslashes", after(`/ui/..\..\x`), "/ui/..%5C..%5Cx")
	for _, next := range []string{cluster + "/topics?q=a+b&sort=-size", cluster + "/groups/a%2Fb", cluster + "/groups/a%2F%2Fb"} {
		apitest.Equal(t, "a page of ours", after(next), next)
	}
}

func TestASignInHoldsOnEveryReplicaUntilItIsEnded(t *testing.T) {
	r := start(t, apitest.Options{})
	peer := r.Replica()
	kept := copyOf(t, r.approver, r.URL).At(peer.URL)
	apitest.Equal(t, "signed in at the peer", isSignedIn(kept), true)
	r.approver.Open("/ui/").Press("Sign out").Want(200, "You are signed out")
	apitest.Equal(t, "after signing out at the first", isSignedIn(kept), false)

	replaced := copyOf(t, r.requester, r.URL)
	r.requester.Open("/ui/login").Press("Sign in", "token", apitest.Token(apitest.Viewer)).Want(200)
	apitest.Equal(t, "a sign-in that another has replaced", isSignedIn(replaced), false)
}

func TestASignInEndsWithItsToken(t *testing.T) {
	r := start(t, apitest.Options{Config: "auth: {tokens: [{subject: leaver, token: token-for-tests-leaver}]}"})
	token := apitest.Decode[wire.Token](r.Admin.Post("/tokens", nil), 201)
	minted, leaver := r.SignIn(token.Token), r.SignIn(apitest.Token("leaver"))
	filed, path := r.ask(create("a"))
	page := minted.Open(path).Want(200, "You cannot approve this", "minted token")
	apitest.Lacks(t, page.Words(), "Approve and apply")
	minted.Send(http.MethodPost, path, url.Values{"decision": {"approve"}, "digest": {filed.Digest}}).Want(403, "minted token")

	r.Admin.Delete("/tokens/" + token.ID).Want(200)
	page.Press("Reject this change", "reject_reason", "no").Want(200, "nothing was done")
	apitest.Equal(t, "the change", r.read(page).State, "pending")

	options := r.Options
	options.Config = ""
	apitest.Equal(t, "with the token in the config", isSignedIn(leaver), true)
	apitest.Equal(t, "without it", isSignedIn(leaver.At(apitest.Start(t, options).URL)), false)
}

func TestASignInExpiresAndTheDatabaseHoldsNoSecret(t *testing.T) {
	r := start(t, apitest.Options{Config: "sign_in_lifetime: 2h"})
	db, err := pgx.Connect(t.Context(), r.Options.Database)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())
	query := func(sql string) (text string) {
		if err := db.QueryRow(t.Context(), sql).Scan(&text); err != nil {
			t.Fatal(err)
		}
		return text
	}
	address, _ := url.Parse(r.URL + "/ui/")
	stored := query(`SELECT string_agg(encode(hash || credential, 'escape'), '') FROM sign_ins`)
	apitest.Lacks(t, stored, r.approver.Jar.Cookies(address)[0].Value, apitest.Approver)
	apitest.Equal(t, "hours left", query(`SELECT round(extract(epoch FROM max(expires_at) - now()) / 3600)::text FROM sign_ins`), "2")

	query(`WITH aged AS (UPDATE sign_ins SET expires_at = expires_at - interval '2 hours') SELECT ''`)
	apitest.Equal(t, "signed in after that", isSignedIn(r.approver), false)
	r.SignIn(apitest.Token(apitest.Viewer))
	apitest.Equal(t, "rows after the next sign-in", query(`SELECT count(*)::text FROM sign_ins`), "1")
}

func TestTheAPITakesNoCookieAndTheConsoleNoToken(t *testing.T) {
	r := start(t, apitest.Options{})
	address, _ := url.Parse(r.URL + "/ui/")
	cookie := r.approver.Jar.Cookies(address)[0]
	apitest.NewClient(t, r.URL, "").With("Cookie", cookie.String()).Get("/me").Problem(401, "unauthenticated")
	apitest.NewClient(t, r.URL, cookie.Value).Get("/me").Problem(401, "unauthenticated")
	r.Admin.AtRoot().Get("/ui/").Want(303)
	apitest.NewBrowser(t, r.URL).Open("/ui/login/link?code=" + cookie.Value).Want(401)
}

func TestCookiesFollowThePublicAddress(t *testing.T) {
	r := start(t, apitest.Options{})
	for config, want := range map[string]struct{ under, cookie string }{
		"":                                     {"", "topicgate_sign_in; Path=/ui; Max-Age=28800; HttpOnly; SameSite=Lax"},
		"public_url: https://tg.invalid":       {"", "__Host-topicgate_sign_in; Path=/; Max-Age=28800; HttpOnly; Secure; SameSite=Lax"},
		"public_url: https://tg.invalid/kafka": {"/kafka", "topicgate_sign_in; Path=/kafka/ui; Max-Age=28800; HttpOnly; Secure; SameSite=Lax"},
	} {
		options := r.Options
		options.Config = config
		b := apitest.NewBrowser(t, apitest.Start(t, options).URL)
		entered := b.Send(http.MethodPost, want.under+"/ui/login", url.Values{"token": {apitest.Token(apitest.Admin)}}).Want(303)
		pair, attributes, _ := strings.Cut(entered.Header.Get("Set-Cookie"), ";")
		name, _, _ := strings.Cut(pair, "=")
		apitest.Equal(t, "the cookie with "+config, name+";"+attributes, want.cookie)

		b.Header.Set("Cookie", pair)
		for _, kept := range []string{want.under, ""} { // a proxy may take the path off
			page := b.Open(kept + cluster + "/topics/orders.created").Want(200)
			for _, link := range page.Find(`[href^="/"], [src], [action]`).EachIter() {
				if to := link.AttrOr("href", link.AttrOr("src", link.AttrOr("action", ""))); !strings.HasPrefix(to, want.under+"/ui/") {
					t.Errorf("with %s a page leads to %s", config, to)
				}
			}
			sorted := b.Open(kept+cluster+"/topics").Find("thead a").Last().AttrOr("href", "")
			apitest.Equal(t, "a link to the page itself", sorted, want.under+cluster+"/topics?sort=-size")
		}
	}
}

func TestTheConsoleCanBeTurnedOff(t *testing.T) {
	r := start(t, apitest.Options{})
	options := r.Options
	options.Config = "console: false"
	off := apitest.Start(t, options)
	filed := off.Requester.Request(create("a")).Change(202)
	apitest.Equal(t, "the link", filed.Link, nil)
	b := r.approver.At(off.URL)
	b.Open("/ui/").Want(404)
	b.Open(*filed.URL).Want(401)
	apitest.Equal(t, "where / leads", b.Open("/").URL.Path, "/docs")
}

func TestASignInSurvivesAnOutageOfTheDatabase(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a service")
	}
	database, proxy := testenv.ProxiedDatabase(t)
	r := start(t, apitest.Options{Database: database})
	inbox := r.requester.Open("/ui/")
	proxy.Cut()
	away := r.approver.Open(cluster).Want(503, "The database cannot be reached")
	inbox.Press("Sign out").Want(503, "This browser is signed out")
	proxy.Restore()
	testenv.Eventually(t, "the page to be back", func() bool { return away.Follow("Try again").Status == 200 })
	apitest.Equal(t, "signed in", isSignedIn(r.approver), true)
	apitest.Equal(t, "signed in after signing out meanwhile", isSignedIn(r.requester), false)
}

func TestSlackLinksToTheChangesPage(t *testing.T) {
	messages := make(chan string, 1)
	slack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		messages <- string(body)
	}))
	t.Cleanup(slack.Close)
	r := start(t, apitest.Options{Config: "webhooks: [{name: chat, format: slack, types: [change.requested], url: '" + slack.URL + "'}]"})
	_, path := r.ask(create("a"))
	testenv.Eventually(t, "the message", func() bool { return len(messages) > 0 })
	apitest.Contains(t, <-messages, r.URL+path+"|Open")
}
