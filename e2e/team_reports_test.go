package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func figuresOf(f wire.TeamFigures) string {
	show := func(value any) []byte {
		text, _ := json.Marshal(value)
		return text
	}
	text := fmt.Sprintf("%s topics, %s partitions, %s idle, over %s", show(f.Topics), show(f.Partitions), show(f.IdleTopics), show(f.OverLimit))
	if f.Partial {
		text += ", partial"
	}
	if f.Stale {
		text += ", stale"
	}
	return text
}

func readTeam(c apitest.Client, path string) wire.Team {
	return apitest.Decode[wire.Team](c.Get("/teams/"+path), 200)
}

func teamNames(c apitest.Client) []string {
	return wire.Each(apitest.All[wire.Team](c, "/teams?limit=1"), func(team wire.Team) string { return team.Name })
}

func TestACallerSeesOfATeamWhatTheirGrantsCover(t *testing.T) {
	t.Parallel()
	kafka := apitest.Simulated(t)
	kafka.Create("pay.cards.a", 2, 1, configs{"min.insync.replicas": "2"})
	kafka.Create("pay.secret", 3, 1, nil)
	kafka.Write(&kgo.Record{Topic: "pay.secret", Value: []byte("x"), Timestamp: time.Now().Add(-48 * time.Hour)})
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Scope: "pay.cards.*", Config: limitedTeam("", "{topics: 1}")})
	member := s.As("pay-member")

	apitest.Equal(t, "a viewer's teams", teamNames(s.Viewer), []string{"pay", "web"})
	apitest.Equal(t, "a member's, which has no topic", teamNames(s.As("web-member")), []string{"web"})
	apitest.Equal(t, "those of a grant on some topics", teamNames(s.Scoped), []string{"pay"})
	apitest.Lacks(t, s.As("web-member").Get("/teams/pay").Problem(404, "team-not-found").Detail, "did you mean")
	s.Viewer.Get("/teams/pai").Problem(404, "team-not-found", "pay")
	s.Viewer.Get("/teams?idle=soon").Problem(400, "bad-request", "30d")

	own := readTeam(member, "pay?fresh")
	apitest.Equal(t, "the team's own figures", figuresOf(own.TeamFigures), "2 topics, 5 partitions, 1 idle, over true")
	apitest.Equal(t, "after a day", figuresOf(readTeam(member, "pay?fresh&idle=1d").TeamFigures), "2 topics, 5 partitions, 2 idle, over true")
	apitest.Equal(t, "errors", own.Findings.Error, len(member.Findings("severity=error")))
	apitest.Equal(t, "members", own.People.Members, []string{"group:pay", "service:pay-ci"})
	apitest.Equal(t, "an admin sees them too", readTeam(s.Admin, "pay").People, own.People)
	viewed := readTeam(s.Viewer, "pay")
	apitest.Equal(t, "a viewer does not", viewed.People, nil)
	apitest.Equal(t, "patterns", viewed.Patterns.Topics, []string{"pay.*"})

	minted := apitest.Decode[wire.Token](member.Post("/tokens", object{"grants": []object{{"role": "viewer", "topics": []string{"pay.cards.*"}}}}), 201)
	for _, narrow := range []apitest.Client{s.Scoped, apitest.NewClient(t, s.URL, minted.Token)} {
		part := readTeam(narrow, "pay?fresh")
		apitest.Equal(t, "part of the figures", figuresOf(part.TeamFigures), "1 topics, 2 partitions, 1 idle, over null, partial")
		apitest.Equal(t, "part of the errors", part.Findings.Error, len(narrow.Findings("severity=error")))
		apitest.Equal(t, "patterns or people", part.Patterns != nil || part.People != nil, false)
		apitest.Contains(t, narrow.Get("/teams?format=text").Want(200).Body, "only what you may see")
	}
	apitest.Contains(t, member.Get("/teams?format=csv").Want(200).Body, "name,topics,partitions,disk_bytes,", "\npay,2,5,")
	apitest.Contains(t, member.Get("/teams/pay?format=text").Want(200).Body, "2 of 1", "OVER LIMIT", "IDLE 30d", "group:pay-leads")
}

