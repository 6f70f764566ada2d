package manifest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/plan"
)

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text + "topics: *a19"
}

func TestFaultsNameTheirCauseAndLine(t *testing.T) {
	const named, template = "metadata: {name: a}\n", "not been rendered"
	for name, c := range map[string]struct {
		text string
		line int
		says string
	}{
		"empty":                {"", 0, "is empty"},
		"binary":               {"PK\x03\x04\x00\x00\x00\x00\x01", 0, "not a text file"},
		"no known format":      {"# mine\nstreams:\n- a", 2, "no known format"},
		"a file's name":        {"topics.yaml", 1, "--data-binary @FILE"},
		"a lone create body":   {"name: a\npartitions: 1", 1, `under "topics:"`},
		"operations":           {`{"operations": []}`, 1, "/changes"},
		"a stray document":     {"topics: []\n---\nfoo: 1", 3, "no known format"},
		"only other kinds":     {"apiVersion: kafka.strimzi.io/v1\nkind: Kafka", 1, "only other kinds"},
		"only another's topic": {"apiVersion: example.com/v1\nkind: KafkaTopic", 2, "example.com/v1"},
		"a misspelt kind":      {"topics: []\n---\napiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic.", 4, "has no kind"},
		"a full-width kind":    {"topics: []\n---\napiVersion: kafka.jikkou.io/v1\nkind: ＫａｆｋａＴｏｐｉｃ", 4, "has no kind"},
		"no apiVersion":        {"kind: KafkaTopic\n" + named, 1, "no apiVersion"},
		"curl -d":              {"topics:  - name: a    partitions: 1", 1, "--data-binary"},
		"braces beside a flaw": {"topics:\n- name: a\n  description: uses {{ x }}\n  name: b", 4, "already set"},
		"a comment in JSON":    {"{\n  // mine\n  \"topics\": []\n}", 2, "comment"},
		"no separator":         {strimziTopic + named + strimziTopic + named, 4, "---"},
		"run into another":     {strimziTopic + named + "apiVersion: v1\nkind: Service", 4, "---"},

		"Helm value":     {strimziTopic + named + "spec:\n  partitions: {{ .Values.n }}", 5, template},
		"Helm block":     {"{{- range .Values.topics }}\n" + strimziTopic + named + "{{- end }}", 1, template},
		"Jinja loop":     {"topics:\n{% for t in all %}\n- name: a\n{% endfor %}", 2, template},
		"quoted name":    {"topics:\n- name: '{{ env }}.a'", 2, template},
		"shell variable": {"topics:\n- name: a\n  configs:\n    retention.ms: ${RETENTION}", 4, template},
		"in braces":      {"topics:\n- {name: a, partitions: ${N}}", 2, template},
		"owner":          {"topics:\n- name: a\n  owner: $TEAM", 3, template},

		"unknown field":    {"topics:\n- name: a\n  partitons: 1", 3, `"partitions"`},
		"misplaced config": {"topics:\n- name: a\n  retention.ms: 1", 3, "move it under"},
		"misplaced field":  {"topics:\n- name: a\npartitions: 1", 3, "belongs in a topic"},
		"ignored dry run":  {strimziTopic + named + "dry_run: true", 4, "in the query"},
		"vague dry run":    {"topics: []\ndry_run: yes", 2, "true or false"},
		"no name":          {"topics:\n- partitions: 1", 2, "no name"},
		"names alone":      {"topics:\n- a", 2, "- name:"},
		"topics by name":   {"topics:\n  a: {}", 1, "must be a list"},
		"topics cut off":   {"topics:\n", 1, "topics: []"},
		"an empty count":   {"topics:\n- name: a\n  partitions:", 3, "is empty"},
		"a huge count":     {"topics:\n- name: a\n  partitions: 4294967297", 3, "whole number"},
		"a null config":    {"topics:\n- name: a\n  configs:\n    retention.ms:", 4, "remove_configs"},
		"a nested config":  {"topics:\n- name: a\n  configs:\n    retention: {ms: 1}", 4, "with dots"},
		"configs as list":  {strimziTopic + named + "spec:\n  config:\n  - retention.ms=1", 5, "must be a mapping"},
		"a NUL":            {"topics:\n- name: a\n  description: \"\\0\"", 3, "NUL"},
		"named twice":      {"topics:\n- {name: a, partitions: 1}\n---\n" + strimziTopic + named + "spec: {partitions: 2}", 6, "named twice, with different settings (first on line 2)"},

		"two retentions":     {"meta: {name: a}\nspec:\n  retentionMinutes: 5\n  settings: {retention.ms: 1}", 3, "keep one"},
		"negative retention": {"meta: {name: a}\nspec:\n  retentionMinutes: -1", 3, "negative"},
		"endless retention":  {"meta: {name: a}\nspec:\n  retentionMinutes: 9223372036854775807", 3, "within range"},
		"a missing map":      {jikkouTopic + named + "spec:\n  configMapRefs: [m]", 5, `no Jikkou ConfigMap "m"`},
		"a fault in a map":   {jikkouTopic + named + "spec: {configMapRefs: [m]}\n" + jikkouConfigs + "data:\n  segment.ms: soon", 10, "segment.ms cannot be"},

		"alias bomb":   {aliasBomb(), 7, "aliases expand"},
		"deep nesting": {strings.Repeat("[", 100) + strings.Repeat("]", 100), 1, "nested more than 64"},
		"map bomb": {
			jikkouTopic + named + "spec: {configMapRefs: [" + strings.Repeat("m,", 1000) + "]}\n" + jikkouConfigs + "data: {a: " + strings.Repeat("x", 30_000) + "}", 4, "ConfigMaps expand",
		},
		"too many": {"topics:\n" + strings.Repeat("- name: a\n", plan.MaxOperations+2), plan.MaxOperations + 2, "split it"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, _, faults := prepared(t, c.text); len(faults) == 0 || faults[0].Line != c.line || !strings.Contains(faults[0].Detail, c.says) {
				t.Errorf("got %+v, want a fault at line %d that says %q", faults, c.line, c.says)
			}
		})
	}
}

