//go:build long

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// The cases share a cluster, and run in this order. Each leaves broker 4 empty.
func TestDrainsOnAClusterWhereThingsHappen(t *testing.T) {
	t.Parallel()
	f := startFleet(t, configs{
		"authorizer.class.name":          "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"allow.everyone.if.no.acl.found": "true",
	})
	s := apitest.Start(t, apitest.Options{Brokers: f.kafka.Brokers, Config: "executor: {lease: 6s}"})
	for _, test := range []func(*fleet, *apitest.Service){
		testDisturbedDrain, testRefills, testCordons, testRacksOfAnExplicitMove, testHiddenTopics, testTargetThatIsDown,
		testUnsafeCancel, testLeaderlessPartition,
	} {
		test(f, s)
		f.requireNoThrottle(1, 2, 3)
	}
}

// unthrottle lets the running moves finish, as an operator would who raises the brokers' rates. It returns what takes those off again.
func (f *fleet) unthrottle(brokers ...int32) (undo func()) {
	edit := func(op kadm.IncrementalOp, value *string) {
		_, err := f.kafka.Admin.AlterBrokerConfigs(f.t.Context(), []kadm.AlterConfig{
			{Op: op, Name: "leader" + rateSuffix, Value: value}, {Op: op, Name: "follower" + rateSuffix, Value: value},
		}, brokers...)
		mustInMove(f.t, err)
	}
	edit(kadm.SetConfig, new("900000000"))
	return func() {
		edit(kadm.DeleteConfig, nil)
		testenv.Eventually(f.t, "the rates to go", func() bool { return len(brokerRates(f.t, f.kafka, brokers...)) == 0 })
	}
}

func testDisturbedDrain(f *fleet, s *apitest.Service) {
	t := f.t
	f.topic("a-deleted", 60, []int32{4})
	f.topic("b-slow", 60, slices.Repeat([][]int32{{4}}, 6)...)
	f.topic("c-changed", 1, []int32{4})
	f.topic("d-plain", 1, []int32{4})
	c := s.Requester.Request(withField(drain(4), "throttle", crawlRate)).Change(202)
	s.Approver.ApproveOnly(c).Want(202)
	f.kafka.Await("a-deleted", func(seen apitest.Topic) bool { return seen.Replicas == 2 })
	s.Requester.Request(drain(4)).Problem(422, "invalid-request", "are being moved")
	s.Requester.Request(rebalance("d-*")).Problem(422, "invalid-request", "broker 4 is being drained")
	place(t, f.kafka, "c-changed", []int32{4, 2})
	f.topic("e-new", 1, []int32{4})
	f.kafka.Delete("a-deleted")
	awaitChange(t, s, c, "the deleted topic to be skipped", func(c wire.Change) bool { return c.Steps[0].State == "skipped" })
	throttleAgain := f.unthrottle(1, 2, 3, 4)

	ended := *s.Viewer.Wait(c).Problem(409, "change-failed", "broker 4 still holds 2 replicas, of c-changed, e-new", "ask for the drain again").Change
	apitest.Lacks(t, *ended.Detail, "safe to stop")
	apitest.Equal(t, "steps", stepsInBrief(ended), []string{
		"move_replicas skipped 0/1", "move_replicas applied 6/6", "move_replicas skipped", "move_replicas applied 1/1", "check_drained failed",
	})
	apitest.Equal(t, "the rates that the operator has set", len(brokerRates(t, f.kafka, 1, 2, 3, 4)), 8)
	throttleAgain()

	again := s.Apply(drain(4))
	apitest.Equal(t, "steps for the rest", len(again.Steps), 3)
	apitest.Contains(t, *again.Detail, "Broker 4 holds no replica, and is safe to stop")
	undoChange(s, again)
	apitest.Equal(t, "after the undo", slices.Concat(replicasOf(t, f.kafka, "c-changed"), replicasOf(t, f.kafka, "e-new")), [][]int32{{4, 2}, {4}})
	for _, name := range []string{"b-slow", "c-changed", "d-plain", "e-new"} {
		f.kafka.Delete(name)
	}
}

func testRefills(f *fleet, s *apitest.Service) {
	t := f.t
	f.topic("on-1", 1, slices.Repeat([][]int32{{1}}, 6)...)
	f.topic("on-4", 1, []int32{4})
	s.Admin.Get(topics + "?fresh").Want(200)
	earlier, raise := s.Requester.Request(drain(1)).Change(202), s.Requester.Request(withReplicas("on-1", 4)).Change(202)
	apitest.Equal(t, "the earlier plan fills broker 4", earlier.Forecast.Brokers[3].After.Replicas > 1, true)
	s.Apply(drain(4))
	s.Approver.Approve(raise).Problem(409, "change-stale", "broker 4", "has been drained since")
	s.Approver.Approve(earlier).Problem(409, "change-failed", "broker 1 still holds")
	s.Apply(withReplicas("on-1", 2))
	s.Apply(drain(1))
	apitest.Equal(t, "replicas on the drained broker", f.loads(4)[4].Replicas, 0)
	for _, op := range []object{{"op": "rebalance"}, withReplicas("on-1", 4), moveTo("on-4", []int32{4})} {
		findingWith(t, dryRun(s.Requester, op).Change(200).Findings, "refills-drained")
	}
	back := s.Requester.Request(moveTo("on-4", []int32{4})).Change(202)
	verdict := s.Requester.Request(drain(4)).Want(200).Body
	apitest.Contains(t, verdict, *back.ID+" is to put some on it")
	apitest.Lacks(t, verdict, "safe to stop")
	s.Requester.Post(apitest.Path(back)+"/cancel", nil).Want(200)
	f.kafka.Delete("on-1")
	f.kafka.Delete("on-4")
}

