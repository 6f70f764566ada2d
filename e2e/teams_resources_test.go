package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestATopicsTeamComesFromThePatterns(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: teamsConfig("", "pay low", "shop low")})
	for _, name := range []string{"pay.a", "pay.b", "stray"} {
		kafka.Create(name, 1, 1, nil)
	}
	s.Apply(object{"op": "update", "topic": "pay.b", "owner": "shop"}, object{"op": "update", "topic": "stray", "owner": "pay"})
	for name, want := range map[string]string{"pay.a": "pay pay", "pay.b": "pay shop", "stray": "null pay"} {
		topic := s.Viewer.Topic(name)
		apitest.Equal(t, "the team and owner of "+name, orNull(topic.Team)+" "+orNull(topic.Owner), want)
	}
	apitest.Equal(t, "by team", names(s.Viewer.Topics("fresh&team=pay").Items), []string{"pay.a", "pay.b"})
	apitest.Equal(t, "by owner", names(s.Viewer.Topics("owner=pay").Items), []string{"pay.a", "stray"})
	apitest.Equal(t, "what a member sees", names(s.As("pay-member").Topics("").Items), []string{"pay.a", "pay.b"})
	s.As("shop-member").Get(topics + "/pay.b").Want(404)
	apitest.Lacks(t, s.Viewer.Get("/clusters/main/manifest?q=pay.a").Want(200).Body, `"owner"`)
	apitest.Contains(t, s.Viewer.Get("/backstage/entities?cluster=main").Body, `"topicgate.io/team":"pay"`, `/pay"`)
}

func TestATeamRunsItsGroupInAnothersTopic(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Config: teamsConfig(kafka.Prefix, "pay high", "shop high")})
	orders, secret := filledTopic(kafka, "shop.orders", 3), filledTopic(kafka, "shop.secret", 3)
	group := kafka.Prefix + "pay-billing: a/b\n"
	commitInEach(t, kafka, group, orders)
	member, lead, owner := s.As("pay-member"), s.As("pay-lead"), s.As("shop-lead")

	groupPath := "/clusters/main/consumer-groups/" + url.PathEscape(group)
	apitest.Contains(t, member.Get(groupPath).Want(200).Body, `"lag":2`)
	apitest.Contains(t, member.Get("/clusters/main/consumer-groups?fresh").Body, "pay-billing")
	member.Get(topics + "/" + orders).Want(404)
	hidden := member.Request(rewind(group, secret)).Problem(404, "topic-not-found").Detail
	absent := member.Request(rewind(group, secret+"2")).Problem(404, "topic-not-found").Detail
	apitest.Equal(t, "a topic that is hidden, and one that is absent", strings.Replace(absent, secret+"2", secret, 1), hidden)

	// The topic's team sees its reader, and has no say over it.
	owner.Request(rewind(group, orders)).Problem(403, "forbidden", "only the groups and connectors that its patterns match")
	asked := member.Request(rewind(group, orders)).Change(202)
	apitest.Equal(t, "awaited", awaited(asked.Awaiting), "pay?:1")
	apitest.Equal(t, "its operations", len(member.Get(apitest.Path(asked)).Change(200).Operations), 1)
	approveAsInCase(t, s, owner, asked, "403")
	owner.Post(apitest.Path(asked)+"/reject", nil).Want(403)
	approveAsInCase(t, s, lead, asked, "done")
	apitest.Equal(t, "the commits", commitsOf(t, kafka, group, orders), byPartition{0: 0})
	apitest.Equal(t, "what the member sees of it", member.EventTypes(asked), s.Viewer.EventTypes(asked))

	commitInEach(t, kafka, group, filledTopic(kafka, "pay.own", 3))
	owner.Get(groupPath).Want(404)
	apitest.Contains(t, owner.Get(topics+"/"+orders+"/usage").Want(200).Body, "pay-billing")
	apitest.Lacks(t, owner.Get(topics+"/"+orders+"/usage").Body, "pay.own", "outside your scope")
	readers := owner.Get("/clusters/main/consumer-groups?fresh&topic=" + orders).Want(200).Body
	apitest.Contains(t, readers, "pay-billing", `"lag":3`, "outside your scope")
	apitest.Lacks(t, readers+owner.Get("/clusters/main/consumer-groups").Body, "pay.own")

	// A token that is cut down to some topics does not reach the rest through the group.
	narrow := bearing(t, s, mintToken(member, object{"grants": []object{{"role": "requester", "topics": []string{kafka.Prefix + "pay.*"}}}}).Token)
	narrow.Get(groupPath).Want(404)
	narrow.Get(apitest.Path(asked)).Want(404)
	apitest.Equal(t, "changes and events for that token", len(narrow.Changes(""))+len(narrow.History("change_id="+*asked.ID)), 0)

	outside := s.Admin.Request(object{"op": "delete_group", "group": group}).Change(202)
	approveAsInCase(t, s, s.SecondAdmin, outside, "403")
	approveAsInCase(t, s, lead, outside, "done")
	apitest.Equal(t, "the group is listed", groupIsListed(t, kafka, group), false)
	apitest.Equal(t, "the history verifies", apitest.Decode[wire.Verification](s.Admin.Get("/history/verify"), 200).OK, true)
}

