package manifest

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const strimziUser = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaUser\nmetadata: {name: a}\n"

func accessSample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/access/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// userWith returns a KafkaUser whose one rule starts on line 8.
func userWith(rule string) string {
	return strimziUser + "spec:\n  authorization:\n    type: simple\n    acls:\n    - " + strings.ReplaceAll(rule, "\n", "\n      ")
}

// wantAccess compares a file's operations on ACLs, each after its line.
func wantAccess(t *testing.T, file *File, want ...string) {
	t.Helper()
	var got []string
	for _, op := range file.Operations {
		if op.Op == change.OpGrant {
			grant := op.Grant()
			if grant.Host == "" {
				grant.Host = "*"
			}
			got = append(got, fmt.Sprintf("%d %s %s", op.Origin.Line, grant.Principal, grant))
		}
		if op.Op == change.OpCreateACL {
			got = append(got, fmt.Sprintf("%d %s", op.Origin.Line, op.Access.ACL))
		}
	}
	if _, _, faults := prepare(t, file); len(faults) > 0 {
		t.Errorf("got the faults %+v", faults)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("operations (-want +got):\n%s", diff)
	}
}

func wantCodes(t *testing.T, findings []change.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, finding := range findings {
		got = append(got, fmt.Sprint(finding.Line, " ", finding.Code))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

func TestGrantsBesideTopics(t *testing.T) {
	for form, text := range savedForms(t, accessSample(t, "grants.yaml")) {
		t.Run(form, func(t *testing.T) {
			file := Parse([]byte(text))
			wantAccess(t, file,
				"5 User:checkout producer to shop.orders with transactional id checkout-*",
				"9 User:CN=billing,O=Shop consumer of pay.* in group billing, from 10.0.0.7",
				"14 User:totals Streams application totals reading shop.orders, shop.returns and writing shop.totals, exactly once")
			wantCodes(t, file.Findings)
			if listed := slices.Collect(maps.Keys(file.Exactness())); !slices.Equal(listed, []string{"shop.orders"}) {
				t.Errorf("exact=true would reach %q, want only the topic that is listed", listed)
			}
		})
	}
}

func TestWaysToWriteAGrant(t *testing.T) {
	const producer = "1 User:a producer to t"
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"alone":                 {"access: [{principal: User:a, as: producer, topic: t}]", []string{producer}},
		"with its op, in JSON":  {`{"access": [{"op": "grant", "principal": "User:a", "as": "producer", "topic": "t"}]}`, []string{producer}},
		"from an anchor":        {"{x-a: &a {principal: User:a, as: producer}, access: [{<<: *a, topic: t}]}", []string{producer}},
		"beside unused topics":  {"{x-topics: [{name: b}], access: [{principal: User:a, as: producer, topic: t}]}", []string{producer}},
		"none":                  {"access: []", nil},
		"an anchor of the name": {"access: &shared {owner: x}\ntopics: [{<<: *shared, name: a}]", nil},
	} {
		t.Run(name, func(t *testing.T) { wantAccess(t, Parse([]byte(c.text)), c.want...) })
	}
}

func TestFaultsInAccessPointAtTheirLines(t *testing.T) {
	const (
		grant = "access:\n- principal: User:a\n  as: producer\n  topic: t\n"
		topic = "resource: {type: topic, name: t}\n"
	)
	for name, c := range map[string]struct {
		text string
		line int
		says string
	}{
		"an empty list":         {"topics: []\naccess:", 2, "access is empty"},
		"no dash":               {"access:\n  principal: User:a", 1, `"- principal:"`},
		"a bare principal":      {"access:\n- User:a", 2, "must be a mapping"},
		"no access key":         {"principal: User:a", 1, `under "access:"`},
		"inside a topic":        {"topics:\n- name: a\n  access: []", 3, "belongs at the top"},
		"a misspelt host":       {grant + "  hosts: 10.0.0.7", 5, `"host"`},
		"an unset host":         {grant + "  host:", 5, "is empty"},
		"an unset host, quoted": {grant + `  host: ""`, 5, "is empty"},
		"a host name":           {grant + "  host: db.example.com", 5, "not an IP address"},
		"several topics":        {"access:\n- principal: User:a\n  topics: [a, b]", 3, "a grant for each"},
		"a list as the topic":   {"access:\n- principal: User:a\n  topic: [a, b]", 3, "a grant for each"},
		"a revoke":              {grant + "  op: revoke", 5, "only grants"},
		"a placeholder":         {strings.Replace(grant, "User:a", "User:${APP}", 1), 2, "not been rendered"},
		"no type":               {"access:\n- as: producer\n  topic: t\n  principal: a", 4, `"User:a"`},
		"yes":                   {"access:\n- {principal: User:a, as: streams, application: s, reads: [t],\n   exactly_once: yes}", 3, "true or false"},
		"a star inside":         {"access:\n- principal: User:a\n  as: streams\n  application: s\n  reads:\n  - z\n  - a*b", 7, "'*'"},

		"a misspelt denial":    {userWith(topic + "operation: Read\ntyp: deny"), 10, `"type"`},
		"a misplaced pattern":  {userWith(topic + "operation: Read\npatternType: prefix"), 10, "belongs under a rule's resource"},
		"Kafka's word":         {userWith("operation: Read\nresource: {type: topic, name: t, patternType: prefixed}"), 9, `"prefix"`},
		"both operations":      {userWith(topic + "operations: [Read]\noperation: Write"), 10, "both"},
		"no operation":         {userWith(topic), 8, `"operations" is missing`},
		"an unknown operation": {userWith(topic + "operations:\n- Read\n- Reed"), 11, `"Read"`},
		"no resource":          {userWith("operation: Read"), 8, `"resource" is missing`},
		"no name":              {userWith("operation: Read\nresource: {type: topic}"), 9, `"name" is missing`},
		"a star in a prefix":   {userWith("operation: Read\nresource:\n  type: topic\n  name: t*\n  patternType: prefix"), 11, "patternType: prefix"},
		"a range of hosts":     {userWith(topic + "operation: Read\nhost: 10.0.0.0/8"), 10, "CIDR"},
		"another login":        {strimziUser + "spec:\n  authentication: {type: oauth}", 5, "oauth"},
		"a misspelt login":     {strimziUser + "spec:\n  authentification: {type: tls}", 5, `"authentication"`},
		"another authorizer":   {strimziUser + "spec:\n  authorization: {type: opa, acls: []}", 5, "opa"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, faults := prepare(t, ParseWithUsers([]byte(c.text)))
			if len(faults) != 1 || faults[0].Line != c.line || !strings.Contains(faults[0].Detail, c.says) {
				t.Errorf("got %+v, want one fault at line %d that says %q", faults, c.line, c.says)
			}
		})
	}
}

