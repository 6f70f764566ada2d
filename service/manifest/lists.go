package manifest

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// Lists and OpenShift's templates hand their resources on as they are written, so the topics in them are read.
// Any other wrapper may patch a topic or even forbid it, so the topics in those are only reported.

// list sorts the items of a List, or of a list of one kind such as a ConfigMapList.
func (r *reader) list(v resource) (relevant bool) {
	r.skipNested(v, "items")
	items := v.get("items")
	return r.is(yamldoc.List, items) && r.detect(items, itemHeader(v))
}

// itemHeader is what a list says of its items: those of a KafkaTopicList are KafkaTopics of its apiVersion.
func itemHeader(list resource) header {
	item := header{kindName: strings.TrimSuffix(list.kindName, "List"), inTemplate: list.inTemplate}
	if item.kindName != "" {
		item.apiVersion = list.apiVersion
	}
	return item
}

// isBareList reports a list of resources that has lost its kind, as after jq '{items}'.
func isBareList(v value) bool {
	for item := range v.get("items").items() {
		if item.get("kind").present() {
			return true
		}
	}
	return false
}

func isOpenShiftTemplate(v resource) bool {
	// OpenShift 3 had its kinds in the core group, whose apiVersion is v1.
	ofOpenShift := v.group() == "template.openshift.io" || v.apiVersion == "v1"
	return v.kindName == "Template" && ofOpenShift && v.get("objects").kind() == yamldoc.List
}

func (r *reader) openShiftTemplate(v resource) (relevant bool) {
	r.skipNested(v, "objects")
	relevant = r.detect(v.get("objects"), header{inTemplate: true})
	for label := range v.get("labels").fields() {
		if relevant && isPeoplesLabel(label.key) {
			r.shared.unreadLabels = append(r.shared.unreadLabels, label.key)
			r.warn(fieldIgnored, "", label, label.label()+" belongs to the template, so its topics do not get it.", "Put it in the metadata of each topic, or post the output of oc process.")
		}
	}
	return relevant
}

// declareTopic declares a KafkaTopic, unless it needs a parameter of its template.
// A parameter's default is not filled in, because the command that processes the template can give another value.
func (r *reader) declareTopic(v resource, read func(*reader, resource)) (declared bool) {
	if v.inTemplate {
		if parameter := firstParameter(v); parameter != nil {
			r.skipForParameter(v, parameter)
			return false
		}
	}
	r.declare(v, read)
	return true
}

func (r *reader) skipForParameter(v resource, parameter *yamldoc.Node) {
	r.skipUnread(value{line: parameter.Line},
		fmt.Sprintf("%s needs %s from the parameters of its OpenShift template, so it is skipped.", v.title(), problem.Quote(parameter.Text)),
		"Post the output of oc process.")
}

// firstParameter looks only where a parameter would change the topic: one in the namespace, say, does no harm.
func firstParameter(v resource) *yamldoc.Node {
	metadata, spec := v.get("metadata"), v.get("spec")
	parts := []value{metadata.get("annotations").get(ownerAnnotation)}
	if spec.get("topicName").text() == "" && spec.get("name").text() == "" {
		parts = append(parts, metadata.get("name"))
	}
	for field := range spec.fields() {
		if !strings.HasPrefix(field.key, "kafka") { // Confluent's references to a cluster
			parts = append(parts, field)
		}
	}
	for _, part := range parts {
		if found := firstPlaceholder(part.node); found != nil {
			return found
		}
	}
	return nil
}
