package e2e

import (
	"maps"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	exactly      = fromPipeline + "&exact=true"
	nightlyCheck = exactly + "&dry_run=true&fail_on=drift"
)

// applyFile posts a manifest, and has it approved if it changes something.
func applyFile(s *apitest.Service, path, file string) wire.Change {
	reply := s.Requester.Post(path, file)
	if reply.Status == 200 {
		return reply.Change(200)
	}
	return s.Approver.Approve(reply.Change(202)).Change(200)
}

// removedFields lists what a change's steps remove.
func removedFields(c wire.Change) []string {
	removed := []string{}
	for _, step := range c.Steps {
		for _, diff := range step.Diff {
			if diff.After == nil {
				removed = append(removed, diff.Field)
			}
		}
	}
	return removed
}

func TestExactRemovesWhatTheFileLeavesOutOnRealKafka(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	topic, unlisted := kafka.Prefix+"orders", kafka.Prefix+"unlisted"
	const throttle = "leader.replication.throttled.replicas"
	kafka.Create(unlisted, 1, 1, configs{"segment.ms": "3600000"})
	applyFile(s, exactly, "topics: [{name: "+topic+", owner: shop, labels: {a: x, b: x}, configs: {retention.ms: 30d, segment.ms: 1h}}]")
	kafka.Set(topic, throttle, "*")
	kafka.Set(topic, "max.message.bytes", "2000000")

	file := "topics: [{name: " + topic + ", labels: {a: x}, configs: {segment.ms: 1h}}]"
	apitest.Equal(t, "without exact", s.Requester.Post(fromPipeline+"&dry_run=true&fail_on=drift", file).Change(200).State, "unchanged")
	drift := s.Requester.Post(nightlyCheck, file).Problem(409, "drift-present", "2 steps")
	apitest.Equal(t, "what the check shows", removedFields(*drift.Change), []string{"configs.max.message.bytes", "configs.retention.ms", "labels.b"})

	byHand := dryRunOf(s, object{"op": "update", "topic": topic, "remove_configs": []string{"retention.ms", "max.message.bytes"}, "remove_labels": []string{"b"}})
	done := applyFile(s, exactly, file)
	apitest.Equal(t, "digest and risk", []string{done.Digest, done.Risk}, []string{byHand.Digest, "high"})
	apitest.Equal(t, "the overrides", kafka.Topic(topic).Overrides, configs{"segment.ms": "3600000", throttle: "*"})
	apitest.Equal(t, "those of a topic that is not listed", kafka.Topic(unlisted).Overrides, configs{"segment.ms": "3600000"})
	apitest.Equal(t, "the owner", *s.Viewer.Topic(topic).Owner, "shop")
	s.Requester.Post(nightlyCheck, file).Change(200)

	s.Approver.Approve(s.Requester.Post(apitest.Main+"/changes", object{"operations": done.Undo}).Change(202)).Want(200)
	apitest.Equal(t, "after the undo", kafka.Topic(topic).Overrides["retention.ms"], "2592000000")
	for _, query := range []string{"", "&format=text", "&omit=configs,labels", "&omit=configs,labels&format=text"} {
		export := s.Viewer.Get(manifestExport + "?q=" + kafka.Prefix + query).Want(200).Body
		apitest.Equal(t, "the export with "+query, s.Requester.Post(nightlyCheck, export).Change(200).State, "unchanged")
	}
}

func TestExactMeetsTheGuards(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	s.Requester.Post(exactly, "topics: [{name: connect-offsets}]").Problem(422, "blocked")
}

