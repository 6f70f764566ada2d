package topicconfig

import (
	"strings"
	"testing"
)

// accepted and refused are also put to a real broker.
var accepted = []struct{ key, value, want string }{
	{"retention.ms", " 7d ", "604800000"},
	{"retention.ms", "6.048e+08", "604800000"},
	{"retention.ms", "-1", "-1"},
	{"retention.ms", "9223372036854775807", "9223372036854775807"},
	{"retention.ms", "9.223372036854775807E18", "9223372036854775807"},
	{"retention.bytes", "-5", "-5"},
	{"retention.bytes", "1.5TB", "1500000000000"},
	{"segment.bytes", "1GiB", "1073741824"},
	{"min.insync.replicas", "3.0", "3"},
	{"min.insync.replicas", "+02", "2"},
	{"compression.gzip.level", "-1", "-1"},
	{"compression.type", "zstd", "zstd"},
	{"preallocate", "TRUE", "true"},
	{"cleanup.policy", "delete, compact", "compact,delete"},
	{"cleanup.policy", "compact,compact,", "compact"},
	{"cleanup.policy", "", ""},
	{"min.cleanable.dirty.ratio", "0.50", "0.5"},
	{"min.cleanable.dirty.ratio", "1e-4", "0.0001"},
	{"min.cleanable.dirty.ratio", "1", "1"},
	{"min.cleanable.dirty.ratio", "-0", "0"},
	{"leader.replication.throttled.replicas", "1:2, 0:1", "0:1,1:2"},
	{"follower.replication.throttled.replicas", "*", "*"},
}

var refused = []struct{ key, value, hint string }{
	{"retention.ms", "-2", "-1 is unlimited"},
	{"retention.ms", "", "12h or 7d"},
	{"retention.ms", "forever", "-1 is unlimited"},
	{"retention.ms", "1.5", "whole milliseconds"},
	{"retention.ms", "9223372036854775808", "to 9223372036854775807"},
	{"retention.ms", "9.223372036854776e+18", "to 9223372036854775807"},
	{"retention.ms", "1e999999999", "whole milliseconds"},
	{"retention.ms", "604,800,000", "whole milliseconds"},
	{"retention.ms", "1GiB", "unknown unit"},
	{"retention.bytes", "1G", "1GiB"},
	{"retention.bytes", "-1GiB", "-1 is unlimited"},
	{"segment.bytes", "2GiB", "to 2147483647"},
	{"min.insync.replicas", "2s", "a whole number from 1"},
	{"min.insync.replicas", "0x2", "a whole number from 1"},
	{"compression.gzip.level", "0", "not 0"},
	{"compression.type", "GZIP", `did you mean "gzip"`},
	{"compression.type", "none", "uncompressed"},
	{"message.timestamp.type", "createtime", `did you mean "CreateTime"`},
	{"preallocate", "yes", "true or false"},
	{"cleanup.policy", "delete,Compact", `did you mean "compact"`},
	{"cleanup.policy", ",", "compact,delete"},
	{"min.cleanable.dirty.ratio", "1.01", "from 0 to 1"},
	{"min.cleanable.dirty.ratio", "-0.1", "from 0 to 1"},
	{"min.cleanable.dirty.ratio", "50%", "from 0 to 1"},
	{"leader.replication.throttled.replicas", "0-1", "partition:broker"},
}

func TestNormalizeAccepts(t *testing.T) {
	for _, c := range accepted {
		if got, err := Normalize(c.key, c.value); err != nil || got != c.want {
			t.Errorf("%s=%q: got %q, %v; want %q", c.key, c.value, got, err, c.want)
		}
	}
}

func TestNormalizeRefuses(t *testing.T) {
	for _, c := range refused {
		_, err := Normalize(c.key, c.value)
		for _, part := range []string{c.key, `"` + c.value + `"`, c.hint} {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s=%q: got %v; want an error with %q", c.key, c.value, err, part)
			}
		}
	}
}

func TestRatioIsNeverNaN(t *testing.T) {
	if got, err := Normalize("min.cleanable.dirty.ratio", "NaN"); err == nil {
		t.Errorf("got %q", got)
	}
}

func TestUnknownKeysAreOnlyTrimmedAndBounded(t *testing.T) {
	for _, value := range []string{"7d", "b, a", strings.Repeat("é", 16383)} {
		if got, err := Normalize("vendor.key", " "+value+"\n"); err != nil || got != value {
			t.Errorf("%.10q: got %.10q, %v", value, got, err)
		}
	}
	for _, value := range []string{strings.Repeat("x", 32768), strings.Repeat("😀", 16384), "\xff"} {
		if _, err := Normalize("vendor.key", value); err == nil || len(err.Error()) > 200 {
			t.Errorf("%.10q: got %.200v; want a short error", value, err)
		}
	}
}

func FuzzNormalize(f *testing.F) {
	for _, c := range accepted {
		f.Add(c.key, c.value)
	}
	f.Fuzz(func(t *testing.T, key, value string) {
		normal, err := Normalize(key, value)
		if err != nil {
			return
		}
		if again, err := Normalize(key, normal); err != nil || again != normal {
			t.Errorf("%q became %q, %v", normal, again, err)
		}
		if !Equal(key, value, normal) {
			t.Errorf("%q is not equal to its normal form %q", value, normal)
		}
		if shown := Display(key, normal); shown != "unlimited" && !Equal(key, shown, normal) {
			t.Errorf("%q is displayed as %q", normal, shown)
		}
	})
}
