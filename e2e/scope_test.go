package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestAScopedCallerLearnsNothingOfOtherTopics(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	own, hidden, absent := kafka.Prefix+"payments.in", kafka.Prefix+"secret", kafka.Prefix+"secrez"
	kafka.Create(kafka.Prefix+"payments_secretive", 1, 1, nil)
	mixed := s.Apply(create(own), object{"op": "create", "topic": hidden, "partitions": 3, "owner": "spies"})
	pending := s.Requester.Request(set(hidden, "retention.ms", "1h"), set(own, "retention.ms", "1h")).Change(202)
	ownChange := s.Requester.Request(grow(own, 2)).Change(202)
	s.Viewer.Topics("fresh=true")

	t.Run("totals", func(t *testing.T) {
		scoped := s.Scoped.In(t)
		list := scoped.Topics("limit=1")
		apitest.Equal(t, "topics", []any{names(list.Items), list.Total, list.NextCursor == nil}, []any{[]string{own}, 1, true})
		apitest.Equal(t, "topics by a hidden owner", scoped.Topics("owner=spies").Total, 0)
		cluster := apitest.Decode[wire.Cluster](scoped.Get(apitest.Main), 200)
		apitest.Equal(t, "the cluster's counts", []int{*cluster.Topics, *cluster.Partitions}, []int{1, 1})
		apitest.Equal(t, "the counts in the list of clusters", *apitest.All[wire.Cluster](scoped, "/clusters")[0].Topics, 1)
		for _, query := range []string{"limit=1", "awaiting=me", "topic=" + own} {
			apitest.Equal(t, "changes with "+query, changeIDs(scoped.Changes(query)), []string{*ownChange.ID})
		}
		apitest.Equal(t, "changes of a hidden topic", len(scoped.Changes("topic="+hidden)), 0)
		apitest.Equal(t, "events of a hidden topic", len(scoped.History("topic="+hidden)), 0)
		apitest.Equal(t, "events of a mixed change", scoped.EventTypes(mixed), []string{"topic.created"})
	})

	// Walking the document makes this hold for routes yet to come.
	t.Run("every route", func(t *testing.T) {
		paths := apitest.Document(t).Paths.Map()
		for _, path := range slices.Sorted(maps.Keys(paths)) {
			for method, operation := range paths[path].Operations() {
				for _, format := range []string{"application/json", "text/plain"} {
					answer := func(topic, id string) string {
						body := map[string]any{
							"createTopic": object{"name": topic}, "createChange": object{"operations": []object{grow(topic, 1), remove(topic + "2")}},
							"updateTopic": object{"partitions": 1}, "approveChange": object{"digest": pending.Digest},
						}[operation.OperationID]
						reply := s.Scoped.In(t).AtRoot().With("Accept", format).With("X-Request-Id", "same").Do(method, fill(path, topic, id), body)
						if body == nil && !strings.Contains(path, "{topic}") && !strings.Contains(path, "{id}") {
							apitest.Lacks(t, reply.Body, "secret", "spies", "__consumer_offsets", *pending.ID)
							return ""
						}
						if reply.Status != 403 && reply.Status != 404 {
							t.Errorf("%s %s: status %d, want 403 or 404", method, path, reply.Status)
						}
						return strings.NewReplacer(topic, "TOPIC", id, "ID").Replace(reply.Body)
					}
					apitest.Equal(t, method+" "+path+" of what is hidden and what is absent", answer(hidden, *pending.ID), answer(absent, "chg_"+strings.Repeat("0", 26)))
				}
			}
		}
	})

	apitest.Lacks(t, s.Scoped.Request(create(kafka.Prefix+"payments.secretive")).Problem(422, "invalid-request").Detail, "payments_secretive")
	apitest.Equal(t, "the hidden change", s.Viewer.Get(apitest.Path(pending)).Change(200).State, "pending")
	s.Scoped.Approve(ownChange).Want(200)
}

func TestAGrantReachesOnlyItsClusterAndRole(t *testing.T) {
	t.Parallel()
	brokers := apitest.Simulated(t).Brokers
	s := apitest.Start(t, apitest.Options{Brokers: brokers, Config: "clusters: [{name: mail, brokers: ['" + brokers[0] + "']}]\n" +
		"auth: {tokens: [{subject: nobody, token: " + apitest.Token("nobody") + "}]}"})
	change := s.Requester.Post("/clusters/mail/topics", object{"name": "payments.new"}).Change(202)

	apitest.Equal(t, "clusters", apitest.Decode[wire.List[wire.Cluster]](s.Scoped.Get("/clusters"), 200).Total, 1)
	s.Scoped.Get("/clusters/mail/topics").Problem(404, "cluster-not-found")
	apitest.Lacks(t, s.Scoped.Get("/clusters/mails").Problem(404, "cluster-not-found").Detail, `"mail"`)
	s.Scoped.Approve(change).Problem(404, "change-not-found")
	apitest.Equal(t, "events of the other cluster", len(s.Scoped.History("cluster=mail")), 0)
	apitest.Equal(t, "grants", apitest.Decode[wire.Me](s.Scoped.Get("/me"), 200).Grants, []wire.Grant{{Role: "admin", Clusters: []string{"main"}, Topics: []string{"payments.*"}}})

	s.Viewer.Request(create("invoices")).Problem(403, "forbidden", "requester")
	s.As("nobody").Get(topics).Problem(404, "cluster-not-found", "no grant")
	apitest.Equal(t, "seen with no grant", len(s.As("nobody").History(""))+len(s.As("nobody").Changes("")), 0)
}

func TestTopicsThatAManifestLeavesAloneAreNotPartOfItsChange(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{})
	kafka.Create("secret", 1, 1, nil)
	const resource = "---\napiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nspec: {partitions: 1}\nmetadata: "
	c := s.Requester.Post(manifestApply, resource+"{name: secret}\n"+resource+"{name: payments.new}\n"+
		resource+"{name: secret-too, annotations: {strimzi.io/managed: 'false'}}\n").Change(202)
	whole := s.Viewer.Get(apitest.Path(c)).Change(200)
	apitest.Equal(t, "operations and findings, to one who may see them all", []int{len(whole.Operations), len(whole.Findings)}, []int{2, 1})
	apitest.Equal(t, "awaiting the team", changeIDs(s.Scoped.Changes("awaiting=me")), []string{*c.ID})
	for _, reply := range []apitest.Reply{
		s.Scoped.Get(apitest.Path(c)), s.Scoped.Approve(c), s.Scoped.Wait(c), s.Scoped.Get("/changes"), s.Scoped.Get("/history"),
	} {
		apitest.Contains(t, reply.Want(200).Body, "payments.new")
		apitest.Lacks(t, reply.Body, "secret")
	}
	apitest.Equal(t, "changes of the other topic", len(s.Viewer.Changes("topic=secret"))+len(s.Viewer.History("type=change.*&topic=secret")), 0)
	s.Scoped.Post(manifestApply, "topics: [{name: secret, partitions: 1}]").Problem(403, "forbidden")
}
