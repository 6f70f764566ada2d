package access

import (
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func accessTo(c apitest.Client, topic, query string) wire.List[wire.Access] {
	return apitest.Decode[wire.List[wire.Access]](c.Get(apitest.Topics+"/"+topic+"/access?"+query), 200)
}

func usageOf(c apitest.Client, topic string) wire.Usage {
	return apitest.Decode[wire.Usage](c.Get(apitest.Topics+"/"+topic+"/usage"), 200)
}

func entriesOf(items []wire.ACL) []acl.Entry {
	return wire.Each(items, func(a wire.ACL) acl.Entry {
		return acl.Entry{
			Resource:   acl.Resource{Type: acl.ResourceType(a.ResourceType), Name: a.Name, Pattern: acl.Pattern(a.Pattern)},
			Principal:  a.Principal,
			Host:       a.Host,
			Operation:  acl.Operation(a.Operation),
			Permission: acl.Permission(a.Permission),
		}
	})
}

// listedEntries words the entries that a caller is shown.
func listedEntries(c apitest.Client, query string) []string {
	return wire.Each(entriesOf(apitest.All[wire.ACL](c, apitest.Main+"/acls?"+query)), acl.Entry.String)
}

func accessInWords(list wire.List[wire.Access]) []string {
	return wire.Each(list.Items, func(a wire.Access) string { return fmt.Sprint(a.Principal, " ", a.Basis, " ", a.Operations) })
}

func denyDescribingACLs(response kmsg.Response) {
	described := response.(*kmsg.DescribeACLsResponse)
	described.ErrorCode = kerr.ClusterAuthorizationFailed.Code
	described.Resources = nil
}

func TestCallersSeeTheEntriesThatBearOnTheirs(t *testing.T) {
	t.Parallel()
	kafka := apitest.Simulated(t)
	kafka.Create("shop.carts", 1, 1, nil)
	var start kadm.Offsets
	start.AddOffset("shop.carts", 0, 0, -1)
	if err := kafka.Admin.CommitAllOffsets(t.Context(), "reports", start); err != nil {
		t.Fatal(err)
	}
	onTopics := []acl.Entry{
		apitest.Allow("User:a", acl.Read, acl.Group, "rep*"),
		apitest.Allow("User:a", acl.Read, acl.Group, "reports"),
		apitest.Allow("User:a", acl.Describe, acl.Topic, "*"),
		apitest.Deny("User:a", acl.Write, acl.Topic, "sh*"),
		apitest.Allow("User:a", acl.Read, acl.Topic, "shop.carts"),
		apitest.Allow("User:a", acl.Read, acl.Topic, "shop.to-come"),
	}
	owned := []acl.Entry{
		apitest.Allow("User:a", acl.Read, acl.Group, "till-1"),
		apitest.Allow("User:a", acl.Write, acl.TransactionalID, "ti*"),
		apitest.Allow("User:shop-app", acl.Read, acl.Topic, "hr.pay"),
	}
	hidden := []acl.Entry{
		apitest.Allow("User:shop-app", acl.Describe, acl.Cluster, acl.ClusterName),
		apitest.Allow("User:*", acl.Read, acl.Topic, "hr.pay"),
		apitest.Allow("User:a", acl.Read, acl.Topic, "shopping*"),
		apitest.Allow("User:a", acl.Read, acl.Group, "hr"),
	}
	words := func(lists ...[]acl.Entry) []string {
		var all []acl.Entry
		for _, list := range lists {
			all = append(all, list...)
		}
		return wire.Each(acl.NewSet(all).Entries(), acl.Entry.String)
	}
	kafka.CreateACLs(onTopics...)
	kafka.CreateACLs(owned...)
	kafka.CreateACLs(hidden...)
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Scope: "shop.*", Config: `
teams: [{name: shop, members: [member], topics: ["shop.*"], consumer_groups: ["till-*"], principals: ["User:shop-*"]}]
auth: {tokens: [{subject: member, token: token-for-tests-member}]}`})

	apitest.Equal(t, "a viewer's, in pages", listedEntries(s.Viewer, "limit=2"), words(onTopics, owned, hidden))
	apitest.Equal(t, "with a grant on some topics", listedEntries(s.Scoped, ""), words(onTopics))
	apitest.Equal(t, "a member's", listedEntries(s.As("member"), ""), words(onTopics, owned))
	apitest.Equal(t, "by topic", listedEntries(s.Viewer, "topic=shop.carts"), words(onTopics[2:5]))
	apitest.Equal(t, "by prefix", listedEntries(s.Viewer, "topic=shop.*"), words(onTopics[2:]))
	apitest.Equal(t, "by topic or group", listedEntries(s.Viewer, "topic=shop.carts&group=reports"), words(onTopics[:5]))
	apitest.Equal(t, "by principal", listedEntries(s.Viewer, "principal=User:*"), words(hidden[1:2]))
	apitest.Equal(t, "by a hidden topic", listedEntries(s.Scoped, "topic=hr.pay"), words(onTopics[2:3]))

	s.Viewer.Get(apitest.Main+"/acls?principal=billing").Problem(400, "bad-request", "User:billing")
	s.Viewer.Get(apitest.Topics+"/shop.to-come/access").Problem(404, "topic-not-found")
	apitest.Contains(t, s.Scoped.Get(apitest.Main+"/acls?format=csv").Want(200).Body, "resource_type,name,pattern,principal,", "topic,sh,prefixed,User:a,*,write,deny")
	apitest.Contains(t, s.Scoped.Get(apitest.Main+"/acls?format=text").Want(200).Body, "prefixed", "6 of 6 entries")
	apitest.Contains(t, s.Scoped.Get(apitest.Topics+"/shop.carts/access?format=text").Want(200).Body,
		"read,describe", "allow describe on *; deny write on sh*; allow read on shop.carts", "declare acls.super_users")
}

