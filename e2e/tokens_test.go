package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func tokenIDs(c apitest.Client) []string {
	return wire.Each(apitest.All[wire.Token](c, "/tokens?limit=1"), func(t wire.Token) string { return t.ID })
}

func TestARevocationHoldsOnEveryReplicaAtOnce(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	peer := s.Replica()
	token, other := mintToken(s.Requester, object{"name": "laptop\x1b[2J"}), mintToken(s.Requester, nil)
	for _, replica := range []*apitest.Service{s, peer} {
		apitest.Equal(t, "subject", whoAmI(bearing(t, replica, token.Token)).Subject, "rita")
	}
	apitest.Equal(t, "hers", tokenIDs(peer.Requester), []string{other.ID, token.ID})
	apitest.Equal(t, "the events that a token sees of them", bearing(t, s, other.Token).History("type=token.*"), nil)
	apitest.Equal(t, "those that a token manages", tokenIDs(bearing(t, s, other.Token)), nil)
	bearing(t, s, other.Token).Delete("/tokens/"+token.ID).Problem(404, "token-not-found")
	s.Requester.Delete("/tokens/"+token.Token).Problem(404, "token-not-found", "by its id")
	shown := s.Admin.Get("/tokens").Body + s.Admin.Get("/tokens?format=text").Body

	s.Requester.Delete("/tokens/" + token.ID).Want(200)
	bearing(t, s, other.Token).Delete("/tokens/" + other.ID).Want(200)
	for _, replica := range []*apitest.Service{peer, s} {
		bearing(t, replica, token.Token).Get("/me").Problem(401, "unauthenticated", "revoked")
		bearing(t, replica, other.Token).Get("/me").Problem(401, "unauthenticated", "revoked")
	}
	s.Requester.Delete("/tokens/"+token.ID).Problem(404, "token-not-found")

	types := wire.Each(s.Requester.History("after=0&type=token.*"), func(e wire.Event) string { return e.Type })
	apitest.Equal(t, "events", types, []string{"token.created", "token.created", "token.revoked", "token.revoked"})
	apitest.Equal(t, "events that others see", s.Approver.History("type=token.*"), nil)
	apitest.Lacks(t, shown+s.Admin.Get("/history").Body+s.Log()+peer.Log(), token.Token, other.Token, "\x1b")

	brief := bearing(t, peer, mintToken(s.Viewer, object{"expires_in": "1ms"}).Token)
	testenv.Eventually(t, "the token's expiry", func() bool { return brief.Get("/me").Status == 401 })
}

func TestAServicesNameOnATokenEndsNoChangeThatItsMinterCouldNot(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Config: `auth: {grants: [{to: ["service:deploy", ` + apitest.Scoped + `], role: requester}]}`})
	deploy := func(minter apitest.Client) apitest.Client {
		return bearing(t, s, mintToken(minter, `{"subject": "service:deploy"}`).Token)
	}
	theirs, namesake := deploy(s.Admin).Post(fromPipeline, manifestOf("invoices", 1)).Change(202), deploy(s.Scoped)
	namesake.Post(apitest.Path(theirs)+"/cancel", nil).Problem(403, "forbidden")
	namesake.Post(fromPipeline, "topics: []").Want(200)
	apitest.Equal(t, "their change", s.Viewer.Get(apitest.Path(theirs)).Change(200).State, "pending")

	hers := namesake.Request(create("receipts")).Change(202)
	deploy(s.Admin).Post(apitest.Path(hers)+"/cancel", nil).Want(200)
	apitest.Equal(t, "whose token cancelled it", *s.Viewer.History("type=change.cancelled")[0].MintedBy, apitest.Admin)
}

func TestAMintedTokenNeverOutranksItsMinter(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Config: `auth: {grants: [{to: ["service:deploy"], role: admin}]}`})
	for _, request := range []string{`{"subject": "service:deploy"}`, `{"subject": "service:ci", "grants": [{"role": "admin"}]}`} {
		ci := bearing(t, s, mintToken(s.Scoped, request).Token)
		apitest.Equal(t, "minter", *ci.Request(create("payments.new")).Change(202).MintedBy, apitest.Scoped)
		ci.Request(create("orders.new")).Problem(403, "forbidden")
		ci.Get(topics+"/orders.created").Problem(404, "topic-not-found")
		ci.Get("/webhooks").Problem(403, "forbidden")
		ci.With("On-Behalf-Of", "alice").Get("/me").Problem(403, "forbidden")
	}
	reader := bearing(t, s, mintToken(s.Admin, `{"grants": [{"role": "viewer", "topics": ["payments.*"]}]}`).Token)
	apitest.Equal(t, "shown", whoAmI(reader).Grants, []wire.Grant{{Role: "viewer", Clusters: []string{"*"}, Topics: []string{"payments.*"}}})
	reader.Request(create("payments.new")).Problem(403, "forbidden")
	apitest.Equal(t, "topics", names(reader.Topics("").Items), names(s.Scoped.Topics("").Items))
	apitest.Equal(t, "changes", len(reader.Changes("")), 2)
	s.Admin.Request(create("orders.new")).Change(202)
	apitest.Equal(t, "changes, with one outside", len(reader.Changes("")), 2)

	s.Requester.Post("/tokens", `{"grants": [{"role": "approver"}]}`).Problem(403, "forbidden", "no more rights")
	s.Admin.Post("/tokens", `{"grants": [{"role": "delegate"}]}`).Problem(403, "forbidden", "no more rights")
	s.Approver.Post("/tokens", `{"subject": "service:ci"}`).Problem(403, "forbidden", "by an admin")
	s.Admin.Post("/tokens", `{"subject": "bob"}`).Problem(403, "forbidden", "for yourself")
	s.Admin.Post("/tokens", `{"subject": "service:Topicgate"}`).Problem(403, "forbidden", "own name")
}

