package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// offered holds the oldest and the newest version of requests. notOffered takes a request away.
type offered map[kmsg.Key][2]int16

var notOffered = [2]int16{-1, -1}

// offerOnly narrows what the brokers say that they offer. It closes the connections that have been told otherwise.
func offerOnly(proxy *apitest.Proxy, versions offered) {
	proxy.Rewrite(kmsg.ApiVersions, func(response kmsg.Response) {
		r := response.(*kmsg.ApiVersionsResponse)
		for i, api := range r.ApiKeys {
			if narrow, listed := versions[kmsg.Key(api.ApiKey)]; listed {
				r.ApiKeys[i].MinVersion, r.ApiKeys[i].MaxVersion = narrow[0], narrow[1]
			}
		}
		r.ApiKeys = slices.DeleteFunc(r.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool { return api.MaxVersion < 0 })
	})
	proxy.Cut()
	proxy.Restore()
}

// offering starts a service on real Kafka, behind a proxy that has offered only these versions from the start.
func offering(t *testing.T, versions offered) (*apitest.Service, *apitest.Kafka, *apitest.Proxy) {
	t.Helper()
	t.Parallel()
	kafka := apitest.Real(t)
	proxy := apitest.NewProxy(t, kafka.Brokers)
	offerOnly(proxy, versions)
	return apitest.Start(t, apitest.Options{Brokers: proxy.Brokers}), kafka, proxy
}

func TestAServiceWithNarrowVersionsAndAHiddenController(t *testing.T) {
	s, kafka, proxy := offering(t, offered{
		// As MSK Serverless listed them in 2022.
		kmsg.ApiVersions:               {2, 3},
		kmsg.Fetch:                     {10, 12},
		kmsg.ListOffsets:               {5, 6},
		kmsg.Metadata:                  {7, 11},
		kmsg.OffsetCommit:              {6, 8},
		kmsg.OffsetFetch:               {5, 7},
		kmsg.FindCoordinator:           {2, 3},
		kmsg.DescribeGroups:            {2, 5},
		kmsg.ListGroups:                {2, 4},
		kmsg.DeleteRecords:             notOffered,
		kmsg.DescribeLogDirs:           notOffered,
		kmsg.AlterPartitionAssignments: notOffered,
		// These would tell the kind of controller.
		kmsg.DescribeQuorum: notOffered,
		kmsg.UpdateFeatures: notOffered,
		kmsg.CreateACLs:     notOffered,
	})
	topic := kafka.Prefix + "orders"
	s.Apply(create(topic))
	s.Apply(grow(topic, 2))
	apitest.Equal(t, "requests, none of them a dry run", proxy.Requests(kmsg.CreateTopics, kmsg.CreatePartitions), 2)
	s.Requester.Request(set(topic, "vendor.tier", "hot")).Problem(422, "invalid-request", "Kafka refuses")
	for retention := range 3 { // so that a connection is used for a second write
		s.Apply(set(topic, "retention.ms", 1e9+retention))
	}

	kafka.Produce(topic, 0, 9)
	var groups []string
	var resets, deletes []object
	for i := range 8 { // more than there are brokers, so that some share a coordinator
		group := fmt.Sprint(kafka.Prefix, "reader-", i)
		commitAs(t, kafka, group, topic, byPartition{0: int64(i), 1: 0})
		groups, resets, deletes = append(groups, group), append(resets, resetTo(group, topic, "latest")), append(deletes, deleteGroup(group))
	}
	for i, step := range s.Apply(resets...).Steps {
		apitest.Equal(t, "the plan for "+groups[i], offsetMoves(step.Diff), fmt.Sprint(i, " to 9, 0 to 0"))
		apitest.Equal(t, "the offsets of "+groups[i], commitsOf(t, kafka, groups[i], topic), byPartition{0: 9, 1: 0})
	}
	s.Apply(deletes...)
	apitest.Equal(t, "listed after its delete", groupIsListed(t, kafka, groups[7]), false)
}