func TestAGrantShowsAtOnceOnEveryReplicaAndCanBeRevokedAsListed(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{Scope: "elsewhere.*"})
	other := s.Replica()
	_, billing := r.newUser()
	topic := r.Prefix + "orders"
	foreign := apitest.Allow(billing, acl.Read, acl.Topic, topic)
	r.Create(topic, 1, 1, nil)
	r.CreateACLs(foreign)
	other.Viewer.Topics("fresh")

	s.Apply(asProducer("grant", billing, topic))
	apitest.Equal(t, "access", accessInWords(accessTo(other.Viewer, topic, "")), []string{
		"User:ANONYMOUS super_user [read write create delete alter describe describe_configs alter_configs]",
		billing + " entries [read write describe]",
	})
	entries := apitest.All[wire.ACL](other.Viewer, apitest.Main+"/acls?principal="+billing)
	apitest.Equal(t, "made by a grant", wire.Each(entries, func(a wire.ACL) bool { return a.MadeByGrant }), []bool{false, true})
	apitest.Equal(t, "grants, for an admin of other topics", len(apitest.All[object](other.Scoped, apitest.Main+"/grants?")), 0)
	apitest.Equal(t, "grants on another topic", len(apitest.All[object](other.Viewer, apitest.Main+"/grants?topic=other")), 0)
	apitest.Contains(t, other.Viewer.Get(apitest.Main+"/grants?format=text").Want(200).Body, billing+"  producer to "+topic)
	s.Admin.Post(apitest.Main+"/changes?dry_run", object{"operations": []object{{"op": "delete_acl", "acl": entries[1]}}}).Want(200)

	listed := apitest.All[object](other.Viewer, apitest.Main+"/grants?topic="+topic)[0]
	listed["op"] = "revoke"
	s.Apply(listed)
	apitest.Equal(t, "entries after the revoke", listedEntries(other.Viewer, "principal="+billing), []string{foreign.String()})
	apitest.Equal(t, "grants after it", len(apitest.All[object](other.Viewer, apitest.Main+"/grants?")), 0)
}

