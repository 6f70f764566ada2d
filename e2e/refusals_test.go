package e2e

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestBadRequestsAreRefusedBeforeAnyoneIsAsked(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	p := kafka.Prefix
	for _, name := range []string{"a.b", "wide", "c1", "c2", "c3", "c4", "c5"} {
		kafka.Create(p+name, 2, 1, nil)
	}
	s.Viewer.Topics("fresh=true")
	kafka.Create(p+"newer.than-the-snapshot", 1, 1, nil)
	cases := []struct {
		name    string
		ops     []object // the last is at fault
		pointer string
		phrases []string
	}{
		{"an illegal name", []object{create(p + "with space")}, "/topic", []string{"letters"}},
		{"a long name", []object{create(p + strings.Repeat("x", 250))}, "/topic", []string{"249"}},
		{"a reserved name", []object{create("..")}, "/topic", []string{".."}},
		{"a collision with a topic", []object{create(p + "a_b")}, "/topic", []string{p + "a.b", "another name"}},
		{"a collision that only the broker sees", []object{create(p + "newer_than-the-snapshot")}, "/topic", []string{"'.' and '_'", "another name"}},
		{"a collision in the request", []object{create(p + "x.y"), create(p + "x_y")}, "/topic", []string{p + "x.y", "another name"}},
		{"fewer partitions", []object{grow(p+"wide", 1)}, "/partitions", []string{"has 2 partitions", "new topic"}},
		{"no partitions", []object{{"op": "create", "topic": p + "none", "partitions": 0}}, "/partitions", []string{"1 or more"}},
		{"more replicas than brokers", []object{{"op": "create", "topic": p + "safe", "replication_factor": 4}}, "/replication_factor", []string{"3 brokers", "3 or less"}},
		{"a bad value", []object{set(p+"c1", "cleanup.policy", "compacted")}, "/configs/cleanup.policy", []string{"compact"}},
		{"a null value", []object{set(p+"c2", "retention.ms", nil)}, "/configs/retention.ms", []string{"remove_configs"}},
		{"a broker key", []object{set(p+"c3", "log.retention.ms", 1000)}, "/configs/log.retention.ms", []string{"use retention.ms"}},
		{"a typo", []object{set(p+"c4", "retension.ms", 1000)}, "/configs/retension.ms", []string{`"retention.ms"`}},
		{"a value that only the broker refuses", []object{set(p+"c5", "remote.storage.enable", true)}, "/configs", []string{"Kafka refuses"}},
		{"a key that only the broker refuses", []object{{"op": "create", "topic": p + "odd", "configs": object{"flavour": "mint"}}}, "/configs", []string{"flavour"}},
	}
	var all []object
	var pointers []string
	for _, c := range cases {
		all = append(all, c.ops...)
		pointers = append(pointers, operationPointer(len(all)-1)+c.pointer)
		t.Run(c.name, func(t *testing.T) {
			refusal := s.Requester.In(t).Request(c.ops...).Problem(422, "invalid-request", c.phrases...)
			apitest.Equal(t, "pointers", faultPointers(refusal), []string{operationPointer(len(c.ops)-1) + c.pointer})
		})
	}
	slices.Sort(pointers)
	apitest.Equal(t, "all faults at once", faultPointers(s.Requester.Request(all...).Problem(422, "invalid-request")), pointers)

	several := s.Requester.Post(topics, object{"name": p + "bad", "partitions": 0, "replication_factor": 9, "configs": object{"retention.ms": "soon", "log.segment.bytes": 1}})
	apitest.Equal(t, "all faults of one topic", faultPointers(several.Problem(422, "invalid-request")),
		[]string{"/configs/log.segment.bytes", "/configs/retention.ms", "/partitions", "/replication_factor"})
	s.Requester.Request(create(p+"wide")).Problem(409, "topic-exists", "partitions", "update")

	apitest.Equal(t, "stored changes", len(s.Viewer.Changes("")), 0)
	apitest.Equal(t, "writes", proxy.Writes(), 0)
}

func TestTheBrokersOwnTopicCannotBeDeleted(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	kafka.Admin.FindGroupCoordinators(t.Context(), kafka.Prefix+"group") // makes the brokers create it
	kafka.Await("__consumer_offsets", func(topic apitest.Topic) bool { return topic.Partitions > 0 })
	s.Admin.Delete(topics + "/__consumer_offsets").Want(422)
	s.Admin.Delete(topics + "/__consumer_offsets?dry_run=true").Want(422)
}

func TestBadBodiesAreRefusedWithTheirPlace(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	for name, c := range map[string]struct {
		body, code string
		phrases    []string
	}{
		"a missing comma":  {"{\n  \"name\": \"a\"\n  \"partitions\": 1\n}", "invalid-json", []string{"line 3", "column 3"}},
		"cut short":        {`{"name": "a"`, "invalid-json", []string{"line 1"}},
		"two values":       {`{"name": "a"} {"name": "b"}`, "invalid-json", []string{"line 1"}},
		"an unknown field": {`{"name": "a", "partitons": 1}`, "unknown-field", []string{`"partitions"`}},
	} {
		t.Run(name, func(t *testing.T) { s.Requester.In(t).Post(topics, c.body).Problem(400, c.code, c.phrases...) })
	}
	for _, body := range []string{
		`{"name": "a", "partitions": "many"}`, `{"name": "a", "partitions": 1.5}`, `{"name": "a", "partitions": 4294967297}`, `[]`,
		`{"name": "a", "name": "b"}`, `{"name": "a", "reason": "\u0000"}`, `{"name": "a", "labels": {"\u0000": "x"}}`, strings.Repeat("[", 100_000),
	} {
		s.Requester.Post(topics, body).Want(400)
	}
	s.Requester.Request(object{"op": "creat", "topic": "a"}).Problem(400, "bad-request", `"create"`)
	s.Requester.Post(apitest.Main+"/changes", nil).Problem(400, "bad-request", "operations")
	// Like curl, it asks before it sends a large body.
	s.Requester.With("Expect", "100-continue").Post(topics, `{"name": "a"}`+strings.Repeat(" ", 8<<20)).Problem(413, "body-too-large", "8 MiB")
	apitest.Equal(t, "stored changes", len(s.Viewer.Changes("")), 0)

	s.Requester.Post(topics, "\ufeff{\r\n\"name\": \"saved-on-windows\"\r\n}\r\n").Want(202)
}

func TestAReadOnlyClusterTakesNoChange(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	earlier := s.Requester.Request(remove("orders.created")).Change(202)
	s.Stop()
	s.Options.Cluster = "read_only: true"
	s = s.Replica()

	s.Admin.Request(create("invoices")).Problem(403, "cluster-read-only", "read_only")
	s.Admin.Patch(topics+"/orders.created", object{"owner": "shop"}).Problem(403, "cluster-read-only")
	if reply := s.Approver.Approve(earlier); reply.Status != 403 {
		reply.Problem(409, "change-stale", "read-only")
	}
	apitest.Equal(t, "read_only", apitest.Decode[wire.Cluster](s.Viewer.Get(apitest.Main), 200).ReadOnly, true)
	apitest.Equal(t, "partitions", s.Viewer.Topic("orders.created").Partitions, 6)
	apitest.Equal(t, "writes", proxy.Writes(), 0)
}

func operationPointer(i int) string { return "/operations/" + strconv.Itoa(i) }

func faultPointers(p wire.Problem) []string {
	return slices.Sorted(slices.Values(wire.Each(p.Errors, func(f wire.Fault) string { return f.Pointer })))
}
