package secured

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/app/checkup"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// wantEverythingKnown reads all that the service shows of the seeded topic and group.
func wantEverythingKnown(t *testing.T, s *apitest.Service) {
	t.Helper()
	// Other tests' new topics have no size for a moment, so the list's reasons are only searched for denials.
	apitest.Lacks(t, reasons(s.Viewer.Topics("fresh=true").Unknown), "ACL", "grant")
	summary := apitest.Decode[wire.Cluster](s.Viewer.Get(apitest.Main), http.StatusOK)
	apitest.Equal(t, "the quorum and the disk are known", summary.Quorum != nil && summary.Brokers[0].Disk.TotalBytes != nil, true)
	apitest.Equal(t, "unknown of the topic", s.Viewer.Topic(orders+"?fresh=true").Unknown, nil)
	usage := apitest.Decode[wire.Usage](s.Viewer.Get(apitest.Topics+"/"+orders+"/usage"), http.StatusOK)
	apitest.Equal(t, "unknown of its use", len(usage.Unknown), 1)
	apitest.Contains(t, reasons(usage.Unknown), "declare acls.super_users") // no right reveals those
	apitest.Equal(t, "its readers", wire.Each(usage.ConsumerGroups, func(g wire.GroupUse) string { return fmt.Sprint(g.Name, " ", *g.Lag) }), []string{billing + " 3"})
	for _, path := range []string{"/findings", "/consumer-groups?fresh=true", "/consumer-groups/" + billing} {
		apitest.Lacks(t, s.Viewer.Get(apitest.Main+path).Want(http.StatusOK).Body, "AUTHORIZATION")
	}
	apitest.Lacks(t, s.Log(), "AUTHORIZATION", password)
}

func (b *broker) wantCleanCheck(t *testing.T, keys, uses string) {
	t.Helper()
	report, rows := check(t, b.login, keys), 0
	wantSummary(t, report, "0 faults, 0 warnings")
	for _, a := range b.acls {
		if strings.Contains(uses, a.use) {
			rows++
		}
	}
	apitest.Equal(t, "what it may do, against the manual's rows", strings.Count(report.String(), " may "), rows)
}

func testReadOnlyACLs(t *testing.T, b *broker) {
	keys := b.as("reader") + "read_only: true"
	wantEverythingKnown(t, b.serve(t, keys))
	b.wantCleanCheck(t, keys, "read-only")
}

func testFullACLs(t *testing.T, b *broker) {
	const topic, group = "refunds", "accounts"
	s := b.serve(t, b.as("writer"))
	wantEverythingKnown(t, s)
	b.wantCleanCheck(t, b.as("writer"), "read-only full")

	s.Apply(object{"op": "create", "topic": "made", "configs": object{"retention.ms": "1d"}})
	s.Apply(object{"op": "update", "topic": "made", "partitions": 2, "configs": object{"segment.ms": "1h"}, "remove_configs": []string{"retention.ms"}})
	made := b.witness.Topic("made")
	apitest.Equal(t, "the topic", made, apitest.Topic{ID: made.ID, Partitions: 2, Replicas: 1, Overrides: apitest.Configs{"segment.ms": "3600000"}})
	s.Apply(object{"op": "delete", "topic": "made"})
	apitest.Equal(t, "the deleted topic exists", b.witness.Exists("made"), false)

	b.topicWithGroup(t, topic, group)
	s.Apply(object{"op": "reset_offsets", "group": group, "topic": topic, "to": "latest"})
	apitest.Equal(t, "the group's offset", must(b.witness.Admin.FetchOffsets(t.Context(), group))(t)[topic][0].At, 5)
	s.Apply(object{"op": "delete_group", "group": group})
	apitest.Equal(t, "the deleted group's offsets", len(must(b.witness.Admin.FetchOffsets(t.Context(), group))(t)), 0)

	b.topicWithGroup(t, "returns", "returns")
	s.Apply(object{"op": "delete_offsets", "group": "returns", "topic": "returns"})

	// One broker leaves a replica nowhere to go, so the calls of a move and a purge are made directly.
	client := connect(t, b.login, b.as("writer"))
	must(client.ThrottleRates(t.Context(), []int32{1}))(t)
	must(0, errors.Join(
		client.Writer().SetThrottleRates(t.Context(), map[int32]cluster.Rates{1: {Leader: new("1000000")}})[1],
		client.Writer().Reassign(t.Context(), []cluster.Reassignment{{Topic: topic, Replicas: map[int32][]int32{0: {1}}}})[topic],
		client.Writer().DeleteRecords(t.Context(), []cluster.Truncation{{Topic: topic, Before: map[int32]int64{0: 5}}})[topic],
	))(t)
}