func TestUsageAndADeletesPlanNameThePrincipals(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	topic, second := r.Prefix+"orders", r.Prefix+"refunds"
	r.Create(topic, 1, 1, nil)
	r.Create(second, 1, 1, nil)
	r.Produce(topic, 0, 1)
	before := s.Requester.Delete(apitest.Topics + "/" + topic + "?dry_run").Change(200)
	r.CreateACLs(
		apitest.Allow("User:reader", acl.Read, acl.Topic, topic),
		apitest.Allow("User:writer", acl.Write, acl.Topic, r.Prefix+"*"),
		apitest.Allow("User:watcher", acl.Describe, acl.Topic, topic),
	)
	want := []wire.PrincipalUse{
		{Principal: "User:ANONYMOUS", Host: "*", Operations: []string{"read", "write", "delete"}},
		{Principal: "User:writer", Host: "*", Operations: []string{"write"}},
		{Principal: "User:reader", Host: "*", Operations: []string{"read"}},
	}
	apitest.Equal(t, "usage", usageOf(s.Viewer, topic).Principals, want)
	apitest.Contains(t, s.Viewer.Get(apitest.Topics+"/"+topic+"/usage?format=text").Body, "User:writer")
	after := s.Requester.Delete(apitest.Topics + "/" + topic + "?dry_run").Change(200)
	apitest.Equal(t, "the delete's stake", after.Steps[0].Stake.Principals, want)
	apitest.Equal(t, "its digest", after.Digest, before.Digest)
	apitest.Contains(t, s.Requester.Delete(apitest.Topics+"/"+topic+"?dry_run&format=text").Body, "User:writer (write); User:reader (read)")

	both := s.Requester.Request(object{"op": "purge", "topic": topic}, object{"op": "delete", "topic": second}).Change(202)
	stakes := map[string][]wire.PrincipalUse{}
	for _, step := range both.Steps {
		stakes[*step.Topic] = step.Stake.Principals
	}
	apitest.Equal(t, "a purge and a delete together", stakes, map[string][]wire.PrincipalUse{topic: want, second: want[:2]})
	r.CreateACLs(apitest.Allow("User:late", acl.Write, acl.Topic, second))
	apitest.Equal(t, "after a new entry", s.Approver.Approve(both).Change(200).State, "applied")
}

func TestUndeclaredSuperUsersAreUnknownAndNotNone(t *testing.T) {
	t.Parallel()
	kafka := apitest.Simulated(t)
	kafka.Create("old", 1, 1, nil)
	answers := func(more string) []string {
		settings := `acls: {allow_everyone_if_no_acl_found: false, principal: "User:topicgate"` + more + "}"
		s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Cluster: settings})
		return []string{
			s.Viewer.Get(apitest.Topics + "/old/access").Want(200).Body,
			s.Viewer.Get(apitest.Topics + "/old/usage").Want(200).Body,
			s.Requester.Delete(apitest.Topics + "/old?dry_run").Want(200).Body,
		}
	}
	for _, answer := range answers("") {
		apitest.Contains(t, answer, "declare acls.super_users")
	}
	for _, answer := range answers(", super_users: []") {
		apitest.Lacks(t, answer, "declare acls.super_users")
	}
}

func TestWithoutTheRightToDescribeACLsAccessIsUnknownAndNothingElseSuffers(t *testing.T) {
	r := onShared(t)
	user, principal := r.newUser()
	topic := r.Prefix + "orders"
	r.Create(topic, 1, 1, nil)
	r.CreateACLs(apitest.Allow(principal, acl.All, acl.Topic, r.Prefix+"*"))
	s := r.serveAs(user, apitest.Options{})
	const lack = "lacks the ACL Describe on the cluster"

	topics := s.Viewer.Topics("")
	apitest.Equal(t, "topics, and whether they are stale", []any{topics.Total, topics.Stale}, []any{1, false})
	for _, path := range []string{"/acls", "/topics/" + topic + "/access", "/topics/" + topic + "/access?fresh"} {
		apitest.Contains(t, s.Viewer.Get(apitest.Main+path).Want(200).Body, `"items":[]`, `"field":"items"`, lack)
	}
	apitest.Contains(t, fmt.Sprint(usageOf(s.Viewer, topic).Unknown), "principals: Topicgate's principal "+lack)
	apitest.Contains(t, s.Viewer.Get(apitest.Main+"/findings?fail_on=error&topic="+topic).Want(200).Body, `"stale":false`)
	apitest.Lacks(t, s.Log(), "ACL")
}

func TestUnknownACLsDoNotHoldUpADelete(t *testing.T) {
	t.Parallel()
	kafka := apitest.Simulated(t)
	kafka.Create("old", 1, 1, nil)
	proxy := apitest.NewProxy(t, kafka.Brokers)
	s := apitest.Start(t, apitest.Options{Brokers: proxy.Brokers})
	const undeclared = "declare acls.allow_everyone_if_no_acl_found"
	apitest.Contains(t, fmt.Sprint(accessTo(s.Viewer, "old", "").Unknown), undeclared)
	apitest.Contains(t, fmt.Sprint(usageOf(s.Viewer, "old").Unknown), undeclared)

	proxy.Rewrite(kmsg.DescribeACLs, denyDescribingACLs)
	deleted := s.Apply(object{"op": "delete", "topic": "old"})
	apitest.Equal(t, "findings", codesOf(deleted.Findings), nil)
	apitest.Contains(t, deleted.Steps[0].Stake.PrincipalsUnknown, "lacks the ACL Describe on the cluster")
}

