package access

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	applyManifest = apitest.Main + "/manifest/apply"
	provision     = apitest.Main + "/worker-configs/provision"
)

func actionsOf(c wire.Change) []string {
	return wire.Each(c.Steps, func(step wire.Step) string { return step.Action })
}

// linesOf returns the lines of the findings with a code, in order.
func linesOf(findings []wire.Finding, code string) (lines []int) {
	for _, finding := range findings {
		if finding.Code == code {
			lines = append(lines, finding.Line)
		}
	}
	return lines
}

// holds requires that a principal has exactly these entries.
func (r rig) holds(principal string, want ...acl.Entry) {
	r.t.Helper()
	slices.SortFunc(want, acl.Compare)
	apitest.Equal(r.t, "the entries of "+principal, r.ACLs(principal), want)
}

func TestAManifestGivesATopicAndItsAccessInOneChange(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	_, principal := r.newUser()
	own, others, group := r.Prefix+"orders", r.Prefix+"payments", r.Prefix+"billing"
	r.Create(others, 1, 1, apitest.Configs{"retention.ms": "999999999"})
	topics := fmt.Sprintf("topics:\n- {name: %s, partitions: 1, replication_factor: 1}\n", own)
	file := topics + fmt.Sprintf(`access:
- {principal: %[1]s, as: producer, topic: %[2]s}
- {principal: %[1]s, as: consumer, topic: %[3]s, group: %[4]s}
- {principal: %[1]s, as: producer, topic: %[5]slogs.*}
`, principal, own, others, group, r.Prefix)
	const (
		exact   = applyManifest + "?source=shop.yaml&exact=true"
		nightly = exact + "&dry_run=true&fail_on=drift"
	)

	filed := s.Requester.Post(exact, file).Change(202)
	apitest.Equal(t, "the steps", actionsOf(filed), []string{"create", "grant", "grant", "grant"})
	apitest.Equal(t, "a repeat", s.Requester.Post(exact, file).Change(202).ID, filed.ID)
	s.Approver.Approve(filed).Want(200)
	entries := []acl.Entry{
		apitest.Allow(principal, acl.Write, acl.Topic, own),
		apitest.Allow(principal, acl.Read, acl.Topic, others),
		apitest.Allow(principal, acl.Read, acl.Group, group),
		apitest.Allow(principal, acl.Write, acl.Topic, r.Prefix+"logs.*"),
	}
	r.holds(principal, entries...)
	apitest.Equal(t, "afterwards", s.Requester.Post(exact, file).Change(200).State, "unchanged")
	s.Requester.Post(nightly, file).Want(200)

	inFile := wire.Each(s.Viewer.Topics("source=shop.yaml").Items, func(topic wire.TopicSummary) string { return topic.Name })
	apitest.Equal(t, "the file's topics", inFile, []string{own})
	export := s.Viewer.Get(apitest.Main + "/manifest?format=text&source=shop.yaml").Want(200).Body
	apitest.Equal(t, "the export, which has no access", s.Requester.Post(exact, export).Change(200).State, "unchanged")
	r.holds(principal, entries...)

	r.DeleteACLs(apitest.Allow(principal, acl.Read, acl.Group, group))
	s.Requester.Post(nightly, file).Problem(409, "drift-present")
	s.Approver.Approve(s.Requester.Post(exact, file).Change(202)).Want(200)
	r.holds(principal, entries...)
}

func TestRefusalsOfAManifestsGrantsPointAtTheirLines(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{Scope: r.Prefix + "own.*"})
	_, principal := r.newUser()
	file := fmt.Sprintf("access:\n- {principal: %[1]s, as: producer, topic: %[2]sown.a}\n- {principal: %[1]s, as: producer, topic: %[2]s*}\n", principal, r.Prefix)
	faults := s.Scoped.Post(applyManifest, file).Problem(403, "forbidden").Errors
	apitest.Equal(t, "the lines of what is out of scope", wire.Each(faults, func(f wire.Fault) int { return f.Line }), []int{3})

	file += fmt.Sprintf("- {principal: %s, as: producer, topic: __consumer_offsets}\n", principal)
	findings := s.Requester.Post(applyManifest, file).Problem(422, "blocked").Findings
	apitest.Equal(t, "the line of the block", linesOf(findings, "special-topic-writable"), []int{4})
}

