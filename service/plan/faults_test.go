package plan_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/plan"
)

func TestFaults(t *testing.T) {
	update := func(o op) []op { o.Op, o.Topic = change.OpUpdate, "orders"; return []op{o} }
	fresh := func(o op) []op { o.Op, o.Topic = change.OpCreate, "invoices"; return []op{o} }
	for name, c := range map[string]struct {
		ops           []op
		kind          problem.Kind
		pointer, says string
	}{
		"unknown op":           {[]op{{Op: "craete", Topic: "x"}}, problem.BadRequest, "0/op", `did you mean "create"`},
		"field of another op":  {[]op{{Op: change.OpDelete, Topic: "orders", Owner: new("x")}}, problem.UnknownField, "0/owner", "delete does not take owner"},
		"no name":              {[]op{create("")}, problem.Invalid, "0/topic", "missing"},
		"illegal name":         {[]op{create("my orders")}, problem.Invalid, "0/topic", "use only ASCII letters"},
		"collision":            {[]op{create("web_clicks")}, problem.Invalid, "0/topic", "collides with web.clicks"},
		"collision in request": {[]op{create("a.b"), create("a_b")}, problem.Invalid, "1/topic", "collides with a.b"},
		"different topic":      {[]op{{Op: change.OpCreate, Topic: "orders", Partitions: new(int32(3))}}, problem.TopicExists, "0/topic", "partitions is 6, not 3"},
		"extra override":       {[]op{create("web.clicks")}, problem.TopicExists, "0/topic", "retention.ms is 1d, not unset"},
		"update of nothing":    {[]op{{Op: change.OpUpdate, Topic: "gone"}}, problem.TopicNotFound, "0/topic", "no topic"},
		"delete of nothing":    {[]op{destroy("gone")}, problem.TopicNotFound, "0/topic", "no topic"},
		"fewer partitions":     {[]op{grow(3)}, problem.Invalid, "0/partitions", "keep 6 or more"},
		"no partitions":        {fresh(op{Partitions: new(int32(0))}), problem.Invalid, "0/partitions", "1 or more"},
		"huge partition count": {fresh(op{Partitions: new(int32(1<<31 - 1))}), problem.Invalid, "0/partitions", "at most 9999"},
		"too many replicas":    {fresh(op{ReplicationFactor: new(int32(4))}), problem.Invalid, "0/replication_factor", "3 brokers"},
		"growth during a move": {[]op{{Op: change.OpUpdate, Topic: "web.clicks", Partitions: new(int32(9))}}, problem.Invalid, "0/partitions", "being moved"},
		"broker key":           {[]op{set("log.retention.ms", "1")}, problem.Invalid, "0/configs/log.retention.ms", `retention.ms`},
		"typo":                 {[]op{set("retension.ms", "1")}, problem.Invalid, "0/configs/retension.ms", `did you mean "retention.ms"`},
		"typo in a repeat":     {[]op{{Op: change.OpCreate, Topic: "orders", Configs: values{"retension.ms": "1"}}}, problem.Invalid, "0/configs/retension.ms", "did you mean"},
		"bad value":            {[]op{set("cleanup.policy", "shred")}, problem.Invalid, "0/configs/cleanup.policy", "compact"},
		"keys at odds":         {update(op{Configs: values{"min.compaction.lag.ms": "2d", "max.compaction.lag.ms": "1d"}}), problem.Invalid, "0/configs", "may not exceed"},
		"set and removed":      {update(op{Configs: values{"segment.ms": "1d"}, RemoveConfigs: []string{"segment.ms"}}), problem.Invalid, "0/remove_configs/0", "both set and removed"},
		"owner on two lines":   {[]op{own("a\nb")}, problem.Invalid, "0/owner", "control character"},
		"long description":     {update(op{Description: new(strings.Repeat("é", 4097))}), problem.Invalid, "0/description", "4097 characters"},
		"label key":            {update(op{Labels: values{"a/b=c": "x"}}), problem.Invalid, "0/labels/a~1b=c", "without '='"},
		"contradiction":        {[]op{set("retention.ms", "1d"), set("retention.ms", "2d")}, problem.Invalid, "1/topic", "first at /operations/0"},
		"delete and create":    {[]op{destroy("orders"), create("orders")}, problem.Invalid, "1/topic", "named twice"},
		"denied topic":         {[]op{create("locked")}, problem.KafkaDenied, "0/topic", "Describe"},
		"unreadable configs":   {[]op{destroy("blurred")}, problem.KafkaUnavailable, "0/topic", "timed out"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(nil)
			w.add("web.clicks", values{"retention.ms": day})
			w.add("blurred", nil).configsUnknown = "timed out"
			w.moving, w.denied = map[string]bool{"web.clicks": true}, map[string]error{"locked": errors.New("TOPIC_AUTHORIZATION_FAILED")}
			got := w.build(c.ops...).Faults
			if len(got) != 1 || got[0].Kind != c.kind || got[0].Pointer != "/operations/"+c.pointer || !strings.Contains(got[0].Detail, c.says) {
				t.Errorf("got %+v, want one %s at %s that says %q", got, c.kind.Code, c.pointer, c.says)
			}
		})
	}
}

func TestAllFaultsComeAtOnce(t *testing.T) {
	result := newWorld(nil).build(
		op{Op: change.OpCreate, Topic: "bad name", Configs: values{"retension.ms": "1"}},
		op{Op: change.OpUpdate, Topic: "orders", Partitions: new(int32(2)), Configs: values{"retention.ms": "soon"}},
		op{Op: change.OpCreate, Topic: "invoices", ReplicationFactor: new(int32(9))},
	)
	var got []string
	for _, fault := range result.Faults {
		got = append(got, strings.TrimPrefix(fault.Pointer, "/operations/"))
	}
	slices.Sort(got)
	if want := []string{"0/configs/retension.ms", "0/topic", "1/configs/retention.ms", "1/partitions", "2/replication_factor"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCollisionDoesNotNameATopicOutOfScope(t *testing.T) {
	w := newWorld(nil)
	w.add("secret.plans", nil)
	if got := w.build(create("secret_plans")).Faults; len(got) != 1 || strings.Contains(got[0].Detail, "secret.plans") {
		t.Errorf("got %+v", got)
	}
}

func TestTooManyOperations(t *testing.T) {
	prepared, faults := plan.Prepare(slices.Repeat([]op{create("a")}, plan.MaxOperations+1))
	if len(prepared) != 0 || len(faults) != 1 || !strings.Contains(faults[0].Detail, "split") {
		t.Errorf("got %d operations and %+v", len(prepared), faults)
	}
}
