package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

const (
	knownFormats = `a manifest is a list under "topics:" or "access:", a KafkaTopic of Strimzi, Confluent or Jikkou, or a topicctl file with "meta:" and "spec:"`
	oneLine      = "The body is a single line: curl -d strips line breaks, so use --data-binary @FILE"

	// exportInstead is the way out of any format: whichever tool made the topics, the cluster has them.
	exportInstead = "export the topics from the cluster with GET /api/v1/clusters/{cluster}/manifest?format=text, and keep them in that format"
	formatNotRead = "this is %s, which is not read; " + exportInstead
)

func (r *reader) refuseFormat(at value, format string) {
	r.fault(problem.UnreadableFile, at, formatNotRead, format)
}

// unknownFormat refuses a document that has no kind and is in no format that is read.
func (r *reader) unknownFormat(v value) {
	r.unknown = true
	if format := otherFormat(v); format != "" {
		r.refuseFormat(v, format)
		return
	}
	wayOut := knownFormats
	switch {
	case r.unrendered(v):
		return
	case strings.HasPrefix(v.text(), "@") || v.kind() == yamldoc.Scalar && strings.HasSuffix(v.text(), "ml"):
		wayOut = "send the file's content and not its name, as with curl --data-binary @FILE"
	case v.get("operations").present():
		wayOut = "post operations to the cluster's /changes"
	case v.get("principal").present():
		wayOut = `put it in a list under "access:"`
	case v.get("apiVersion").present():
		wayOut = "it has an apiVersion but no kind; add one, such as KafkaTopic"
	case v.kind() == yamldoc.Mapping && r.refuseNested(v):
		return
	case v.get("name").present():
		wayOut = `put it in a list under "topics:"`
	}
	r.fault(problem.UnreadableFile, v, "this is in no known format; %s", wayOut)
}

// refuseNested names the topics inside a document of an unknown format, such as the values of a Helm chart.
func (r *reader) refuseNested(v value) (refused bool) {
	for field := range v.fields() {
		findLookalikes(field.node, field.key, func(found lookalike) {
			refused = true
			r.fault(problem.UnreadableFile, value{pointer: field.pointer, line: found.line},
				"this document is in no known format, so %s under %s is not read; if it holds a chart's values, post the output of helm template; otherwise %s",
				found.what, field.label(), exportInstead)
		})
	}
	return refused
}

// otherFormat names another tool's YAML or JSON file, if it is one that people keep topics in.
func otherFormat(v value) string {
	switch {
	case v.get("context").present() && v.get("projects").present():
		return "a topology of JulieOps"
	case v.get("terraform_version").present():
		return "a state or plan of Terraform"
	case v.get("resource").kind() == yamldoc.Mapping && anyField(v.get("resource"), isTerraformTopic):
		return "a Terraform file"
	case v.get("asyncapi").present():
		return "an AsyncAPI document"
	case anyField(v.get("services"), func(service value) bool { return hasAny(service, "image", "build") }):
		return "a Docker Compose file"
	}
	return ""
}

func isTerraformTopic(resourceType value) bool {
	return strings.HasSuffix(resourceType.key, "_topic")
}

// isKafkaGitops tells that tool's file from one of ours that lacks its dashes. Both have topics keyed by name.
func isKafkaGitops(v value) bool {
	topics := v.get("topics")
	if topics.kind() != yamldoc.Mapping {
		return false
	}
	hasReplication := func(topic value) bool { return topic.get("replication").present() }
	return anyField(topics, hasReplication) || v.get("settings").get("topics").present() || hasAny(v, "customServiceAcls", "customUserAcls")
}

func anyField(mapping value, test func(value) bool) bool {
	return slices.ContainsFunc(slices.Collect(mapping.fields()), test)
}

var (
	// A block of Terraform starts in the first column, where the text inside a YAML value cannot.
	terraformBlock = regexp.MustCompile(`(?m)^(?:(?:resource|module|provider|variable|data) +"[\w-]+"[ "\w-]*|terraform *|locals *)\{`)
	manifestKey    = regexp.MustCompile(`(?m)(?:^[\s-]*|")(?:topics|access|apiVersion|kind|meta|services)"?:`)

	// otherTexts are looked for only in a text without a manifest's keys, because a manifest may quote them.
	otherTexts = []struct {
		pattern *regexp.Regexp
		name    string
	}{
		{createCommand, "a script that creates topics"},
		{regexp.MustCompile(`(?m)^Topic: ?\S+\s.*PartitionCount:`), "the output of kafka-topics --describe"},
		{regexp.MustCompile(`(?i)\A[\w ",;\t-]*(?:name|topic)"?[,;\t][\w ",;\t-]*partition`), "a table of topics, such as a CSV file"},
	}
)

// otherLanguage refuses by its name a text that is neither YAML nor JSON.
func otherLanguage(text string) (fault problem.Fault, found bool) {
	refuse := func(at []int, name string) problem.Fault {
		return problem.Fault{
			Kind:   problem.UnreadableFile,
			Line:   1 + strings.Count(text[:at[0]], "\n"),
			Detail: fmt.Sprintf(formatNotRead, name),
		}
	}
	if at := terraformBlock.FindStringIndex(text); at != nil {
		return refuse(at, "a Terraform file"), true
	}
	if manifestKey.MatchString(text) {
		return fault, false
	}
	for _, other := range otherTexts {
		if at := other.pattern.FindStringIndex(text); at != nil {
			return refuse(at, other.name), true
		}
	}
	return fault, false
}

// noTopics refuses a file of which nothing was read. A refusal without operations has no findings, so each becomes a fault.
func (r *reader) noTopics(text string, documents []*yamldoc.Node) {
	switch {
	case len(r.Findings) > 0:
		for _, finding := range r.Findings {
			r.fault(problem.UnreadableFile, value{line: finding.Line}, "the file holds no topic that can be read. %s %s", finding.Message, finding.Remedy)
		}
	case r.hasNote(usersSkipped):
		r.fault(problem.UnreadableFile, value{line: r.Notes[0].Line}, "the file holds no topic, and the ACLs of its KafkaUsers are skipped; to have them read, %s", readUsers)
	case len(documents) > 0:
		r.fault(problem.UnreadableFile, value{line: documents[0].Line}, "the file holds no topic, only other kinds of resource; %s", knownFormats)
	case strings.TrimSpace(text) != "" && !strings.Contains(text, "\n"):
		r.fault(problem.UnreadableFile, value{line: 1}, "the file holds only a comment. %s", oneLine)
	default:
		r.fault(problem.UnreadableFile, value{}, "the file is empty; send a manifest, as with curl --data-binary @FILE")
	}
}
