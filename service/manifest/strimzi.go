package manifest

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// The two outer holders of a resource in the style of Kubernetes.
var (
	resourceTop      = holder{"at the top", []string{"apiVersion", "kind", "metadata", "spec", "status"}}
	resourceMetadata = holder{"under metadata", []string{
		"name", "namespace", "labels", "annotations", "creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "finalizers",
		"generateName", "generation", "managedFields", "ownerReferences", "resourceVersion", "selfLink", "uid",
	}}
)

var strimziLayout = layout{configs: "spec.config", holders: []holder{
	resourceTop, resourceMetadata, {"under spec", []string{"topicName", "partitions", "replicas", "config"}},
}}

// strimzi reads a KafkaTopic. Its spec is the same in every API version.
func (r *reader) strimzi(v value) {
	metadata, spec := v.get("metadata"), v.get("spec")
	given := spec.get("topicName")
	name := given
	if name.kind() == yamldoc.Null {
		name = metadata.get("name")
	}
	t := r.begin(strimziLayout, v, name)
	if managed := metadata.get("annotations").get("strimzi.io/managed"); managed.says("false") {
		t.skip(managed, "is marked as not managed", "Remove the annotation to have it applied.")
		return
	}
	if deleted := metadata.get("deletionTimestamp"); deleted.text() != "" {
		t.skip(deleted, "is being deleted from Kubernetes", "Remove deletionTimestamp to have it applied.")
		return
	}
	if given.present() && given.kind() == yamldoc.Null {
		t.empty(given, "give the topic's name, or leave it out to use metadata.name")
	}
	t.resource(strimziLayout, v, metadata, spec)
	t.meantFor(metadata.get("labels").get("strimzi.io/cluster"))
	t.counts(spec.get("partitions"), spec.get("replicas"))
	t.configs(spec.get("config"))
	t.end()
}

func (t *topic) skip(at value, why, remedy string) {
	t.warn(resourceSkipped, t.subject(), at, "This resource "+why+", so it is skipped.", remedy)
}

// sections checks the fields of the mappings, which are in the order of the layout's holders.
func (t *topic) sections(l layout, mappings ...value) {
	for i, mapping := range mappings {
		if t.is(yamldoc.Mapping, mapping) {
			t.check(l, i, mapping, t.subject())
		}
	}
}

// resource reads what Strimzi and Jikkou share.
func (t *topic) resource(l layout, v, metadata, spec value) {
	t.sections(l, v, metadata, spec)
	annotations := metadata.get("annotations")
	t.describe(annotations.get("topicgate.io/owner"), annotations.get("topicgate.io/description"))
	t.labels(metadata.get("labels"), isPeoplesLabel)
}

// toolDomains prefix the labels that tools keep for themselves. Some change with every release of a chart.
var toolDomains = []string{"strimzi.io", "jikkou.io", "kubernetes.io", "k8s.io", "helm.sh", "argoproj.io", "fluxcd.io"}

func isPeoplesLabel(key string) bool {
	prefix, _, prefixed := strings.Cut(key, "/")
	return !prefixed || !slices.ContainsFunc(toolDomains, func(domain string) bool { return strings.HasSuffix("."+prefix, "."+domain) })
}
