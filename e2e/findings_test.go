package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/app/demo"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const findingsPath = apitest.Main + "/findings"

// onStory starts a service on the demo's cluster with its special topics, and waits until it knows them.
func onStory(t *testing.T, o apitest.Options) (*apitest.Service, *apitest.Kafka, *apitest.Proxy) {
	t.Helper()
	t.Parallel()
	kafka := apitest.Story(t)
	proxy := apitest.NewProxy(t, kafka.Brokers)
	o.Brokers = proxy.Brokers
	s := apitest.Start(t, o)
	testenv.Eventually(t, "every topic to be sampled", func() bool { return len(s.Viewer.Topics("fresh").Unknown) == 0 })
	return s, kafka, proxy
}

func TestFindingsAndKindsAreFilteredAndScoped(t *testing.T) {
	s, _, proxy := onStory(t, apitest.Options{Scope: "inventory.*"})
	schemas, offsets := "policy-loses-data:_schemas critical", "policy-loses-data:"+demo.ConnectOffsets+" critical"
	history := "retention-loses-data:" + demo.SchemaHistory + " critical"
	for query, want := range map[string][]string{
		"severity=critical,error&limit=1": {schemas, history, offsets}, "code=policy-loses-data": {schemas, offsets},
		"topic=_schemas&severity=critical": {schemas}, "topic=absent": nil,
	} {
		apitest.Equal(t, query, briefly(s.Viewer.Findings(query)), want)
	}
	for query, want := range map[string][]string{
		"kind=connect-*":                         {demo.ConnectStatus, demo.ConnectConfigs, demo.ConnectOffsets},
		"special&q=inventory":                    {demo.SchemaHistory},
		"special=false&q=platform.":              nil,
		"application=" + demo.StreamsApplication: {demo.Changelog},
	} {
		apitest.Equal(t, query, names(s.Viewer.Topics(query).Items), want)
	}
	apitest.Equal(t, "worst severity", wire.Each(s.Viewer.Topics("kind=connect-*").Items, func(t wire.TopicSummary) *string { return t.WorstSeverity }),
		[]*string{nil, nil, new("critical")})
	for query, hint := range map[string]string{"/findings?severity=eror": "error", "/findings?fail_on=eror": "error", "/findings?code=policy-loses-dta": "policy-loses-data", "/topics?kind=schema": "schemas"} {
		s.Viewer.Get(apitest.Main+query).Problem(400, "bad-request", hint)
	}
	apitest.Equal(t, "kinds", len(apitest.All[wire.Kind](s.Viewer, "/kinds?limit=7")), 21)
	apitest.Equal(t, "a rule", slices.ContainsFunc(apitest.All[wire.Rule](s.Viewer, "/rules?limit=7"), func(r wire.Rule) bool { return r.Code == "reserved-name" && r.Guard }), true)

	apitest.Equal(t, "what fails", briefly(s.Viewer.Get(findingsPath+"?fail_on=error").Problem(409, "findings-present").Findings), []string{schemas, history, offsets})
	apitest.Equal(t, "what fails in scope", briefly(s.Scoped.Get(findingsPath+"?fail_on=error").Problem(409, "findings-present").Findings), []string{history})
	apitest.Equal(t, "counts in scope", apitest.Decode[wire.Cluster](s.Scoped.Get(apitest.Main), 200).Findings["critical"], 1)
	awaitEvents(t, s, "_schemas", "finding.opened", 1)
	apitest.Lacks(t, s.Scoped.Get("/history").Body+s.Scoped.Get(findingsPath).Body, "_schemas", "platform.")

	s.Fix(s.Scoped.Findings("severity=critical")[0])
	s.Scoped.Get(findingsPath + "?fail_on=error").Want(200)
	proxy.Cut()
	s.Scoped.Get(findingsPath + "?fail_on=error&fresh").Want(503)
	s.Scoped.Get(findingsPath + "?fail_on=error").Want(503)
}

// awaitEvents waits until the topic has at least n events of a type.
func awaitEvents(t *testing.T, s *apitest.Service, topic, eventType string, n int) {
	t.Helper()
	testenv.Eventually(t, eventType+" on "+topic, func() bool {
		s.Viewer.Topics("fresh&limit=1")
		return len(s.Viewer.History("type="+eventType+"&topic="+topic)) >= n
	})
}

func findingEvents(s *apitest.Service, topic string) []string {
	return wire.Each(s.Viewer.History("after=0&type=finding.*&topic="+topic), func(e wire.Event) string {
		return strings.TrimPrefix(e.Type, "finding.") + " " + e.Finding.Code
	})
}

func TestTwoReplicasRecordEachFindingOnce(t *testing.T) {
	first, kafka, _ := onStory(t, apitest.Options{Cluster: "refresh: 1s"})
	second := first.Replica()
	const opened, resolved = "opened policy-loses-data", "resolved policy-loses-data"

	kafka.Set(demo.ConnectStatus, "cleanup.policy", "delete")
	finding := second.Viewer.AwaitFinding("policy-loses-data", demo.ConnectStatus)
	awaitEvents(t, first, demo.ConnectStatus, "finding.opened", 1)
	second.Fix(finding)
	awaitEvents(t, first, demo.ConnectStatus, "finding.resolved", 1)

	first.Stop()
	kafka.Set(demo.ConnectStatus, "cleanup.policy", "delete")
	awaitEvents(t, second, demo.ConnectStatus, "finding.opened", 2)
	kafka.Delete(demo.ConnectStatus)
	awaitEvents(t, second, demo.ConnectStatus, "finding.resolved", 2)

	apitest.Equal(t, "events", findingEvents(second, demo.ConnectStatus), []string{opened, resolved, opened, resolved})
	apitest.Equal(t, "events of a finding that stood throughout", findingEvents(second, demo.ConnectOffsets), []string{opened})
}
