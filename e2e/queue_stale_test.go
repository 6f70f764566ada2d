package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func stateNow(s *apitest.Service, c wire.Change) string {
	return s.Viewer.Get(apitest.Path(c)).Change(200).State
}

// refreshUntilStale has the service read the cluster until it has ended the change, with nobody approving.
func refreshUntilStale(t *testing.T, s *apitest.Service, c wire.Change, phrases ...string) {
	t.Helper()
	testenv.Eventually(t, c.Summary+" to go stale", func() bool {
		listGroups(s.Viewer, "fresh=true&limit=1")
		s.Viewer.Topics("fresh=true&limit=1")
		return stateNow(s, c) == "stale"
	})
	s.Approver.Approve(c).Problem(409, "change-stale", phrases...)
	apitest.Equal(t, "events", s.Viewer.EventTypes(c), []string{"change.requested", "change.stale"})
}

// requirePendingAfterAPass shows that the service has gone through its queue, by a newer change that it must end.
// The queue is checked oldest first.
func requirePendingAfterAPass(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, changes ...wire.Change) {
	t.Helper()
	marker := kafka.Prefix + "marker-" + *changes[0].ID
	overtaken := s.Requester.Request(create(marker)).Change(202)
	kafka.Create(marker, 1, 1, nil)
	refreshUntilStale(t, s, overtaken, "someone else")
	for _, c := range changes {
		apitest.Equal(t, c.Summary, stateNow(s, c), "pending")
	}
}

func TestARefreshEndsThePendingChangesThatItShowsToBeStale(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{Cluster: "sampling: false"})
	peer := s.Replica()
	edited, deleted, recreated := filledTopic(kafka, "edited", 0), filledTopic(kafka, "deleted", 0), filledTopic(kafka, "recreated", 0)
	written, labelled, untouched := filledTopic(kafka, "written", 0), filledTopic(kafka, "labelled", 0), filledTopic(kafka, "untouched", 0)
	ownedBy := func(owner string) object { return object{"op": "update", "topic": labelled, "owner": owner} }
	sound := s.Requester.Request(set(untouched, "retention.ms", "1h")).Change(202)
	byReason := map[string]wire.Change{
		"retention.ms is":    s.Requester.Request(set(edited, "retention.ms", "1h")).Change(202),
		"was deleted":        s.Requester.Request(grow(deleted, 2)).Change(202),
		"created again":      s.Requester.Request(remove(recreated)).Change(202),
		"deletion was":       s.Requester.Request(remove(written)).Change(202),
		"owner is":           s.Requester.Request(ownedBy("shop")).Change(202),
		kafka.Prefix + "a.b": s.Requester.Request(create(kafka.Prefix + "a.b")).Change(202),
	}

	kafka.Set(edited, "retention.ms", "5000")
	kafka.Delete(deleted)
	kafka.Delete(recreated)
	kafka.Create(recreated, 1, 1, nil)
	kafka.Produce(written, 0, 1)
	kafka.Create(kafka.Prefix+"a_b", 1, 1, nil)
	kafka.Set(untouched, "compression.type", "lz4")
	s.Apply(ownedBy("bank"))

	// Both replicas now find the same changes stale.
	atOnce(2, func(i int) apitest.Reply {
		return []*apitest.Service{s, peer}[i].Viewer.Get(topics + "?fresh=true&limit=1")
	})
	for reason, c := range byReason {
		refreshUntilStale(t, s, c, reason, "ask again")
	}
	apitest.Equal(t, "writes", proxy.Writes(), 0)
	s.Approver.Approve(sound).Want(200)
}

func TestAResetStaysPendingWhileItsGroupRuns(t *testing.T) {
	g := newRestingGroup(t, apitest.Options{Cluster: "sampling: false"})
	run := func() (member *kgo.Client) {
		member, err := kgo.NewClient(kgo.SeedBrokers(g.kafka.Brokers...), kgo.ConsumerGroup(g.name), kgo.ConsumeTopics(g.topic), kgo.DisableAutoCommit())
		mustInMove(t, err)
		t.Cleanup(member.Close)
		awaitGroup(t, g.Viewer, g.name, isReading)
		return member
	}
	stop := func(member *kgo.Client) {
		member.Close()
		awaitGroup(t, g.Viewer, g.name, func(group wire.Group) bool { return group.State == "Empty" })
	}

	reset := g.Requester.Request(resetToOffset(g.name, g.topic, 0, 2)).Change(202)
	deletion := g.Requester.Request(remove(g.topic)).Change(202)
	member := run()
	requirePendingAfterAPass(t, g.Service, g.kafka, reset, deletion)
	stop(member)
	g.Approver.Approve(reset).Want(200)
	apitest.Equal(t, "offsets", commitsOf(t, g.kafka, g.name, g.topic), byPartition{0: 2})

	// What it commits meanwhile counts once it has stopped.
	reset = g.Requester.Request(resetToOffset(g.name, g.topic, 0, 0)).Change(202)
	member = run()
	member.PollFetches(t.Context())
	mustInMove(t, member.CommitUncommittedOffsets(t.Context()))
	requirePendingAfterAPass(t, g.Service, g.kafka, reset)
	stop(member)
	refreshUntilStale(t, g.Service, reset, "not 2 as planned")
}

