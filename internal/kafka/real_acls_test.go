package kafka

import (
	"errors"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
)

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

func testNewCluster(t *testing.T, k live) {
	equal(t, "cleaners off", must(k.CleanersOff(t.Context(), k.liveBrokers(t)))(t), []int32{1, 2})
	equal(t, "groups", must(k.Groups(t.Context(), []string{"any"}))(t), nil)
	k.absent(t, offsetsTopic)
}

// testACLs takes rights away for good, so it is a cluster's last test.
func testACLs(t *testing.T, k live) {
	const group, unread = "hidden", "unread"
	topics := k.topics(t, 1, "")
	produce(t, newProducer(t, k.seeds), k.name, 0, 3, []byte("value"))
	testenv.Eventually(t, "a coordinator", func() bool { return k.commit(t, group, map[int32]int64{0: 1}) == nil })

	deny(t, k, kmsg.ACLResourceTypeTopic, k.name, kmsg.ACLOperationRead)
	deny(t, k, kmsg.ACLResourceTypeGroup, group, kmsg.ACLOperationDescribe)
	deny(t, k, kmsg.ACLResourceTypeCluster, "kafka-cluster", kmsg.ACLOperationDescribe)
	deny(t, k, kmsg.ACLResourceTypeGroup, unread, kmsg.ACLOperationRead)
	deny(t, k, kmsg.ACLResourceTypeGroup, unread, kmsg.ACLOperationDelete)
	deny(t, k, kmsg.ACLResourceTypeTopic, k.name, kmsg.ACLOperationDelete)
	deny(t, k, kmsg.ACLResourceTypeCluster, "kafka-cluster", kmsg.ACLOperationAlter)
	k.topics(t, 1, ".first", ".second") // a broker that shows these has applied the ACLs before them
	listed, err := k.ListGroups(t.Context(), k.liveBrokers(t))
	equal(t, "the list of groups is in doubt", errors.Is(err, errGroupsHidden), true)
	equal(t, "Kafka lists the hidden group", slices.ContainsFunc(listed, func(g cluster.Group) bool { return g.Name == group }), false)

	_, lookup := k.Groups(t.Context(), []string{group})
	failsWith(t, lookup, kerr.GroupAuthorizationFailed, group)
	failsWith(t, k.Sample(t.Context(), topics, 1<<20)[k.name].Err, kerr.TopicAuthorizationFailed, k.name)
	_, _, read := k.Read(t.Context(), topics[0], nil, 1<<20, func(cluster.Record) { t.Error("a forbidden record was read") })
	failsWith(t, read, kerr.TopicAuthorizationFailed, k.name)
	_, quorum := k.Quorum(t.Context())
	failsWith(t, quorum, kerr.ClusterAuthorizationFailed, "User:")

	refused(t, k.commit(t, unread, map[int32]int64{0: 0}), "GROUP_AUTHORIZATION_FAILED")
	refused(t, k.deleteGroup(t, unread), "GROUP_AUTHORIZATION_FAILED")
	refused(t, k.deleteGroup(t, group), "GROUP_AUTHORIZATION_FAILED")
	refused(t, k.truncate(t, k.name, map[int32]int64{0: 1}), "TOPIC_AUTHORIZATION_FAILED")
	refused(t, k.reassign(t, k.name, map[int32][]int32{0: {1}}), "CLUSTER_AUTHORIZATION_FAILED")
}
