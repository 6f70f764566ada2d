package kafka

import (
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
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
	k.refusesWhileLive(t, group, k.name)

	stop()
	empty := k.awaitGroup(t, name, func(g cluster.Group) bool { return !g.Live() })
	equal(t, "topics of the empty group", empty.Topics, []string{k.name})
	empty.Coordinator = empty.Coordinator%int32(len(k.seeds)) + 1
	equal(t, "a group is followed to its coordinator", k.DescribeGroups(t.Context(), []cluster.Group{empty})[0].Coordinator, group.Coordinator)
	k.resetsAndDeletes(t, empty, k.name)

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
	t.Parallel()
	for _, groupType := range []string{cluster.ConsumerGroup, cluster.ShareGroup} {
		t.Run(groupType, func(t *testing.T) {
			t.Parallel()
			testConsumers(t, sharedKafka(t), groupType)
		})
	}
}

func TestStreamsGroups(t *testing.T) {
	t.Parallel()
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
			k.refusesWhileLive(t, group, app.Input)
			app.Stop()
			stopped := k.awaitGroup(t, app.ApplicationID, func(g cluster.Group) bool { return !g.Live() })
			equal(t, "is Streams once stopped", stopped.IsStreams(), protocol == cluster.StreamsGroup)
			k.resetsAndDeletes(t, stopped, app.Input)
		})
	}
}
