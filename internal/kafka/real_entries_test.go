package kafka

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
)

func TestEntriesOnCurrentKafka(t *testing.T) {
	t.Parallel()
	broker := testenv.StartAuthorizing(t, nil)
	runEntriesSuite(t, broker.Brokers)
	t.Run("rights", func(t *testing.T) { testRightsToEntries(t, broker) })
	run(t, broker.Brokers, "over the record cap", testEntriesOverTheRecordCap)
}

func runEntriesSuite(t *testing.T, brokers []string) {
	run(t, brokers, "every code", testEveryCodeOfAnEntry)
	run(t, brokers, "exact deletes", testExactDeletes)
	run(t, brokers, "a refused list", testARefusedListOfEntries)
}

func readOn(topic, principal string) acl.Entry {
	return acl.Entry{Resource: acl.Named(acl.Topic, topic), Principal: principal, Host: acl.Any, Operation: acl.Read, Permission: acl.Allow}
}

func (k live) createEntries(t *testing.T, lists ...[]acl.Entry) {
	t.Helper()
	must(0, errors.Join(k.Writer().CreateACLs(t.Context(), lists)...))(t)
}

func (k live) deleteEntries(t *testing.T, lists ...[]acl.Entry) {
	t.Helper()
	must(0, errors.Join(k.Writer().DeleteACLs(t.Context(), lists)...))(t)
}

// requireEntries compares all of the cluster's entries, once the broker has seen all that was written before.
func (k live) requireEntries(t *testing.T, want ...acl.Entry) {
	t.Helper()
	marker := readOn(testenv.Name(t), "User:marker")
	var shown *acl.Set
	await := func(present bool) {
		testenv.Eventually(t, "the marker to come or go", func() bool {
			shown = must(k.ACLs(t.Context(), 1))(t)
			return shown.Has(marker) == present
		})
	}
	k.createEntries(t, []acl.Entry{marker})
	await(true)
	k.deleteEntries(t, []acl.Entry{marker})
	await(false)
	equal(t, "entries", fmt.Sprint(shown.Entries()), fmt.Sprint(acl.NewSet(want).Entries()))
}

// The names are checked against the client library's, since a round trip would not show two codes that are swapped.
func TestTheCodesOfAnEntryAreKafkas(t *testing.T) {
	for _, name := range aclTypes.names {
		equal(t, string(name), aclTypes.code(name), int8(must(kmsg.ParseACLResourceType(string(name)))(t)))
	}
	for _, name := range aclPatterns.names {
		equal(t, string(name), aclPatterns.code(name), int8(must(kmsg.ParseACLResourcePatternType(string(name)))(t)))
	}
	for _, name := range aclPermissions.names {
		equal(t, string(name), aclPermissions.code(name), int8(must(kmsg.ParseACLPermissionType(string(name)))(t)))
	}
	for code := kmsg.ACLOperationAll; code <= kmsg.ACLOperationDescribeTokens; code++ {
		equal(t, code.String(), must(kmsg.ParseACLOperation(string(aclOperations.name(int8(code)))))(t), code)
	}
	equal(t, "a later Kafka's operation", aclOperations.name(99), "code_99")
}

func testEveryCodeOfAnEntry(t *testing.T, k live) {
	var entries []acl.Entry
	for _, kind := range []acl.ResourceType{acl.Topic, acl.Group, acl.Cluster, acl.TransactionalID} {
		for code := kmsg.ACLOperationAll; code <= kmsg.ACLOperationIdempotentWrite; code++ {
			entry := readOn("kafka-cluster", "User:CN=Zoë,O=Shop")
			entry.Type = kind
			entry.Operation = aclOperations.name(int8(code))
			entries = append(entries, entry)
		}
	}
	k.createEntries(t, entries)
	k.createEntries(t, entries) // which is no error, and stores nothing twice
	k.requireEntries(t, entries...)
	k.deleteEntries(t, entries)
	k.deleteEntries(t, entries)
	k.requireEntries(t)
}

