package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// examplePolicies is the policies of the shipped example, as a key of a cluster.
func examplePolicies(t *testing.T) string {
	t.Helper()
	file, err := os.ReadFile(apitest.RepositoryFile(t, "docs/examples/policies.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	_, policies, _ := strings.Cut(string(file), "    policies:")
	return "policies:" + policies
}

func TestPoliciesGuardPlansAndAuditTopics(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	legacy, name := kafka.Prefix+"legacy", kafka.Prefix+"orders"
	kafka.Create(legacy, 1, 1, configs{"retention.ms": "-1"})
	s := apitest.Start(t, apitest.Options{
		Brokers: kafka.Brokers, Cluster: "sampling: false\n" + examplePolicies(t),
		Config: `clusters: [{name: other, brokers: "` + kafka.Brokers[0] + `", sampling: false, policies: [{code: tiered, require: "topic.labels.tier != ''"}]}]`,
	})
	owned := func(topic string, more object) object {
		operation := create(topic)
		operation["owner"] = "shop"
		for key, value := range more {
			operation[key] = value
		}
		return operation
	}
	codes := func(findings []wire.Finding) []string {
		return slices.Sorted(slices.Values(wire.Each(findings, func(f wire.Finding) string { return f.Code })))
	}

	s.Requester.Request(create(name)).Blocked("owner-required", "override=owner-required:"+name)
	s.Requester.Request(owned(kafka.Prefix+"Orders", nil)).Blocked("topic-naming")
	s.Requester.Request(owned(name, object{"partitions": 49})).Blocked("max-partitions")
	s.Requester.Post("/clusters/other/changes", object{"operations": []object{create(name)}}).Blocked("tiered")
	// Retention is the broker's default here, and a warning blocks nothing.
	created := s.Apply(owned(name, object{"labels": object{"tier": "gold"}}))
	apitest.Contains(t, strings.Join(codes(created.Findings), " "), "gold-is-durable")

	s.Requester.Request(set(name, "retention.ms", "31d")).Blocked("max-retention")
	lifted := s.Requester.Post(apitest.Main+"/changes?reason=audit&override=max-retention:"+name, object{"operations": []object{set(name, "retention.ms", "31d")}}).Change(202)
	apitest.Equal(t, "the risk of an override", lifted.Risk, "high")
	s.Admin.Approve(lifted).Change(200)
	s.Requester.Request(set(name, "retention.ms", "32d")).Blocked("max-retention")

	const broken = "code=owner-required,max-*&topic="
	apitest.Equal(t, "the audit", codes(s.Viewer.Findings(broken+legacy)), []string{"max-retention", "owner-required"})
	s.Viewer.Get(apitest.Main+"/findings?fail_on=error&"+broken+legacy).Problem(409, "findings-present")
	s.Viewer.Get(apitest.Main+"/findings?code=tiered").Problem(400, "bad-request")
	awaitEvent := func(kind string) {
		testenv.Eventually(t, kind, func() bool {
			return slices.ContainsFunc(s.Viewer.History("cluster=main&type="+kind+"&topic="+legacy), func(e wire.Event) bool { return e.Finding.Code == "owner-required" })
		})
	}
	awaitEvent("finding.opened")
	s.Apply(set(legacy, "retention.ms", "90d")) // still too long, but a step the right way
	s.Apply(object{"op": "update", "topic": legacy, "owner": "shop"}, object{"op": "update", "topic": name, "remove_configs": []string{"retention.ms"}})
	awaitEvent("finding.resolved")
	apitest.Equal(t, "the audit after the repair", codes(s.Viewer.Findings(broken+legacy)), []string{"max-retention"})

	apitest.Contains(t, s.Viewer.Get("/rules?limit=1000").Want(200).Body, "max-partitions", "topic.partitions <= 48", `"tiered"`)
	apitest.Lacks(t, s.Scoped.Get("/rules?limit=1000").Want(200).Body, `"tiered"`)
}

func TestAPolicyAcrossFieldsJudgesTheWholeChange(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Cluster: `policies: [{code: big, require: "topic.partitions <= 4 || has(topic.labels.big)"}]`})
	s.Apply(create("sized"))
	s.Requester.Request(grow("sized", 5)).Blocked("big")
	s.Apply(object{"op": "update", "topic": "sized", "partitions": 5, "configs": object{"retention.ms": "30d"}, "labels": object{"big": "yes"}})
	apitest.Equal(t, "partitions", kafka.Topic("sized").Partitions, 5)
}

func TestAChangeTowardsALimitIsNotBlockedByItsOwnFirstStep(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{Cluster: `{sampling: false, policies: [{code: disk, require: "double(topic.retention_bytes) * double(topic.partitions) <= double(byte_size('10GiB'))"}]}`})
	topic := kafka.Prefix + "orders"
	kafka.Create(topic, 1, 1, configs{"retention.bytes": "21474836480"})
	s.Requester.Request(set(topic, "retention.bytes", "5GiB"), grow(topic, 5)).Blocked("disk")
	done := s.Apply(set(topic, "retention.bytes", "5GiB"), grow(topic, 3))
	apitest.Equal(t, "steps", stepOutcomes(done), []string{"set_configs applied", "add_partitions applied"})
}
