package manifest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/plan"
)

// shop is what every file in testdata says.
const shop = `{"op":"ensure","topic":"shop.orders","partitions":6,"replication_factor":3,"configs":{"min.insync.replicas":"2","retention.ms":"604800000"},"labels":{"team":"checkout"}}
{"op":"ensure","topic":"shop.stock_levels","partitions":2,"replication_factor":3,"configs":{"cleanup.policy":"compact,delete","min.cleanable.dirty.ratio":"0.25"}}`

const (
	strimziTopic      = "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\n"
	jikkouTopic       = "apiVersion: kafka.jikkou.io/v1beta2\nkind: KafkaTopic\n"
	ibmTopic          = "apiVersion: eventstreams.ibm.com/v1beta2\nkind: KafkaTopic\n"
	confluentTopic    = "apiVersion: platform.confluent.io/v1beta1\nkind: KafkaTopic\n"
	openShiftTemplate = "apiVersion: template.openshift.io/v1\nkind: Template\n"
	inlineTopic       = "{apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {name: a}}"
	jikkouConfigs     = "---\napiVersion: core.jikkou.io/v1beta2\nkind: ConfigMap\nmetadata: {name: m}\n"
)

// prepared reads a file and checks it as the service does before it looks at Kafka.
func prepared(t testing.TB, text string) (operations string, file *File, faults []problem.Fault) {
	t.Helper()
	return prepare(t, Parse([]byte(text)))
}

func prepare(t testing.TB, file *File) (operations string, _ *File, faults []problem.Fault) {
	t.Helper()
	ops, planners := plan.Prepare(file.Operations)
	faults = file.Faults
	for _, fault := range planners {
		faults = append(faults, file.Locate(fault))
	}
	var lines []string
	for _, op := range ops {
		line, err := json.Marshal(op)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, string(line))
	}
	return strings.Join(lines, "\n"), file, faults
}

func samples(t testing.TB) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d samples: %v", len(paths), err)
	}
	texts := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(path)] = string(data)
	}
	return texts
}

func wantClean(t *testing.T, text, want string) {
	t.Helper()
	got, file, faults := prepared(t, text)
	if diff := cmp.Diff(want, got); diff != "" || len(faults)+len(file.Findings) > 0 {
		t.Errorf("faults %+v, findings %+v, operations (-want +got):\n%s", faults, file.Findings, diff)
	}
}

// savedForms returns a text as editors save it.
func savedForms(t *testing.T, text string) map[string]string {
	t.Helper()
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{"clean": text, "CRLF": crlf, "BOM": "\ufeff" + text, "UTF-16": utf16}
}

func TestEveryFormatReadsTheSameHoweverItWasSaved(t *testing.T) {
	const other = "apiVersion: monitoring.coreos.com/v1\nkind: PrometheusRule\nmetadata: {name: a, name: b}\nspec:\n  key: !vault x\n  summary: '{{ $labels.topic }} lags'\n"
	for name, text := range samples(t) {
		forms := savedForms(t, text)
		forms["empty documents"] = "---\n---\n# Source: chart/empty.yaml\n---\n" + text + "---\n"
		forms["other kinds"] = other + "---\n" + text + "---\n" + other
		for form, saved := range forms {
			t.Run(name+"/"+form, func(t *testing.T) { wantClean(t, saved, shop) })
		}
	}
}

