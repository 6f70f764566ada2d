package e2e

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/api"
	"github.com/topicgate/topicgate/internal/app/metrics"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// A rule is the status that each caller gets, in the order of roleCallers. "200-" is a list that shows them nothing.
// "other" is an admin of other topics, and "delegated" and "minted" are an admin through a portal and with a minted token.
// "member" and "lead" are of the team that owns all that the requests name, and "other-lead" is an approver of another team.
const (
	roleCallers = "anonymous ungranted delegate break-glass other viewer requester approver admin delegated minted member lead other-lead"

	forAnyone     = "200 200  200  200  200  200  200  200  200 200  200  200 200 200"
	forCallers    = "401 200  200  200  200  200  200  200  200 200  200  200 200 200"
	forCluster    = "401 404  404  404  200  200  200  200  200 200  200  200 200 200"
	forViewers    = "401 404  404  404  404  200  200  200  200 200  200  200 200 404"
	listedInside  = "401 404  404  404  200- 200  200  200  200 200  200  200 200 200-"
	listedAcross  = "401 200- 200- 200- 200- 200  200  200  200 200  200  200 200 200-"
	forCreators   = "401 404  404  404  403  403  200  200  200 200  200  200 200 403"
	forRequesters = "401 404  404  404  404  403  200  200  200 200  200  200 200 404"
	forDeciders   = "401 404  404  404  404  403  403  200  200 200  200  403 200 404"
)

const roleWorker = "group.id=w\nconfig.storage.topic=w-c\noffset.storage.topic=w-o\nstatus.storage.topic=w-s\n"

// roleOffsets is a standalone worker's file with one offset.
const roleOffsets = "\xac\xed\x00\x05sr\x00\x11java.util.HashMap\x05\x07\xda\xc1\xc3\x16\x60\xd1\x03\x00\x02F\x00\x0aloadFactorI\x00\x09thresholdxp" +
	"\x3f\x40\x00\x00\x00\x00\x00\x0cw\x08\x00\x00\x00\x10\x00\x00\x00\x01" +
	"ur\x00\x02[B\xac\xf3\x17\xf8\x06\x08\x54\xe0\x02\x00\x00xp\x00\x00\x00\x0b" + `["logs",{}]` + "uq\x00\x7e\x00\x02\x00\x00\x00\x08" + `{"at":8}` + "x"

