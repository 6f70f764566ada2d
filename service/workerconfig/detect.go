package workerconfig

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/textfile"
)

// lineStart recognises a kind of line by how it begins. Trying only those few bytes keeps a large file cheap.
type lineStart struct{ *regexp.Regexp }

func startOfLine(pattern string) lineStart {
	return lineStart{regexp.MustCompile(`^(?:` + pattern + `)`)}
}

func (s lineStart) in(text string) bool {
	for line := range strings.SplitSeq(text, "\n") {
		if line = strings.TrimLeft(line, " \t"); s.MatchString(line[:min(len(line), 256)]) {
			return true
		}
	}
	return false
}

var (
	jsonStart = regexp.MustCompile(`^[{\[]\s*["{]`)
	// No YAML file has key=value as its first line after the comments.
	opensWithEquals = regexp.MustCompile(`^(?:[ \t]*(?:#.*)?\n)*[ \t]*[\w.-]+[ \t]*=`)
	// yamlBlock shows that a file is YAML, and yamlPart that it may be a part cut from one.
	yamlBlock = startOfLine(`["']?(?:services|apiVersion|environment|env)["']?[ \t]*:(?:[ \t\x{a0}]|$)`)
	yamlPart  = startOfLine(`- |(?:CONNECT_[A-Z_]+|[A-Z]+_STORAGE_TOPIC): `)
	envLine   = startOfLine(`(?:export[ \t]+)?[A-Z][A-Z0-9_]*[ \t]*=`)
	// At the start, so a worker key inside a comment or a value does not count.
	propertyLine = startOfLine(`(?:export[ \t]+)?(?:group\.id|clusters|bootstrap\.servers|(?:config|offset|status)\.storage[\w.]*)[ \t=:]`)
	assignment   = regexp.MustCompile(`(?i)(?:group.id|bootstrap.servers|storage.\w+(?:.factor|.filename)?|converter|services|image|kind|apiVersion)["']?\s*[=:]`)
)

const (
	noWorker = "no Connect worker was found: "
	maxLines = 200_000
)

// read tells the form of a file from its content.
func (r *reader) read(data []byte, text string) error {
	trimmed := strings.TrimSpace(text)
	if strings.Count(trimmed, "\n") > maxLines {
		return unreadable(maxLines, "the file has more than %d lines; send only the part that holds the workers", maxLines)
	}
	isProperties := propertyLine.in(text)
	switch {
	case trimmed == "":
		return unreadable(0, "the file is empty; send it as the body, as in curl --data-binary @worker.properties")
	case !strings.Contains(trimmed, "\n") && !strings.HasPrefix(trimmed, "{") && len(assignment.FindAllStringIndex(trimmed[:min(len(trimmed), 16<<10)], 2)) > 1:
		return unreadable(1, noWorker+"the whole file is on one line. curl -d strips line breaks; use --data-binary @FILE")
	case !strings.ContainsAny(trimmed, "\n=: \t"):
		return unreadable(1, noWorker+"this looks like a file's name; send its content, as in curl --data-binary @FILE")
	case jsonStart.MatchString(trimmed), !opensWithEquals.MatchString(text[:min(len(text), 64<<10)]) && yamlBlock.in(text), !isProperties && yamlPart.in(text):
		return r.readYAML(text)
	}
	if text, r.template = maskTemplate(text, nil); !isProperties && envLine.in(text) {
		return r.readEnvFile(data, text)
	}
	s, err := r.propertiesFile(text, 1, !textfile.IsUTF16(data) && utf8.Valid(data))
	if err != nil {
		return err
	}
	r.checkEncoding(data, s)
	if added, err := r.addProperties(s, r.mode); added || err != nil {
		return err
	}
	return notAWorker(s)
}

func notAWorker(s *settings) error {
	for _, other := range [][2]string{
		{"connector.class", "a connector's"}, {"log.dirs", "a broker's"}, {"process.roles", "a broker's"},
		{"application.id", "a Streams application's"}, {"key.deserializer", "a consumer's"}, {"key.serializer", "a producer's"},
	} {
		if v, ok := s.values[other[0]]; ok {
			return unreadable(v.line, noWorker+"this is %s config; send the worker's, such as connect-distributed.properties", other[1])
		}
	}
	return unreadable(s.line, noWorker+"the file sets none of group.id, config.storage.topic, offset.storage.file.filename and clusters. "+
		"Send a worker's properties, .env, Compose, Kubernetes or Strimzi file; if this is one, give its mode")
}

