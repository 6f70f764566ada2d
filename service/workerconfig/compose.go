package workerconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// readCompose takes a Compose file, or a part cut from one: services, one service or its variables.
func (r *reader) readCompose(document *node) error {
	services := fieldsOf(document.Get("services"))
	switch {
	case services != nil:
	case document.Get("environment") != nil:
		services = []yamldoc.Field{{Line: document.Line, Value: document}}
	case document.Get("env") != nil:
		return r.addContainer(podContainer(document, nil))
	case slices.ContainsFunc(document.Fields, func(f yamldoc.Field) bool { return f.Value.Kind == yamldoc.Mapping }):
		services = document.Fields
	default:
		return r.addContainer(container{line: document.Line, variables: composeVariables(document)})
	}
	holdsWorker := map[string]bool{}
	for _, config := range fieldsOf(document.Get("configs")) {
		if content := config.Value.Get("content"); content != nil {
			var err error
			if holdsWorker[config.Key], err = r.embedded(config.Key, content, strings.ReplaceAll(content.Text, "$$", "$"), r.mode); err != nil {
				return err
			}
		}
	}
	for _, service := range services {
		c := composeService(service)
		c.fileIsHere = slices.ContainsFunc(itemsOf(service.Value.Get("configs")), func(config *node) bool {
			return holdsWorker[cmp.Or(config.Text, textOf(config.Get("source")))]
		})
		if err := r.addContainer(c); err != nil {
			return err
		}
	}
	return nil
}

func composeService(service yamldoc.Field) container {
	n := service.Value
	c := container{
		name: service.Key, line: service.Line, image: interpolate(value{text: textOf(n.Get("image"))}, nil, 0).text,
		command: wordsOf(n.Get("entrypoint"), n.Get("command")), variables: composeVariables(n.Get("environment")),
	}
	for _, volume := range itemsOf(n.Get("volumes")) {
		c.noteMount(volume.Text + textOf(volume.Get("target")))
	}
	for _, key := range []string{"env_file", "extends"} {
		if n.Get(key) != nil {
			c.open = doubt{"may come from the service's " + key, "Send the output of `docker compose config`, which fills that in."}
		}
	}
	return c
}

// composeVariables reads both forms of an environment. A name without a value takes that of the shell.
func composeVariables(environment *node) []value {
	var variables []value
	add := func(v value, hasValue bool) {
		if v = interpolate(v, nil, 0); !hasValue {
			v.doubt = byShell
		}
		variables = append(variables, v)
	}
	for _, f := range fieldsOf(environment) {
		add(valueOf(f), f.Value.Kind == yamldoc.Scalar)
	}
	for _, item := range itemsOf(environment) {
		name, text, hasValue := strings.Cut(item.Text, "=")
		add(value{name: name, text: text, line: item.Line}, hasValue)
	}
	return variables
}
