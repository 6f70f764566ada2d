package topicconfig

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/topicgate/topicgate/internal/text/suggest"
)

var wellFormedKey = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,254}$`)

// brokerKeys maps a broker's key to the topic's, where the two differ by more than a prefix.
var brokerKeys = map[string]string{
	"log.cleaner.min.cleanable.ratio": "min.cleanable.dirty.ratio",
	"log.flush.interval.messages":     "flush.messages",
	"log.flush.interval.ms":           "flush.ms",
	"log.index.size.max.bytes":        "segment.index.bytes",
	"log.retention.hours":             "retention.ms",
	"log.retention.minutes":           "retention.ms",
	"log.roll.hours":                  "segment.ms",
	"log.roll.jitter.hours":           "segment.jitter.ms",
	"log.roll.jitter.ms":              "segment.jitter.ms",
	"log.roll.ms":                     "segment.ms",
	"log.segment.delete.delay.ms":     "file.delete.delay.ms",
	"message.max.bytes":               "max.message.bytes",
}

// fields maps a key to the field of a topic that it stands for.
var fields = map[string]string{
	"default.replication.factor": "replication_factor",
	"num.partitions":             "partitions",
	"partitions":                 "partitions",
	"replication.factor":         "replication_factor",
	"replication_factor":         "replication_factor",
}

// CheckKey refuses what cannot be a topic config. A key that is only unknown passes, since vendors add keys.
func CheckKey(key string) error {
	switch {
	case Known(key):
		return nil
	case key == "":
		return errors.New("a config's key is empty; name a topic config, such as retention.ms")
	case !wellFormedKey.MatchString(key):
		wayOut := "a key is up to 255 letters, digits, '.', '_' and '-', such as retention.ms"
		if nearest, ok := Suggest(key); ok {
			wayOut = fmt.Sprintf("did you mean %q?", nearest)
		}
		return fmt.Errorf("%s is not a config key; %s", quote(key), wayOut)
	}
	if field, ok := fields[key]; ok {
		return fmt.Errorf("%s is not a topic config; use the topic's %q field", key, field)
	}
	if own, ok := topicKeyFor(key); ok {
		if strings.HasSuffix(key, ".hours") || strings.HasSuffix(key, ".minutes") {
			return fmt.Errorf("%s is a broker config; on a topic use %s, and give the value a unit, such as 12h or 30m", key, own)
		}
		return fmt.Errorf("%s is a broker config; on a topic use %s", key, own)
	}
	if strings.HasPrefix(key, "log.cleaner.") || key == "log.retention.check.interval.ms" {
		return fmt.Errorf("%s is a broker config that no topic can override; set it on the brokers", key)
	}
	return nil
}

// Suggest returns the topic key that an unknown key probably meant.
func Suggest(key string) (string, bool) {
	if Known(key) {
		return "", false
	}
	if own, ok := topicKeyFor(key); ok {
		return own, true
	}
	if own, ok := topicKeyFor("log." + key); ok { // retention.hours
		return own, true
	}
	if Known(key + ".ms") {
		return key + ".ms", true
	}
	return suggest.Nearest(strings.TrimPrefix(key, "log."), knownKeys)
}

func topicKeyFor(brokerKey string) (string, bool) {
	if own, ok := brokerKeys[brokerKey]; ok {
		return own, true
	}
	for _, prefix := range []string{"log.cleaner.", "log."} {
		if own, ok := strings.CutPrefix(brokerKey, prefix); ok && Known(own) {
			return own, true
		}
	}
	return "", false
}
