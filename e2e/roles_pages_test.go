package e2e

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// A page's rule is as a route's, in the order of pageCallers. A browser cannot act for another, so "delegated" is missing.
// "in" is being sent to sign in, and "200-" is a page that lacks the rule's phrase.
const (
	pageCallers = "anonymous ungranted delegate break-glass other viewer requester approver admin minted member lead other-lead"

	pageForAnyone   = "200 200  200  200  200  200 200 200 200 200 200 200 200"
	pageForCallers  = "in  200  200  200  200  200 200 200 200 200 200 200 200"
	pageForCluster  = "in  404  404  404  200  200 200 200 200 200 200 200 200"
	pageForViewers  = "in  404  404  404  404  200 200 200 200 200 200 200 404"
	pageListsInside = "in  404  404  404  200- 200 200 200 200 200 200 200 200-"
	pageListsAcross = "in  200- 200- 200- 200- 200 200 200 200 200 200 200 200-"
	formForCreators = "in  404  404  404  403  403 200 200 200 200 200 200 403"
	formForOwners   = "in  404  404  404  404  403 200 200 200 200 200 200 404"
	formForCluster  = "in  404  404  404  403  403 200 200 200 200 403 403 403"
	nobodySignsIn   = "401 401  401  401  401  401 401 401 401 401 401 401 401"
)

type pageRule struct{ statuses, query, phrase string }

// pageRules has every route of the console. {id} is another person's change: pending, or as its form needs it.
// A form is asked for its plan. Its POST names another plan, so that whoever may file gets 409, and nothing is filed.
var pageRules = withPosts(map[string]pageRule{
	"GET /ui/static/{file}":  {statuses: pageForAnyone},
	"GET /ui/login":          {statuses: pageForAnyone},
	"POST /ui/login":         {statuses: nobodySignsIn},
	"GET /ui/login/link":     {statuses: nobodySignsIn},
	"GET /ui/login/start":    {statuses: nobodySignsIn},
	"GET /ui/login/callback": {statuses: nobodySignsIn},
	"POST /ui/logout":        {statuses: strings.ReplaceAll(pageForAnyone, "200", "in")},
	"GET /ui/*":              {statuses: strings.ReplaceAll(pageForCallers, "200", "404")},

	"GET /ui":               {statuses: pageForCallers},
	"GET /ui/":              {"in 200- 200- 200- 200- 200- 200- 200 200 200- 200- 200 200-", "", "Waiting for you asked: create"},
	"GET /ui/changes":       {pageListsAcross, "", "asked: create"},
	"GET /ui/changes/{id}":  {statuses: pageForViewers},
	"POST /ui/changes/{id}": {statuses: "in 404 404 404 404 403 403 303 303 403 403 303 404"},
	"GET /ui/history":       {pageListsAcross, "", "asked: create"},
	"GET /ui/history.csv":   {pageListsAcross, "", "asked: create"},
	"GET /ui/teams":         {pageListsAcross, "", "owners"},
	"GET /ui/clusters":      {statuses: "in 200 200 200 303 303 303 303 303 303 303 303 303"},

	"GET /ui/clusters/{cluster}":                {statuses: pageForCluster},
	"GET /ui/clusters/{cluster}/findings":       {pageListsInside, "", "etl-status"},
	"GET /ui/clusters/{cluster}/topics":         {pageListsInside, "", "unused"},
	"GET /ui/clusters/{cluster}/groups":         {pageListsInside, "", "billing"},
	"GET /ui/clusters/{cluster}/connectors":     {pageListsInside, "", "cdc"},
	"GET /ui/clusters/{cluster}/topics/{topic}": {statuses: pageForViewers},
	"GET /ui/clusters/{cluster}/groups/{group}": {statuses: pageForViewers},

	"GET /ui/changes/{id}/undo":                        {formForOwners, "preview", ""},
	"GET /ui/changes/{id}/again":                       {formForOwners, "preview", ""},
	"GET /ui/clusters/{cluster}/new-topic":             {formForCreators, "preview&name=new", ""},
	"GET /ui/clusters/{cluster}/topics/{topic}/edit":   {formForOwners, "preview&owner=x", ""},
	"GET /ui/clusters/{cluster}/topics/{topic}/delete": {formForOwners, "preview", ""},
	"GET /ui/clusters/{cluster}/topics/{topic}/grant":  {formForCreators, "preview&consumer=User:shop&group=billing", ""},
	"GET /ui/clusters/{cluster}/reset":                 {formForOwners, "preview&group=billing&topic=orders.created&to=latest", ""},
	"GET /ui/clusters/{cluster}/drain":                 {strings.ReplaceAll(formForCluster, "200", "422"), "preview&brokers=1", ""},
	"GET /ui/clusters/{cluster}/rebalance":             {formForCluster, "preview", ""},
	"GET /ui/clusters/{cluster}/request":               {formForCreators, "preview&operations=" + url.QueryEscape(`[{"op":"create","topic":"new"}]`), ""},
})