// Each entry differs from the first in one field, in a way that some filter of Kafka's would match.
func testExactDeletes(t *testing.T, k live) {
	var entries []acl.Entry
	for _, vary := range []func(*acl.Entry){
		func(*acl.Entry) {},
		func(e *acl.Entry) { e.Pattern = acl.Prefixed },
		func(e *acl.Entry) { e.Resource = acl.Written(acl.Topic, "ord*") },
		func(e *acl.Entry) { e.Name = acl.Any },
		func(e *acl.Entry) { e.Type = acl.Group },
		func(e *acl.Entry) { e.Operation = acl.All },
		func(e *acl.Entry) { e.Operation = acl.Describe },
		func(e *acl.Entry) { e.Host = "127.0.0.2" },
		func(e *acl.Entry) { e.Principal = acl.Everyone },
		func(e *acl.Entry) { e.Permission = acl.Deny },
	} {
		entry := readOn("orders", "User:billing")
		vary(&entry)
		entries = append(entries, entry)
	}
	for i, entry := range entries {
		k.createEntries(t, entries)
		k.deleteEntries(t, []acl.Entry{entry})
		k.requireEntries(t, slices.Delete(slices.Clone(entries), i, i+1)...)
	}
	k.deleteEntries(t, entries)
}

func testARefusedListOfEntries(t *testing.T, k live) {
	good := readOn("orders", "User:billing")
	beside := readOn("refunds", "User:billing")
	bad := readOn("", "User:billing")
	answers := k.Writer().CreateACLs(t.Context(), [][]acl.Entry{{bad}, nil, {good}, {beside, bad}})
	refused(t, answers[0], "INVALID_REQUEST")
	equal(t, "the empty list and the good one", errors.Join(answers[1:3]...), nil)
	ambiguous(t, answers[3])
	k.requireEntries(t, good, beside)
	k.deleteEntries(t, []acl.Entry{good, beside})
}

// The controller takes at most 10,000 records in a request.
func testEntriesOverTheRecordCap(t *testing.T, k live) {
	var entries []acl.Entry
	for i := range 10_500 {
		entries = append(entries, readOn(fmt.Sprint("orders-", i/7), fmt.Sprint("User:", i)))
	}
	lists := slices.Collect(slices.Chunk(entries, 21))
	k.createEntries(t, lists...)
	k.requireEntries(t, entries...)
	k.deleteEntries(t, lists...)
	k.requireEntries(t)
}

func testRightsToEntries(t *testing.T, broker testenv.Authorizing) {
	super := live{Client: connect(t, Options{Brokers: broker.Brokers})}
	user := connect(t, Options{Brokers: []string{broker.Login}, Login: Plain(testenv.ServiceUser, testenv.Password)})
	present := readOn("orders", "User:billing")
	wanted := readOn("refunds", "User:billing")
	onCluster := func(operation acl.Operation) acl.Entry {
		entry := readOn("kafka-cluster", "User:"+testenv.ServiceUser)
		entry.Type = acl.Cluster
		entry.Operation = operation
		return entry
	}
	requireNoWrites := func() {
		refused(t, user.Writer().CreateACLs(t.Context(), [][]acl.Entry{{wanted}})[0], "CLUSTER_AUTHORIZATION_FAILED")
		deletion := user.Writer().DeleteACLs(t.Context(), [][]acl.Entry{{present}})[0]
		refused(t, deletion, "CLUSTER_AUTHORIZATION_FAILED")
		mentions(t, deletion, "Alter")
	}

	super.createEntries(t, []acl.Entry{present})
	_, err := user.ACLs(t.Context(), 1)
	equal(t, "reading is refused", errors.Is(err, kerr.ClusterAuthorizationFailed), true)
	requireNoWrites()

	super.createEntries(t, []acl.Entry{onCluster(acl.Describe)})
	super.requireEntries(t, present, onCluster(acl.Describe))
	equal(t, "it reads with Describe", must(user.ACLs(t.Context(), 1))(t).Has(present), true)
	refused(t, user.ValidateACLs(t.Context()), "CLUSTER_AUTHORIZATION_FAILED")
	requireNoWrites()

	super.createEntries(t, []acl.Entry{onCluster(acl.Alter)})
	super.deleteEntries(t, []acl.Entry{onCluster(acl.Describe)})
	super.requireEntries(t, present, onCluster(acl.Alter))
	must(0, user.ValidateACLs(t.Context()))(t)
	allowed := live{Client: user}
	allowed.createEntries(t, []acl.Entry{wanted})
	allowed.deleteEntries(t, []acl.Entry{present})
	allowed.requireEntries(t, wanted, onCluster(acl.Alter))
	super.deleteEntries(t, []acl.Entry{wanted, onCluster(acl.Alter)})
}

