package config

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/internal/text/textfile"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// value is a node of the file, with the key that it stands under.
type value struct {
	*reader
	node    *yamldoc.Node
	key     string
	line    int  // of the key, or of the item in a list
	secrets bool // a slip of punctuation here can turn part of a secret into a key
}

// keys says how each key of a mapping is read. A new setting is one more entry.
type keys map[string]func(value)

func (v value) fail(format string, args ...any) { v.fault(v.line, v.key+" "+format, args...) }

// mapping reads the keys that are there, refuses unknown ones and asks for the required.
func (v value) mapping(known keys, required ...string) {
	names := slices.Sorted(maps.Keys(known))
	if v.node.Kind != yamldoc.Mapping && v.node.Kind != yamldoc.Null {
		v.fail("must hold key: value pairs, with the keys %s", strings.Join(names, ", "))
		return
	}
	mistyped := map[string]bool{}
	for _, field := range v.node.Fields {
		if read, ok := known[field.Key]; ok {
			read(value{reader: v.reader, node: field.Value, key: field.Key, line: field.Line})
		} else {
			mistyped[v.refuseKey(field, names)] = true
		}
	}
	for _, name := range required {
		if v.node.Get(name) == nil && !mistyped[name] {
			v.fail("lacks the key %q; add it", name)
		}
	}
}

var gluedKey = regexp.MustCompile(`^([\w.-]+)[:= ]`)

// refuseKey reports an unknown key and returns the name that was probably meant.
func (v value) refuseKey(field yamldoc.Field, names []string) string {
	key := field.Key
	if glued := gluedKey.FindStringSubmatch(key); glued != nil {
		if slices.Contains(names, glued[1]) {
			v.fault(field.Line, "write %q with a colon and a space before its value", glued[1])
			return glued[1]
		}
		key = glued[1]
	}
	nearest, near := suggest.Nearest(key, names)
	if !near && (v.secrets || key != field.Key) {
		v.fault(field.Line, "%s has an unknown key; %s (and put a value with a comma in quotes)", v.key, suggest.Hint("", names))
	} else {
		v.fault(field.Line, "unknown key %.64q; %s", key, suggest.Hint(key, names))
	}
	return nearest
}

// entries returns the items of a list of mappings, of which there must be one at least.
func (v value) entries(noun string) []value {
	if len(v.node.Items) == 0 {
		v.fail(`must list at least one %s, each starting with "- "`, noun)
	}
	return v.items("this " + noun)
}

func (v value) items(key string) []value {
	items := make([]value, len(v.node.Items))
	for i, node := range v.node.Items {
		items[i] = value{reader: v.reader, node: node, key: key, line: node.Line}
	}
	return items
}

func (v value) isEmpty() bool {
	return v.node.Kind == yamldoc.Null || v.node.Kind == yamldoc.List && len(v.node.Items) == 0
}

// scalar is a type of single value.
type scalar[T any] struct {
	want  string                  // what is valid, to follow "must be"
	parse func(string) (T, error) // its error may repeat the text, unless that can hold a secret
}

// read expands and parses a single value. It reports false after a fault.
func (s scalar[T]) read(v value) (T, bool) {
	var zero T
	if v.node.Kind == yamldoc.List || v.node.Kind == yamldoc.Mapping {
		v.fail("must be %s, not a list or key: value pairs; put text with ': ' or brackets in quotes", s.want)
		return zero, false
	}
	text, variables, faults := expand(v.node.Text, v.lookupEnv)
	for _, fault := range faults {
		v.fault(v.line, "%s: %v", v.key, fault)
	}
	if len(faults) > 0 {
		return zero, false
	}
	text = strings.TrimSpace(text)
	parsed, err := s.parse(text)
	switch {
	case err == nil:
		return parsed, true
	case text == "":
		v.fail("has no value; it must be %s", s.want)
	case len(variables) > 0: // the environment is where secrets live
		v.fail("must be %s; check the value of %s", s.want, strings.Join(variables, " and "))
	case errors.Is(err, errUnwanted):
		v.fail("must be %s", s.want)
	default:
		v.fault(v.line, "%s: %v", v.key, err)
	}
	return zero, false
}

// into reads a key's value into a field.
func (s scalar[T]) into(field *T) func(value) {
	return func(v value) {
		if parsed, ok := s.read(v); ok {
			*field = parsed
		}
	}
}

// listed returns the items of a list of single values. One alone needs no brackets.
func (v value) listed() []value {
	if v.node.Kind == yamldoc.Scalar || v.node.Kind == yamldoc.Mapping {
		return []value{v}
	}
	return v.items(v.key)
}

// list reads a list of single values.
func (s scalar[T]) list(v value) []T {
	var all []T
	for _, item := range v.listed() {
		if parsed, ok := s.read(item); ok {
			all = append(all, parsed)
		}
	}
	return all
}

// fromFile reads the key's twin, which names a file that holds the value: the usual way to hand a container a secret.
func (s scalar[T]) fromFile(twin string, section value, field *T) func(value) {
	return func(v value) {
		if section.node.Get(twin) != nil {
			v.fail("cannot stand beside %q; keep one", twin)
		}
		path, ok := v.path().read(v)
		if !ok {
			return
		}
		data, err := ReadFile(path)
		if err != nil {
			// The message leaves the path out, in case the secret itself was written there.
			v.fail("names a file that cannot be read; check its path, which starts at the config file, and its permissions")
			return
		}
		text, err := textfile.Decode(data)
		if err == nil {
			*field, err = s.parse(strings.TrimSpace(text))
		}
		if err != nil || strings.TrimSpace(text) == "" {
			v.fail("names a file that must hold %s", s.want)
		}
	}
}

// needs asks for a key, or its twin that names a file.
func (v value) needs(names ...string) {
	for _, name := range names {
		if v.node.Get(name) == nil && v.node.Get(name+"_file") == nil {
			v.fail("lacks the key %q; add it", name)
		}
	}
}

// readPairs reads a mapping whose keys are the user's own.
func readPairs[T any](v value, read func(value) (T, bool)) map[string]T {
	if v.node.Kind != yamldoc.Mapping && v.node.Kind != yamldoc.Null {
		v.fail("must hold key: value pairs")
	}
	pairs := map[string]T{}
	for _, field := range v.node.Fields {
		if parsed, ok := read(value{reader: v.reader, node: field.Value, key: field.Key, line: field.Line}); ok {
			pairs[field.Key] = parsed
		}
	}
	return pairs
}
