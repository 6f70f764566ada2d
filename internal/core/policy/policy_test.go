package policy

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

var inherited = map[string]cluster.Setting{
	"retention.ms": {Value: "604800000"}, "retention.bytes": {Value: "-1"}, "cleanup.policy": {Value: "delete"},
	"min.insync.replicas": {Value: "1"}, "min.cleanable.dirty.ratio": {Value: "0.5"}, "vendor.secret": {Hidden: true},
}

// topic builds one from pairs such as "partitions=6", "owner=x", "label.tier=gold" and "retention.ms=1".
func topic(pairs string) cluster.Topic {
	t := cluster.Topic{Name: "shop.orders", Configs: cluster.Configs{Overrides: map[string]string{}, Inherited: inherited}}
	t.Metadata.Labels = map[string]string{}
	partitions := 1
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, "=")
		switch label, isLabel := strings.CutPrefix(key, "label."); {
		case isLabel:
			t.Metadata.Labels[label] = value
		case key == "partitions":
			_, _ = fmt.Sscan(value, &partitions)
		case key == "owner":
			t.Metadata.Owner = value
		case key == "kind":
			t.Class.Kind = cluster.Kind(value)
		case key == "unknown":
			t.Configs = cluster.Configs{Unknown: value}
		default:
			t.Configs.Overrides[key] = value
		}
	}
	for range partitions {
		t.Partitions = append(t.Partitions, cluster.Partition{Replicas: []int32{1, 2, 3}})
	}
	return t
}

// one makes a set from "REQUIRE" or "REQUIRE when WHEN".
func one(t testing.TB, source string) Set {
	t.Helper()
	compile := func(source string) *Expression {
		e, err := Compile(source)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		return e
	}
	require, when, limited := strings.Cut(source, " when ")
	p := Policy{Code: "own", Severity: change.Error, Require: compile(require)}
	if limited {
		p.When = compile(when)
	}
	return Set{p}
}

func outcome(findings []change.Finding, undecided []string) string {
	switch {
	case len(undecided) > 0:
		return "undecided"
	case len(findings) == 0:
		return "passes"
	case strings.Contains(findings[0].Message, "cannot be evaluated"):
		return "fails"
	}
	return "breaks"
}

const costly = "topic.name.split('').all(a, topic.name.split('').all(b, topic.owner.split('').all(c, a + b + c != '')))"

func TestAudit(t *testing.T) {
	for _, c := range []struct{ policy, topic, want string }{
		{`topic.name.matches('^[a-z]+\\.[a-z]+$') && topic.kind == 'application' && !topic.special`, "", "passes"},
		{"topic.partitions * topic.replication_factor == 18", "partitions=6", "passes"},
		{"topic.partitions <= 48", "partitions=49", "breaks"},
		{"has(topic.owner)", "", "breaks"},
		{"has(topic.owner) && !has(topic.description) && !has(topic.labels)", "owner=shop", "passes"},
		{"has(topic.owner) when !topic.special", "kind=schemas", "passes"},
		{"topic.retention_ms == millis('7d')", "", "passes"},
		{"topic.retention_ms <= millis('30d')", "retention.ms=-1", "breaks"},
		{"topic.retention_bytes <= byte_size('1GiB')", "", "breaks"},
		{"topic.retention_bytes <= byte_size('1GiB')", "retention.bytes=1073741824", "passes"},
		{"double(topic.retention_bytes) * double(topic.partitions * topic.replication_factor) <= double(byte_size('100GiB'))", "", "breaks"},
		{"topic.retention_bytes * topic.replication_factor > 0", "", "fails"},
		{"topic.name.startsWith(topic.owner + '.')", "owner=shop", "passes"},
		{"topic.cleanup_policy == ['compact', 'delete']", "cleanup.policy=delete,compact", "passes"},
		{"int(topic.configs['min.insync.replicas']) >= 2", "", "breaks"},
		{"int(topic.configs['min.insync.replicas']) >= 2", "min.insync.replicas=2", "passes"},
		{"'retention.ms' in topic.own_configs", "", "breaks"},
		{"topic.configs['vendor.secret'] == ''", "", "fails"},
		{"topic.labels.tier == 'gold'", "", "fails"},
		{"topic.labels[?'tier'].orValue('') == 'gold'", "", "breaks"},
		{"true when topic.labels.tier == 'gold'", "", "fails"},
		{"millis(topic.labels.ttl) == 120000", "label.ttl=2m", "passes"},
		{"millis(topic.labels.ttl) > 0", "label.ttl=soon", "fails"},
		{costly, "owner=" + strings.Repeat("x", 200), "fails"},
		{"topic.retention_ms > 0", "unknown=denied", "undecided"},
		{"!('retention.ms' in topic.configs)", "unknown=denied", "undecided"},
		{"topic.own_configs.size() == 0", "unknown=denied", "undecided"},
		{"!has(topic.own_configs)", "unknown=denied", "undecided"},
		{"has(topic.own_configs)", "unknown=denied", "undecided"},
		{"topic.retention_ms > 0 && topic.partitions > 1", "unknown=denied", "breaks"},
	} {
		if findings, undecided := one(t, c.policy).Audit(topic(c.topic)); outcome(findings, undecided) != c.want {
			t.Errorf("%s on %q: want %s, got %+v %v", c.policy, c.topic, c.want, findings, undecided)
		}
	}
}