func TestExactRemovesNothingThatAFileMayHaveMeantToSay(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	s.Apply(withField(withField(create("t"), "configs", object{"segment.ms": "1h"}), "labels", object{"tier": "gold", "helm.sh/chart": "v1"}))
	const (
		strimzi = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\n"
		jikkou  = "apiVersion: kafka.jikkou.io/v1\nkind: KafkaTopic\nmetadata: {name: t}\n"
		config  = "configs.segment.ms"
		chart   = "labels.helm.sh/chart"
		tier    = "labels.tier"
	)
	for name, c := range map[string]struct {
		file    string
		removed []string
		doubted bool
	}{
		"a bare topic":            {file: "topics: [{name: t}]", removed: []string{config, chart, tier}},
		"empty mappings":          {file: "topics: [{name: t, configs: {}, labels: {}}]", removed: []string{config, chart, tier}},
		"configs with no value":   {file: "topics:\n- name: t\n  configs:\n", doubted: true},
		"labels with no value":    {file: "topics:\n- name: t\n  labels:\n", doubted: true},
		"named twice, once so":    {file: "topics:\n- name: t\n- name: t\n  configs:\n", doubted: true},
		"Strimzi with no labels":  {file: strimzi + "metadata: {name: t}\nspec: {partitions: 1}", removed: []string{config}},
		"with only a tool's":      {file: strimzi + "metadata: {name: t, labels: {strimzi.io/cluster: c}}\nspec: {}", removed: []string{config}},
		"with a skipped label":    {file: strimzi + "metadata: {name: t, labels: {helm.sh/chart: v2, a: b}}\nspec: {}", removed: []string{config, tier}},
		"with an empty label":     {file: strimzi + "metadata: {name: t, labels: {a: b, tier: }}\nspec: {}", doubted: true},
		"with mistyped configs":   {file: strimzi + "metadata: {name: t}\nspec: {configs: {segment.ms: 1h}}", doubted: true},
		"with a misplaced config": {file: strimzi + "metadata: {name: t}\nspec: {config: {}, segment.ms: 1h}", doubted: true},
		"with one in annotations": {file: strimzi + "metadata: {name: t, annotations: {segment.ms: 1h}}\nspec: {}", doubted: true},
		"cut short":               {file: strimzi + "metadata: {name: t}", doubted: true},
		"topicctl, mistyped":      {file: "meta: {name: t}\nspec: {partitions: 1, setings: {segment.ms: 1h}}", doubted: true},
		"Jikkou with empty refs":  {file: jikkou + "spec: {configMapRefs: }", doubted: true},
		"with a slip in its map": {doubted: true, file: jikkou + "spec: {configMapRefs: [m]}\n---\n" +
			"apiVersion: core.jikkou.io/v1\nkind: ConfigMap\nmetadata: {name: m}\ndata: {}\nsegment.ms: 1h"},
		"configs beside a list": {doubted: true, file: "apiVersion: kafka.jikkou.io/v1\nkind: KafkaTopicList\nspec: {configs: {segment.ms: 1h}, topics: [{name: t}]}"},
	} {
		planned := s.Requester.Post(exactly+"&dry_run=true", c.file).Change(200)
		apitest.Equal(t, name+": removed", removedFields(planned), append([]string{}, c.removed...))
		apitest.Equal(t, name+": warned", slices.Contains(findingsInBrief(planned.Findings), "manifest-not-exact:warning"), c.doubted)
	}
	s.Requester.Post(exactly, "topics: [{name: t, confgs: {segment.ms: 1h}}]").Problem(400, "unknown-field", `"configs"`)

	applyFile(s, exactly, strimzi+"metadata: {name: t, labels: {a: b, tier: gold, helm.sh/chart: v2}}\nspec: {}")
	s.Apply(object{"op": "update", "topic": "t", "labels": object{"by-hand": "x"}})
	applyFile(s, exactly, strimzi+"metadata: {name: t}\nspec: {}")
	apitest.Equal(t, "after the file's last labels have gone", slices.Sorted(maps.Keys(s.Viewer.Topic("t").Labels)), []string{"by-hand", "helm.sh/chart"})
}

func TestTheOptionsOfAFileNameWhatTheyLack(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	const file = "topics: [{name: t}]\n"
	for query, phrase := range map[string]string{
		"exact=true":             "takes a source",
		"exact=true&source=+":    "takes a source",
		"exact=&source=a":        "write exact=true",
		"fail_on=drift":          "add dry_run=true",
		"fail_on=&dry_run=true":  "write fail_on=drift",
		"fail_on=error&dry_run=": "drift",
	} {
		s.Requester.Post(manifestApply+"?"+query, file).Problem(400, "bad-request", phrase)
	}
	s.Requester.Post(fromPipeline, file+"exact: true").Problem(400, "unknown-field", "put it in the query")
	s.Requester.Post(manifestApply+"?exact=true&fail_on=drift", file+"source: a\ndry_run: true").Problem(409, "drift-present")
	apitest.Equal(t, "changes", len(s.Viewer.Changes("")), 0)

	keyed := s.Requester.With("Idempotency-Key", "commit-1")
	keyed.Post(fromPipeline, file).Want(202)
	keyed.Post(exactly, file).Problem(422, "idempotency-key-reused")
}

func TestTheNightlyCheckFailsOnWhatItCouldNotCompare(t *testing.T) {
	s, kafka, _ := withTopics(t, "plain", "edited")
	kafka.Set("edited", "segment.ms", "3600000")
	const (
		plain   = "topics: [{name: plain}]\n---\n"
		strimzi = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\n"
	)
	for file, line := range map[string]string{
		"topics:\n- name: edited\n  configs:\n":                                                                                                "line 3",
		strimzi + "metadata: {name: plain}\nspec: {configs: {segment.ms: 1h}}":                                                                 "line 4",
		"topics:\n- name: plain\n  owner:\n":                                                                                                   "line 3",
		strimzi + "metadata: {name: plain}\nspec: {partitions: }":                                                                              "line 4",
		plain + "apiVersion: cluster.redpanda.com/v1alpha2\nkind: Topic\nmetadata: {name: missing}\nspec: {partitions: 1}":                     "line 4",
		plain + "apiVersion: v1\nkind: Template\nobjects:\n- {apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {name: '${NAME}'}}": "line 6",
		plain + "apiVersion: a.io/v1\nkind: Bundle\nparts:\n- {apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {name: missing}}":  "line 6",
	} {
		s.Requester.Post(nightlyCheck, file).Problem(409, "drift-present", line, "could not be compared")
		s.Requester.Post(exactly+"&dry_run=true", file).Want(200)
	}
	// These warn of nothing that the file wants of a topic.
	for _, file := range []string{
		"topics:\n- name: plain\n  configs:\n",
		plain + strimzi + "metadata: {name: missing, annotations: {strimzi.io/managed: 'false'}}",
		"x-parked: [{name: missing, partitions: 1}]\ntopics: [{name: plain}]",
		"meta: {name: plain}\nspec: {partitions: 1, placement: {strategy: in-rack}}",
	} {
		s.Requester.Post(nightlyCheck, file).Want(200)
	}
}