// testTeamsConnector gives the team the rig's connector, and none of the others on the worker, nor the topic that it reads.
func testTeamsConnector(t *testing.T, r *resetRig) {
	mend := r.startFailedSink()
	r.Stop()
	r.Options.Config = strings.Replace(teamsConfig("", "pay high", "shop high"), `connectors: ["pay-*"]`, fmt.Sprintf("connectors: [%q, %q]", r.name, "other-"+r.name), 1)
	r.Service = r.Replica()
	member, lead, other := r.As("pay-member"), r.As("pay-lead"), r.As("shop-lead")
	const workers = connectClusters + "/workers"

	found := member.Findings(failedConnectors)
	apitest.Equal(t, "the failures that the team sees", wire.Each(found, func(f wire.Finding) string { return f.Resource.Name }), []string{r.name})
	apitest.Equal(t, "its connectors", apitest.Decode[wire.ConnectorList](member.Get(workers+"/connectors"), 200).Total, 1)
	apitest.Equal(t, "another team's", apitest.Decode[wire.ConnectorList](other.Get(workers+"/connectors"), 200).Total, 0)
	apitest.Contains(t, member.Get(workers).Want(200).Body, `"storage_topics":[]`, `"connectors":1`, "connector-failed")
	apitest.Lacks(t, other.Get(workers).Want(200).Body+other.Get(connectClusters).Body+other.Get("/clusters/main/findings").Body, r.name)
	other.Get(workers + "/connectors/" + r.name + "/offsets").Want(404)
	other.Request(r.op("restart")).Problem(403, "forbidden", "belongs to no team of shop-lead's")
	member.Request(object{"op": "restore_storage", "connect_cluster": "workers"}).Want(403)

	mend()
	restart := member.Request(r.op("restart")).Change(202)
	approveAsInCase(t, r.Service, other, restart, "404")
	approveAsInCase(t, r.Service, lead, restart, "done")
	r.awaitOffsets(`"kafka_offset":3}`)
	member.Get(workers + "/connectors/" + r.name + "/offsets").Want(200)
	apitest.Equal(t, "what the member sees of it", member.EventTypes(restart), r.Viewer.EventTypes(restart))

	reset := r.Admin.Request(resetConnectorTo(r.name, "earliest")).Change(202)
	approveAsInCase(t, r.Service, r.SecondAdmin, reset, "403")
	approveAsInCase(t, r.Service, lead, reset, "done")

	// The sink's group is the team's too.
	r.awaitOffsets(`"kafka_offset":3}`)
	approveAsInCase(t, r.Service, lead, member.Request(r.op("stop")).Change(202), "done")
	member.Get("/clusters/main/consumer-groups/connect-" + r.name).Want(200)
	testenv.Eventually(t, "the sink to leave its group", func() bool { return r.Admin.Request(rewind("connect-"+r.name, r.topic)).Status == 202 })
	apitest.Equal(t, "awaited for its group", awaited(r.Admin.Changes("state=pending")[0].Awaiting), "pay:1")

	// Its settings can name another team's group.
	r.name = "other-" + r.name
	r.configure(configs{"connector.class": "FileStreamSink", "topics": r.topic, "file": r.file, "consumer.override.group.id": "shop-" + r.name})
	r.awaitOffsets(`"kafka_offset":3}`)
	borrowed := member.Request(resetConnectorTo(r.name, "earliest")).Change(202)
	apitest.Equal(t, "awaited for a sink in another team's group", awaited(borrowed.Awaiting), "pay?:1 shop:1")
}