func TestWithoutAnAuthorizerEveryoneMayDoEverything(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	topic := kafka.Prefix + "orders"
	kafka.Create(topic, 1, 1, nil)
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers})
	access := accessTo(s.Viewer, topic, "")
	apitest.Equal(t, "access", accessInWords(access), []string{"User:* no_authorizer [read write create delete alter describe describe_configs alter_configs]"})
	apitest.Equal(t, "unknown", access.Unknown, nil)
	apitest.Contains(t, s.Viewer.Get(apitest.Main+"/acls").Want(200).Body, `"items":[]`, "no authorizer")
	apitest.Lacks(t, s.Viewer.Get(apitest.Main+"/findings").Want(200).Body, "special-topic-writable", "everyone-can-write")
}

// manyEntries puts entries into a reply, since the simulated cluster takes long to store them. A hundred are on "orders".
func manyEntries(count int) func(kmsg.Response) {
	return func(response kmsg.Response) {
		described := response.(*kmsg.DescribeACLsResponse)
		for i := range count / 100 {
			resource := kmsg.DescribeACLsResponseResource{
				ResourceType:        kmsg.ACLResourceTypeTopic,
				ResourceName:        "orders" + strings.Repeat(fmt.Sprint(".", i), min(i, 1)),
				ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
			}
			for user := range 100 {
				resource.ACLs = append(resource.ACLs, kmsg.DescribeACLsResponseResourceACL{
					Principal:      fmt.Sprint("User:", user),
					Host:           acl.Any,
					Operation:      kmsg.ACLOperationRead,
					PermissionType: kmsg.ACLPermissionTypeAllow,
				})
			}
			described.Resources = append(described.Resources, resource)
		}
	}
}

func TestARefreshAddsOneRequestAndATopicsAccessNone(t *testing.T) {
	t.Parallel()
	many := 50_000
	if testing.Short() {
		many = 500
	}
	kafka := apitest.Simulated(t)
	kafka.Create("orders", 1, 1, nil)
	var metadataOfARefresh []int
	for _, count := range []int{100, many} {
		// The entries are there from the start. Later ones would be an outside change, which is confirmed with requests of its own.
		proxy := apitest.NewProxy(t, kafka.Brokers)
		proxy.Rewrite(kmsg.DescribeACLs, manyEntries(count))
		// Metadata of no topic is the ping beside a slow request, so the number of those follows the machine's load.
		var aboutTopics atomic.Int64
		proxy.Rewrite(kmsg.Metadata, func(response kmsg.Response) {
			if len(response.(*kmsg.MetadataResponse).Topics) > 0 {
				aboutTopics.Add(1)
			}
		})
		s := apitest.Start(t, apitest.Options{Brokers: proxy.Brokers})
		requestsOf := func(key kmsg.Key, work func()) int {
			before := proxy.Requests(key)
			work()
			return proxy.Requests(key) - before
		}
		refresh := func() { s.Viewer.Topics("fresh&limit=1") }
		refresh()
		apitest.Equal(t, "a refresh's requests for ACLs", requestsOf(kmsg.DescribeACLs, refresh), 1)
		apitest.Equal(t, "those of a topic's access and of the list", requestsOf(kmsg.DescribeACLs, func() {
			apitest.Equal(t, "principals", accessTo(s.Viewer, "orders", "").Total, 100)
			apitest.Contains(t, s.Viewer.Get(apitest.Main+"/acls?limit=1").Body, fmt.Sprintf(`"total":%d,`, count))
		}), 0)

		// The service's other readers ask for metadata too, now and then, so the least of a few refreshes counts.
		least := math.MaxInt
		for range 4 {
			aboutTopics.Store(0)
			refresh()
			least = min(least, int(aboutTopics.Load()))
		}
		apitest.Equal(t, "a refresh reads the topics", least > 0, true)
		metadataOfARefresh = append(metadataOfARefresh, least)
		s.Stop()
	}
	apitest.Equal(t, "a refresh's requests for metadata with many entries", metadataOfARefresh[1], metadataOfARefresh[0])
}