func TestThePlannersFaultsPointAtTheFieldAsItWasWritten(t *testing.T) {
	_, _, faults := prepared(t, strimziTopic+"metadata:\n  name: a\nspec:\n  topicName: a b\n  replicas: 0\n  config:\n    segment.ms: soon\n")
	var got []string
	for _, fault := range faults {
		got = append(got, fmt.Sprint(fault.Line, " ", fault.Pointer))
	}
	if want := "6 /spec/topicName, 7 /spec/replicas, 9 /spec/config/segment.ms"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Add(accessSample(f, "grants.yaml"))
	f.Add(accessSample(f, "users.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		if slices.ContainsFunc(Parse([]byte(text)).Operations, func(op change.Operation) bool { return op.Op == change.OpCreateACL }) {
			t.Error("a KafkaUser was read without being asked for")
		}
		operations, file, faults := prepare(t, ParseWithUsers([]byte(text)))
		for _, op := range file.Operations {
			if !slices.Contains([]change.Op{change.OpEnsure, change.OpGrant, change.OpCreateACL}, op.Op) || op.Origin.Line < 1 {
				t.Errorf("got %+v, want an operation that removes nothing, with its line", op)
			}
		}
		for _, fault := range faults {
			if fault.Kind == (problem.Kind{}) || fault.Detail == "" || fault.Line > len(text) {
				t.Errorf("got the fault %+v", fault)
			}
		}
		for _, finding := range file.Findings {
			if strings.ContainsRune(finding.Topic+finding.Message+finding.Remedy, 0) {
				t.Errorf("Postgres cannot hold %+v", finding)
			}
		}
		if len(faults) == 0 && strings.Contains(strings.ReplaceAll(operations, `\\`, ""), `\u0000`) {
			t.Errorf("Postgres cannot hold %s", operations)
		}
	})
}
