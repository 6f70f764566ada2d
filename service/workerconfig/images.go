package workerconfig

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
)

// container is a Compose service, a Kubernetes container or a bare set of variables.
type container struct {
	name, image, command string
	line                 int
	variables            []value
	open                 doubt
	mounts               string // the mode that the name of a mounted properties file suggests
	// fileIsHere is set if it mounts a worker's properties that the same file holds.
	fileIsHere bool
}

var (
	debeziumImage  = regexp.MustCompile(`debezium/connect(?:-base)?(?:[:@]|$)`)
	confluentImage = regexp.MustCompile(`cp-(?:kafka|server)-connect`)
	launcher       = regexp.MustCompile(`connect-(distributed|standalone|mirror-maker)(?:\.sh)?(?:\s|$)`)
	// Confluent's image writes its variables to this file.
	generatedFile = regexp.MustCompile(`/etc/kafka-connect/kafka-connect\.properties|/etc/confluent/docker/(?:run|configure)`)

	confluentMark = regexp.MustCompile(`^CONNECT_(?:GROUP_ID$|(?:CONFIG|OFFSET|STATUS)_STORAGE)`)
	debeziumMark  = regexp.MustCompile(`^(?:CONFIG|OFFSET|STATUS)_STORAGE_TOPIC$`)

	confluentKey = strings.NewReplacer("___", "-", "__", "_", "_", ".")
)

// debeziumOwn are the keys that Debezium's image takes without a prefix.
var debeziumOwn = strings.Fields(`bootstrap.servers group.id config.storage.topic offset.storage.topic status.storage.topic
	key.converter value.converter offset.flush.interval.ms offset.flush.timeout.ms`)

func variableFor(key string) string { return strings.ToUpper(strings.ReplaceAll(key, ".", "_")) }
func dotted(variable string) string { return strings.ToLower(strings.ReplaceAll(variable, "_", ".")) }

var (
	mountedFile = regexp.MustCompile(`(?:connect-(distributed|standalone)|kafka-connect|worker)\.properties`)
	// The folder that holds the file which Debezium's image starts from.
	debeziumFolder = regexp.MustCompile(`(?:^|:)/kafka/config/?(?::|$)`)
)

func (c *container) noteMount(path string) {
	if match := mountedFile.FindStringSubmatch(path); match != nil {
		c.mounts = cmp.Or(match[1], Distributed)
	} else if debeziumFolder.MatchString(path) && debeziumImage.MatchString(c.image) {
		c.mounts = Distributed
	}
}

func (c container) sets(mark *regexp.Regexp) bool {
	return slices.ContainsFunc(c.variables, func(v value) bool { return mark.MatchString(v.name) })
}

// form goes by the image and, for one that is built on another, by the variables. It is empty for what is no worker.
func (c container) form() string {
	switch {
	case debeziumImage.MatchString(c.image):
		return formDebezium
	case confluentImage.MatchString(c.image):
		return formConfluent
	case c.sets(debeziumMark):
		return formDebezium
	case c.sets(confluentMark):
		return formConfluent
	}
	return ""
}

func (r *reader) addContainer(c container) error {
	if err := r.spend(len(c.variables), c.line); err != nil {
		return err
	}
	s := newSettings(c.form(), shown(c.name), c.line)
	s.open = c.open
	var started string
	if match := launcher.FindStringSubmatch(c.command); match != nil {
		started = match[1]
	}
	// Confluent's image writes the whole file from its variables; any other starts from the mounted one.
	if c.mounts != "" && (s.form == formDebezium || !c.sets(confluentMark)) {
		s.open = doubt{"may come from the mounted properties file", "Send that file."}
		if s.form == "" && started == "" && strings.Contains(c.name+c.image, "connect") {
			started = c.mounts
		}
	}
	switch {
	case started != "" && (s.form == "" || !generatedFile.MatchString(c.command)):
		if !c.fileIsHere {
			s.form, s.mode = formProperties, started
			s.open = doubt{"comes from a properties file inside the container", "Send that file."}
			r.found = append(r.found, s)
		}
		return nil
	case s.form == "":
		return nil
	case len(c.variables) > maxSettings:
		return tooManySettings(c.line)
	case s.form == formDebezium:
		r.debezium(s, c.variables)
	default:
		r.confluent(s, c.variables)
	}
	switch {
	case started != "":
		s.mode = started
	case r.mode == Standalone || r.mode == "" && c.image == "" && inferMode(s) == Standalone:
		s.mode = Standalone
	}
	s.mode = cmp.Or(s.mode, Distributed)
	r.found = append(r.found, s)
	return nil
}

func (r *reader) confluent(s *settings, variables []value) {
	s.spell = func(key string) string { return "CONNECT_" + variableFor(key) }
	for _, v := range variables {
		if name, ok := strings.CutPrefix(v.name, "CONNECT_"); ok {
			r.set(s, confluentKey.Replace(strings.ToLower(name)), v)
		} else {
			r.unprefixed(v)
		}
	}
}

func (r *reader) unprefixed(v value) {
	if decidesTopics(dotted(v.name)) {
		r.note(change.Warning, codeIgnored, v.line).says("This image does not read %s.", v.name).remedy("Write it as CONNECT_%s.", variableFor(v.name))
	}
}

// debezium follows the image's entry point, which edits Kafka's sample file.
func (r *reader) debezium(s *settings, variables []value) {
	s.spell = func(key string) string {
		if slices.Contains(debeziumOwn, key) {
			return variableFor(key)
		}
		return "CONNECT_" + variableFor(key)
	}
	var status *value
	for _, v := range variables {
		name, prefixed := strings.CutPrefix(v.name, "CONNECT_")
		key := dotted(name)
		switch own := slices.Contains(debeziumOwn, key) && name == variableFor(key); {
		case own && !prefixed && v.text == "" && !v.doubt.exists(): // the entry point takes empty for unset
		case own != prefixed:
			r.set(s, key, v)
		case !own:
			r.unprefixed(v)
		case key == "status.storage.topic":
			status = &v
		default:
			r.note(change.Warning, codeIgnored, v.line).says("Debezium's image overwrites %s with %s, even when that is not set.", v.name, name).remedy("Write it as %s.", name)
		}
	}
	if status != nil && !s.has("status.storage.topic") {
		r.set(s, "status.storage.topic", *status)
	}
	r.implyNames(s, "the image", map[string]string{keyGroup: "1", "status.storage.topic": "connect-status"})
	for _, st := range stores {
		s.imply(st.prefix+"replication.factor", "1")
	}
	implyConverters(s)
}

func implyConverters(s *settings) {
	const json = "org.apache.kafka.connect.json.JsonConverter"
	s.imply("key.converter", json)
	s.imply("value.converter", json)
}

func (r *reader) implyNames(s *settings, by string, names map[string]string) {
	for key, name := range names {
		if s.imply(key, name); s.values[key].implied {
			r.note(change.Warning, codeAssumed, s.line).
				says("%s is not set, so %s uses %q, as it does for every other Connect cluster that leaves it out.", s.spell(key), by, name).
				remedy("Set it. A cluster that already runs must keep this value.")
		}
	}
}
