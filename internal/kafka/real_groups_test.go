package kafka

import (
	"errors"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
)

func (k live) liveBrokers(t *testing.T) []cluster.Broker {
	return must(k.Metadata(t.Context(), AnyBroker, []string{}))(t).Brokers
}

// awaitGroup waits until the group satisfies ok, both when looked up and when listed and described.
func (k live) awaitGroup(t *testing.T, name string, ok func(cluster.Group) bool) (group cluster.Group) {
	t.Helper()
	testenv.Eventually(t, "the expected state of group "+name, func() bool {
		found, _ := k.Groups(t.Context(), []string{name})
		listed, err := k.ListGroups(t.Context(), k.liveBrokers(t))
		listed = slices.DeleteFunc(listed, func(g cluster.Group) bool { return g.Name != name })
		if err != nil || len(found) != 1 || len(listed) != 1 {
			return false
		}
		group = k.DescribeGroups(t.Context(), listed)[0]
		equal(t, "types", []string{found[0].Type, listed[0].Type}, []string{group.Type, group.Type})
		return group.Unknown == "" && ok(group) && ok(found[0]) && listed[0].State == group.State && listed[0].ProtocolType == group.ProtocolType
	})
	return group
}

func testClassicGroups(t *testing.T, k live) { testConsumers(t, k, cluster.ClassicGroup) }

func testConsumers(t *testing.T, k live, groupType string) {
	k.topics(t, 2, "")
	name := k.name + " a/b%ü"
	stop := testenv.StartConsumer(t, &testenv.Cluster{Brokers: k.seeds}, testenv.ConsumerOptions{Group: name, Type: groupType, Topics: []string{k.name}})
	producer, written := newProducer(t, k.seeds), cluster.TopicPartition{Topic: k.name, Partition: 1}
	group := k.awaitGroup(t, name, func(g cluster.Group) bool {
		produce(t, producer, k.name, 1, 1, []byte("value"))
		return g.State == "Stable" && len(g.Members) == 1 && len(g.Members[0].Assigned) == 2 && g.Committed[written] > 0
	})
	equal(t, "type", group.Type, groupType)
	equal(t, "topics", group.Topics, []string{k.name})
	member := group.Members[0]
	equal(t, "member", member, cluster.Member{ID: member.ID, ClientID: "kgo", Host: "/127.0.0.1", Assigned: []cluster.TopicPartition{{Topic: k.name}, written}})

	stop()
	empty := k.awaitGroup(t, name, func(g cluster.Group) bool { return !g.Live() })
	equal(t, "topics of the empty group", empty.Topics, []string{k.name})
	empty.Coordinator = empty.Coordinator%int32(len(k.seeds)) + 1
	equal(t, "a group is followed to its coordinator", k.DescribeGroups(t.Context(), []cluster.Group{empty})[0].Coordinator, group.Coordinator)

	equal(t, "groups that do not exist", must(k.Groups(t.Context(), []string{k.name + "-missing", "", "\xff"}))(t), nil)
	for _, g := range must(k.ListGroups(t.Context(), k.liveBrokers(t)))(t) {
		equal(t, "a lookup created the group", g.Name == k.name+"-missing", false)
	}
}

func sharedKafka(t *testing.T) live {
	seeds := testenv.Kafka(t).Brokers
	return live{Client: connect(t, Options{Brokers: seeds}), seeds: seeds, name: testenv.Name(t)}
}

func TestNewerGroups(t *testing.T) {
	for _, groupType := range []string{cluster.ConsumerGroup, cluster.ShareGroup} {
		t.Run(groupType, func(t *testing.T) {
			t.Parallel()
			testConsumers(t, sharedKafka(t), groupType)
		})
	}
}

func TestStreamsGroups(t *testing.T) {
	for _, protocol := range []string{cluster.ClassicGroup, cluster.StreamsGroup} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			k := sharedKafka(t)
			app := testenv.StartStreams(t, testenv.Kafka(t), testenv.StreamsOptions{Protocol: protocol})
			inputs := append([]string{app.Input}, app.Repartitions...)
			group := k.awaitGroup(t, app.ApplicationID, func(g cluster.Group) bool {
				return g.State == "Stable" && len(g.Members) == 1 && len(g.Members[0].Assigned) == 2*len(inputs) && len(g.Committed) > 0
			})
			equal(t, "type", group.Type, protocol)
			equal(t, "is Streams", group.IsStreams(), true)
			if protocol == cluster.StreamsGroup {
				inputs = append(inputs, app.Changelogs...)
			}
			equal(t, "topics", group.Topics, legalNames(inputs))
			for _, name := range slices.Concat(app.Changelogs, app.Repartitions) {
				topic := k.await(t, name, func(topic cluster.Topic) bool { return topic.ID != "" })
				equal(t, "replicas of "+name, topic.ReplicationFactor(), 3)
			}
			app.Stop()
			stopped := k.awaitGroup(t, app.ApplicationID, func(g cluster.Group) bool { return !g.Live() })
			equal(t, "is Streams once stopped", stopped.IsStreams(), protocol == cluster.StreamsGroup)
		})
	}
}

