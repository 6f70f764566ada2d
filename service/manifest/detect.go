package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

const (
	knownFormats = `a manifest is a list under "topics:", a KafkaTopic of Strimzi or Jikkou, or a topicctl file with "meta:" and "spec:"`
	oneLine      = "The body is a single line: curl -d strips line breaks, so use --data-binary @FILE"

	strimziGroup = "kafka.strimzi.io"
	jikkouGroup  = "kafka.jikkou.io"
)

// resource is a part of the file that declares topics, with the reader of its format.
type resource struct {
	value
	read func(*reader, value)
}

// sort finds the resources, and drops the flaws that lie in documents of no concern, such as a Deployment's repeated label.
func (r *reader) sort(documents []*yamldoc.Node, flaws []yamldoc.Fault) (resources []resource, _ []yamldoc.Fault) {
	foreign := make([]bool, len(documents))
	for i, document := range documents {
		v := value{node: document, line: document.Line}
		foreign[i] = !r.detect(v, "", &resources)
	}
	return resources, slices.DeleteFunc(flaws, func(flaw yamldoc.Fault) bool {
		after, _ := slices.BinarySearchFunc(documents, flaw.Line+1, func(d *yamldoc.Node, line int) int { return d.Line - line })
		// A repeated kind is two documents run together, and the second may be a topic.
		return after > 0 && foreign[after-1] && !strings.Contains(flaw.Message, `"kind"`)
	})
}

// detect is false for a value that has nothing to do with topics. listVersion is that of the KafkaTopicList that holds it, if any.
func (r *reader) detect(v value, listVersion string, resources *[]resource) (relevant bool) {
	add := func(read func(*reader, value)) { *resources = append(*resources, resource{v, read}) }
	kind, version := v.get("kind").text(), cmp.Or(v.get("apiVersion").text(), listVersion)
	if listVersion != "" && kind == "" {
		kind = "KafkaTopic"
	}
	group, _, _ := strings.Cut(version, "/")
	switch {
	case v.kind() == yamldoc.Null:
	case v.kind() == yamldoc.List:
		for item := range v.items() {
			relevant = r.detect(item, listVersion, resources) || relevant
		}
		return relevant
	case kind == "KafkaTopic" && group == strimziGroup:
		add((*reader).strimzi)
	case kind == "KafkaTopic" && group == jikkouGroup:
		add((*reader).jikkou)
	case kind == "KafkaTopicList" && (group == strimziGroup || group == jikkouGroup):
		add((*reader).topicList)
		if items := v.get("items"); !jikkouMark(v).present() && r.is(yamldoc.List, items) {
			r.detect(items, version, resources)
		}
	case kind == "List":
		return r.is(yamldoc.List, v.get("items")) && r.detect(v.get("items"), "", resources)
	case kind == "ConfigMap" && strings.HasSuffix(group, ".jikkou.io"):
		r.configMap(v)
	case kind == "ConfigMapList" && strings.HasSuffix(group, ".jikkou.io"):
		for item := range v.get("items").items() {
			r.configMap(item)
		}
	case r.unrendered(v.get("kind")) || strings.HasPrefix(kind, "KafkaTopic") && r.unrendered(v.get("apiVersion")):
	case v.get("topics").present() && (kind == "" || version == ""):
		add((*reader).own)
	case strings.HasPrefix(kind, "KafkaTopic") && version == "":
		r.fault(problem.UnreadableFile, v, "this resource has no apiVersion, so its format is unknown; add one, such as %s/v1 or %s/v1beta2", strimziGroup, jikkouGroup)
	case kind != "":
		r.otherKind(v, kind, group)
		return false
	case v.get("meta").present() && hasAny(v.get("spec"), topicctlLayout.holders[2].fields...):
		add((*reader).topicctl)
	case v.get("meta").present() && hasAny(v.get("spec"), "bootstrapAddrs", "zkAddrs", "acls"): // topicctl's cluster and ACL files
		return false
	default:
		r.unknownFormat(v)
	}
	return true
}

func hasAny(mapping value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return mapping.get(key).present() })
}

// otherKind speaks up only about what its author may have taken for a topic.
func (r *reader) otherKind(v value, kind, group string) {
	_, similar := suggest.Nearest(kind, []string{"KafkaTopic", "KafkaTopicList"})
	similar = similar && kind != "Kafka" // Strimzi's cluster
	switch {
	case (group == strimziGroup || group == jikkouGroup) && (similar || !strings.HasPrefix(kind, "Kafka")): // as all of their kinds do
		r.fault(problem.UnreadableFile, v.get("kind"), "%s has no kind %s; a topic's is KafkaTopic", group, problem.Quote(kind))
	case similar || kind == "Topic" && strings.Contains(group, "kafka"):
		r.warn(resourceSkipped, "", v.get("kind"), fmt.Sprintf("The kind %s of %s is not read, so this resource is skipped.", problem.Quote(kind), problem.Quote(group)),
			fmt.Sprintf("Write it as a KafkaTopic of %s or %s, or in Topicgate's own format.", strimziGroup, jikkouGroup))
	}
}

func (r *reader) unknownFormat(v value) {
	wayOut := knownFormats
	switch {
	case r.unrendered(v):
		return
	case strings.HasPrefix(v.text(), "@") || v.kind() == yamldoc.Scalar && strings.HasSuffix(v.text(), "ml"):
		wayOut = "send the file's content and not its name, as with curl --data-binary @FILE"
	case v.get("operations").present():
		wayOut = "post operations to the cluster's /changes"
	case v.get("apiVersion").present():
		wayOut = "it has an apiVersion but no kind; add one, such as KafkaTopic"
	case v.get("name").present():
		wayOut = `put it in a list under "topics:"`
	}
	r.fault(problem.UnreadableFile, v, "this is in no known format; %s", wayOut)
}

func (r *reader) noTopics(text string, documents []*yamldoc.Node) {
	switch {
	case len(r.Findings) > 0:
		r.fault(problem.UnreadableFile, value{line: r.Findings[0].Line}, "the file holds no topic in a known format. %s %s", r.Findings[0].Message, r.Findings[0].Remedy)
	case len(documents) > 0:
		r.fault(problem.UnreadableFile, value{line: documents[0].Line}, "the file holds no topic, only other kinds of resource; %s", knownFormats)
	case strings.TrimSpace(text) != "" && !strings.Contains(text, "\n"):
		r.fault(problem.UnreadableFile, value{line: 1}, "the file holds only a comment. %s", oneLine)
	default:
		r.fault(problem.UnreadableFile, value{}, "the file is empty; send a manifest, as with curl --data-binary @FILE")
	}
}
