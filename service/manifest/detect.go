package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

const (
	topicKind     = "KafkaTopic"
	topicListKind = "KafkaTopicList"

	strimziGroup   = "kafka.strimzi.io"
	jikkouGroup    = "kafka.jikkou.io"
	confluentGroup = "platform.confluent.io"

	eventStreamsGroup = "eventstreams.ibm.com"
	ibmEventsGroup    = "ibmevents.ibm.com"
)

// strimziGroups are those of Strimzi and of the products built on it.
var strimziGroups = []string{strimziGroup, eventStreamsGroup, ibmEventsGroup}

// resource is a document, or an item of a list or template, with what says its format.
type resource struct {
	value
	header
}

// header holds a resource's kind and apiVersion. The items of a list may leave both to the list.
type header struct {
	kindName   string
	apiVersion string
	inTemplate bool // the resource is among the objects of an OpenShift template
}

func (h header) group() string {
	group, _, _ := strings.Cut(h.apiVersion, "/")
	return group
}

// resourceOf takes from inherited what the value does not say itself.
func resourceOf(v value, inherited header) resource {
	return resource{v, header{
		kindName:   cmp.Or(v.get("kind").text(), inherited.kindName),
		apiVersion: cmp.Or(v.get("apiVersion").text(), inherited.apiVersion),
		inTemplate: inherited.inTemplate,
	}}
}

// declaration is a resource that declares topics, with the reader of its format.
type declaration struct {
	resource
	read func(*reader, resource)
}

// declare keeps a resource until the whole file is sorted, because a topic may refer to a ConfigMap below it.
func (r *reader) declare(v resource, read func(*reader, resource)) {
	r.declarations = append(r.declarations, declaration{v, read})
}

// sort finds the declarations, and returns the flaws that matter.
// A flaw in a document that has nothing to do with topics, such as a Deployment's repeated label, does not.
func (r *reader) sort(documents []*yamldoc.Node, flaws []yamldoc.Fault) []yamldoc.Fault {
	foreign := make([]bool, len(documents))
	for i, document := range documents {
		foreign[i] = !r.detect(value{node: document, line: document.Line}, header{})
	}
	return slices.DeleteFunc(flaws, func(flaw yamldoc.Fault) bool {
		after, _ := slices.BinarySearchFunc(documents, flaw.Line+1, func(d *yamldoc.Node, line int) int { return d.Line - line })
		return after > 0 && foreign[after-1] && !mayHideTopic(flaw, documents[after-1])
	})
}

// mayHideTopic reports whether a flaw is a repeated key whose second value, which the parser drops, could be a topic.
// That is what two documents look like when the line between them is missing.
func mayHideTopic(flaw yamldoc.Fault, document *yamldoc.Node) bool {
	repeats := func(key string) bool { return strings.Contains(flaw.Message, fmt.Sprintf("%q", key)) }
	switch {
	case repeats("kind"):
		return true
	case document.Get("meta") != nil:
		return repeats("meta") || repeats("spec")
	case document.Get("objects") != nil:
		return repeats("objects")
	default:
		return document.Get("items") != nil && repeats("items")
	}
}

// detect is false for a value of which nothing is read.
func (r *reader) detect(v value, inherited header) (relevant bool) {
	if v.kind() == yamldoc.Null {
		return true
	}
	if v.kind() == yamldoc.List {
		for item := range v.items() {
			relevant = r.detect(item, inherited) || relevant
		}
		return relevant
	}
	found := resourceOf(v, inherited)
	aboutTopics := strings.HasPrefix(found.kindName, topicKind)
	switch {
	case r.unrendered(v.get("kind")) || aboutTopics && r.unrendered(v.get("apiVersion")):
	case found.kindName == "List":
		return r.list(found)
	case v.get("topics").present() && (found.kindName == "" || found.apiVersion == ""):
		r.declare(found, (*reader).own)
	case hasGrants(v) && found.kindName == "":
		r.declare(found, (*reader).own)
	case aboutTopics && found.apiVersion == "":
		r.fault(problem.UnreadableFile, v, "this resource has no apiVersion, so its format is unknown; add one, such as %s/v1 or %s/v1beta2", strimziGroup, jikkouGroup)
	case found.kindName != "":
		return r.detectKind(found)
	case isBareList(v):
		return r.list(found)
	case v.get("meta").present() && hasAny(v.get("spec"), topicctlLayout.holders[2].fields...):
		r.declare(found, (*reader).topicctl)
	case v.get("meta").present() && hasAny(v.get("spec"), "bootstrapAddrs", "zkAddrs", "acls"): // topicctl's cluster and ACL files
		return false
	default:
		r.unknownFormat(v)
	}
	return true
}

// detectKind is detect for a resource in the style of Kubernetes.
func (r *reader) detectKind(v resource) (relevant bool) {
	read := topicReaders[v.group()]
	ofJikkou := strings.HasSuffix(v.group(), ".jikkou.io")
	switch {
	case v.kindName == topicKind && read != nil:
		return r.declareTopic(v, read)
	case v.kindName == topicKind && fitsStrimzi(v):
		return r.declareTopic(v, (*reader).assumedStrimzi)
	case v.kindName == topicListKind && read != nil:
		r.declare(v, (*reader).topicList)
		if items := v.get("items"); !jikkouMark(v.value).present() && r.is(yamldoc.List, items) {
			r.detect(items, itemHeader(v))
		}
	case r.readsUsers && isUser(v):
		return r.declareUser(v)
	case v.kindName == "ConfigMap" && ofJikkou:
		r.configMap(v.value)
	case v.kindName == "ConfigMapList" && ofJikkou:
		for item := range v.get("items").items() {
			r.configMap(item)
		}
	case isMisspelt(v):
		r.fault(problem.UnreadableFile, v.get("kind"), "%s has no kind %s; a topic's is KafkaTopic", v.group(), problem.Quote(v.kindName))
		return false
	case strings.HasSuffix(v.kindName, "List") && v.get("items").kind() == yamldoc.List:
		return r.list(v)
	case isOpenShiftTemplate(v):
		return r.openShiftTemplate(v)
	default:
		r.skipForeign(v)
		r.skipRules(v)
		return false
	}
	return true
}

// topicReaders has the reader of a KafkaTopic for each API group whose layout is known.
var topicReaders = map[string]func(*reader, resource){
	strimziGroup:      (*reader).strimzi,
	eventStreamsGroup: (*reader).strimzi,
	ibmEventsGroup:    (*reader).strimzi,
	jikkouGroup:       (*reader).jikkou,
	confluentGroup:    (*reader).confluent,
}

// isMisspelt reports a kind that Strimzi and Jikkou do not have. All of theirs start with "Kafka".
func isMisspelt(v resource) bool {
	if v.group() != strimziGroup && v.group() != jikkouGroup {
		return false
	}
	return nearTopicKind(v.kindName) || !strings.HasPrefix(v.kindName, "Kafka")
}

func hasAny(mapping value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return mapping.get(key).present() })
}
