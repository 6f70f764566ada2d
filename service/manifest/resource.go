package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

const (
	ownerAnnotation       = "topicgate.io/owner"
	descriptionAnnotation = "topicgate.io/description"
)

// The two outer holders of a resource in the style of Kubernetes.
var (
	resourceTop      = holder{"at the top", []string{"apiVersion", "kind", "metadata", "spec", "status"}}
	resourceMetadata = holder{"under metadata", []string{
		"name", "namespace", "labels", "annotations", "creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "finalizers",
		"generateName", "generation", "managedFields", "ownerReferences", "resourceVersion", "selfLink", "uid",
	}}
)

// beginResource starts on a topic whose name is given in its spec, or else is that of its resource.
func (r *reader) beginResource(l layout, v resource, given value) *topic {
	if given.kind() != yamldoc.Null {
		return r.begin(l, v.value, given)
	}
	t := r.begin(l, v.value, v.get("metadata").get("name"))
	if given.present() {
		t.empty(given, "give the topic's name, or leave it out to use metadata.name")
	}
	return t
}

// resource reads what the formats in the style of Kubernetes share.
func (t *topic) resource(l layout, v resource) {
	metadata := v.get("metadata")
	t.sections(l, v.value, metadata, v.get("spec"))
	annotations := metadata.get("annotations")
	t.doubtIfConfigs(annotations)
	t.doubtIfConfigs(v.get("status"))
	if spec := v.get("spec"); spec.kind() == yamldoc.Null { // as in a file that was cut short
		t.doubt(spec)
	}
	t.describe(annotations.get(ownerAnnotation), annotations.get(descriptionAnnotation))
	t.labels(metadata.get("labels"), func(key string) bool {
		return isPeoplesLabel(key) && !strings.HasPrefix(key, v.group()+"/")
	})
}

// sections checks the fields of the mappings, which are in the order of the layout's holders.
func (t *topic) sections(l layout, mappings ...value) {
	for i, mapping := range mappings {
		if t.is(yamldoc.Mapping, mapping) {
			t.check(l, i, mapping, t.subject())
		}
	}
}

func (t *topic) skip(at value, why, remedy string) {
	t.warn(resourceSkipped, t.subject(), at, "This resource "+why+", so it is skipped.", remedy)
}

func (t *topic) skipDeleted(v resource) (skipped bool) {
	deleted := v.get("metadata").get("deletionTimestamp")
	if deleted.text() != "" {
		t.skip(deleted, "is being deleted from Kubernetes", "Remove deletionTimestamp to have it applied.")
	}
	return deleted.text() != ""
}

// warnIfPaused leaves the topic in the plan: pausing the operator is also how a topic is handed over to another tool.
func (t *topic) warnIfPaused(annotation value) {
	if annotation.says("true") {
		t.warn(topicPaused, t.subject(), annotation,
			fmt.Sprintf("The annotation %s tells the operator not to apply this resource, but it is planned here.", annotation.label()),
			"If the pause is meant to keep the topic as it is, take the topic out of the file. Otherwise remove the annotation from the file.")
	}
}

// toolDomains prefix the labels that tools keep for themselves. Some change with every release of a chart.
var toolDomains = []string{"strimzi.io", "jikkou.io", "kubernetes.io", "k8s.io", "helm.sh", "argoproj.io", "fluxcd.io"}

func isPeoplesLabel(key string) bool {
	prefix, _, prefixed := strings.Cut(key, "/")
	return !prefixed || !slices.ContainsFunc(toolDomains, func(domain string) bool { return strings.HasSuffix("."+prefix, "."+domain) })
}
