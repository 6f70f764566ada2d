package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const liftLimit = "?reason=launch&override=team-limit:team//pay"

// limitedTeam is a config in which the team pay owns PREFIXpay.* and has these limits. Its lead may approve anything.
func limitedTeam(prefix, limits string) string {
	return strings.Replace(teamsConfig(prefix, "pay high", "web high"), "name: pay,", "name: pay, limits: "+limits+",", 1)
}

func createWith(topic string, partitions int) object {
	return object{"op": "create", "topic": topic, "partitions": partitions, "replication_factor": 1}
}

func asBody(operations ...object) object { return object{"operations": operations} }

// refuseToDescribe has Kafka list a topic with an error, until the rewrite is taken away.
func refuseToDescribe(proxy *apitest.Proxy, topic string) {
	proxy.Rewrite(kmsg.Metadata, func(response kmsg.Response) {
		listed := response.(*kmsg.MetadataResponse).Topics
		for i := range listed {
			if *listed[i].Topic == topic && listed[i].ErrorCode == 0 {
				listed[i].ErrorCode = kerr.UnknownServerError.Code
				listed[i].Partitions = nil
			}
		}
	})
}

func TestALimitBlocksOnlyWhatAddsToIt(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: limitedTeam("", "{topics: 2, partitions: 5}")})
	member := s.As("pay-member")
	member.Request(createWith("pay.a", 6)).Blocked("team-limit", "6 partitions, over its limit of 5", "override=team-limit:team//pay")
	s.Apply(createWith("pay.a", 2), createWith("pay.b", 2))

	const third = "3 topics, over its limit of 2"
	member.Request(create("pay.c")).Blocked("team-limit", third, "It now has 2 topics with 4 partitions")
	s.Admin.Request(create("pay.c")).Blocked("team-limit", third)
	s.As("glass").Post(apitest.Main+"/changes?break_glass&reason=now", asBody(create("pay.c"))).Blocked("team-limit", third)
	member.Post(apitest.Main+"/manifest/apply?dry_run", "topics: [{name: pay.c}]").Blocked("team-limit", third)
	worker := strings.ReplaceAll(roleWorker, "=w", "=pay.w")
	s.Admin.Post(apitest.Main+"/worker-configs/provision", worker).Blocked("team-limit", "5 topics")
	member.Request(remove("pay.a"), create("pay.c")).Blocked("team-limit", "in an earlier change")
	member.Request(grow("pay.a", 4)).Blocked("team-limit", "6 partitions")
	s.Apply(create("web.a"), create("nobodys"))

	kafka.Create("pay.outside", 1, 1, nil)
	kafka.Create("pay.outside2", 1, 1, nil)
	found := member.Findings("fresh&code=team-limit")
	apitest.Equal(t, "the audit", wire.Each(found, func(f wire.Finding) string { return f.Message }),
		[]string{"The team pay has 4 topics, over its limit of 2, and 6 partitions, over its limit of 5."})
	apitest.Equal(t, "what another team sees of it", len(s.As("web-member").Findings("code=team-limit")), 0)
	testenv.Eventually(t, "the finding in the history", func() bool {
		return slices.ContainsFunc(s.Viewer.History("type=finding.opened"), func(e wire.Event) bool { return e.Summary == "team pay: team-limit (error)" })
	})
	tidy := member.Request(set("pay.a", "retention.ms", "30d"), remove("pay.outside"), remove("pay.b")).Change(202)
	s.As("pay-lead").Approve(tidy).Change(200)
	kafka.Create("pay.outside3", 1, 1, nil)
	member.Topics("fresh")
	s.Apply(grow("pay.a", 3)) // only the topics are over
}

func TestOneOverrideLiftsALimitForAWholeManifest(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: limitedTeam("", "{topics: 2}")})
	kafka.Create("web.same", 1, 1, nil)
	manifest := "topics:\n- {name: web.same}\n"
	for i := range 100 {
		manifest += fmt.Sprintf("- {name: pay.t%d, partitions: 1}\n", i)
	}
	asked := s.Requester.Post(apitest.Main+"/manifest/apply"+liftLimit, manifest).Change(202)
	apitest.Equal(t, "risk", asked.Risk, "high")
	apitest.Equal(t, "overrides", asked.Override, []string{"team-limit:team//pay"})
	// The finding must not give the change rights on the topic that it leaves alone.
	apitest.Contains(t, s.As("pay-member").Get(apitest.Path(asked)).Want(200).Body, "100 topics, over its limit of 2")
	s.Approver.ApproveOnly(asked).Problem(403, "forbidden", "admin")
	s.As("pay-lead").ApproveOnly(asked).Change(202)
	s.Admin.Approve(asked).Change(200)
	apitest.Equal(t, "the last topic exists", kafka.Exists("pay.t99"), true)
}

