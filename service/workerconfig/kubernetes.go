package workerconfig

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// configMap is a ConfigMap of the file that was sent.
type configMap struct {
	data              *node
	holdsWorker, used bool
}

type configMaps map[string]*configMap

func nameOf(object *node) string      { return textOf(object.Get("metadata").Get("name")) }
func namespaceOf(object *node) string { return textOf(object.Get("metadata").Get("namespace")) }

var (
	wellFormedKind = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	kindsRead      = []string{"ConfigMap", "KafkaConnect", "KafkaMirrorMaker2"}
)

// checkKind keeps a resource with a mistyped kind from being passed over as somebody else's.
func checkKind(object *node) error {
	kind := textOf(object.Get("kind"))
	if !wellFormedKind.MatchString(kind) || slices.ContainsFunc(kindsRead, func(known string) bool { return known != kind && strings.EqualFold(known, kind) }) {
		return unreadable(cmp.Or(object.Get("kind"), object).Line, "this resource's kind is missing or misspelt; write it exactly, as in kind: KafkaConnect")
	}
	return nil
}

// podOf finds the pod's spec in any workload.
func podOf(object *node) *node {
	spec := object.Get("spec")
	return cmp.Or(spec.Get("jobTemplate").Get("spec").Get("template").Get("spec"), spec.Get("template").Get("spec"), spec)
}

func (r *reader) readObjects(objects []*node) error {
	byNamespace := map[string]configMaps{}
	maps := slices.DeleteFunc(slices.Clone(objects), func(object *node) bool { return textOf(object.Get("kind")) != "ConfigMap" })
	modes := mountedModes(objects)
	for _, object := range maps {
		m, namespace := &configMap{data: object.Get("data")}, namespaceOf(object)
		if len(fieldsOf(m.data)) > maxSettings {
			return tooManySettings(object.Line)
		}
		if byNamespace[namespace] == nil {
			byNamespace[namespace] = configMaps{}
		}
		byNamespace[namespace][nameOf(object)] = m
		for _, file := range fieldsOf(m.data) {
			added, err := r.embedded(nameOf(object)+"/"+file.Key, file.Value, file.Value.Text, cmp.Or(r.mode, modes[file.Key]))
			if err != nil {
				return err
			}
			m.holdsWorker = m.holdsWorker || added
		}
	}
	for _, object := range objects {
		if err := r.readOperated(object); err != nil {
			return err
		}
		pod, known := podOf(object), byNamespace[namespaceOf(object)]
		mounted := slices.ContainsFunc(itemsOf(pod.Get("volumes")), func(volume *node) bool {
			m := known[textOf(volume.Get("configMap").Get("name"))]
			return m != nil && m.holdsWorker
		})
		for _, spec := range itemsOf(pod.Get("containers")) {
			c := podContainer(spec, known)
			c.name, c.fileIsHere = cmp.Or(nameOf(object), c.name), mounted
			if err := r.addContainer(c); err != nil {
				return err
			}
		}
	}
	// Variables for an envFrom that is in another file.
	for _, object := range maps {
		if m := byNamespace[namespaceOf(object)][nameOf(object)]; !m.used {
			if err := r.addContainer(container{name: nameOf(object), line: object.Line, variables: m.variables("")}); err != nil {
				return err
			}
		}
	}
	return nil
}

var launchedFile = regexp.MustCompile(`connect-(distributed|standalone|mirror-maker)(?:\.sh)?\s+(?:\S*/)?(\S+)`)

// mountedModes returns the mode in which containers start each properties file, by its base name.
func mountedModes(objects []*node) map[string]string {
	modes := map[string]string{}
	for _, object := range objects {
		for _, spec := range itemsOf(podOf(object).Get("containers")) {
			if match := launchedFile.FindStringSubmatch(strings.TrimSpace(wordsOf(spec.Get("command"), spec.Get("args")))); match != nil {
				modes[match[2]] = match[1]
			}
		}
	}
	return modes
}

func (m *configMap) variables(prefix string) []value {
	var variables []value
	for _, f := range fieldsOf(m.data) {
		v := valueOf(f)
		v.name = prefix + v.name
		variables = append(variables, v)
	}
	return variables
}

var reference = regexp.MustCompile(`\$\$|\$\([\w.-]+\)`)

func podContainer(spec *node, known configMaps) container {
	c := container{name: textOf(spec.Get("name")), line: spec.Line, image: textOf(spec.Get("image")), command: wordsOf(spec.Get("command"), spec.Get("args"))}
	for _, mount := range itemsOf(spec.Get("volumeMounts")) {
		c.noteMount(textOf(mount.Get("mountPath")))
	}
	for _, source := range itemsOf(spec.Get("envFrom")) {
		if m := known[textOf(source.Get("configMapRef").Get("name"))]; m == nil {
			c.open = doubt{"may come from an envFrom that is not in this file", "Send the ConfigMap in the same file; for a Secret, leave out its envFrom if it sets no storage key."}
		} else if len(c.variables) <= maxSettings {
			m.used, c.variables = true, append(c.variables, m.variables(textOf(source.Get("prefix")))...)
		}
	}
	set := map[string]value{}
	for _, v := range c.variables {
		set[v.name] = v
	}
	inherited, own := c.variables, map[string]bool{}
	c.variables = nil
	for _, item := range itemsOf(spec.Get("env")) {
		v := podVariable(item, known, set)
		if c.variables, own[v.name] = append(c.variables, v), true; !secretKey.MatchString(strings.ToLower(v.name)) {
			set[v.name] = v
		}
	}
	for _, f := range fieldsOf(spec.Get("env")) { // as the values of Helm charts have it
		c.variables = append(c.variables, valueOf(f))
	}
	c.variables = append(slices.DeleteFunc(inherited, func(v value) bool { return own[v.name] }), c.variables...)
	return c
}

func podVariable(item *node, known configMaps, set map[string]value) value {
	v := value{name: textOf(item.Get("name")), line: item.Line}
	if from := item.Get("valueFrom"); from != nil {
		ref := from.Get("configMapKeyRef")
		v.doubt = byObject
		if m := known[textOf(ref.Get("name"))]; m != nil && ref != nil {
			if data := m.data.Get(textOf(ref.Get("key"))); data != nil && data.Kind == yamldoc.Scalar {
				m.used, v.text, v.line, v.doubt = true, data.Text, data.Line, doubt{}
			}
		}
		return v
	}
	added := 0
	v.text = reference.ReplaceAllStringFunc(textOf(item.Get("value")), func(match string) string {
		if match == "$$" {
			return "$"
		}
		other, ok := set[match[2:len(match)-1]]
		if added += len(other.text); !ok || other.doubt.exists() || added > maxExpanded {
			v.doubt = byObject
			return ""
		}
		return other.text
	})
	return v
}