func TestWaysToWriteATopic(t *testing.T) {
	const jsonTopic = `{"apiVersion": "kafka.strimzi.io/v1", "kind": "KafkaTopic", "metadata": {"name": "%s"}}`
	bare := func(name string) string { return `{"op":"ensure","topic":"` + name + `"}` }
	with := func(fields string) string { return `{"op":"ensure","topic":"a",` + fields + `}` }
	for name, c := range map[string]struct{ text, want string }{
		"no topics":              {"topics: []", ""},
		"anchors":                {"defaults: &d {partitions: 3, owner: x}\ntopics:\n- {<<: *d, name: a, owner: y}", with(`"partitions":3,"owner":"y"`)},
		"nested anchors":         {"profiles:\n  small: &s {partitions: 1}\ntopics: [{<<: *s, name: a}]", with(`"partitions":1`)},
		"policy in braces":       {"topics: [{name: a, configs: {cleanup.policy: compact,delete, segment.ms: 1h}}]", with(`"configs":{"cleanup.policy":"compact,delete","segment.ms":"3600000"}`)},
		"every digit":            {"topics: [{name: a, configs: {retention.ms: 9223372036854775807}}]", with(`"configs":{"retention.ms":"9223372036854775807"}`)},
		"counts as text":         {`topics: [{name: a, partitions: "12", replication_factor: 3.0}]`, with(`"partitions":12,"replication_factor":3`)},
		"default counts":         {jikkouTopic + "metadata: {name: a}\nspec: {partitions: -1, replicas: -1}", bare("a")},
		"a numeric name":         {"topics: [{name: 1.10}]", bare("1.10")},
		"removals":               {"topics: [{name: a, remove_configs: [retention.ms], remove_labels: tier}]", with(`"remove_configs":["retention.ms"],"remove_labels":["tier"]`)},
		"an exact repeat":        {"topics: [{name: a, configs: {retention.ms: 1s}}]\n---\n" + strimziTopic + "metadata: {name: a}\nspec: {config: {retention.ms: 1000}}", with(`"configs":{"retention.ms":"1000"}`)},
		"a JSON stream":          {fmt.Sprintf(jsonTopic+"\n"+jsonTopic, "a", "b"), bare("a") + "\n" + bare("b")},
		"a JSON array":           {fmt.Sprintf("[\n\t"+jsonTopic+"\n]", "a"), bare("a")},
		"a surrogate pair":       {`{"topics": [{"name": "a", "description": "\ud83d\ude00"}]}`, with(`"description":"😀"`)},
		"owner annotation":       {strimziTopic + "metadata: {name: a, annotations: {topicgate.io/owner: pay}}", with(`"owner":"pay"`)},
		"topicctl throttle":      {"meta: {name: a, description: \"x\\n\"}\nspec: {replicationFactor: 3, migration: {throttleMB: 2}}", with(`"replication_factor":3,"description":"x\n","throttle":2000000`)},
		"a throttle with a unit": {"topics: [{name: a, replication_factor: 3, throttle: 2MB/s}]", with(`"replication_factor":3,"throttle":2000000`)},
		"no longer paused":       {strimziTopic + "metadata: {name: a, annotations: {strimzi.io/pause-reconciliation: 'false'}}", bare("a")},
		"a list in a list":       {"kind: List\nitems: [{kind: List, items: [" + inlineTopic + "]}]", bare("a")},
		"a list with no kind":    {"items: [" + inlineTopic + "]", bare("a")},
		"a ResourceList":         {"apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: [" + inlineTopic + "]", bare("a")},
		"a list in a template":   {"apiVersion: v1\nkind: Template\nobjects: [{kind: List, items: [" + inlineTopic + "]}]", bare("a")},
		"Confluent's list": {
			"apiVersion: platform.confluent.io/v1beta1\nkind: KafkaTopicList\nitems: [{metadata: {name: a}, spec: {partitionCount: 2}}]",
			with(`"partitions":2`),
		},
		"early Jikkou": {
			"apiVersion: kafka.jikkou.io/v1beta2\nkind: KafkaTopicList\nspec: {topics: [{name: a, replication_factor: 2, config_map_refs: [m]}]}\n" + jikkouConfigs + "data: {segment.ms: 5}",
			with(`"replication_factor":2,"configs":{"segment.ms":"5"}`),
		},
	} {
		t.Run(name, func(t *testing.T) { wantClean(t, c.text, c.want) })
	}
}

func TestOptionsBesideTheTopics(t *testing.T) {
	file := Parse([]byte(`{"topics": [], "reason": "r", "dry_run": true, "source": "s", "wait": "5s", "override": ["c:t"], "break_glass": true}`))
	if diff := cmp.Diff(Options{Reason: "r", Source: "s", Wait: "5s", DryRun: true, BreakGlass: true, Override: []string{"c:t"}}, file.Options); diff != "" || file.Faults != nil {
		t.Errorf("faults %+v, options (-want +got):\n%s", file.Faults, diff)
	}
}

