package access

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

var aclSeeds = flag.Uint64("acl-seeds", 20, "how many random sets of ACLs the differential test tries on each broker")

// The first four users of a broker. Entries never name the last.
var (
	differentialUsers = []string{"u001", "u002", "u003", "u004"}
	differentialHosts = []string{"127.0.0.1", "127.0.0.2"}
	differentialNames = []string{"pay", "pay.in", "payroll", "Pay.in", "other"}
)

const differentialSuper = "User:u003"

func randomEntries(seed uint64) (entries []acl.Entry) {
	random := rand.New(rand.NewPCG(seed, 18))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 2 + random.IntN(30) {
		entries = append(entries, acl.Entry{
			Resource: acl.Resource{
				Type:    acl.ResourceType(pick("topic", "topic", "group")),
				Name:    pick("pay", "pay", "pay.in", "payroll", "pay.", "p", "pay*", "*"),
				Pattern: acl.Pattern(pick("literal", "prefixed")),
			},
			Principal:  pick("User:u001", "User:u001", "User:u002", "User:*", differentialSuper, "user:u001", "User:u00*"),
			Host:       pick("*", "*", "*", "*", "127.0.0.1", "127.0.0.2", "localhost"),
			Operation:  acl.Operation(pick("all", "all", "read", "write", "create", "delete", "alter", "describe", "describe_configs", "alter_configs")),
			Permission: acl.Permission(pick("allow", "allow", "allow", "deny")),
		})
	}
	return acl.NewSet(entries).Entries()
}

func TestEffectiveAccessEqualsTheBrokersOwnAnswer(t *testing.T) {
	t.Parallel()
	for _, open := range []bool{false, true} {
		t.Run("allow everyone "+strconv.FormatBool(open), func(t *testing.T) {
			t.Parallel()
			compareWithBroker(t, open)
		})
	}
}

func compareWithBroker(t *testing.T, open bool) {
	r := rigOf(t, testenv.StartAuthorizing(t, map[string]string{
		"allow.everyone.if.no.acl.found": strconv.FormatBool(open),
		"super.users":                    "User:ANONYMOUS;" + differentialSuper,
	}))
	settings := acl.Settings{SuperUsers: []string{"User:ANONYMOUS", differentialSuper}, AllowEveryone: &open}
	s := apitest.Start(t, apitest.Options{
		Brokers: r.broker.Brokers,
		Config:  "rate_limit: 0",
		Cluster: fmt.Sprintf(`acls: {super_users: ["User:ANONYMOUS", %q], allow_everyone_if_no_acl_found: %t}`, differentialSuper, open),
	})
	// An open cluster would let everyone create any topic.
	r.CreateACLs(apitest.Allow("User:nobody", acl.Describe, acl.Cluster, acl.ClusterName))
	for _, name := range differentialNames {
		r.Create(name, 1, 1, nil)
	}
	topics, err := r.Admin.ListTopics(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var askers []asker
	for _, user := range differentialUsers {
		for _, host := range differentialHosts {
			from := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(host)}}
			broker := r.clientOf(user, kgo.Dialer(from.DialContext)).SeedBrokers()[0]
			askers = append(askers, asker{acl.Client{Principal: "User:" + user, Host: host}, broker, t})
		}
	}

	answers, hiddenRights := map[string]bool{}, 0
	for seed := range *aclSeeds {
		entries := randomEntries(seed)
		r.CreateACLs(entries...)
		listed := entriesOf(apitest.All[wire.ACL](s.Viewer, apitest.Main+"/acls?fresh"))
		for _, name := range differentialNames {
			onTopic := accessTo(s.Viewer, name, "").Items
			apitest.Equal(t, "live against the snapshot", accessTo(s.Viewer, name, "fresh").Items, onTopic)
			onGroup, _ := acl.Reading{Settings: settings, Set: acl.NewSet(listed)}.Who(acl.Named(acl.Group, name))
			for _, a := range askers {
				brokers := [][]string{a.onTopic(name, topics[name].ID), a.onGroup(name)}
				ours := [][]string{operationsOf(a.Client, onTopic), operationsOf(a.Client, wire.Each(onGroup, wire.FromAccess))}
				if !slices.EqualFunc(ours, brokers, slices.Equal) {
					t.Fatalf("seed %d, %v on the topic and the group %s:\nours     %v\nbroker's %v\n%s",
						seed, a.Client, name, ours, brokers, strings.Join(wire.Each(entries, acl.Entry.String), "\n"))
				}
				answers[fmt.Sprint(brokers[0])] = true
				if len(brokers[0]) > 0 && !slices.Contains(brokers[0], "describe") {
					hiddenRights++
				}
			}
		}
		r.DeleteACLs(entries...)
	}
	if len(answers) < 15 || hiddenRights == 0 {
		t.Errorf("the sets are too alike: %d different answers, and %d with rights but not describe", len(answers), hiddenRights)
	}
}