func TestNobodyIsAskedToApproveACallThatIsNotOffered(t *testing.T) {
	s, kafka, proxy := offering(t, nil)
	topic, idle, group := filledTopic(kafka, "orders", 5), filledTopic(kafka, "idle", 0), kafka.Prefix+"billing"
	commitAs(t, kafka, group, topic, byPartition{0: 3})
	for _, c := range []struct {
		missing   kmsg.Key
		operation object
		cannot    string
	}{
		{kmsg.CreateTopics, create(kafka.Prefix + "new"), "create topics"},
		{kmsg.IncrementalAlterConfigs, set(topic, "retention.ms", "30d"), "change topics' configs"},
		{kmsg.IncrementalAlterConfigs, crawlTo(topic, 2), "throttle moves"},
		{kmsg.CreatePartitions, grow(idle, 2), "add partitions"},
		{kmsg.AlterPartitionAssignments, withReplicas(topic, 2), "move replicas"},
		{kmsg.ListPartitionReassignments, withReplicas(topic, 2), "move replicas"},
		{kmsg.OffsetCommit, resetTo(group, topic, "latest"), "reset groups' offsets"},
		{kmsg.OffsetDelete, deleteOffsets(group, topic), "delete groups' offsets"},
		{kmsg.DeleteGroups, deleteGroup(group), "delete groups"},
		{kmsg.DeleteRecords, purgeAll(topic), "purge records"},
		{kmsg.DeleteTopics, remove(idle), "delete topics"},
	} {
		offerOnly(proxy, offered{c.missing: notOffered})
		refusal := s.Requester.Request(c.operation).Problem(422, "invalid-request", "cannot "+c.cannot, "do not offer "+c.missing.Name())
		apitest.Equal(t, "faults without "+c.missing.Name(), len(refusal.Errors), 1)
		apitest.Equal(t, "an owner, without "+c.missing.Name(), dryRunOf(s, object{"op": "update", "topic": topic, "owner": "shop"}).State, "planned")
	}
	apitest.Equal(t, "changes and writes", []int{len(s.Viewer.Changes("")), proxy.Writes()}, []int{0, 0})
}

func TestAPlanHoldsAsManyPartitionsAsKafkaTakes(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	for most, overrides := range map[int]configs{
		9999: {},
		9997: {"retention.ms": "1000000", "segment.ms": "1000000"},
		9996: {"retention.ms": "1000000", "min.insync.replicas": "1"},
	} {
		topic := withField(withField(create(kafka.Prefix+"wide"), "configs", overrides), "partitions", most)
		apitest.Equal(t, "state", dryRunOf(s, topic).State, "planned")
		s.Requester.Request(withField(topic, "partitions", most+1)).Problem(422, "invalid-request", fmt.Sprintf("at most %d fit", most))

		values := map[string]*string{}
		for key, value := range overrides {
			values[key] = &value
		}
		answers, err := kafka.Admin.ValidateCreateTopics(t.Context(), int32(most+1), 1, values, kafka.Prefix+"wide")
		mustInMove(t, err)
		apitest.Contains(t, fmt.Sprint(answers.Error()), "POLICY_VIOLATION")
	}

	first, second := filledTopic(kafka, "first", 0), filledTopic(kafka, "second", 0)
	s.Requester.Request(grow(first, 10_002)).Problem(422, "invalid-request", "at most 10000 fit")
	answers, err := kafka.Admin.ValidateUpdatePartitions(t.Context(), 10_002, first)
	mustInMove(t, err)
	apitest.Equal(t, "Kafka refuses one more", answers.Error() != nil, true)

	// Kafka would refuse each of these pairs in one request.
	together := []object{grow(first, 10_001), grow(second, 2), withField(create(kafka.Prefix+"wide"), "partitions", 9999), create(kafka.Prefix + "narrow")}
	apitest.Equal(t, "steps", len(s.Requester.Post(apitest.Main+"/changes?dry_run", object{"operations": together}).Change(200).Steps), 4)
}