func TestWarningsInOtherToolsFormats(t *testing.T) {
	const named = "metadata: {name: a}\n"
	for name, c := range map[string]struct {
		text, code, says string
		line, topics     int
	}{
		"a typo":                     {strimziTopic + named + "spec:\n  partitons: 3", fieldIgnored, `Did you mean "partitions"?`, 5, 1},
		"a config in spec":           {strimziTopic + named + "spec:\n  retention.ms: 3", fieldIgnored, "move it under spec.config", 5, 1},
		"config beside spec":         {strimziTopic + named + "config:\n  retention.ms: 3", fieldIgnored, "belongs under spec", 4, 1},
		"another tool's key":         {strimziTopic + named + "spec: {replicationFactor: 3}", fieldIgnored, `"replicas"`, 4, 1},
		"an unset variable":          {strimziTopic + named + "spec:\n  replicas:", fieldIgnored, "is empty", 5, 1},
		"a placement":                {"meta: {name: a}\nspec:\n  placement:\n    strategy: in-rack", fieldIgnored, `"in-rack" is ignored`, 4, 1},
		"a clash with a map":         {jikkouTopic + named + "spec:\n  configMapRefs: [m]\n  configs: {segment.ms: 6}\n" + jikkouConfigs + "data: {segment.ms: 5}", fieldIgnored, `in favour of "6"`, 6, 1},
		"to be deleted":              {jikkouTopic + "metadata:\n  name: a\n  annotations: {jikkou.io/delete: true}", resourceSkipped, "never does", 5, 0},
		"a list to be deleted":       {"apiVersion: kafka.jikkou.io/v1\nkind: KafkaTopicList\nmetadata: {annotations: {jikkou.io/delete: true}}\nitems: [{metadata: {name: a}}]", resourceSkipped, "never does", 3, 0},
		"unmanaged":                  {strimziTopic + "metadata:\n  name: a\n  annotations: {strimzi.io/managed: 'false'}", resourceSkipped, "not managed", 5, 0},
		"an empty owner":             {"topics:\n- name: a\n  owner:", fieldIgnored, "is empty", 3, 1},
		"an empty topicName":         {strimziTopic + named + "spec:\n  topicName:", fieldIgnored, "to use metadata.name", 5, 1},
		"a list's labels":            {"apiVersion: kafka.jikkou.io/v1\nkind: KafkaTopicList\nmetadata: {labels: {team: x}}\nitems: [{metadata: {name: a}}]", fieldIgnored, "belongs to the list", 3, 1},
		"an empty label":             {strimziTopic + "metadata:\n  name: a\n  labels: {team: }", fieldIgnored, "is empty", 5, 1},
		"another operator":           {"topics: []\n---\napiVersion: example.com/v1\nkind: KafkaTopic", resourceSkipped, "example.com/v1", 4, 0},
		"paused":                     {strimziTopic + "metadata:\n  name: a\n  annotations: {strimzi.io/pause-reconciliation: 'true'}", topicPaused, "it is planned here", 5, 1},
		"paused at IBM":              {ibmTopic + "metadata:\n  name: a\n  annotations: {eventstreams.ibm.com/pause-reconciliation: true}", topicPaused, "eventstreams.ibm.com/pause", 5, 1},
		"paused at Confluent":        {confluentTopic + "metadata:\n  name: a\n  annotations: {platform.confluent.io/block-reconcile: 'true'}", topicPaused, "block-reconcile", 5, 1},
		"unmanaged at IBM":           {ibmTopic + "metadata:\n  name: a\n  annotations: {eventstreams.ibm.com/managed: 'false'}", resourceSkipped, "not managed", 5, 0},
		"deleted at Confluent":       {confluentTopic + "metadata:\n  name: a\n  deletionTimestamp: 2026-03-02T10:00:00Z", resourceSkipped, "being deleted", 5, 0},
		"Strimzi's key at Confluent": {confluentTopic + named + "spec: {partitions: 3}", fieldIgnored, `"partitionCount"`, 4, 1},
		"two clusters at IBM": {
			ibmTopic + "metadata: {name: a, labels: {eventstreams.ibm.com/cluster: x}}\n---\n" + ibmTopic + "metadata: {name: b, labels: {eventstreams.ibm.com/cluster: y}}",
			clustersMixed, `"x" and "y"`, 7, 2,
		},
		"two clusters at Confluent": {
			confluentTopic + named + "spec: {kafkaClusterRef: {name: x}}\n---\n" + confluentTopic + "spec: {name: b, kafkaClusterRef: {name: y}}",
			clustersMixed, `"x" and "y"`, 8, 2,
		},
		"an unknown group": {
			"apiVersion: example.com/v1\nkind: KafkaTopicList\nitems:\n- spec: {topicName: a}\n- spec: {topicName: b, replicas: 1}",
			layoutAssumed, `"example.com"`, 4, 2,
		},
		"a template's labels": {
			openShiftTemplate + "labels: {team: x}\nobjects: [" + inlineTopic + "]",
			fieldIgnored, "belongs to the template", 3, 1,
		},
		"two clusters":      {"meta: {name: a, cluster: x}\nspec: {partitions: 1}\n---\nmeta: {name: b, cluster: y}\nspec: {partitions: 1}", clustersMixed, `"x" and "y"`, 4, 2},
		"braces in a label": {"topics:\n- name: a\n  labels: {note: '{{ x }}'}", placeholderKept, "stored as it is written", 3, 1},
	} {
		t.Run(name, func(t *testing.T) {
			_, file, faults := prepared(t, c.text)
			if len(faults) > 0 || len(file.Findings) != 1 || len(file.Operations) != c.topics {
				t.Fatalf("faults %+v, findings %+v, operations %+v", faults, file.Findings, file.Operations)
			}
			if f := file.Findings[0]; f.Code != c.code || f.Line != c.line || f.Severity.Blocks() || !strings.Contains(f.Message+" "+f.Remedy, c.says) {
				t.Errorf("got %+v, want %s at line %d that says %q", f, c.code, c.line, c.says)
			}
		})
	}
}

func TestWarningsPastTheLimitAreCounted(t *testing.T) {
	file := Parse([]byte(strings.Repeat("---\nmeta: {name: a, team: x}\nspec: {partitions: 1}\n", maxWarnings+7)))
	if n := len(file.Findings); n != maxWarnings+1 || !strings.HasPrefix(file.Findings[n-1].Message, "7 more") {
		t.Errorf("got %d findings, the last %+v", n, file.Findings[n-1])
	}
}