func TestAnApprovedChangeHoldsItsRoomUntilItEnds(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Cluster: "delete_grace: 1h", Config: limitedTeam("", "{topics: 3}")})
	kafka.Create("pay.old", 1, 1, nil)
	member, lead := s.As("pay-member"), s.As("pay-lead")
	member.Topics("fresh")
	fromFile := func(topics ...string) apitest.Reply {
		return member.Post(apitest.Main+"/changes?source=file", asBody(append(wire.Each(topics, create), remove("pay.old"))...))
	}
	rival := member.Request(create("pay.rival")).Change(202)
	waiting := fromFile("pay.a", "pay.b").Change(202) // the pending rival takes no room
	lead.ApproveOnly(waiting).Change(202)

	member.Request(create("pay.c")).Blocked("team-limit", "4 topics", "It now has 1 topic")
	lead.ApproveOnly(rival).Problem(409, "change-stale", "team-limit", "4 topics, over its limit of 3", "Nothing was written")
	apitest.Equal(t, "a repeat of the approved request", *fromFile("pay.a", "pay.b").Change(202).ID, *waiting.ID)

	successor := fromFile("pay.c", "pay.d").Change(202) // it takes the other's place, and so its room
	lead.ApproveOnly(successor).Change(202)
	member.Request(create("pay.e")).Blocked("team-limit")
	member.Post(apitest.Path(successor)+"/cancel", nil).Want(200)
	s.Apply(create("pay.e"), create("pay.f"))
}

func TestAnApprovalAsksKafkaBeforeALimitEndsTheChange(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: limitedTeam("", "{topics: 1}")})
	pending := s.Requester.Request(create("pay.a")).Change(202)
	kafka.Create("pay.brief", 1, 1, nil)
	s.Viewer.Topics("fresh")
	kafka.Delete("pay.brief")
	s.Approver.Approve(pending).Change(200)
}

// A name is tied to its Kafka cluster in the database only once an observer has seen it.
func TestALimitHoldsUnderANameThatIsNewToTheCluster(t *testing.T) {
	t.Parallel()
	kafka := apitest.Simulated(t)
	s := apitest.Start(t, apitest.Options{
		Brokers: kafka.Brokers,
		Config:  limitedTeam("", "{topics: 1}") + fmt.Sprintf("clusters: [{name: alias, brokers: %q}]", kafka.Brokers[0]),
	})
	db := openSQLSession(t, s.Options.Database)
	db.await("the name's first look", "EXISTS (SELECT FROM clusters WHERE name = 'alias' AND observed_at IS NOT NULL)")
	db.run("UPDATE clusters SET baseline_of = '' WHERE name = 'alias'")
	s.Apply(create("pay.a"))
	s.Requester.Post("/clusters/alias/changes", asBody(create("pay.b"))).Blocked("team-limit", "2 topics")
}

func TestACreateThatHasLandedCountsOnce(t *testing.T) {
	s, kafka, proxy := onSimulated(t, apitest.Options{Config: limitedTeam("", "{topics: 2, partitions: 4}")})
	first := s.Requester.Request(createWith("pay.a", 2)).Change(202)
	trap := proxy.HoldReply(kmsg.CreateTopics)
	s.Approver.ApproveOnly(first).Change(202)
	trap.Wait()
	apitest.Equal(t, "it has landed", kafka.Exists("pay.a"), true)
	s.Viewer.Topics("fresh")
	second := s.Requester.Request(createWith("pay.b", 2)).Change(202)
	s.Requester.Request(createWith("pay.b", 3)).Blocked("team-limit", "5 partitions")
	trap.Release()
	s.Viewer.Wait(first).Change(200)
	s.Approver.Approve(second).Change(200)
}

// The approval on one replica takes its snapshot, and then waits for a row while the other applies a whole change.
func TestALimitHoldsAgainstAChangeThatTheSnapshotLacks(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: limitedTeam("", "{topics: 1}")})
	peer := s.Replica()
	quick := s.Requester.Request(create("pay.quick")).Change(202)
	slow := peer.Requester.Request(create("pay.slow")).Change(202)

	db := openSQLSession(t, s.Options.Database)
	db.run("BEGIN; SELECT FROM changes WHERE id = '" + *slow.ID + "' FOR UPDATE")
	answer := make(chan apitest.Reply, 1)
	go func() { answer <- peer.Approver.ApproveOnly(slow) }()
	db.await("the approval to wait", "EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid)))")
	s.Approver.Approve(quick).Change(200)
	db.run("ROLLBACK")
	(<-answer).Problem(409, "change-stale", "2 topics, over its limit of 1")
	apitest.Equal(t, "the second topic exists", kafka.Exists("pay.slow"), false)
}