// deny takes one operation away from everybody, and leaves the others.
func deny(t *testing.T, k live, resource kmsg.ACLResourceType, name string, operation kmsg.ACLOperation) {
	t.Helper()
	allow := kmsg.CreateACLsRequestCreation{
		ResourceType: resource, ResourceName: name, ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
		Principal: "User:*", Host: "*", Operation: kmsg.ACLOperationAll, PermissionType: kmsg.ACLPermissionTypeAllow,
	}
	refuse := allow
	refuse.Operation, refuse.PermissionType = operation, kmsg.ACLPermissionTypeDeny
	request := &kmsg.CreateACLsRequest{Creations: []kmsg.CreateACLsRequestCreation{allow, refuse}}
	for _, result := range must(request.RequestWith(t.Context(), newProducer(t, k.seeds)))(t).Results {
		must(0, kerr.ErrorForCode(result.ErrorCode))(t)
	}
}

func TestAClusterWithMirrorMakerAndACLs(t *testing.T) {
	private := testenv.StartKafka(t, testenv.KafkaOptions{Properties: map[string]string{
		"authorizer.class.name":          "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"allow.everyone.if.no.acl.found": "true",
		"log.cleaner.enable":             "false",
	}})
	k := live{Client: connect(t, Options{Brokers: private.Brokers}), seeds: private.Brokers, name: "secret"}
	brokers := k.liveBrokers(t)
	equal(t, "cleaners off", must(k.CleanersOff(t.Context(), brokers))(t), []int32{1})
	equal(t, "groups of a new cluster", must(k.Groups(t.Context(), []string{"any"}))(t), nil)
	k.absent(t, offsetsTopic)

	topics := k.topics(t, 1, "")
	produce(t, newProducer(t, k.seeds), k.name, 0, 3, []byte("value"))
	mirror := testenv.StartMirrorMaker(t, private, private, testenv.MirrorOptions{Topics: k.name})
	workers := k.awaitGroup(t, "east-mm2", func(g cluster.Group) bool { return g.State == "Stable" })
	equal(t, "protocol type", workers.ProtocolType, "connect")
	equal(t, "members and topics", []int{len(workers.Members), len(workers.Topics)}, []int{1, 0})
	for _, name := range []string{mirror.Configs, mirror.Offsets, mirror.Status, mirror.Heartbeats, mirror.OffsetSyncs, "east." + k.name} {
		testenv.Eventually(t, "a sample of "+name, func() bool {
			view := must(k.Metadata(t.Context(), AnyBroker, []string{name}))(t)
			return len(k.Sample(t.Context(), view.Topics, 1<<20)[name].Records) > 0
		})
	}
	mirror.Kill()

	deny(t, k, kmsg.ACLResourceTypeTopic, k.name, kmsg.ACLOperationRead)
	deny(t, k, kmsg.ACLResourceTypeGroup, workers.Name, kmsg.ACLOperationDescribe)
	deny(t, k, kmsg.ACLResourceTypeCluster, "kafka-cluster", kmsg.ACLOperationDescribe)
	var listed []cluster.Group
	testenv.Eventually(t, "the list of groups to be in doubt", func() bool {
		_, err := k.ListGroups(t.Context(), brokers)
		return errors.Is(err, errGroupsHidden)
	})
	listed, _ = k.ListGroups(t.Context(), brokers)
	equal(t, "Kafka lists the hidden group", slices.ContainsFunc(listed, func(g cluster.Group) bool { return g.Name == workers.Name }), false)

	_, lookup := k.Groups(t.Context(), []string{workers.Name})
	failsWith(t, lookup, kerr.GroupAuthorizationFailed, workers.Name)
	failsWith(t, k.Sample(t.Context(), topics, 1<<20)[k.name].Err, kerr.TopicAuthorizationFailed, k.name)
	_, _, read := k.Read(t.Context(), topics[0], nil, 1<<20, func(cluster.Record) { t.Error("a forbidden record was read") })
	failsWith(t, read, kerr.TopicAuthorizationFailed, k.name)
	_, quorum := k.Quorum(t.Context())
	failsWith(t, quorum, kerr.ClusterAuthorizationFailed, "User:")
}