func TestEntriesWithoutAnAuthorizer(t *testing.T) {
	t.Parallel()
	testNoAuthorizer(t, testenv.Kafka(t).Brokers)
}

func testNoAuthorizer(t *testing.T, brokers []string) {
	c := connect(t, Options{Brokers: brokers})
	_, err := c.ACLs(t.Context(), AnyBroker)
	equal(t, "the read says why", errors.Is(err, acl.ErrNoAuthorizer), true)
	lists := [][]acl.Entry{{readOn("orders", "User:billing")}}
	refused(t, c.Writer().CreateACLs(t.Context(), lists)[0], "SECURITY_DISABLED")
	refused(t, c.Writer().DeleteACLs(t.Context(), lists)[0], "SECURITY_DISABLED")
}

func TestEntriesThatMayNotBeWrittenAreNotSent(t *testing.T) {
	f := startFake(t)
	creates := f.count(kmsg.CreateACLs)
	deletes := f.count(kmsg.DeleteACLs)
	requireRefusal := func(w *Writer, entry acl.Entry, words string) {
		for _, answers := range [][]error{
			w.CreateACLs(t.Context(), [][]acl.Entry{{entry}}),
			w.DeleteACLs(t.Context(), [][]acl.Entry{{entry}}),
		} {
			mentions(t, answers[0], words)
		}
	}
	requireRefusal(connect(t, Options{Brokers: f.ListenAddrs(), ReadOnly: true}).Writer(), readOn("orders", "User:billing"), errReadOnly.Error())
	// As a filter, a name without a code would be Kafka's ANY or MATCH.
	for _, spoil := range []func(*acl.Entry){
		func(e *acl.Entry) { e.Type = "any" },
		func(e *acl.Entry) { e.Pattern = "match" },
		func(e *acl.Entry) { e.Operation = "code_99" },
		func(e *acl.Entry) { e.Permission = "" },
	} {
		entry := readOn("orders", "User:billing")
		spoil(&entry)
		requireRefusal(f.connect(t).Writer(), entry, "cannot write the entry")
	}
	equal(t, "requests", creates.Load()+deletes.Load(), 0)
}

func TestDeletesReachTheControllerInSmallRequestsOfWholeLists(t *testing.T) {
	f := startFake(t)
	sizes := make(chan int, 10)
	f.ControlKey(kmsg.DeleteACLs.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		sizes <- len(request.(*kmsg.DeleteACLsRequest).Filters)
		return nil, nil, false
	})
	var lists [][]acl.Entry
	for _, length := range []int{60, 40, 1, 150, 2} {
		var list []acl.Entry
		for i := range length {
			list = append(list, readOn(fmt.Sprint("orders-", i), fmt.Sprint("User:", length)))
		}
		lists = append(lists, list)
	}
	live{Client: f.connect(t)}.deleteEntries(t, lists...)
	var sent []int
	for range len(sizes) {
		sent = append(sent, <-sizes)
	}
	equal(t, "the entries of each request", sent, []int{100, 1, 150, 2})
}
