package secured

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// abortUsers have the ACLs of full use. grantAborts says how they differ.
var abortUsers = []string{"aborter", "watcher", "prefixed", "denied", "unalterable", "blinkered"}

var abortRow = regexp.MustCompile("(?m)^\\| aborts \\| transactional id \\| `(\\w+)` \\|")

func (b *broker) grantAborts(t *testing.T) {
	var request kmsg.CreateACLsRequest
	add := func(user string, a acl, name string, edit ...func(*kmsg.CreateACLsRequestCreation)) {
		if a.resource == "cluster" {
			name = "kafka-cluster"
		}
		creation := kmsg.CreateACLsRequestCreation{
			ResourceType:        must(kmsg.ParseACLResourceType(a.resource))(t),
			ResourceName:        name,
			ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
			Principal:           "User:" + user,
			Host:                "*",
			Operation:           must(kmsg.ParseACLOperation(a.operation))(t),
			PermissionType:      kmsg.ACLPermissionTypeAllow,
		}
		for _, each := range edit {
			each(&creation)
		}
		request.Creations = append(request.Creations, creation)
	}
	deny := func(c *kmsg.CreateACLsRequestCreation) { c.PermissionType = kmsg.ACLPermissionTypeDeny }
	prefix := func(c *kmsg.CreateACLsRequestCreation) { c.ResourcePatternType = kmsg.ACLResourcePatternTypePrefixed }
	onIDs := func(operation string) acl { return acl{resource: "transactional_id", operation: operation} }

	for _, user := range abortUsers {
		for _, a := range b.acls {
			if user != "unalterable" || a.resource != "cluster" || a.operation != "Alter" {
				add(user, a, "*")
			}
		}
	}
	for _, row := range abortRow.FindAllStringSubmatch(string(must(os.ReadFile(apitest.RepositoryFile(t, "docs/kafka-access.md")))(t)), -1) {
		for _, user := range []string{"aborter", "denied", "unalterable", "blinkered"} {
			add(user, onIDs(row[1]), "*")
		}
	}
	add("watcher", onIDs("Describe"), "*")
	add("prefixed", onIDs("Describe"), "topicgate", prefix)
	add("denied", onIDs("Describe"), "shop-", prefix, deny)
	add("blinkered", acl{resource: "topic", operation: "Describe"}, "secret", prefix, deny)
	for _, result := range must(request.RequestWith(t.Context(), b.witness.Client))(t).Results {
		must(0, kerr.ErrorForCode(result.ErrorCode))(t)
	}
}

func openTransactionIn(t *testing.T, s *apitest.Service, topic string) wire.Finding {
	t.Helper()
	findings := s.Viewer.Topic(topic).Findings
	i := slices.IndexFunc(findings, func(f wire.Finding) bool { return f.Code == "open-transaction" })
	if i < 0 {
		t.Fatalf("no open transaction among %+v", findings)
	}
	return findings[i]
}

func testAbortsTakeTheirACLs(t *testing.T, b *broker) {
	const live, hanging, secret = "shop-live", "shop-hanging", "secret-ledger"
	abort := func(topic string) object {
		return object{"op": "abort_transaction", "topic": topic, "partition": 0, "start_offset": 0}
	}
	b.grantAborts(t)
	for _, topic := range []string{live, hanging, secret} {
		b.witness.Create(topic, 1, 1, nil) // a broker that shows it has applied the ACLs before it
	}
	producer := b.witness.BareProducer(t, live)
	must(0, producer.Add(live, 0))(t)
	must(0, producer.Add(secret, 0))(t)
	producer.Write(live, 0, "value")
	b.witness.BareProducer(t, "forgotten").Forgotten().Write(hanging, 0, "value")

	// To each of these, Kafka lists no id for either transaction, and gives no error.
	for user, reason := range map[string]string{
		"writer":   "lacks the ACL Describe on the transactional id *",
		"prefixed": "lacks the ACL Describe on the transactional id *",
		"denied":   "an ACL denies Topicgate's principal Describe on some transactional ids",
	} {
		s := b.serve(t, b.as(user))
		for _, topic := range []string{live, hanging} {
			finding := openTransactionIn(t, s, topic)
			apitest.Contains(t, finding.Message, "live or hanging is unknown", reason)
			apitest.Equal(t, "fixes for "+user, len(finding.Fix), 0)
			s.Requester.Request(abort(topic)).Problem(http.StatusForbidden, "kafka-denied", reason)
		}
		report := check(t, b.login, b.as(user))
		apitest.Contains(t, report.String(), reason)
		wantSummary(t, report, "0 faults, 0 warnings")
		s.Stop()
	}
	refused := func(user, topic, reason string) {
		s := b.serve(t, b.as(user))
		defer s.Stop()
		s.Requester.Request(abort(topic)).Problem(http.StatusForbidden, "kafka-denied", reason)
	}
	refused("tidier", hanging, "lacks the ACL Read on the topic")
	refused("unalterable", hanging, "lacks the ACL Alter on the cluster")

	s := b.serve(t, b.as("watcher"))
	apitest.Contains(t, openTransactionIn(t, s, live).Message, "It is live")
	s.Approver.Approve(s.Requester.Request(abort(live)).Change(http.StatusAccepted)).
		Problem(http.StatusConflict, "change-failed", "lacks the ACL Write on the transactional id")
	s.Stop()

	// Kafka leaves out a topic of the transaction, so rights on those that it shows are not enough.
	s = apitest.Start(t, apitest.Options{Brokers: []string{b.login}, Cluster: b.as("blinkered"), Scope: "shop-*"})
	s.Scoped.Request(abort(live)).Problem(http.StatusForbidden, "forbidden", "outside your scope")
	planned := s.Requester.Request(abort(live)).Want(http.StatusAccepted).Body
	apitest.Contains(t, planned, "any that Kafka hides")
	apitest.Lacks(t, planned, secret)
	s.Stop()

	// Another's denial is no obstacle.
	s = b.serve(t, b.as("aborter"))
	apitest.Contains(t, check(t, b.login, b.as("aborter")).String(), "may tell a live transaction from a hanging one")
	s.Fix(openTransactionIn(t, s, hanging))
	apitest.Contains(t, s.Apply(abort(live)).Findings[1].Message, secret)
}