func TestAPlanIsJudgedByWhatItIntroducesOrWorsens(t *testing.T) {
	const capped, both = "topic.retention_ms <= 10", "has(topic.owner) && topic.partitions <= 4"
	for _, c := range []struct{ policy, before, after, want string }{
		{capped, "new", "retention.ms=11", "breaks"},
		{capped, "retention.ms=10", "", "breaks"},
		{capped, "retention.ms=50", "retention.ms=60", "breaks"},
		{capped, "retention.ms=50", "retention.ms=-1", "breaks"},
		{capped, "retention.ms=9223372036854775805", "retention.ms=9223372036854775806", "breaks"},
		{capped, "retention.ms=-1", "retention.ms=50", "passes"},
		{capped, "retention.ms=50", "retention.ms=50 partitions=2", "passes"},
		{capped, "unknown=denied", "unknown=denied owner=shop", "fails"},
		{capped + " when !has(topic.labels.archive)", "label.archive=yes", "", "breaks"},
		{capped + " || has(topic.labels.archive)", "retention.ms=50", "retention.ms=40 label.tier=gold", "passes"},
		{"!(topic.partitions > 4)", "partitions=6", "partitions=7", "breaks"},
		{"!(topic.retention_ms > 4)", "retention.ms=7", "retention.ms=6", "passes"},
		{"int(topic.configs['min.insync.replicas']) >= 3", "", "min.insync.replicas=2", "passes"},
		{"int(topic.configs['min.insync.replicas']) >= 3", "min.insync.replicas=2", "", "breaks"},
		{"double(topic.configs['min.cleanable.dirty.ratio']) < 0.2", "", "min.cleanable.dirty.ratio=0.3", "passes"},
		{both, "partitions=6", "partitions=6 owner=shop", "passes"},
		{both, "partitions=6", "partitions=7 owner=shop", "breaks"},
		{both, "partitions=6 owner=shop", "partitions=6", "breaks"},
		{both, "", "partitions=4", "passes"},
		{"topic.name.startsWith('x')", "", "partitions=2", "passes"},
		{"'tier' in topic.labels", "", "label.team=a", "passes"},
		{"topic.labels['tier'] in ['gold']", "label.tier=tin", "label.tier=tin label.team=a", "passes"},
		{"topic.labels['tier'] in ['gold']", "label.tier=tin", "label.tier=lead", "breaks"},
		{"topic.labels.all(k, k == 'tier')", "label.a=1", "label.a=1 label.b=2", "breaks"},
		{"topic.labels.tier == 'gold'", "", "partitions=2", "fails"},
		{"topic.labels.tier == 'gold'", "", "label.tier=tin", "breaks"},
		{"topic.labels.tier == 'gold'", "", "label.tier=gold", "passes"},
		{"topic.labels.tier == 'gold'", "", "", "passes"}, // a purge
	} {
		before := new(topic(c.before))
		if c.before == "new" {
			before = nil
		}
		if findings := one(t, c.policy).Judge(before, topic(c.after)); outcome(findings, nil) != c.want {
			t.Errorf("%s from %q to %q: want %s, got %+v", c.policy, c.before, c.after, c.want, findings)
		}
	}
}

func TestCompileSaysWhatIsWrong(t *testing.T) {
	const ten = "[0,1,2,3,4,5,6,7,8,9]"
	for source, want := range map[string]string{
		"topic.partitions <=":                             "at character 20: Syntax error",
		"true &&\n topic.partitions = 3":                  "of its line 2",
		"topic.partition <= 3":                            `did you mean "partitions"?`,
		"topic.replicationFactor == 3":                    `did you mean "replication_factor"?`,
		"partitions <= 3":                                 "write a field as topic.partitions",
		"topic['name'] == 'a'":                            "must be followed by a field",
		"topic.partitions":                                "type int, not true or false",
		"topic.configs['retention.ms'] < 5":               "configs are text",
		"'log.retention.ms' in topic.configs":             "is a broker config",
		"topic.name.matches('(')":                         "invalid matches argument",
		"topic.retention_ms < millis('7 moon')":           "moon",
		strings.Repeat("true && ", 600):                   "exceeds limit",
		strings.Repeat(ten+".all(x, ", 5) + "x >= 0)))))": "more than 50000 steps",
	} {
		if _, err := Compile(source); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.60s: got %v, want one line with %q", source, err, want)
		}
	}
}

func TestCostIsCountedForEachEvaluation(t *testing.T) {
	set := one(t, costly)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for range 10 {
				if findings, _ := set.Audit(topic("owner=shop")); len(findings) > 0 {
					t.Error(findings)
				}
			}
		})
	}
	all.Wait()
}

func BenchmarkAuditOf5000Topics(b *testing.B) {
	var set Set
	for _, source := range []string{
		`topic.name.matches('^[a-z][a-z0-9-]*(\\.[a-z0-9-]+)+$') when !topic.special`, "has(topic.owner) when !topic.special", "topic.partitions <= 48",
		"topic.retention_ms <= millis('30d') when 'delete' in topic.cleanup_policy", "int(topic.configs['min.insync.replicas']) >= 2",
	} {
		set = append(set, one(b, source)...)
	}
	sample := topic("partitions=12")
	for b.Loop() {
		for range 5000 {
			set.Audit(sample)
		}
	}
}