// propertiesFile reads a properties file as its author meant it, and reports where a worker would not.
func (r *reader) propertiesFile(text string, firstLine int, savedAsUTF8 bool) (*settings, error) {
	seen := text
	if savedAsUTF8 {
		seen = latin1(text)
	}
	entries, err := readProperties(seen, firstLine)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(text, "\n")
	s := newSettings(formProperties, "", firstLine)
	for i, entry := range entries {
		if i == 0 {
			s.line = entry.line
		}
		for number := entry.line; number <= entry.lastLine; number++ {
			r.checkLine(lines[number-firstLine], number, savedAsUTF8)
		}
		if meant, ok := splitProperty(entry.text, entry.line); ok && entry.key == "export" {
			entry = meant
			r.note(lossOf(entry.key), codeMisread, entry.line).
				says("In a properties file `export` is a key, so the worker does not see the setting after it.").remedy("Remove `export`.")
		}
		r.set(s, entry.key, value{name: entry.key, text: entry.text, line: entry.line})
	}
	return s, nil
}

// checkLine reports what a worker reads otherwise than it looks, in any line of an entry.
func (r *reader) checkLine(line string, number int, savedAsUTF8 bool) {
	if bare := strings.TrimRight(line, blanks); bare != line && continues(bare) {
		r.note(change.Warning, codeMisread, number).
			says("A space follows the backslash at the end of this line, so the value does not go on in the next.").remedy("Remove the space.")
	}
	if savedAsUTF8 && len(line) != utf8.RuneCountInString(line) {
		r.note(change.Warning, codeMisread, number).
			says("The worker reads this file as ISO-8859-1, so it takes each character beyond ASCII in this line for two or more others.").
			remedy(`Write such characters as escapes, like \u00e9.`)
	}
}

// lossOf says how bad it is if the worker does not see a key.
func lossOf(key string) change.Severity {
	if slices.Contains(requiredKeys, key) {
		return change.Error
	}
	return change.Warning
}

func (r *reader) checkEncoding(data []byte, s *settings) {
	if textfile.IsUTF16(data) {
		r.note(change.Error, codeMisread, 1).
			says("The file is UTF-16. The worker reads it as ISO-8859-1, finds none of its settings and does not start.").
			remedy("Save it as UTF-8 without a byte-order mark.")
		return
	}
	marked := map[int]bool{}
	for i, line := range bytes.Split(data, []byte("\n")) {
		if bytes.HasPrefix(line, []byte("\ufeff")) {
			marked[i+1] = true
		}
	}
	for key, v := range s.values {
		if marked[v.line] {
			r.note(lossOf(key), codeMisread, v.line).
				says("This line starts with a byte-order mark. The worker takes it for part of the key, and so does not see the setting.").
				remedy("Save the file as UTF-8 without a byte-order mark.")
		}
	}
}

// addProperties adds the workers that a properties file describes, if it describes any.
func (r *reader) addProperties(s *settings, mode string) (bool, error) {
	inferred := inferMode(s)
	if inferred == "" && (s.has("connector.class") || !s.has(keyServers) && !s.has(keyGroup)) {
		return false, nil
	}
	if s.mode = mode; mode == "" {
		s.mode = inferred
	}
	switch s.mode {
	case "":
		return false, nil
	case MirrorMaker:
		return true, r.addFlows(s)
	}
	r.found = append(r.found, s)
	return true, nil
}

// inferMode goes by the keys, since only the class that is started decides the mode. It is empty for what is no worker.
func inferMode(s *settings) string {
	var topics, storage, flows, aliases bool
	for key := range s.values {
		store, suffix, ok := storeOf(key)
		topics = topics || ok && suffix == "topic"
		storage = storage || store.prefix != ""
		flows = flows || strings.Contains(key, "->") && strings.HasSuffix(key, ".enabled")
		aliases = aliases || strings.HasSuffix(key, "."+keyServers)
	}
	likeWorker := storage || s.has("key.converter") || s.has("value.converter") || s.has("plugin.path") || s.has("offset.storage")
	switch {
	case flows, s.has(keyClusters) && aliases:
		return MirrorMaker
	case topics:
		return Distributed
	case s.has("connector.class"):
		return ""
	case s.has(keyOffsetFile):
		return Standalone
	case s.has(keyGroup) && (likeWorker || !s.has("key.deserializer") && !s.has("auto.offset.reset") && !s.has("enable.auto.commit")), storage:
		return Distributed
	case likeWorker:
		return Standalone
	}
	return ""
}