// withPosts gives the POST of each form the rule of its preview.
func withPosts(rules map[string]pageRule) map[string]pageRule {
	for route, rule := range maps.Clone(rules) {
		if strings.HasPrefix(rule.query, "preview") {
			rule.statuses = strings.ReplaceAll(rule.statuses, "200", "409")
			rules[strings.Replace(route, "GET", "POST", 1)] = rule
		}
	}
	return rules
}

func checkPageRules(t *testing.T, s *apitest.Service, minted string, ask func() wire.Change) {
	browsers := []*apitest.Browser{apitest.NewBrowser(t, s.URL)}
	for _, name := range []string{"ungranted", "bare", "glass", apitest.Scoped, apitest.Viewer, apitest.Requester, apitest.Approver, apitest.Admin} {
		browsers = append(browsers, s.SignIn(apitest.Token(name)))
	}
	browsers = append(browsers, s.SignIn(minted))
	for _, name := range []string{"member", "lead", "other-lead"} {
		browsers = append(browsers, s.SignIn(apitest.Token(name)))
	}
	done := s.Apply(set("unused", "segment.ms", "1h"))
	dropped := s.Requester.Request(set("unused", "segment.ms", "2h")).Change(202)
	s.Requester.Post(apitest.Path(dropped)+"/cancel", nil).Change(200)
	pending := ask()

	order := slices.Sorted(maps.Keys(pageRules))
	order = append(slices.DeleteFunc(order, func(route string) bool { return route == "POST /ui/logout" }), "POST /ui/logout")
	for _, route := range order {
		method, path, _ := strings.Cut(route, " ")
		rule, got := pageRules[route], []string{}
		for _, browser := range browsers {
			id, form := *pending.ID, url.Values{"decision": {"approve"}, "digest": {pending.Digest}}
			if strings.HasSuffix(route, "/undo") {
				id = *done.ID
			} else if strings.HasSuffix(route, "/again") {
				id = *dropped.ID
			}
			if strings.HasPrefix(rule.query, "preview") {
				form.Set("digest", "sha256:another")
			}
			fill := strings.NewReplacer("{cluster}", "main", "{topic}", "unused", "{group}", "billing", "{id}", id, "{file}", "console.js", "*", "none")
			page := browser.Send(method, fill.Replace(path)+"?once=1&"+rule.query, form)
			got = append(got, pageStatus(page, rule.phrase))
			if route == "POST /ui/changes/{id}" && got[len(got)-1] == "303" {
				pending = ask()
			}
		}
		if !slices.Equal(got, strings.Fields(rule.statuses)) {
			t.Errorf("%s\n for: %s\n got: %s\nwant: %s", route, pageCallers, got, strings.Fields(rule.statuses))
		}
	}
}

func pageStatus(page *apitest.Page, phrase string) string {
	switch {
	case strings.HasPrefix(page.Header.Get("Location"), "/ui/login"):
		return "in"
	case page.Status == http.StatusOK && !strings.Contains(strings.ReplaceAll(apitest.Words(page.Selection), "See all ", ""), phrase):
		return "200-"
	}
	return strconv.Itoa(page.Status)
}