func TestPendingChangesThatHoldCostKafkaNothing(t *testing.T) {
	t.Parallel()
	kafka := apitest.Simulated(t)
	kafka.Create("plain", 1, 1, configs{"retention.ms": "86400000"})
	s, _, proxy := behindProxy(t, kafka, apitest.Options{Cluster: `policies: [{code: kept, require: "topic.retention_ms > 0"}]`})
	openSQLSession(t, s.Options.Database).awaitFirstSight()
	var sound []wire.Change
	for _, operation := range []object{
		create("new"), remove("plain"), grow("plain", 2), withReplicas("plain", 2), set("plain", "retention.ms", "1h"),
		{"op": "update", "topic": "plain", "remove_configs": []string{"retention.ms"}, "partitions": 3, "owner": "shop"},
	} {
		sound = append(sound, s.Requester.Request(operation).Change(202))
	}

	// A live check asks for its topics by name, and a refresh for all.
	var lookups atomic.Int32
	proxy.Rewrite(kmsg.Metadata, func(r kmsg.Response) {
		if named := r.(*kmsg.MetadataResponse).Topics; len(named) == 1 && slices.Contains([]string{"plain", "new"}, *named[0].Topic) {
			lookups.Add(1)
		}
	})
	requirePendingAfterAPass(t, s, kafka, sound...)
	apitest.Equal(t, "lookups of their topics", lookups.Load(), 0)

	kafka.Create("new", 1, 1, nil)
	refreshUntilStale(t, s, sound[0], "someone else")
	apitest.Equal(t, "lookups once one is contradicted", lookups.Load() > 0, true)
}

func TestARefreshLeavesANewerPlanAndAnApprovedChangeAlone(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{})
	db := openSQLSession(t, s.Options.Database)
	newer := s.Requester.Request(create("newer")).Change(202)
	db.run(fmt.Sprintf(`UPDATE changes SET plan_version = %[1]d, plan = jsonb_set(plan::jsonb, '{version}', '%[1]d')::json`, change.PlanVersion+1))
	raced := s.Requester.Request(create("raced")).Change(202)

	// The last approval commits while the change is being found stale. Its lease keeps the executor away.
	approval := openSQLSession(t, s.Options.Database)
	approval.run(fmt.Sprintf(`BEGIN; UPDATE changes SET state = 'approved', lease_until = now() + '1 hour' WHERE id = '%s'`, *raced.ID))
	kafka.Create("newer", 1, 1, nil)
	kafka.Create("raced", 1, 1, nil)
	s.Viewer.Topics("fresh=true")
	db.await("the verdict to wait for the row", "EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')")
	approval.run("COMMIT")

	requirePendingAfterAPass(t, s, kafka, newer)
	apitest.Equal(t, "the approved change", stateNow(s, raced), "approved")
}

func TestANewPolicyEndsThePendingChangesThatItBlocksOrMakesHigh(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	s.Apply(object{"op": "create", "topic": "gold", "labels": object{"tier": "gold"}})
	unlabel := object{"op": "update", "topic": "gold", "remove_labels": []string{"tier"}}
	wayOut := s.Requester.Request(unlabel).Change(202)
	tooLarge := s.Requester.Request(object{"op": "create", "topic": "large", "partitions": 9, "labels": object{"tier": "gold"}}).Change(202)
	s.Stop()

	s.Options.Cluster = `{approvals: {low: 0}, policies: [{code: small, when: "has(topic.labels.tier)", require: "topic.partitions < 9"}]}`
	s = s.Replica()
	refreshUntilStale(t, s, wayOut, "is now high")
	refreshUntilStale(t, s, tooLarge, "blocked by small")

	again := s.Requester.Request(unlabel).Change(202)
	apitest.Equal(t, "asking again", []any{again.State, again.Risk, findingsInBrief(again.Findings)}, []any{"pending", "high", []string{"leaves-policy:warning"}})
	s.Approver.Approve(again).Want(200)
}

func TestAReplicaWithAnOlderConfigEndsNoChangeThatANewerOneFiled(t *testing.T) {
	old, kafka, _ := onSimulated(t, apitest.Options{Cluster: `policies: [{code: small, when: "has(topic.labels.tier)", require: "topic.partitions < 9"}]`})
	old.Apply(object{"op": "create", "topic": "gold", "labels": object{"tier": "gold"}}, create("plain"))
	options := old.Options
	old.Options.Cluster = ""
	updated := old.Replica()
	old.Options = options
	tooLarge := updated.Requester.Request(object{"op": "create", "topic": "large", "partitions": 9, "labels": object{"tier": "gold"}}).Change(202)
	wayOut := updated.Requester.Request(object{"op": "update", "topic": "gold", "remove_labels": []string{"tier"}}).Change(202)
	growth := updated.Requester.Request(grow("plain", 9)).Change(202)
	requirePendingAfterAPass(t, old, kafka, tooLarge, wayOut, growth)
	updated.Approver.Approve(tooLarge).Want(200)

	// This one held by the older config too, so it is an edit that blocks it.
	old.Apply(object{"op": "update", "topic": "plain", "labels": object{"tier": "gold"}})
	refreshUntilStale(t, old, growth, "blocked by small")
}

func testDeletedConnector(t *testing.T, r *resetRig) {
	r.startFailedSink()
	pause := r.Requester.Request(r.op("pause")).Change(202)
	restart := r.Requester.Request(r.op("restart")).Change(202)

	r.unrouted.Store(true)
	r.Viewer.Findings(failedConnectors)
	requirePendingAfterAPass(t, r.Service, r.kafka, pause, restart)
	r.unrouted.Store(false)

	r.ask(http.MethodDelete, "", nil)
	testenv.Eventually(t, "a read of the connectors to end the pause", func() bool {
		r.Viewer.Findings(failedConnectors)
		return stateNow(r.Service, pause) == "stale"
	})
	refreshUntilStale(t, r.Service, pause, "was deleted")
	refreshUntilStale(t, r.Service, restart, "was deleted")
}