func TestATeamIsSummedOverClustersAndNotOverNames(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	here, there := apitest.Simulated(t), apitest.Simulated(t)
	here.Create("pay.a", 2, 1, nil)
	there.Create("pay.a", 3, 1, nil)
	proxy := apitest.NewProxy(t, there.Brokers)
	s := apitest.Start(t, apitest.Options{Brokers: here.Brokers, Config: limitedTeam("", "{topics: 2}") + fmt.Sprintf(
		"clusters: [{name: alias, brokers: %q}, {name: there, brokers: %q}]", here.Brokers[0], proxy.Brokers[0])})
	rows := func(team wire.Team) []string {
		return append(wire.Each(team.Clusters, func(c wire.TeamCluster) string { return c.Name + ": " + figuresOf(c.TeamFigures) }), figuresOf(team.TeamFigures))
	}
	apitest.Equal(t, "figures", rows(readTeam(s.Viewer, "pay?fresh")), []string{
		"alias: 1 topics, 2 partitions, 1 idle, over false",
		"main: 1 topics, 2 partitions, 1 idle, over false",
		"there: 1 topics, 3 partitions, 1 idle, over false",
		"2 topics, 5 partitions, 2 idle, over false",
	})

	s.Viewer.Get("/clusters/there?fresh").Want(200)
	proxy.Stall()
	apitest.Equal(t, "with a cluster that hangs", rows(readTeam(s.Viewer, "pay"))[2], "there: 1 topics, 3 partitions, null idle, over false")

	proxy.Cut()
	apitest.Equal(t, "with a cluster down", rows(readTeam(s.Viewer, "pay?fresh"))[2:], []string{
		"there: 1 topics, 3 partitions, null idle, over false, stale",
		"2 topics, 5 partitions, null idle, over false, stale",
	})
	s.Apply(create("pay.b")) // the limit is this cluster's alone
	s.Requester.Post("/clusters/alias/changes", asBody(create("pay.c"))).Blocked("team-limit")

	late := s.Replica()
	apitest.Equal(t, "with one that was never read", rows(readTeam(late.Viewer, "pay?fresh"))[1:], []string{
		"main: 2 topics, 3 partitions, 2 idle, over false",
		"there: null topics, null partitions, null idle, over null, stale",
		"null topics, null partitions, null idle, over null, stale",
	})
	apitest.Contains(t, late.Viewer.Get("/teams?format=text").Want(200).Body, "STALE", "(total)", "Unknown: topics: on there:")
}

func TestATeamsFindingsSayWhatWasNotChecked(t *testing.T) {
	etl := newStatusWorker(t, map[string]string{"pay-sink": "RUNNING"})
	s, kafka, _ := onSimulated(t, apitest.Options{Cluster: fmt.Sprintf("connect: [{name: etl, url: %q}]", etl.url), Config: teamsConfig("", "pay low")})
	kafka.Create("pay.a", 1, 3, nil)
	member := s.As("pay-member")
	member.Findings("fresh")

	etl.set("pay-sink", "FAILED")
	apitest.Equal(t, "errors, read afresh", readTeam(member, "pay?fresh").Findings.Error, 1)

	etl.setOutage(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	member.Findings("fresh")
	apitest.Contains(t, member.Get("/teams/pay").Want(200).Body, "on main: connector-failed was not checked on the Connect cluster etl")
	minted := apitest.Decode[wire.Token](member.Post("/tokens", object{"grants": []object{{"role": "viewer", "topics": []string{"pay.a"}}}}), 201)
	apitest.Lacks(t, apitest.NewClient(t, s.URL, minted.Token).Get("/teams/pay").Want(200).Body, "etl")
}

func TestATeamsFindingsSayThatATopicWasNotRecognised(t *testing.T) {
	s, kafka, proxy := onSimulated(t, apitest.Options{Config: teamsConfig("", "pay low")})
	denyReading(proxy)
	kafka.Create("pay.a", 1, 3, configs{"cleanup.policy": "compact"})
	kafka.Write(&kgo.Record{Topic: "pay.a", Key: []byte("k"), Value: []byte("v")})
	apitest.Contains(t, s.As("pay-member").Get("/teams/pay?fresh").Want(200).Body, "on main: some rules lack facts")
}

func TestATeamsDiskIsWhatTheBrokersLogsTake(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	for topic, replicas := range map[string]int16{"pay.a": int16(len(kafka.Brokers)), "pay.b": 1, "web.a": 1} {
		kafka.Create(kafka.Prefix+topic, 2, replicas, nil)
		kafka.Produce(kafka.Prefix+topic, 0, 300)
		kafka.Produce(kafka.Prefix+topic, 1, 20)
	}
	var onDisk int64
	for _, dir := range sharedDataDirs(t) {
		segments, _ := filepath.Glob(filepath.Join(dir, kafka.Prefix+"pay.*", "*.log"))
		for _, segment := range segments {
			file, err := os.Stat(segment)
			if err != nil {
				t.Fatal(err)
			}
			onDisk += file.Size()
		}
	}
	if onDisk == 0 {
		t.Fatal("found no segment in the brokers' folders")
	}
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Cluster: "sampling: false", Config: limitedTeam(kafka.Prefix, "{topics: 5}")})
	team := readTeam(s.As("pay-member"), "pay?fresh")
	apitest.Equal(t, "disk_bytes", team.DiskBytes, &onDisk)
	apitest.Equal(t, "figures", figuresOf(team.TeamFigures), "2 topics, 4 partitions, 0 idle, over false")
}

