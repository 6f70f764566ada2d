package workerconfig

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

// maxServers bounds the addresses by which workers are compared.
const maxServers = 32

// builder turns one worker's settings into what Connect would use.
type builder struct {
	*reader
	s *settings
	w Worker
}

func (r *reader) worker(s *settings) Worker {
	b := &builder{r, s, Worker{Mode: s.mode, Form: s.form, Target: s.target, Line: s.line}}
	if s.name != "" {
		b.w.Names = []string{s.name}
	}
	if servers := s.values[keyServers]; !servers.doubt.exists() {
		b.w.servers = topicconfig.List(strings.ToLower(servers.text))
		b.w.servers = b.w.servers[:min(len(b.w.servers), maxServers)]
		for i, server := range b.w.servers {
			b.w.servers[i] = server[strings.LastIndex(server, "/")+1:] // less any PLAINTEXT://
		}
	}
	switch s.mode {
	case Standalone:
		b.standalone()
	case UnknownMode:
		b.excerpt()
	default:
		b.distributed()
	}
	for key, v := range s.values {
		if _, _, stored := storeOf(key); !stored && !v.implied {
			r.checkKey(s, key, v)
		}
	}
	b.checkEssentials()
	b.checkTaskClients()
	return b.w
}

// lookup returns a setting, whether it is set, and whether the file settles that.
func (b *builder) lookup(key, field string) (v value, set, settled bool) {
	v, set = b.s.values[key]
	switch {
	case !set && b.s.open.exists():
		b.unknown(field, b.s.spell(key)+" "+b.s.open.why+". "+b.s.open.wayOut())
		b.note(change.Warning, codeUnresolved, b.s.line).says("What this worker does not set here is unknown: it %s.", b.s.open.why).remedy("%s", b.s.open.wayOut())
	case v.doubt.exists():
		b.unknown(field, v.name+" "+v.doubt.why+". "+v.doubt.wayOut())
		b.note(change.Warning, codeUnresolved, v.line).says("%s is unknown: it %s.", v.name, v.doubt.why).remedy("%s", v.doubt.wayOut())
	default:
		if v.assumed {
			b.note(change.Info, codeAssumed, v.line).says("%s is read with the default of its variable.", v.name).
				remedy("If the variable is set where the worker runs, send the output of `docker compose config`. %s", orSendLog)
		}
		return v, set, true
	}
	return v, set, false
}

func (b *builder) unknown(field, reason string) {
	b.w.Unknown = append(b.w.Unknown, cluster.Unknown{Field: field, Reason: reason})
}

// required returns a setting without which the worker does not start.
func (b *builder) required(key, field string) (value, bool) {
	v, _, settled := b.lookup(key, field)
	if settled && v.text == "" {
		name := cmp.Or(v.name, b.s.spell(key))
		b.unknown(field, name+" is not set.")
		b.note(change.Error, codeMissing, cmp.Or(v.line, b.s.line)).says("%s is not set, and a %s worker needs it.", name, b.s.mode).remedy("Set %s.", name)
	}
	return v, settled && v.text != ""
}

// phrase reads a required value that Connect takes whatever it holds.
func (b *builder) phrase(key, field string) (string, int) {
	v, ok := b.required(key, field)
	if !ok {
		return "", v.line
	}
	if !showablePhrase.MatchString(v.text) {
		b.unknown(field, v.name+" is not shown, as it seems to hold more than its value.")
		b.note(change.Error, codeInvalid, v.line).says("%s seems to hold more than its value, and the worker would use all of it.%s", v.name, slip(v.text)).
			remedy("Write only the value: up to 255 characters, without '=', '#' or ';'.")
		return "", v.line
	}
	if quoted(v.text) {
		b.note(change.Warning, codeMisread, v.line).says("The quotes around %s are part of its value here.", v.name).remedy("Remove them, on all workers at once.")
	}
	return v.text, v.line
}

// excerpt reports a file that has only the keys which both modes share.
func (b *builder) excerpt() {
	const why = "The file has neither a group, a storage topic nor an offsets file, so the worker's mode and topics are unknown."
	wayOut := cmp.Or(b.s.open, byService).wayOut()
	b.unknown("mode", why+" "+wayOut)
	b.note(change.Warning, codeUnresolved, b.s.line).says("%s A chart, or a service such as MSK Connect, may supply them.", why).remedy("%s", wayOut)
}

func (b *builder) distributed() {
	b.w.GroupID, _ = b.phrase(keyGroup, "group_id")
	b.w.neverCreates = strings.EqualFold(b.s.values[keyAutoCreate].text, "false")
	b.w.exactlyOnce = exactlyOnceOf(b.s)
	for _, st := range stores {
		t := b.topic(st)
		if i := slices.IndexFunc(b.w.Topics, func(other Topic) bool { return collide(other.Name, t.Name) }); i >= 0 {
			b.note(change.Error, codeEqual, t.line).on(t.Name).
				says("%s and %s name the same topic, or two that Kafka cannot tell apart. Connect does not check this, and mixes records that it cannot read.",
					b.s.spell(b.w.Topics[i].prefix+"topic"), b.s.spell(t.prefix+"topic")).remedy("Give each of the three its own topic.")
		}
		b.w.Topics = append(b.w.Topics, t)
	}
}

func collide(a, b string) bool { return a != "" && cluster.CollisionKey(a) == cluster.CollisionKey(b) }

var temporaryFolders = []string{"/tmp/", "/var/tmp/", "/private/tmp/", "/dev/shm/", "/run/"}

func (b *builder) standalone() {
	var line int
	b.w.OffsetFile, line = b.phrase(keyOffsetFile, "offset_file")
	if b.s.has(keyOffsetFile) {
		b.note(change.Info, codeFileSourcesOnly, line).
			says("The offsets file holds the offsets of source connectors only. A sink commits to the consumer group connect-<name>.").
			remedy("To replay a sink, reset its group; deleting the file does not.")
	}
	if slices.ContainsFunc(temporaryFolders, func(folder string) bool { return strings.HasPrefix(path.Clean(b.w.OffsetFile), folder) }) {
		b.note(change.Warning, codeFileTemporary, line).
			says("The offsets file lies in a temporary folder. Once a reboot, a cleaner or a new container removes it, every source connector starts over without any error.").
			remedy("Stop the worker, move the file to a disk that lasts, and point %s at it.", b.s.spell(keyOffsetFile))
	}
	for key, v := range b.s.values {
		if key == keyOffsetFile || key == keyGroup || !decidesTopics(key) || v.implied {
			continue
		}
		if b.meant(key) != "" {
			b.checkKey(b.s, key, v)
			continue
		}
		b.note(change.Warning, codeIgnored, v.line).says("A standalone worker has no storage topics, and ignores %s.", v.name).
			remedy("Remove it, or run the worker in distributed mode.")
	}
}

// checkEssentials only warns, since people often send just the part of a file that concerns storage.
func (b *builder) checkEssentials() {
	keys := []string{keyServers, "key.converter", "value.converter"}
	if b.s.mode == MirrorMaker {
		keys = keys[:1]
	}
	for _, key := range keys {
		if b.s.has(key) || b.s.open.exists() {
			continue
		}
		effect := "the worker does not start"
		if key == keyServers {
			effect = "the worker looks for Kafka at localhost:9092 or, from Kafka 4.2, does not start"
		}
		b.note(change.Warning, codeMissing, b.s.line).says("%s is not set. If this is the whole config, %s.", b.s.spell(key), effect).remedy("Set %s.", b.s.spell(key))
	}
}