// callThatNeeds makes a call of the service's that takes the ACL.
func callThatNeeds(t *testing.T, a acl, c *kafka.Client, topic cluster.Topic) (err error) {
	ctx, w := t.Context(), c.Writer()
	switch a.resource + " " + a.operation {
	case "cluster Describe":
		_, err = c.Quorum(ctx)
	case "cluster DescribeConfigs":
		_, err = c.ThrottleRates(ctx, []int32{1})
	case "topic Describe":
		err = must(c.Metadata(ctx, kafka.AnyBroker, []string{orders}))(t).Unreadable[orders]
	case "topic DescribeConfigs":
		err = errors.New(must(c.Describe(ctx, kafka.AnyBroker, []string{orders}))(t).Topics[0].Configs.Unknown)
	case "topic Read":
		err = c.Sample(ctx, []cluster.Topic{topic}, 1<<20)[orders].Err
	case "group Describe":
		_, err = c.Groups(ctx, []string{billing})
	case "topic Create":
		err = w.Create(ctx, []cluster.NewTopic{{Name: "denied", Partitions: 1, ReplicationFactor: 1}})["denied"]
	case "topic AlterConfigs":
		err = w.EditConfigs(ctx, []cluster.ConfigEdit{{Topic: orders, Remove: []string{"retention.ms"}}})[orders]
	case "topic Alter":
		err = w.Grow(ctx, []cluster.Growth{{Topic: orders, Partitions: 2}})[orders]
	case "topic Delete":
		err = w.Delete(ctx, []cluster.Removal{{Topic: orders, ID: topic.ID}})[orders]
	case "group Read":
		err = w.CommitOffsets(ctx, []cluster.Commit{{Group: billing, Topic: orders, Offsets: map[int32]int64{0: 2}}})[0]
	case "group Delete":
		err = w.DeleteGroups(ctx, []string{billing})[billing]
	case "cluster Alter":
		err = w.Reassign(ctx, []cluster.Reassignment{{Topic: orders, Replicas: map[int32][]int32{0: {1}}}})[orders]
	case "cluster AlterConfigs":
		err = w.SetThrottleRates(ctx, map[int32]cluster.Rates{1: {}})[1]
	}
	return err
}

func testEachACLIsNeeded(t *testing.T, b *broker) {
	topic := must(connect(t, b.plaintext, "").Metadata(t.Context(), kafka.AnyBroker, []string{orders}))(t).Topics[0]
	for _, a := range b.acls {
		t.Run(a.without(), func(t *testing.T) {
			keys := b.as(a.without()) + fmt.Sprint("read_only: ", a.use == "read-only")
			lack := "lacks the ACL " + a.operation + " on the " + a.resource
			apitest.Contains(t, fmt.Sprint(callThatNeeds(t, a, connect(t, b.login, keys), topic)), lack+" (")
			report := check(t, b.login, keys)
			apitest.Contains(t, strings.ReplaceAll(report.String(), " *", ""), lack+", so it")
			if a.operation != "Describe" || a.resource != "topic" { // that user has no Read either
				wantSummary(t, report, "0 faults, 1 warning")
			}
		})
	}
}

func testTooFewACLs(t *testing.T, b *broker) {
	lengthen := object{"op": "update", "topic": orders, "configs": object{"retention.ms": "30d"}}
	s := b.serve(t, b.as("narrow"))
	list := s.Viewer.Topics("fresh=true")
	apitest.Equal(t, "topics", wire.Each(list.Items, func(topic wire.TopicSummary) string { return topic.Name }), []string{orders})
	apitest.Contains(t, reasons(list.Unknown), "lacks the ACL Describe on the cluster")
	topic := s.Viewer.Topic(orders)
	apitest.Equal(t, "its end", topic.PartitionDetails[0].EndOffset, new(int64(5)))
	apitest.Contains(t, reasons(topic.Unknown), "lacks the ACL DescribeConfigs on the topic")
	s.Requester.Request(lengthen).Problem(http.StatusForbidden, "kafka-denied", "lacks the ACL DescribeConfigs on the topic")
	apitest.Contains(t, s.Viewer.Get(apitest.Topics+"/"+orders+"/usage").Want(http.StatusOK).Body, "grant Topicgate's principal Describe on the cluster")
	apitest.Contains(t, check(t, b.login, b.as("narrow")).String(), "lacks the ACL Describe on the topic *, and has it on 1 of the 1 topic in sight")
	apitest.Equal(t, "faults with no ACL at all", check(t, b.login, b.as("nobody")).Count(checkup.Fault), 1)

	// Readers that cannot be seen are not taken for none.
	s = b.serve(t, b.as(acl{resource: "group", operation: "Describe"}.without()))
	usage := apitest.Decode[wire.Usage](s.Viewer.Get(apitest.Topics+"/"+orders+"/usage"), http.StatusOK)
	apitest.Contains(t, reasons(usage.Unknown), "consumer_groups: ", "lacks the ACL Describe on the group")

	// The controller tells anyone its defaults, but logs follow the brokers'.
	b.witness.Create("brief", 1, 1, apitest.Configs{"retention.ms": "1000"})
	for user, risk := range map[string]string{"writer": "low", "editor": "high"} {
		removal := b.serve(t, b.as(user)).Requester.Patch(apitest.Topics+"/brief?dry_run", object{"remove_configs": []string{"retention.ms"}})
		apitest.Equal(t, "the risk of falling back to the default, as "+user, removal.Change(http.StatusOK).Risk, risk)
	}

	s = b.serve(t, b.as("reader"))
	s.Requester.Request(object{"op": "create", "topic": "denied"}).Problem(http.StatusForbidden, "kafka-denied", "lacks the ACL Create on the topic")
	s.Requester.Request(object{"op": "update", "topic": orders, "partitions": 2}).Problem(http.StatusForbidden, "kafka-denied", "lacks the ACL Alter on the topic")
	s.Requester.Request(lengthen).Problem(http.StatusForbidden, "kafka-denied", "lacks the ACL AlterConfigs on the topic")
	deletion := s.Requester.Request(object{"op": "delete_group", "group": billing}).Change(http.StatusAccepted)
	s.Approver.Approve(deletion).Problem(http.StatusConflict, "change-failed", "lacks the ACL Delete on the group")

	for user, says := range map[string]string{"reader": "lacks the ACL Delete on the group", "tidier": "lacks the ACL Read on the topic"} {
		s = b.serve(t, b.as(user))
		deletion = s.Requester.Request(object{"op": "delete_offsets", "group": billing, "topic": orders}).Change(http.StatusAccepted)
		s.Approver.Approve(deletion).Problem(http.StatusConflict, "change-failed", says)
	}
}