// sharedDataDirs asks the shared cluster's brokers where their logs are.
func sharedDataDirs(t *testing.T) (dirs []string) {
	described, err := apitest.Witness(t, testenv.Kafka(t).Brokers).Admin.DescribeAllLogDirs(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, ofBroker := range described {
		for dir := range ofBroker {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func TestGrantsSayWhoMayDoWhat(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Config: teamsConfig("", "pay low")})
	s.Admin.Post("/tokens", object{"subject": "service:ci", "grants": []object{{"role": "requester", "topics": []string{"ci.*"}}}}).Want(201)
	grants := apitest.All[wire.HeldGrant](s.Admin, "/grants?limit=4")
	row := func(g wire.HeldGrant) string {
		return fmt.Sprint(g.To, " ", g.Role, " ", g.From, " ", g.Clusters, g.Topics)
	}
	apitest.Equal(t, "rows", wire.Each(grants, row), []string{
		"alice admin grant [*] [*]",
		"anna approver grant [*] [*]",
		"bob admin grant [*] [*]",
		"both approver grant [*] [*]",
		"both approver team [*] [pay.*]",
		"glass requester grant [*] [*]",
		"glass break-glass grant [*] [*]",
		"group:pay requester team [*] [pay.*]",
		"group:pay-leads approver team [*] [pay.*]",
		"paula admin grant [main] [payments.*]",
		"rita requester grant [*] [*]",
		"service:pay-ci requester team [*] [pay.*]",
		"victor viewer grant [*] [*]",
		"service:ci requester token [*] [ci.*]",
	})
	apitest.Equal(t, "the team", grants[4].Team, &wire.GrantTeam{
		Name:           "pay",
		ConsumerGroups: []string{"pay-*"},
		Connectors:     []string{"pay-*"},
		Principals:     []string{},
		SelfApprove:    "low",
	})
	apitest.Contains(t, s.Admin.Get("/grants?format=text").Want(200).Body, "team pay: groups pay-*", "within the rights of alice")
	apitest.Contains(t, s.Admin.Get("/grants?format=csv").Want(200).Body, "to,role,from,clusters,topics,team.name,", "group:pay-leads,approver,team,")
	s.As("pay-lead").Get("/grants").Problem(403, "forbidden", "/me")
}

// An admin's list takes none of the short cuts, so it is the reference.
func TestAMembersTopicsAreAnAdminsLessTheOthers(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	kafka := apitest.Simulated(t)
	for i, topic := range []string{"pay.a", "pay.b", "pay.c", "a.web", "z.web", "ops.a", "shared.a"} {
		kafka.Create(topic, int32(1+i%3), 1, nil)
		kafka.Produce(topic, 0, 1+5*i%7)
	}
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Config: `
rate_limit: 0
teams:
  - {name: pay, members: [one, two, mixed], approvers: [two], topics: [pay.a, pay.b, pay.c, pay.new]}
  - {name: web, members: [two], topics: ["*.web"], clusters: [main]}
  - {name: ops, topics: ["ops.a"]}
auth:
  tokens:
    - {subject: one, token: token-for-tests-one}
    - {subject: two, token: token-for-tests-two}
    - {subject: mixed, token: token-for-tests-mixed}
  grants:
    - {to: [mixed], role: viewer, topics: ["shared.*", "z*"]}`})
	minted := apitest.Decode[wire.Token](s.As("two").Post("/tokens", object{"grants": []object{{"role": "viewer", "topics": []string{"*a*"}}}}), 201)
	callers := []struct {
		client apitest.Client
		sees   string
	}{
		{s.As("one"), "pay.a pay.b pay.c pay.new"},
		{s.As("two"), "pay.a pay.b pay.c pay.new a.web z.web"},
		{s.As("mixed"), "pay.a pay.b pay.c pay.new shared.a z.web"},
		{apitest.NewClient(t, s.URL, minted.Token), "pay.a pay.b pay.c pay.new a.web"},
	}
	compare := func(sort, team string) {
		all := s.Admin.Topics("sort=" + sort).Items
		filter := ""
		if team != "" {
			filter = "&team=" + team
		}
		for _, caller := range callers {
			want := slices.DeleteFunc(slices.Clone(all), func(topic wire.TopicSummary) bool {
				return !slices.Contains(strings.Fields(caller.sees), topic.Name) || team != "" && (topic.Team == nil || *topic.Team != team)
			})
			got := apitest.All[wire.TopicSummary](caller.client, topics+"?limit=2&sort="+sort+filter)
			apitest.Equal(t, sort+filter, names(got), names(want))
		}
	}
	for _, sort := range []string{"name", "-name", "size", "-size", "partitions", "-partitions"} {
		for _, team := range []string{"", "web", "nobody"} {
			compare(sort, team)
		}
	}
	s.Approver.Approve(s.As("one").Request(create("pay.new"), remove("pay.b")).Change(202)).Change(200)
	compare("-size", "")
	compare("name", "pay")
}
