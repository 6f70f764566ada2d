package access

import (
	"errors"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func requestOverriding(s *apitest.Service, operation object, overrides ...string) apitest.Reply {
	return s.Admin.Post("/clusters/main/changes", object{"operations": []object{operation}, "override": overrides, "reason": "it is meant"})
}

func applyOverriding(s *apitest.Service, operation object, overrides ...string) wire.Change {
	return s.SecondAdmin.Approve(requestOverriding(s, operation, overrides...).Change(202)).Change(200)
}

func (r rig) mayProduce(user, topic string) bool {
	r.t.Helper()
	err := r.clientOf(user, kgo.DisableIdempotentWrite()).ProduceSync(r.t.Context(), &kgo.Record{Topic: topic}).FirstErr()
	if err != nil && !errors.Is(err, kerr.TopicAuthorizationFailed) {
		r.t.Fatal(err)
	}
	return err == nil
}

func TestWhereResourcesWithoutEntriesAreOpen(t *testing.T) {
	t.Parallel()
	r := rigOf(t, testenv.StartAuthorizing(t, map[string]string{"allow.everyone.if.no.acl.found": "true"}))
	const own = "User:" + testenv.ServiceUser
	const open = `acls: {allow_everyone_if_no_acl_found: true, super_users: ["User:ANONYMOUS"], broker_principals: ["User:ANONYMOUS"], principal: "`
	_, shop := r.newUser()
	bystander, _ := r.newUser()
	r.Create("orders", 1, 1, nil)

	t.Run("the first entry shuts others out, and the last lets them in", func(t *testing.T) {
		s := apitest.Start(t, apitest.Options{Brokers: r.Brokers, Cluster: open + `User:ANONYMOUS"}`})
		grant, revoke := asProducer("grant", shop, "orders"), asProducer("revoke", shop, "orders")
		apitest.Equal(t, "a bystander before", r.mayProduce(bystander, "orders"), true)
		s.Requester.Request(grant).Blocked("first-acl", "shuts every other client out")
		granted := applyOverriding(s, grant, "first-acl:orders")
		apitest.Contains(t, diffInWords(granted.Steps[0])[1], "User:*: read, write, ", "-> User:*: none")
		apitest.Equal(t, "a bystander after the grant", r.mayProduce(bystander, "orders"), false)

		_, second := r.newUser()
		postUndo(s, s.Apply(asProducer("grant", second, "orders"))) // neither first nor last
		s.Requester.Request(revoke).Blocked("last-acl", "opens it to everyone")
		applyOverriding(s, revoke, "last-acl:orders")
		apitest.Equal(t, "a bystander after the revoke", r.mayProduce(bystander, "orders"), true)
	})

	t.Run("Topicgate never shuts itself out", func(t *testing.T) {
		s := apitest.Start(t, apitest.Options{
			Brokers: []string{r.broker.Login},
			Cluster: "sasl: {mechanism: plain, username: " + testenv.ServiceUser + ", password: " + testenv.Password + "}\n" + open + own + `"}`,
		})
		onCluster := onEntry("create_acl", apitest.Allow(shop, acl.Describe, acl.Cluster, acl.ClusterName))
		overrides := []string{"first-acl:cluster//kafka-cluster", "own-rights-lost:cluster//kafka-cluster"}
		requestOverriding(s, onCluster, overrides...).Blocked("own-rights-lost", "No override lifts")
		requestOverriding(s, asProducer("grant", shop, "orders"), "first-acl:orders").Blocked("own-rights-lost")

		keepAlive := apitest.Allow(own, acl.All, acl.Cluster, acl.ClusterName)
		both := object{"operations": []object{onCluster, onEntry("create_acl", keepAlive)}, "override": overrides[:1], "reason": "close it"}
		closed := s.SecondAdmin.Approve(s.Admin.Post("/clusters/main/changes", both).Change(202)).Change(200)
		apitest.Equal(t, "whose entry comes first", closed.Steps[0].Resource.Name, own)
		s.Admin.Request(onEntry("delete_acl", keepAlive)).Blocked("own-rights-lost", "the principal of Topicgate")
	})
}

func TestWhatIsUndeclaredIsRefusedWithItsLine(t *testing.T) {
	r := onShared(t)
	serve := func(acls string) *apitest.Service {
		return apitest.Start(t, apitest.Options{Brokers: r.Brokers, Cluster: acls})
	}
	_, shop := r.newUser()
	topic := r.Prefix + "orders"
	serve("").Requester.Request(asProducer("grant", shop, topic)).Blocked("first-acl", "allow_everyone_if_no_acl_found: false")

	s := serve("acls: {allow_everyone_if_no_acl_found: false}")
	s.Apply(asProducer("grant", shop, topic))
	requestOverriding(s, asProducer("revoke", shop, topic), "principal-undeclared:"+topic).
		Blocked("principal-undeclared", "principal: User:NAME, broker_principals: [User:NAME]", "No override lifts")
}

func TestSpecialTopicsAreOpenedOnlyWithAnOverride(t *testing.T) {
	r := onShared(t)
	configs, schemas := r.Prefix+"etl-a", r.Prefix+"etl-b"
	s := r.serve(apitest.Options{Cluster: "kinds: {" + configs + ": connect-configs, " + schemas + ": schemas}"})
	_, shop := r.newUser()
	r.Create(configs, 1, 1, apitest.Configs{"cleanup.policy": "compact"})

	s.Requester.Request(asConsumer("grant", shop, configs, r.Prefix+"g")).Blocked("config-topic-readable", "passwords")
	s.Requester.Request(asConsumer("grant", shop, r.Prefix+"*", r.Prefix+"g")).Blocked("config-topic-readable", configs)
	s.Requester.Request(asProducer("grant", shop, r.Prefix+"etl-b*")).Blocked("special-topic-writable", schemas)
	s.Admin.Request(onEntry("create_acl", apitest.Allow(shop, acl.All, acl.Topic, "__consumer_offsets"))).Blocked("special-topic-writable")
	s.Requester.Request(asProducer("grant", shop, "__remote*")).Blocked("special-topic-writable", "__remote_log_metadata") // which is not there yet
	streams := object{"op": "grant", "principal": shop, "as": "streams", "application": r.Prefix + "etl", "reads": []string{r.Prefix + "in"}}
	s.Requester.Request(streams).Problem(422, "blocked", "special-topic-writable:"+schemas)

	apitest.Equal(t, "reading schemas", s.Apply(asConsumer("grant", shop, schemas, r.Prefix+"g")).Risk, "medium")
	apitest.Equal(t, "with the override", applyOverriding(s, asProducer("grant", shop, schemas), "special-topic-writable:"+schemas).Risk, "high")
}

func TestAPendingGrantIsJudgedAgainAtItsApproval(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	_, shop := r.newUser()
	denied := s.Requester.Request(asProducer("grant", shop, r.Prefix+"orders")).Change(202)
	wide := s.Requester.Request(asProducer("grant", shop, r.Prefix+"etl*")).Change(202)

	r.CreateACLs(apitest.Deny(acl.Everyone, acl.Write, acl.Topic, r.Prefix+"ord*"))
	s.Approver.Approve(denied).Problem(409, "change-stale", "other entries now take away")
	again := s.Requester.Request(asProducer("grant", shop, r.Prefix+"orders")).Change(202)
	apitest.Equal(t, "warnings", codesOf(again.Findings), []string{"grant-denied", "grant-without-topic"})

	s.Apply(object{"op": "create", "topic": r.Prefix + "etl-status", "kind": "connect-status", "connect_group": r.Prefix + "etl", "configs": object{"cleanup.policy": "compact"}})
	stale := s.Approver.Approve(wide)
	stale.Problem(409, "change-stale", "special-topic-writable")
	apitest.Lacks(t, stale.Body, "..")
}

func TestAClusterThatCannotTakeAGrantRefusesItBeforeApproval(t *testing.T) {
	r := onShared(t)
	grant := asProducer("grant", "User:shop", r.Prefix+"orders")
	plain := apitest.Start(t, apitest.Options{Brokers: testenv.StartKafka(t, testenv.KafkaOptions{}).Brokers})
	plain.Requester.Request(grant).Problem(422, "invalid-request", "no authorizer", "authorizer.class.name")

	user, principal := r.newUser()
	r.CreateACLs(apitest.Allow(principal, acl.All, acl.Topic, r.Prefix+"*"))
	s := r.serveAs(user, apitest.Options{Cluster: "acls: {allow_everyone_if_no_acl_found: false}"})
	s.Requester.Request(grant).Problem(403, "kafka-denied", "Describe and Alter on the cluster")
	r.CreateACLs(apitest.Allow(principal, acl.Describe, acl.Cluster, acl.ClusterName))
	s.Requester.Request(grant).Problem(403, "kafka-denied", "Alter on the cluster")
	apitest.Equal(t, "changes", len(s.Viewer.Changes("")), 0)
}

func TestALiveGroupIsGuardedHoweverItWouldBeCutOff(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	user, billing := r.newUser()
	_, idle := r.newUser()
	topic, other, group := r.Prefix+"orders", r.Prefix+"refunds", r.Prefix+"billing"
	r.Create(topic, 1, 1, nil)
	r.Produce(topic, 0, 1)
	// The client runs in a group that no grant names, by an entry for its address alone.
	onGroup := apitest.Allow(billing, acl.Read, acl.Group, group)
	onGroup.Host = "127.0.0.1"
	r.CreateACLs(onGroup)
	s.Apply(asConsumer("grant", billing, topic, group+"-old"), asConsumer("grant", billing, other, group+"-old"), asConsumer("grant", idle, topic, r.Prefix+"idle"))
	r.clientOf(user, kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic)).PollRecords(t.Context(), 1)

	deny := func(principal string, operation acl.Operation, kind acl.ResourceType, name string) object {
		return onEntry("create_acl", apitest.Deny(principal, operation, kind, name))
	}
	for _, c := range []struct {
		operation object
		blockedOn string
	}{
		{asConsumer("revoke", billing, topic, group+"-old"), topic},
		{onEntry("delete_acl", apitest.Allow(billing, acl.Read, acl.Topic, topic)), topic},
		{onEntry("delete_acl", onGroup), "group//" + group},
		{deny(billing, acl.Read, acl.Topic, r.Prefix+"ord*"), r.Prefix + "ord*"},
		{deny(billing, acl.Describe, acl.Topic, topic), topic},
		{deny(billing, acl.Read, acl.Group, group), "group//" + group},
		{deny(billing, acl.Describe, acl.Group, group), "group//" + group},
		{deny(acl.Everyone, acl.Read, acl.Group, group), "group//" + group},
		{deny(acl.Everyone, acl.All, acl.Topic, topic), topic},

		{asConsumer("revoke", billing, other, group+"-old"), ""},
		{asConsumer("revoke", idle, topic, r.Prefix+"idle"), ""},
		{deny(billing, acl.Write, acl.Topic, topic), ""},
		{deny(idle, acl.Read, acl.Group, group), ""},
	} {
		t.Run(fmt.Sprint(c.operation), func(t *testing.T) {
			reply := s.Admin.In(t).Post("/clusters/main/changes?dry_run", object{"operations": []object{c.operation}})
			if c.blockedOn == "" {
				reply.Change(200)
			} else {
				reply.Blocked("group-in-use", "1 member", "override=group-in-use:"+c.blockedOn+";")
			}
		})
	}
}

func TestAPrefixUnderWhichKafkaHidesTopicsIsNotTakenForHarmless(t *testing.T) {
	r := onShared(t)
	user, own := r.newUser()
	_, shop := r.newUser()
	p := r.Prefix
	r.CreateACLs(
		apitest.Allow(own, acl.All, acl.Cluster, acl.ClusterName),
		apitest.Allow(own, acl.All, acl.Topic, p+"app*"),
		apitest.Deny(own, acl.All, acl.Topic, p+"app-etl-configs"),
	)
	s := r.serveAs(user, apitest.Options{Cluster: "acls: {allow_everyone_if_no_acl_found: false}"})
	for _, prefix := range []string{p + "*", p + "etl*", p + "app-etl*"} {
		s.Requester.Request(asProducer("grant", shop, prefix)).Blocked("kind-uncertain", "may not describe every topic", "override=kind-uncertain:"+prefix)
	}
	s.Apply(asProducer("grant", shop, p+"app-shop*"))
	applyOverriding(s, asProducer("grant", shop, p+"etl*"), "kind-uncertain:"+p+"etl*")
}