func TestFindingsOnAccessPointAtTheirGrants(t *testing.T) {
	file := Parse([]byte(`topics: [{name: a}]
access:
- {principal: User:x, as: consumer, topic: a, group: g}
- {principal: User:y, as: producer, topic: a}
- {principal: User:y, as: producer, topic: p.*}
- {principal: User:w, as: connect-worker, connect_cluster: c}`))
	findings := []change.Finding{
		{Code: "single-replica", Topic: "a"},
		{Code: "first-acl", Topic: "a"},
		{Code: "special-topic-writable", Topic: "a", Message: "It lets User:y write a."},
		{Code: "first-acl", Resource: &change.Ref{Type: change.GroupResource, Name: "g"}},
		{Code: "first-acl", Topic: "p.*"},
		{Code: "kind-uncertain", Topic: "p.state"},
		{Code: "config-topic-readable", Topic: "configs", Message: "It lets User:w read configs."},
		{Code: "already-requested"},
	}
	file.AddLines(findings)
	wantCodes(t, findings, "1 single-replica", "3 first-acl", "4 special-topic-writable", "3 first-acl",
		"5 first-acl", "5 kind-uncertain", "6 config-topic-readable", "0 already-requested")
}

func TestKafkaUsersAreReadOnRequest(t *testing.T) {
	for form, text := range savedForms(t, accessSample(t, "users.yaml")) {
		t.Run(form, func(t *testing.T) {
			file := ParseWithUsers([]byte(text))
			wantAccess(t, file,
				"15 allow User:CN=checkout write on topic shop.*",
				"15 allow User:CN=checkout describe_configs on topic shop.*",
				"22 deny User:CN=checkout all on topic shop.audit from 10.0.0.7",
				"28 allow User:CN=checkout write on transactional id checkout",
				"32 allow User:CN=checkout idempotent_write on the cluster",
				"46 allow User:billing read on group *")
			wantCodes(t, file.Findings, "14 "+userOperator)
			wantCodes(t, file.Notes, "8 "+userInPart)
		})
	}
}

func TestAUsersPrincipalFollowsItsAuthentication(t *testing.T) {
	user := userWith("{resource: {type: topic, name: t}, operation: Read}")
	wantAccess(t, ParseWithUsers([]byte(user)), "8 allow User:a read on topic t")
	wantAccess(t, ParseWithUsers([]byte(user+"\n  authentication: {type: tls-external}")), "8 allow User:CN=a read on topic t")
}

func TestKafkaUsersAreOtherwiseSkippedWithANote(t *testing.T) {
	users := accessSample(t, "users.yaml")
	file := Parse([]byte(users + "---\ntopics: [{name: a}]"))
	wantAccess(t, file)
	wantCodes(t, file.Findings)
	wantCodes(t, file.Notes, "2 "+usersSkipped)
	if line := file.Uncompared(nil); line != 0 {
		t.Errorf("line %d would fail a check for drift", line)
	}
	faults := Parse([]byte(users)).Faults
	if len(faults) != 1 || faults[0].Kind != problem.UnreadableFile || !strings.Contains(faults[0].Detail, "kafka_users=true") {
		t.Errorf("alone, got %+v, want a refusal that names the option", faults)
	}
}

func TestWhatIsPassedOverInAUserGetsAWarning(t *testing.T) {
	user := userWith("{resource: {type: group, name: g}, operation: Read}")
	for name, c := range map[string]struct {
		text, want string
		operations int
	}{
		"an operation without effect": {userWith("resource: {type: group, name: g}\noperations:\n- Read\n- Write"), "11 " + fieldIgnored, 1},
		"being deleted":               {strings.Replace(user, "name: a", "name: a, deletionTimestamp: 2026-03-02T10:00:00Z", 1), "3 " + resourceSkipped, 0},
		"paused":                      {strings.Replace(user, "name: a", "name: a, annotations: {strimzi.io/pause-reconciliation: true}", 1), "3 " + fieldIgnored, 1},
		"a misspelt kind":             {strings.Replace(user, "KafkaUser", "KafkaUsers", 1), "2 " + resourceSkipped, 0},
		"a template's parameter": {
			openShiftTemplate + `objects: [{apiVersion: kafka.strimzi.io/v1, kind: KafkaUser, metadata: {name: "${APP}"}}]`, "3 " + resourceSkipped, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := ParseWithUsers([]byte(c.text + "\n---\ntopics: []"))
			if len(file.Faults) > 0 || len(file.Operations) != c.operations {
				t.Errorf("faults %+v, operations %+v", file.Faults, file.Operations)
			}
			wantCodes(t, slices.DeleteFunc(file.Findings, func(f change.Finding) bool { return f.Code == userOperator }), c.want)
		})
	}
}