// roleRules has every route, with a request that is in order. {id} is another person's pending change, or the admin's token.
var roleRules = map[string]struct{ statuses, query, body string }{
	"GET /":             {statuses: strings.ReplaceAll(forAnyone, "200", "302")},
	"GET /healthz":      {statuses: forAnyone},
	"GET /readyz":       {statuses: forAnyone},
	"GET /metrics":      {statuses: forAnyone},
	"GET /openapi.json": {statuses: forAnyone},
	"GET /docs":         {statuses: forAnyone},
	"GET /docs/*":       {statuses: forAnyone},

	"GET /me":                    {statuses: forCallers},
	"GET /rules":                 {statuses: forCallers},
	"GET /kinds":                 {statuses: forCallers},
	"POST /worker-configs/check": {forCallers, "", roleWorker},

	"GET /clusters":                                   {statuses: "401 200- 200- 200- 200 200 200 200 200 200 200 200 200 200"},
	"GET /clusters/{cluster}":                         {statuses: forCluster},
	"GET /clusters/{cluster}/brokers":                 {statuses: forCluster},
	"GET /clusters/{cluster}/topics":                  {statuses: listedInside},
	"GET /clusters/{cluster}/findings":                {statuses: listedInside},
	"GET /clusters/{cluster}/manifest":                {statuses: forCluster},
	"GET /clusters/{cluster}/consumer-groups":         {statuses: listedInside},
	"GET /clusters/{cluster}/connect-clusters":        {statuses: listedInside},
	"GET /clusters/{cluster}/topics/{topic}":          {statuses: forViewers},
	"GET /clusters/{cluster}/topics/{topic}/usage":    {statuses: forViewers},
	"GET /clusters/{cluster}/consumer-groups/{group}": {statuses: forViewers},
	"GET /clusters/{cluster}/topics/{topic}/access":   {statuses: forViewers},
	"GET /clusters/{cluster}/acls":                    {statuses: listedInside},
	"GET /clusters/{cluster}/grants":                  {statuses: listedInside},

	"GET /clusters/{cluster}/connect-clusters/{connect_cluster}":                                {statuses: forViewers},
	"GET /clusters/{cluster}/connect-clusters/{connect_cluster}/connectors":                     {statuses: forViewers},
	"GET /clusters/{cluster}/connect-clusters/{connect_cluster}/connectors/{connector}/offsets": {statuses: forViewers},

	"GET /backstage/entities":                                  {listedInside, "cluster=main", ""},
	"GET /backstage/kafka/consumers/{cluster}/{group}/offsets": {statuses: forViewers},

	"POST /clusters/{cluster}/changes":                  {forCreators, "dry_run", `{"operations": [{"op": "create", "topic": "new"}]}`},
	"POST /clusters/{cluster}/topics":                   {forCreators, "dry_run", `{"name": "new"}`},
	"POST /clusters/{cluster}/manifest/apply":           {forCreators, "dry_run", "topics: [{name: new}]"},
	"POST /clusters/{cluster}/worker-configs/provision": {forCreators, "dry_run", roleWorker},
	"PATCH /clusters/{cluster}/topics/{topic}":          {forRequesters, "dry_run", `{"owner": "x"}`},
	"DELETE /clusters/{cluster}/topics/{topic}":         {forRequesters, "dry_run", ""},

	"DELETE /clusters/{cluster}/topics/{topic}/source": {statuses: forRequesters},

	"POST /clusters/{cluster}/connect-clusters/{connect_cluster}/offsets/import": {forCreators, "dry_run", roleOffsets},

	"GET /changes":               {statuses: listedAcross},
	"GET /changes/{id}":          {statuses: forViewers},
	"GET /changes/{id}/wait":     {strings.ReplaceAll(forViewers, "200", "409"), "wait=1ms", ""},
	"POST /changes/{id}/approve": {"401 404 404 404 404 403 403 202 202 403 403 403 202 404", "", `{"digest": "{digest}"}`},
	"POST /changes/{id}/reject":  {statuses: forDeciders},
	"POST /changes/{id}/cancel":  {statuses: forDeciders},
	"POST /changes/{id}/abandon": {statuses: "401 404 404 404 404 403 403 403 200 200 200 403 403 404"},
	"GET /history":               {listedAcross, "type=change.*", ""},
	"GET /history/verify":        {statuses: "401 403 403 403 200 200 200 200 200 200 200 200 200 200"},

	"GET /teams":        {statuses: "401 200- 200- 200- 200- 200 200 200 200 200 200 200 200 200"},
	"GET /teams/{team}": {statuses: forViewers},
	"GET /grants":       {statuses: "401 403 403 403 403 403 403 403 200 200 200 403 403 403"},

	"GET /tokens":         {statuses: "401 200- 200- 200- 200- 200- 200- 200- 200 200 200 200- 200- 200-"},
	"POST /tokens":        {statuses: "401 403 403 403 201 201 201 201 201 403 403 201 201 201"},
	"DELETE /tokens/{id}": {statuses: "401 404 404 404 404 404 404 404 200 200 200 404 404 404"},
	"GET /webhooks":       {statuses: "401 403 403 403 403 403 403 403 200- 200- 200- 403 403 403"},
}

const roleConfig = `
teams:
  - {name: owners, members: [member], approvers: [lead], self_approve: low,
     topics: [unused, asked, new, "w-*", "orders.*", etl-status], consumer_groups: [billing], connectors: [cdc, logs],
     principals: ["User:shop"]}
  - {name: others, approvers: [other-lead], self_approve: high, topics: ["idle.*"]}
auth:
  tokens:
    - {subject: member, token: token-for-tests-member}
    - {subject: lead, token: token-for-tests-lead}
    - {subject: other-lead, token: token-for-tests-other-lead}
    - {subject: ungranted, token: token-for-tests-ungranted}
    - {subject: glass, token: token-for-tests-glass}
    - {subject: "service:bare", token: token-for-tests-bare}
    - {subject: "service:portal", token: token-for-tests-portal}
  grants:
    - {to: [glass], role: break-glass}
    - {to: ["service:bare", "service:portal"], role: delegate}
    - {to: ["service:portal"], role: admin}
`