// operationsOf reads a client's operations from the items as the manual says to.
func operationsOf(client acl.Client, items []wire.Access) []string {
	for _, principal := range []string{client.Principal, acl.Everyone} {
		for _, host := range []string{client.Host, acl.Any} {
			if i := slices.IndexFunc(items, func(a wire.Access) bool { return a.Principal == principal && a.Host == host }); i >= 0 {
				return slices.Sorted(slices.Values(items[i].Operations))
			}
		}
	}
	return nil
}

// asker learns from the broker what one client may do. None of its requests changes anything.
type asker struct {
	acl.Client
	broker *kgo.Broker
	t      *testing.T
}

func ask[R kmsg.Response](a asker, request kmsg.Request) R {
	response, err := a.broker.Request(a.t.Context(), request)
	if err != nil {
		a.t.Fatalf("%T: %v", request, err)
	}
	return response.(R)
}

// onTopic goes by the broker's bits of authorized operations. Without Describe it hides them, so each operation is tried.
func (a asker) onTopic(name string, id [16]byte) (operations []string) {
	metadata := &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &name}}, IncludeTopicAuthorizedOperations: true}
	described := ask[*kmsg.MetadataResponse](a, metadata).Topics[0]
	if described.ErrorCode == 0 {
		for operation := kmsg.ACLOperationRead; operation <= kmsg.ACLOperationAlterConfigs; operation++ {
			if described.AuthorizedOperations&(1<<operation) != 0 {
				operations = append(operations, strings.ToLower(operation.String()))
			}
		}
		return slices.Sorted(slices.Values(operations))
	}
	fetch := kmsg.NewPtrFetchRequest()
	fetch.Topics = []kmsg.FetchRequestTopic{{Topic: name, TopicID: id, Partitions: []kmsg.FetchRequestTopicPartition{kmsg.NewFetchRequestTopicPartition()}}}
	noRecords := []kmsg.ProduceRequestTopicPartition{{Records: []byte{}}}
	produce := &kmsg.ProduceRequest{Acks: -1, Topics: []kmsg.ProduceRequestTopic{{Topic: name, TopicID: id, Partitions: noRecords}}}
	purge := &kmsg.DeleteRecordsRequest{Topics: []kmsg.DeleteRecordsRequestTopic{{Topic: name, Partitions: make([]kmsg.DeleteRecordsRequestTopicPartition, 1)}}}
	create := &kmsg.CreateTopicsRequest{
		ValidateOnly:  true,
		TimeoutMillis: 30_000,
		Topics:        []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: 1, ReplicationFactor: 1}},
	}
	grow := &kmsg.CreatePartitionsRequest{ValidateOnly: true, TimeoutMillis: 30_000, Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: name, Count: 2}}}
	return a.notDenied(kerr.TopicAuthorizationFailed, kmsg.ConfigResourceTypeTopic, name, map[string]int16{
		"describe": described.ErrorCode,
		"read":     ask[*kmsg.FetchResponse](a, fetch).Topics[0].Partitions[0].ErrorCode,
		"write":    ask[*kmsg.ProduceResponse](a, produce).Topics[0].Partitions[0].ErrorCode,
		"delete":   ask[*kmsg.DeleteRecordsResponse](a, purge).Topics[0].Partitions[0].ErrorCode,
		"create":   ask[*kmsg.CreateTopicsResponse](a, create).Topics[0].ErrorCode,
		"alter":    ask[*kmsg.CreatePartitionsResponse](a, grow).Topics[0].ErrorCode,
	})
}

// onGroup tries each operation on a group that does not exist. Kafka checks the right first.
func (a asker) onGroup(name string) []string {
	return a.notDenied(kerr.GroupAuthorizationFailed, kmsg.ConfigResourceTypeGroupConfig, name, map[string]int16{
		"read":     ask[*kmsg.HeartbeatResponse](a, &kmsg.HeartbeatRequest{Group: name, MemberID: "none"}).ErrorCode,
		"describe": ask[*kmsg.DescribeGroupsResponse](a, &kmsg.DescribeGroupsRequest{Groups: []string{name}}).Groups[0].ErrorCode,
		"delete":   ask[*kmsg.DeleteGroupsResponse](a, &kmsg.DeleteGroupsRequest{Groups: []string{name}}).Groups[0].ErrorCode,
	})
}

// notDenied also tries the two operations on configs, and lists those whose answer is anything but the denial.
func (a asker) notDenied(denial *kerr.Error, kind kmsg.ConfigResourceType, name string, codes map[string]int16) (operations []string) {
	describe := &kmsg.DescribeConfigsRequest{Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: kind, ResourceName: name}}}
	alter := &kmsg.IncrementalAlterConfigsRequest{
		ValidateOnly: true,
		Resources:    []kmsg.IncrementalAlterConfigsRequestResource{{ResourceType: kind, ResourceName: name}},
	}
	codes["describe_configs"] = ask[*kmsg.DescribeConfigsResponse](a, describe).Resources[0].ErrorCode
	codes["alter_configs"] = ask[*kmsg.IncrementalAlterConfigsResponse](a, alter).Resources[0].ErrorCode
	for operation, code := range codes {
		if code != denial.Code {
			operations = append(operations, operation)
		}
	}
	slices.Sort(operations)
	return operations
}
