package workerconfig

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
)

// loggedKeys are those that are taken from a log. The worker has accepted all that it logs, so the rest need no check.
var loggedKeys = slices.Concat(identifyingKeys, []string{keyAutoCreate, keyExactlyOnce, keyProtocol, "client.id", "key.converter", "value.converter"})

var (
	logRecord = startOfLine(`[^=]*(?:\d\d:\d\d:\d\d.*\b(?:TRACE|DEBUG|INFO|WARN|ERROR)\b|\b(?:INFO|WARN|ERROR)\b.*\d\d:\d\d:\d\d|\wConfig values:)`)

	byCutLog    = doubt{"is not in this part of the log", "Send the log with the whole block."}
	byHiddenLog = doubt{"is hidden or null in the log", "Send the properties file that the worker reads, in place of its log."}
)

func refuseLog() error {
	return unreadable(1, noWorker+"this is a log without a `DistributedConfig values` or `StandaloneConfig values` block, one setting to a line. "+
		"Send the log from the worker's start, at level INFO, with curl --data-binary. A worker that refuses its config stops before that block; then send its file")
}

// readLog adds the workers whose start a log shows, and reports whether there are any.
// Of several starts of one worker, the last counts.
func (r *reader) readLog(text string) (bool, error) {
	latest := map[string]int{} // where each worker is in found
	blocks := readBlocks(text)
	for _, b := range blocks {
		s := r.loggedWorker(b)
		if s == nil {
			if i, ok := latest[b.source]; ok {
				noteTaskClient(r.found[i], b)
			}
			continue
		}
		identity := b.source
		if s.mode == MirrorMaker { // one process runs a worker for each flow
			identity += "\n" + s.values[keyGroup].text + "\n" + s.values[keyServers].text
		}
		if i, restarted := latest[identity]; restarted {
			r.compareStarts(r.found[i], s)
			r.found[i] = s
			continue
		}
		latest[identity] = len(r.found)
		r.found = append(r.found, s)
		if err := r.spend(0, b.line); err != nil {
			return true, err
		}
	}
	for _, s := range r.found {
		if s.mode != Standalone {
			r.note(change.Info, codeUnresolved, s.line).
				says("The block leaves out topic configs such as offset.storage.segment.bytes, and the keys that start with producer. or consumer.").
				remedy("If the worker sets topic configs, provision from its file.")
		}
	}
	if len(r.found) > 0 {
		r.checkBesideBlocks(text, blocks)
	}
	return len(r.found) > 0, nil
}

// loggedWorker returns nil for a block that is not a worker's.
func (r *reader) loggedWorker(b *logBlock) *settings {
	s := newSettings(formLog, sourceName(b.source), b.line)
	s.open = byCutLog
	for key, v := range b.values {
		switch v.text = strings.TrimSpace(v.text); {
		case v.text == "null" || v.text == "[hidden]":
			v.text, v.doubt = "", byHiddenLog
		case key == keyServers:
			v.text = strings.Trim(v.text, "[]")
		}
		r.set(s, key, v)
	}
	switch {
	case len(s.values) == 0:
		return nil
	case b.class == "Distributed":
		s.mode = Distributed
	case b.class == "Standalone":
		s.mode = Standalone
	case b.class == "" && strings.HasPrefix(cmp.Or(s.values["key.converter"].text, s.values["value.converter"].text), "class "):
		s.mode = inferMode(s)
	default:
		return nil
	}
	if strings.HasSuffix(s.values[keyGroup].text, "-mm2") && strings.HasPrefix(s.values["config.storage.topic"].text, "mm2-configs.") {
		s.mode = MirrorMaker
	}
	return s
}

var namePart = regexp.MustCompile(`\w[\w./-]*`)

// sourceName gives connect-1 for "connect-1 |".
func sourceName(source string) string {
	return shown(strings.Join(namePart.FindAllString(source, 3), "/"))
}

// compareStarts reports a worker that has left its group or a topic between two starts.
func (r *reader) compareStarts(earlier, later *settings) {
	for _, key := range identifyingKeys {
		before, after := earlier.values[key], later.values[key]
		if before.text != "" && after.text != "" && before.text != after.text && !r.overflows() {
			r.note(change.Warning, codeRepeated, after.line).
				says("%s had another value at an earlier start, at line %d. Only the last start is read.", key, before.line).
				remedy("If these are different workers, send their logs apart, or with prefixes as `kubectl logs --prefix` adds them.")
		}
	}
}

// noteTaskClient keeps the protocol of a client that the worker has made for a task, which its client.id shows.
func noteTaskClient(s *settings, b *logBlock) {
	role := strings.ToLower(b.class)
	protocol, logged := b.values[keyProtocol]
	sameKafka := strings.Trim(b.values[keyServers].text, "[] ") == s.values[keyServers].text
	if !logged || !sameKafka || !strings.HasPrefix(b.values["client.id"].text, "connector-"+role+"-") {
		return
	}
	if s.taskProtocols == nil {
		s.taskProtocols = map[string]value{}
	}
	if !isPlaintext(s.taskProtocols[role+"."]) { // one task without security is enough to report
		s.taskProtocols[role+"."] = protocol
	}
}