func TestWhoeverAsksInAServicesNameIsShown(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Config: `auth: {grants: [{to: ["service:deploy"], role: requester}]}`})
	asked := bearing(t, s, mintToken(s.Scoped, `{"subject": "service:deploy"}`).Token).Request(create("payments.new")).Change(202)
	apitest.Contains(t, s.Approver.Get(apitest.Path(asked)+"?format=text").Body, "by service:deploy with a token minted by paula")
	s.Approver.Approve(asked).Want(200)
	minters := wire.Each(s.Viewer.History("change_id="+*asked.ID), func(e wire.Event) *string { return e.MintedBy })
	apitest.Equal(t, "the minter in each event", minters, slices.Repeat([]*string{new(apitest.Scoped)}, 4))
}

func TestARevocationNamesTheMinterBehindIt(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	token := mintToken(s.Admin, `{"subject": "service:deploy", "grants": [{"role": "viewer"}]}`)
	bearing(t, s, token.Token).Delete("/tokens/" + token.ID).Want(200)
	event := s.Admin.History("type=token.revoked")[0]
	apitest.Equal(t, "actor and minter", []string{*event.Actor, *event.MintedBy}, []string{"service:deploy", apitest.Admin})
}

func TestATokensPatternsAreBounded(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	s.Requester.Request(create(strings.Repeat("a", 249))).Want(202)
	grants := []object{{"role": "viewer", "topics": slices.Repeat([]string{strings.Repeat("*a", 125)}, 8)}}
	largest := bearing(t, s, mintToken(s.Viewer, object{"grants": grants}).Token)
	apitest.Equal(t, "what it sees", []int{len(largest.Changes("")), len(largest.History("")), len(largest.Topics("").Items)}, []int{1, 1, 0})
	s.Viewer.Post("/tokens", object{"grants": append(grants, object{"role": "viewer", "clusters": []string{"*"}})}).Problem(422, "invalid-request", "2,000 bytes")
}

func TestAMintedTokenLosesWhatItsMinterLoses(t *testing.T) {
	const grants = `grants: [{to: ["group:ops"], role: admin}]`
	s, _, _ := onSimulated(t, apitest.Options{Config: `auth: {tokens: [{subject: olga, token: token-for-tests-olga, groups: [ops]}], ` + grants + "}"})
	tokens := []wire.Token{mintToken(s.As("olga"), nil), mintToken(s.As("olga"), `{"subject": "service:ci", "grants": [{"role": "viewer"}]}`)}
	for config, status := range map[string]int{
		s.Options.Config: 200,
		`auth: {tokens: [{subject: olga, token: rotated, groups: [ops]}], ` + grants + "}": 200,
		`auth: {tokens: [{subject: olga, token: token-for-tests-olga}], ` + grants + "}":   404,
		`auth: {` + grants + "}": 401,
	} {
		options := s.Options
		options.Config = config
		later := apitest.Start(t, options)
		for _, token := range tokens {
			bearing(t, later, token.Token).Get(apitest.Main).Want(status)
		}
		later.Stop()
	}
}

func TestBadRequestsForTokens(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	for body, says := range map[string]string{
		`{"expires_in": "2y"}`:                                "at most 366d",
		`{"expires_in": "0s"}`:                                "at most 366d",
		`{"name": "` + strings.Repeat("x", 201) + `"}`:        "too long",
		`{"subject": "service:"}`:                             "plain text",
		`{"subject": "service:a\nb"}`:                         "plain text",
		`{"grants": []}`:                                      "leave it out",
		`{"grants": [{"role": "veiwer"}]}`:                    `"viewer"`,
		`{"grants": [{"role": "viewer", "topics": []}]}`:      "1 to 50",
		`{"grants": [{"role": "viewer", "topics": ["a|b"]}]}`: "globs",
	} {
		s.Admin.Post("/tokens", body).Problem(422, "invalid-request", says)
	}
	s.Admin.Post("/tokens", `{"name": "a\u0000"}`).Want(400)
	apitest.Equal(t, "tokens", tokenIDs(s.Admin), nil)
}