func TestATopicThatCannotBeReadIsNotNone(t *testing.T) {
	s, kafka, proxy := onSimulated(t, apitest.Options{Config: limitedTeam("", "{topics: 2, partitions: 10}")})
	kafka.Create("pay.dark", 1, 1, nil)
	pending := s.Requester.Request(create("pay.a")).Change(202)
	refuseToDescribe(proxy, "pay.dark")
	team := apitest.Decode[wire.Team](s.Viewer.Get("/teams/pay?fresh"), 200)
	apitest.Equal(t, "figures", figuresOf(team.TeamFigures), "1 topics, null partitions, null idle, over null")

	s.Requester.Request(create("pay.b"), create("pay.c")).Blocked("team-limit", "3 topics")
	s.Requester.Request(create("pay.b")).Blocked("team-limit", "cannot be counted")
	s.Approver.ApproveOnly(pending).Problem(503, "kafka-unavailable", "not recorded", "cannot be counted")
	proxy.Rewrite(kmsg.Metadata, nil)
	s.Approver.Approve(pending).Change(200)
}

func TestLimitsHoldWhenRequestsRace(t *testing.T) {
	t.Run("simulated", func(t *testing.T) {
		skipSlowIfShort(t)
		raceForLimits(t, apitest.Simulated(t))
	})
	t.Run("real", func(t *testing.T) { raceForLimits(t, apitest.Real(t)) })
}

// raceForLimits has 36 changes, on two replicas and by three ways to approval, go for room that a few of them fill.
func raceForLimits(t *testing.T, kafka *apitest.Kafka) {
	t.Parallel()
	const racers, grown = 36, 12
	a := apitest.Start(t, apitest.Options{
		Brokers: kafka.Brokers,
		Cluster: "{sampling: false, approvals: {low: 0}}",
		Config:  "rate_limit: 0\n" + limitedTeam(kafka.Prefix, fmt.Sprintf("{topics: %d, partitions: %d}", grown+5, grown+5+4)),
	})
	replicas := []*apitest.Service{a, a.Replica()}
	name := func(i int) string { return fmt.Sprintf("%spay.t%d", kafka.Prefix, i) }
	finish := func(replies []apitest.Reply) (won int) {
		for _, reply := range replies {
			switch reply.Status {
			case 202:
				a.Viewer.Wait(reply.Change(202)).Change(200)
				won++
			case 200:
				won++
			case 409:
				reply.Problem(409, "change-stale", "team-limit")
			default:
				reply.Blocked("team-limit")
			}
		}
		return won
	}
	var seeds []object
	for i := range grown {
		seeds = append(seeds, create(name(i)))
	}
	finish([]apitest.Reply{a.Requester.Request(seeds...)})

	// An edit beside the create makes the change wait for an approval.
	pending := map[int]wire.Change{}
	for i := range grown {
		pending[3*i] = a.As("pay-member").Request(create(name(grown+3*i)), set(name(i), "retention.ms", "1h")).Change(202)
		apitest.Equal(t, "state", pending[3*i].State, "pending")
	}
	created := finish(atOnce(racers, func(i int) apitest.Reply {
		s := replicas[i%2]
		switch i % 3 {
		case 0:
			return s.Admin.ApproveOnly(pending[i])
		case 1:
			return s.As("glass").Post(apitest.Main+"/changes?break_glass&reason=race", asBody(create(name(grown+i))))
		}
		return s.As("pay-member").Request(create(name(grown + i)))
	}))
	apitest.Equal(t, "creates that won", created, 5)

	for i := range grown {
		pending[i] = a.As("pay-member").Request(grow(name(i), 2)).Change(202)
	}
	apitest.Equal(t, "growths that won", finish(atOnce(grown, func(i int) apitest.Reply { return replicas[i%2].Admin.ApproveOnly(pending[i]) })), 4)

	var partitions []int
	for i := range grown + racers {
		if n := kafka.Topic(name(i)).Partitions; n > 0 {
			partitions = append(partitions, n)
		}
	}
	slices.Sort(partitions)
	apitest.Equal(t, "the partitions of each topic in Kafka", partitions, slices.Concat(slices.Repeat([]int{1}, grown+5-4), []int{2, 2, 2, 2}))
}
