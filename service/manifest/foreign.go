package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
)

// skipForeign passes over a resource that is not read, with a warning for whatever looks like a topic in it.
func (r *reader) skipForeign(v resource) {
	switch {
	case ofOtherSystem(v.header):
	case isTopicResource(v):
		why, remedy := whyNotRead(v)
		r.skipUnread(v.get("kind"), fmt.Sprintf("%s is skipped: %s.", v.title(), why), sentence(remedy))
	default:
		r.skipNested(v, "")
	}
}

// whyNotRead explains a resource that looks like a topic.
func whyNotRead(v resource) (why, remedy string) {
	version := problem.Quote(v.apiVersion)
	switch tool := toolOf(v.header); {
	case tool != "":
		return fmt.Sprintf("the format of %s (%s) is not read", tool, version), exportInstead
	case topicReaders[v.group()] != nil:
		return "the only kind of topic that is read in " + version + " is KafkaTopic", "if this is a topic, correct its kind"
	case v.apiVersion == "":
		return "it has no apiVersion, so its format is unknown", exportInstead
	case v.kindName == topicKind:
		return "the format " + version + " is unknown, and this resource does not fit Strimzi's layout", "correct its apiVersion, or " + exportInstead
	default:
		return "this kind of " + version + " is not read", exportInstead
	}
}

// skipNested warns of the topics inside a resource, but for those under the key that is read.
func (r *reader) skipNested(v resource, readKey string) {
	for field := range v.fields() {
		// What Kubernetes keeps in metadata and status only repeats the rest.
		if field.key == readKey || field.key == "metadata" || field.key == "status" {
			continue
		}
		findLookalikes(field.node, field.key, func(found lookalike) {
			r.skipUnread(value{line: found.line},
				fmt.Sprintf("%s holds %s, which is skipped: a topic is read only as a document, or as an item of a list or an OpenShift template.", v.title(), found.what),
				"Write it as a document of its own, or "+exportInstead+".")
		})
	}
}

// title names a resource at the start of a sentence.
func (v resource) title() string {
	kind := problem.Quote(v.kindName)
	switch {
	case v.kindName == "":
		kind = "document"
	case plainKind.MatchString(v.kindName):
		kind = v.kindName
	}
	if name := v.get("metadata").get("name").text(); name != "" {
		return fmt.Sprintf("The %s %s", kind, problem.Quote(name))
	}
	return "This " + kind
}

// plainKind matches a kind that is safe to show without quotes.
var plainKind = regexp.MustCompile(`^[A-Za-z0-9]{1,64}$`)

// otherSystems have topics too, which nobody expects to find in Kafka.
var otherSystems = []string{"sns", "pubsub", "servicebus", "eventgrid", "pulsar", "rocketmq"}

func ofOtherSystem(h header) bool {
	words := strings.ToLower(h.group() + " " + h.kindName)
	names := func(system string) bool { return strings.Contains(words, system) }
	return !names("kafka") && slices.ContainsFunc(otherSystems, names)
}

// isTopicResource reports whether a resource looks like a topic, or like several, by its kind or by its spec.
func isTopicResource(v resource) bool {
	kind, spec := strings.ToLower(v.kindName), v.get("spec")
	endsKind := func(end string) bool { return strings.HasSuffix(kind, end) }
	if slices.ContainsFunc([]string{"topic", "topics", "topiclist", "topicclaim"}, endsKind) || nearTopicKind(v.kindName) {
		return true
	}
	return kind != "" && hasPartitionCount(spec.node) && hasAny(spec, "replicas", "replicationFactor", "replication")
}

func nearTopicKind(kind string) bool {
	_, near := suggest.Nearest(kind, []string{topicKind, topicListKind})
	return near && kind != "Kafka" // a cluster
}

// tools names the formats of topic resources that are not read, by a part of their API group.
var tools = []struct{ group, name string }{
	{"cluster.redpanda.com", "Redpanda's operator"},
	{"aiven.io", "Aiven"},
	{"banzaicloud.io", "Koperator"},
	{"crossplane.io", "Crossplane"},
	{"upbound.io", "Crossplane"},
	{"ksflow.io", "ksflow"},
}

// toolOf is empty for a format that has no known name.
func toolOf(h header) string {
	if h.kindName == "Topic" && h.apiVersion == "v1" {
		return "ns4kafka"
	}
	for _, tool := range tools {
		if strings.HasSuffix(h.group(), tool.group) {
			return tool.name
		}
	}
	return ""
}
