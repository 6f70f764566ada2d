package manifest

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// maxBorrowed bounds what references to ConfigMaps expand to in a whole file, as aliases are bounded.
const maxBorrowed = 500_000

var (
	jikkouLayout = layout{configs: "spec.configs", holders: []holder{
		resourceTop, resourceMetadata, {"under spec", []string{"partitions", "replicas", "replicationFactor", "configs", "configMapRefs"}},
	}}
	// Early releases of Jikkou kept a list's topics under spec.topics.
	listLayout = layout{configs: "a topic's configs", holders: []holder{
		{"at the top of a list", []string{"apiVersion", "kind", "metadata", "items", "spec"}},
		{"under a list's spec", []string{"topics"}},
		{"in a topic", []string{"name", "partitions", "replication_factor", "configs", "config_map_refs"}},
	}}
)

func (r *reader) jikkou(v resource) {
	spec := v.get("spec")
	t := r.begin(jikkouLayout, v.value, v.get("metadata").get("name"))
	if t.skipMarked(v.value) {
		return
	}
	t.resource(jikkouLayout, v)
	replicas, synonym := spec.get("replicas"), spec.get("replicationFactor")
	if !replicas.present() {
		replicas = synonym
	} else if synonym.present() && synonym.text() != replicas.text() {
		t.fault(problem.Invalid, synonym, "replicas and replicationFactor differ; keep one of them")
	}
	t.counts(spec.get("partitions"), replicas)
	t.borrow(spec.get("configMapRefs"))
	t.configs(spec.get("configs"))
	t.end()
}

// jikkouMark returns the annotation by which a topic or a list is not to be applied, if it has one.
func jikkouMark(v value) value {
	for _, key := range []string{"jikkou.io/delete", "jikkou.io/ignore"} {
		if mark := v.get("metadata").get("annotations").get(key); mark.says("true") {
			return mark
		}
	}
	return value{}
}

func (t *topic) skipMarked(v value) bool {
	mark := jikkouMark(v)
	if mark.key == "jikkou.io/delete" {
		t.skip(mark, "is marked to be deleted, which a manifest never does", "Ask for the deletion in a change of its own.")
	} else if mark.present() {
		t.skip(mark, "is marked to be ignored", "Remove the annotation to have it applied.")
	}
	return mark.present()
}

// topicList reads a KafkaTopicList, less its items: those are resources of their own.
func (r *reader) topicList(v resource) {
	list, topics := &topic{reader: r}, v.get("spec").get("topics")
	if list.skipMarked(v.value) {
		return
	}
	r.shareDoubt(func() {
		list.sections(listLayout, v.value, v.get("spec"))
		list.notInherited(v.get("metadata"))
	})
	if v.get("items").kind() == yamldoc.Null && topics.kind() == yamldoc.Null {
		r.fault(problem.Invalid, v.value, "this list has no items; add some, or write items: [] if there are none")
	}
	if !r.is(yamldoc.List, topics) {
		return
	}
	for item := range topics.items() {
		if r.is(yamldoc.Mapping, item) {
			t := r.begin(listLayout, item, item.get("name"))
			r.check(listLayout, 2, item, t.subject())
			t.counts(item.get("partitions"), item.get("replication_factor"))
			t.borrow(item.get("config_map_refs"))
			t.configs(item.get("configs"))
			t.end()
		}
	}
}

// notInherited reports what a list's metadata holds that only a topic's own can say.
func (t *topic) notInherited(metadata value) {
	for _, section := range []string{"labels", "annotations"} {
		for field := range metadata.get(section).fields() {
			if section == "labels" && isPeoplesLabel(field.key) || strings.HasPrefix(field.key, "topicgate.io/") {
				t.shared.unreadLabels = append(t.shared.unreadLabels, field.key)
				t.warn(fieldIgnored, "", field, field.label()+" belongs to the list, so its topics do not get it.", "Put it in the metadata of each topic.")
			}
		}
	}
}

func (r *reader) configMap(v value) {
	name := v.get("metadata").get("name").text()
	r.shareDoubt(func() { r.doubtIfConfigs(v) })
	r.configMaps[name] = append(r.configMaps[name], v.get("data"))
}

// borrow reads the ConfigMaps that a topic refers to, each over those before it.
func (t *topic) borrow(refs value) {
	t.doubtIfEmpty(refs)
	for _, name := range t.texts("/refs", refs) {
		found := t.configMaps[name]
		switch {
		case t.borrowed > maxBorrowed:
			return
		case len(found) == 0:
			t.fault(problem.Invalid, refs, "the file has no Jikkou ConfigMap %s; add it as another document, since no other file is read", problem.Quote(name))
		case len(found) > 1:
			t.fault(problem.Invalid, found[1], "the ConfigMap %s is defined twice (first on line %d); keep one", problem.Quote(name), found[0].line)
		case found[0].kind() == yamldoc.Null:
			t.fault(problem.Invalid, found[0], "the ConfigMap %s has no data; put its configs under data", problem.Quote(name))
		default:
			data := found[0]
			if t.borrowed += weight(data.node); t.borrowed > maxBorrowed {
				t.full, t.Operations = true, nil
				t.Faults = append(t.Faults, problem.Fault{
					Kind: problem.UnreadableFile, Line: refs.line, Detail: fmt.Sprintf("references to ConfigMaps expand to more than %d values; use fewer or smaller ones", maxBorrowed),
				})
				return
			}
			t.configs(data)
		}
	}
}

// weight counts a node's values, a long text as many.
func weight(n *yamldoc.Node) int {
	const bytesPerValue = 32
	total := 1 + len(n.Text)/bytesPerValue
	for _, item := range n.Items {
		total += weight(item)
	}
	for _, field := range n.Fields {
		total += len(field.Key)/bytesPerValue + weight(field.Value)
	}
	return total
}