func testCordons(f *fleet, s *apitest.Service) {
	t := f.t
	f.topic("cordons", 1, slices.Repeat([][]int32{{3}}, 6)...)
	s.Admin.Get(topics + "?fresh").Want(200)
	raise, move := s.Requester.Request(withReplicas("cordons", 4)).Change(202), s.Requester.Request(moveTo("cordons", []int32{4})).Change(202)
	f.cordon(4, true)
	s.Approver.Approve(raise).Problem(409, "change-stale", "broker 4", "has been cordoned")
	s.Approver.Approve(move).Problem(409, "change-stale", "broker 4", "has been cordoned")
	s.Requester.Request(moveTo("cordons", []int32{4})).Problem(422, "invalid-request", "broker 4 is cordoned")
	s.Requester.Request(withReplicas("cordons", 4)).Problem(422, "invalid-request", "the brokers [4] are cordoned")
	s = apitest.Start(t, apitest.Options{Brokers: f.kafka.Brokers}) // which knows of no drain, so only the cordon keeps it from broker 4
	defer s.Stop()
	for _, op := range []object{{"op": "rebalance"}, drain(3), withReplicas("cordons", 3)} {
		s.Apply(op)
		apitest.Equal(t, "replicas on the cordoned broker", f.loads(4)[4].Replicas, 0)
	}

	// Kafka itself would take it.
	place(t, f.kafka, "cordons", slices.Repeat([][]int32{{4}}, 6)...)
	f.cordon(4, false)
	f.kafka.Delete("cordons")
}

func testRacksOfAnExplicitMove(f *fleet, s *apitest.Service) {
	f.topic("racks", 1, []int32{1, 2})
	op := moveTo("racks", []int32{1, 4})
	s.Requester.Request(op).Blocked("racks-worse", "partition 0 on the brokers 1,4")
	c := s.Requester.Post(apitest.Main+"/changes?override=racks-worse:racks&reason=b+closes", object{"operations": []object{op}}).Change(202)
	apitest.Equal(f.t, "the risk", s.Admin.Approve(c).Change(200).Risk, "high")
	f.kafka.Delete("racks")
}

// hide lets only somebody else describe a topic, until the result is called.
func (f *fleet) hide(topic string) (show func()) {
	acls := kadm.NewACLs().Topics(topic).ResourcePatternType(kadm.ACLPatternLiteral).Allow("User:other").AllowHosts("*").Operations(kadm.OpDescribe)
	await := func(hidden bool) {
		testenv.Eventually(f.t, "the ACL to show on every broker", func() bool {
			brokers, err := f.kafka.Admin.ListBrokers(f.t.Context())
			return err == nil && !slices.ContainsFunc(brokers, func(b kadm.BrokerDetail) bool {
				listed := f.metadataOn(f.kafka.Client.Broker(int(b.NodeID))).Topics
				return slices.ContainsFunc(listed, func(each kmsg.MetadataResponseTopic) bool { return *each.Topic == topic }) == hidden
			})
		})
	}
	_, err := f.kafka.Admin.CreateACLs(f.t.Context(), acls)
	mustInMove(f.t, err)
	await(true)
	return func() {
		_, err := f.kafka.Admin.DeleteACLs(f.t.Context(), acls)
		mustInMove(f.t, err)
		await(false)
	}
}

func testHiddenTopics(f *fleet, s *apitest.Service) {
	t := f.t
	f.topic("secret", 1, []int32{4})
	f.topic("public", 1, []int32{4})
	show := f.hide("secret")
	c := s.Requester.Request(drain(4)).Change(202)
	apitest.Contains(t, findingWith(t, c.Findings, "drain-incomplete").Message, "may not describe: secret")
	s.Approver.Approve(c).Problem(409, "change-failed", "broker 4 holds 1 replica of topics that the service may not describe: secret", "Describe on every topic")
	s.Requester.Request(drain(4)).Problem(403, "kafka-denied", "secret")
	show()

	show = f.hide("public")
	done := s.Apply(drain(4))
	apitest.Contains(t, *done.Detail, "not every topic could be seen", "public")
	apitest.Lacks(t, *done.Detail+s.Requester.Request(drain(4)).Body, "safe to stop")
	show()
	apitest.Contains(t, s.Requester.Request(drain(4)).Body, "safe to stop")
	f.kafka.Delete("secret")
	f.kafka.Delete("public")
}

