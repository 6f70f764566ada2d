package topicconfig

import (
	"errors"
	"strings"
	"testing"
)

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		key, a, b string
		want      bool
	}{
		{"cleanup.policy", "delete, compact", "compact,delete", true},
		{"cleanup.policy", "compact", "compact,delete", false},
		{"min.cleanable.dirty.ratio", "0.0001", "1.0E-4", true},
		{"preallocate", "True", "true", true},
		{"retention.ms", "7d", "604800000", true},
		{"retention.ms", "9223372036854775807", "9223372036854775806", false},
		{"retention.ms", "x", "y", false},
		{"compression.type", "gzip", "GZIP", false},
		{"message.format.version", "2.1", "2.10", false},
		{"vendor.key", "1", "1.0", true},
		{"vendor.key", "FALSE", "false", true},
		{"vendor.key", "a, b", "a,b", true},
		{"vendor.key", "b,a", "a,b", false},
	} {
		if Equal(c.key, c.a, c.b) != c.want || Equal(c.key, c.b, c.a) != c.want {
			t.Errorf("%s: %q and %q: want %v", c.key, c.a, c.b, c.want)
		}
	}
}

func TestDisplay(t *testing.T) {
	for _, c := range [][3]string{
		{"retention.ms", "604800000", "7d"},
		{"retention.ms", "-1", "unlimited"},
		{"retention.bytes", "9223372036854775807", "unlimited"},
		{"local.retention.ms", "-2", "-2"},
		{"segment.bytes", "1073741824", "1GiB"},
		{"max.message.bytes", "1048588", "1048588"},
		{"flush.ms", "9223372036854775807", "9223372036854775807"},
		{"flush.messages", "1000", "1000"},
		{"cleanup.policy", "compact", "compact"},
	} {
		if got := Display(c[0], c[1]); got != c[2] {
			t.Errorf("%s=%s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func checkFault(t *testing.T, input string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%q: got %v, want %q", input, err, want)
	}
}

func TestCheckKey(t *testing.T) {
	for key, want := range map[string]string{
		"retention.ms":                    "",
		"confluent.placement.constraints": "",
		"retention.msec":                  "",
		"":                                "empty",
		"retention ms":                    `did you mean "retention.ms"`,
		"a\nb":                            `"a\nb" is not a config key`,
		"log.retention.ms":                "use retention.ms",
		"log.retention.hours":             "use retention.ms, and give the value a unit",
		"message.max.bytes":               "use max.message.bytes",
		"log.cleaner.delete.retention.ms": "use delete.retention.ms",
		"log.cleaner.threads":             "set it on the brokers",
		"num.partitions":                  `"partitions" field`,
		"replication.factor":              `"replication_factor" field`,
	} {
		checkFault(t, key, CheckKey(key), want)
	}
}

func TestSuggest(t *testing.T) {
	for key, want := range map[string]string{
		"retension.ms":       "retention.ms",
		"retention":          "retention.ms",
		"retention.hours":    "retention.ms",
		"CLEANUP_POLICY":     "cleanup.policy",
		"min.insync.replica": "min.insync.replicas",
		"retention.ms":       "",
		"vendor.tier.enable": "",
	} {
		if got, ok := Suggest(key); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
}

func TestIsThrottle(t *testing.T) {
	for _, key := range append([]string{"vendor.key"}, knownKeys...) {
		if IsThrottle(key) != strings.HasSuffix(key, ".throttled.replicas") {
			t.Errorf("%s: got %v", key, IsThrottle(key))
		}
	}
}

func TestCheckTogether(t *testing.T) {
	const tiered = "remote.storage.enable=true "
	for configs, want := range map[string]string{
		"min.compaction.lag.ms=2000 max.compaction.lag.ms=1000": "min.compaction.lag.ms (2s) may not exceed max.compaction.lag.ms (1s)",
		"min.compaction.lag.ms=1000 max.compaction.lag.ms=1000": "",
		"min.compaction.lag.ms=1000":                            "",
		"retention.ms=1 local.retention.ms=2":                   "",

		tiered + "cleanup.policy=delete,compact":                                     "compacted",
		tiered + "retention.ms=1 local.retention.ms=2":                               "local.retention.ms (2ms) may not exceed",
		tiered + "retention.bytes=1 local.retention.bytes=-1":                        "local.retention.bytes (unlimited) may not exceed",
		tiered + "retention.ms=-1 local.retention.ms=2":                              "",
		tiered + "retention.ms=5 local.retention.ms=2 remote.log.copy.disable=true":  "must equal",
		tiered + "retention.ms=5 local.retention.ms=-2 remote.log.copy.disable=true": "",
		tiered + "retention.ms=5 local.retention.ms=-2 remote.copy.lag.ms=6":         "remote.copy.lag.ms (6ms) may not exceed retention.ms",
	} {
		values := map[string]string{}
		for _, pair := range strings.Fields(configs) {
			key, value, _ := strings.Cut(pair, "=")
			values[key] = value
		}
		checkFault(t, configs, errors.Join(CheckTogether(lookup(values))...), want)
	}
}

func lookup(values map[string]string) func(string) (string, bool) {
	return func(key string) (string, bool) {
		value, ok := values[key]
		return value, ok
	}
}