func TestATeamOfEveryTopicDoesNotRunTheCluster(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: strings.Replace(teamsConfig("", "pay high"), `"pay.*"`, `"*"`, 1)})
	kafka.Create("any", 1, 1, nil)
	lead := s.As("pay-lead")
	apitest.Equal(t, "the team", orNull(lead.Topic("any").Team), "pay")
	lead.Request(object{"op": "rebalance"}).Want(403)
	lead.Request(onConnector("pause", "theirs")).Want(403)
	lead.Get("/webhooks").Want(403)
	kafka.Create("__consumer_offsets", 1, 3, configs{"cleanup.policy": "compact"})
	requireAwaited(t, s, lead.Request(describe("__consumer_offsets", "x")).Change(202), "platform:1")
	asked := s.Requester.Request(describe("any", "x")).Change(202)
	apitest.Equal(t, "its change is listed", isListed(lead.Changes(""), asked), true)
}

// No guard judges a move or an election, so their topics are never classified.
func TestATeamAloneMovesNoneOfTheBrokersTopics(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: strings.Replace(teamsConfig("", "pay high"), `"pay.*"`, `"*"`, 1)})
	for topic, want := range map[string]string{"any": "pay?:1", "__consumer_offsets": "platform:1"} {
		kafka.Create(topic, 1, 1, configs{"cleanup.policy": "compact"})
		listed, err := kafka.Admin.ListTopicsWithInternal(t.Context(), topic)
		if err != nil {
			t.Fatal(err)
		}
		away := (listed[topic].Partitions[0].Leader + 1) % 3
		planned := dryRun(s.As("pay-member"), moveTo(topic, []int32{away})).Change(200)
		apitest.Equal(t, "awaited for "+topic, awaited(planned.Awaiting), want)
	}
}

func TestATeamWithGroupsAloneHasItsLists(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: strings.Replace(teamsConfig("", "pay low"), `topics: ["pay.*"], `, "", 1)})
	kafka.Create("orders", 1, 1, nil)
	kafka.Produce("orders", 0, 2)
	commitInEach(t, kafka, "pay-billing", "orders")
	s.Apply(describe("orders", "x"))
	member := s.As("pay-member")
	beside := s.Requester.Request(rewind("pay-billing", "orders"), describe("orders", "x")).Change(202)
	apitest.Equal(t, "operations, less the one on another's topic", len(member.Get(apitest.Path(beside)).Change(200).Operations), 1)
	asked := member.Request(rewind("pay-billing", "orders")).Change(202)
	apitest.Equal(t, "topics, changes and events", []int{member.Topics("fresh").Total, len(member.Changes("")), len(member.History(""))}, []int{0, 2, 2})
	apitest.Contains(t, member.Get("/me").Body, `"topics":[],"team":"pay","consumer_groups":["pay-*"]`)
	member.Post(apitest.Path(asked)+"/cancel", nil).Want(200)
}