func TestATopicIsAskedForWithItsAccess(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	_, principal := r.newUser()
	topic, group := r.Prefix+"orders", r.Prefix+"billing"
	consumer := object{"principal": "billing", "as": "consumer", "group": group}
	body := object{"name": topic, "access": []object{{"principal": principal, "as": "producer"}, consumer}}
	faults := s.Requester.Post(apitest.Main+"/topics", body).Problem(422, "invalid-request", "User:billing").Errors
	apitest.Equal(t, "the fault's place", faults[0].Pointer, "/access/1/principal")

	consumer["principal"] = principal
	s.Approver.Approve(s.Requester.Post(apitest.Main+"/topics", body).Change(202)).Want(200)
	r.holds(principal,
		apitest.Allow(principal, acl.Write, acl.Topic, topic),
		apitest.Allow(principal, acl.Read, acl.Topic, topic),
		apitest.Allow(principal, acl.Read, acl.Group, group))
	apitest.Equal(t, "a repeat", s.Requester.Post(apitest.Main+"/topics", body).Change(200).State, "unchanged")
}

func TestAKafkaUsersACLsAreReadOnlyOnRequest(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	user, _ := r.newUser()
	principal, topic := "User:CN="+user, r.Prefix+"orders"
	file := fmt.Sprintf(`apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata: {name: %s}
spec:
  authentication: {type: tls}
  authorization:
    type: simple
    acls:
    - {resource: {type: topic, name: %s, patternType: prefix}, operations: [Read, Describe]}
    - {resource: {type: topic, name: %[3]s}, operation: Read, type: deny}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata: {name: %[3]s}
`, user, r.Prefix, topic)

	filed := s.Requester.Post(applyManifest, file).Change(202)
	apitest.Equal(t, "the steps without the option", actionsOf(filed), []string{"create"})
	apitest.Equal(t, "the note", linesOf(filed.Findings, "manifest-users-skipped"), []int{2})
	apitest.Lacks(t, s.Approver.Approve(filed).Want(200).Body, "manifest-users-skipped")
	s.Requester.Post(applyManifest+"?dry_run=true&fail_on=drift", file).Want(200)

	const withUsers = applyManifest + "?kafka_users=true"
	faults := s.Requester.Post(withUsers, file).Problem(403, "forbidden", "admin", "kafka_users").Errors
	apitest.Equal(t, "the rules that are refused", wire.Each(faults, func(f wire.Fault) int { return f.Line }), []int{9, 10})
	s.Admin.Post(applyManifest+"?kafka_users=", file).Want(400)
	filed = s.Admin.Post(withUsers, file).Change(202)
	apitest.Equal(t, "the warning", linesOf(filed.Findings, "manifest-user-operator"), []int{8})
	apitest.Equal(t, "the note on credentials", linesOf(filed.Findings, "manifest-user-in-part"), []int{5})
	s.SecondAdmin.Approve(filed).Want(200)
	r.holds(principal,
		apitest.Allow(principal, acl.Read, acl.Topic, r.Prefix+"*"),
		apitest.Allow(principal, acl.Describe, acl.Topic, r.Prefix+"*"),
		apitest.Deny(principal, acl.Read, acl.Topic, topic))
	apitest.Equal(t, "a repeat", s.Admin.Post(withUsers, file).Change(200).State, "unchanged")
}

var overrideInAnswer = regexp.MustCompile(`override=[\w:./-]*\w`)

func TestProvisioningGrantsTheWorker(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	_, principal := r.newUser()
	group := r.Prefix + "connect"
	file := fmt.Sprintf("group.id=%s\nexactly.once.source.support=preparing\n", group)
	want := []acl.Entry{
		apitest.Allow(principal, acl.Read, acl.Group, group),
		apitest.Allow(principal, acl.Write, acl.TransactionalID, "connect-cluster-"+group),
	}
	for _, store := range []string{"config", "offset", "status"} {
		topic := r.Prefix + store
		file += fmt.Sprintf("%[1]s.storage.topic=%[2]s\n%[1]s.storage.replication.factor=1\n", store, topic)
		want = append(want, apitest.Allow(principal, acl.Read, acl.Topic, topic), apitest.Allow(principal, acl.Write, acl.Topic, topic))
	}
	for query, says := range map[string]string{
		"principal=connect":                 "User:connect",
		"principal=":                        "takes a principal",
		"host=10.0.0.7":                     "takes a principal",
		"principal=User:a&host=":            "host is empty",
		"principal=User:a&host=10.0.0.0/24": "CIDR",
	} {
		apitest.Contains(t, s.Requester.Post(provision+"?"+query, file).Want(400).Body, says)
	}

	granting := provision + "?principal=" + url.QueryEscape(principal)
	refusal := s.Requester.Post(granting, file).Problem(422, "blocked")
	overridden := granting + "&reason=its+own+worker&" + strings.Join(overrideInAnswer.FindAllString(refusal.Detail, -1), "&")
	s.Admin.Approve(s.Requester.Post(overridden, file).Change(202)).Want(200)
	r.holds(principal, want...)
	for _, path := range []string{overridden, granting, provision} {
		apitest.Equal(t, "a repeat of "+path, s.Requester.Post(path, file).Change(200).State, "unchanged")
	}
}