// servedRoutes maps each route, less the API's prefix, to its full path.
func servedRoutes(t *testing.T) map[string]string {
	routes := map[string]string{}
	router := (&api.Server{Metrics: metrics.New(), Addresses: api.Addresses{Console: true}}).Handler().(chi.Routes)
	err := chi.Walk(router, func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		routes[method+" "+strings.TrimPrefix(path, apitest.Prefix)] = path
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return routes
}

func TestEveryRouteAgainstEveryRole(t *testing.T) {
	t.Parallel()
	routes := servedRoutes(t)
	order := slices.Sorted(maps.Keys(roleRules)) // GET /tokens comes before anyone has minted one
	ruled := slices.Concat(order, slices.Collect(maps.Keys(pageRules)))
	apitest.Equal(t, "routes that have a rule", slices.Sorted(slices.Values(ruled)), slices.Sorted(maps.Keys(routes)))

	kafka := apitest.Simulated(t)
	for _, name := range []string{"unused", "etl-configs", "etl-offsets", "etl-status"} {
		kafka.Create(name, 1, 1, nil)
	}
	var start kadm.Offsets
	start.AddOffset("orders.created", 0, 0, -1)
	if err := kafka.Admin.CommitAllOffsets(t.Context(), "billing", start); err != nil {
		t.Fatal(err)
	}
	kafka.Write(&kgo.Record{Topic: "etl-configs", Key: []byte("connector-cdc"), Value: []byte(`{"properties":{"connector.class":"x.MirrorSourceConnector"}}`)})
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Scope: "other.*", Config: roleConfig, Cluster: `
approvals: {low: 3}
acls: {allow_everyone_if_no_acl_found: false}
connect: [{name: etl, config_topic: etl-configs, offset_topic: etl-offsets, status_topic: etl-status}]`})
	s.Apply(object{"op": "grant", "principal": "User:shop", "as": "producer", "topic": "unused"})
	mint := func() wire.Token { return apitest.Decode[wire.Token](s.Admin.Post("/tokens", nil), 201) }
	ask := func() wire.Change { return s.SecondAdmin.Request(create("asked")).Change(202) }
	callers := []apitest.Client{
		apitest.NewClient(t, s.URL, ""), s.As("ungranted"), s.As("bare"), s.As("glass"), s.Scoped, s.Viewer, s.Requester, s.Approver, s.Admin,
		s.As("portal").With("On-Behalf-Of", apitest.Admin), apitest.NewClient(t, s.URL, mint().Token),
		s.As("member"), s.As("lead"), s.As("other-lead"),
	}
	pending, token := ask(), mint()

	for _, route := range order {
		method, _, _ := strings.Cut(route, " ")
		rule, got, last := roleRules[route], []string{}, ""
		for _, caller := range callers {
			id := *pending.ID
			if strings.Contains(route, "/tokens/") {
				id = token.ID
			}
			fill := strings.NewReplacer("{cluster}", "main", "{topic}", "unused", "{group}", "billing", "{connect_cluster}", "etl",
				"{connector}", "cdc", "{team}", "owners", "{id}", id, "{digest}", pending.Digest, "*", "start.js")
			reply := caller.AtRoot().Do(method, fill.Replace(routes[route])+"?"+rule.query, fill.Replace(rule.body))
			status := strconv.Itoa(reply.Status)
			if last = reply.Body; strings.HasPrefix(last, `{"items":[]`) {
				status += "-"
			}
			if got = append(got, status); reply.Status < 300 && method != http.MethodGet && strings.Contains(route, "{id}") {
				pending, token = ask(), mint()
			}
		}
		if !slices.Equal(got, strings.Fields(rule.statuses)) {
			t.Errorf("%s\n for: %s\n got: %s\nwant: %s\nlast: %.500s", route, roleCallers, got, strings.Fields(rule.statuses), last)
		}
	}
	checkPageRules(t, s, mint().Token, ask)
}