func testTargetThatIsDown(f *fleet, s *apitest.Service) {
	t := f.t
	f.topic("patient", 1, []int32{1, 2, 3})
	c := s.Requester.Request(drain(1)).Change(202)
	f.stop(4)
	s.Approver.ApproveOnly(c).Want(202)
	awaitChange(t, s, c, "the drain to say what it waits for", func(c wire.Change) bool {
		return strings.HasPrefix(orNull(c.Detail), "waiting: broker 4, which is to hold replicas of patient, is down")
	})
	s.Apply(set("patient", "segment.ms", "1d"))
	f.cluster.StartBroker(4)
	apitest.Contains(t, *s.Viewer.Wait(c).Change(200).Detail, "Broker 1 holds no replica", "also a KRaft controller")
	f.kafka.Delete("patient")
}

// testUnsafeCancel has one new replica catch up while the other crawls, and then kills both old ones.
func testUnsafeCancel(f *fleet, s *apitest.Service) {
	t := f.t
	f.cluster.AddBroker()
	f.topic("unclean", 100, []int32{4, 5})
	f.kafka.Set("unclean", "unclean.leader.election.enable", "true")
	setBrokerRates(t, f.kafka, configs{"2 follower": "1024"})
	c := s.Requester.Request(withField(moveTo("unclean", []int32{1, 2}), "throttle", "100MiB")).Change(202)
	apitest.Equal(t, "hours at the broker's own lower rate", *c.Forecast.Seconds/3600, 1)
	s.Approver.ApproveOnly(c).Want(202)
	inSync := func() []int32 { return placementOn(t, f.kafka.Client.SeedBrokers()[0], "unclean")[0].ISR }
	testenv.Eventually(t, "broker 1 to catch up", func() bool { return slices.Contains(inSync(), 1) })
	f.stop(4)
	f.stop(5)
	apitest.Equal(t, "in sync", inSync(), []int32{1})
	s.Requester.Post(apitest.Path(c)+"/cancel", nil).Want(202)
	s.Viewer.Wait(c)
	awaitPlacement(t, f.kafka, "unclean", [][]int32{{1, 2}})
	ends, err := f.kafka.Admin.ListEndOffsets(t.Context(), "unclean")
	mustInMove(t, err)
	apitest.Equal(t, "records", ends["unclean"][0].Offset, 100)

	setBrokerRates(t, f.kafka, configs{})
	f.cluster.StartBroker(4)
	testenv.Eventually(t, "the rates of broker 4 to go", func() bool { return len(brokerRates(t, f.kafka, 4)) == 0 })
	f.kafka.Delete("unclean")
}

func testLeaderlessPartition(f *fleet, s *apitest.Service) {
	t := f.t
	f.topic("only-copy", 60, []int32{4})
	f.topic("mirrored", 1, []int32{4, 2})
	stalled := s.Requester.Request(withField(moveTo("only-copy", []int32{1}), "throttle", crawlRate)).Change(202)
	s.Approver.ApproveOnly(stalled).Want(202)
	f.kafka.Await("only-copy", func(seen apitest.Topic) bool { return seen.Replicas == 2 })
	f.stop(4)
	awaitChange(t, s, stalled, "the move to say that its source has died", func(c wire.Change) bool {
		return strings.HasPrefix(orNull(c.Detail), "waiting: partition 0 of only-copy has no leader")
	})
	s.Requester.Post(apitest.Path(stalled)+"/cancel", nil).Want(202)
	s.Viewer.Wait(stalled).Want(409)
	apitest.Contains(t, findingWith(t, s.Requester.Request(elect("mirrored")).Change(200).Findings, "leader-not-ready").Message, "1 partition of mirrored")
	c := s.Requester.Request(drain(4)).Change(202)
	apitest.Contains(t, findingWith(t, c.Findings, "drain-incomplete").Message, "no leader to copy from, of only-copy")
	s.Approver.Approve(c).Problem(409, "change-failed", "no leader to copy from, of only-copy")
	requireInSync(t, f.kafka, "mirrored", 2)
	s.Requester.Request(drain(4)).Problem(422, "invalid-request", "only-copy")
}

// That Kafka does not tell its disks, and its controller waits for every replica.
func TestADeadBrokerIsDrainedOnZooKeeper(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 3, Version: testenv.OldestVersion, ZooKeeper: true})
	f := &fleet{t: t, cluster: cluster, kafka: apitest.Witness(t, cluster.Brokers[:2])}
	s := apitest.Start(t, apitest.Options{Brokers: f.kafka.Brokers})
	f.topic("orders", 2, []int32{3, 1}, []int32{2, 3}, []int32{1, 2})
	f.stop(3)
	s.Requester.Request(moveTo("orders", []int32{3, 2})).Problem(422, "invalid-request", "might never end")

	op := withField(drain(3), "throttle", "10MiB")
	s.Requester.Request(op).Blocked("room-unknown", "override=room-unknown:broker//1")
	c := s.Requester.Post(apitest.Main+"/changes?override=room-unknown:broker//1&reason=checked", object{"operations": []object{op}}).Change(202)
	apitest.Contains(t, *s.Admin.Approve(c).Change(200).Detail, "safe to stop")
	requireInSync(t, f.kafka, "orders", 2)
	f.requireNoThrottle(1, 2)
}
