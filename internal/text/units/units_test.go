package units

import (
	"math"
	"strings"
	"testing"
	"time"
)

type parseCase[T comparable] struct {
	text  string
	want  T
	fault string
}

func checkParser[T comparable](t *testing.T, parse func(string) (T, error), cases []parseCase[T]) {
	t.Helper()
	for _, c := range cases {
		got, err := parse(c.text)
		if c.fault == "" && (err != nil || got != c.want) {
			t.Errorf("%q: got %v, %v; want %v", c.text, got, err, c.want)
		}
		if c.fault != "" && (err == nil || !strings.Contains(err.Error(), c.fault)) {
			t.Errorf("%q: got %v, %v; want an error with %q", c.text, got, err, c.fault)
		}
	}
}

func TestParseDuration(t *testing.T) {
	checkParser(t, ParseDuration, []parseCase[time.Duration]{
		{text: "0"},
		{text: "7d", want: 168 * time.Hour},
		{text: "1d12h", want: 36 * time.Hour},
		{text: " 1 d 12 h ", want: 36 * time.Hour},
		{text: "2w", want: 336 * time.Hour},
		{text: "1.5h", want: 90 * time.Minute},
		{text: "010s", want: 10 * time.Second},
		{text: "500ms", want: 500 * time.Millisecond},
		{text: "3µs", want: 3 * time.Microsecond},
		{text: "", fault: "empty"},
		{text: "+", fault: "not a duration"},
		{text: "30", fault: "lacks a unit"},
		{text: "1h30", fault: "after 30"},
		{text: "1M", fault: "m (minutes)"},
		{text: "1,5h", fault: "not a duration"},
		{text: "-5s", fault: "negative"},
		{text: "106752d", fault: "too long"},
		{text: strings.Repeat("1s", 500), fault: "1000 characters"},
	})
}

func TestParseMillis(t *testing.T) {
	checkParser(t, ParseMillis, []parseCase[int64]{
		{text: "7d", want: 604800000},
		{text: "1500", want: 1500},
		{text: "9223372036854775807ms", want: math.MaxInt64},
		{text: "9223372036854775808", fault: "too large"},
		{text: "1500us", fault: "whole number of milliseconds"},
	})
}

func TestParseBytes(t *testing.T) {
	checkParser(t, ParseBytes, []parseCase[int64]{
		{text: "0"},
		{text: "512B", want: 512},
		{text: "1GiB", want: 1 << 30},
		{text: "1.5 mib", want: 3 << 19},
		{text: "2Ti", want: 2 << 40},
		{text: "1.1GB", want: 1_100_000_000},
		{text: "9007199254740993", want: 1<<53 + 1},
		{text: "9223372036854775.807KB", want: math.MaxInt64},
		{text: "8388608TiB", fault: "too large"},
		{text: "1G", fault: "write 1GiB (powers of 1024) or 1GB"},
		{text: "1m", fault: "write 1MiB"},
		{text: "0.1KiB", fault: "whole number of bytes"},
		{text: "1 000", fault: "not a size"},
		{text: "7d", fault: "unknown unit"},
		{text: "-1", fault: "negative"},
	})
}

func TestFormat(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{FormatMillis(0), "0s"},
		{FormatMillis(604800000), "7d"},
		{FormatMillis(129600000), "36h"},
		{FormatMillis(1500), "1500ms"},
		{FormatDuration(0), "0s"},
		{FormatDuration(250 * time.Millisecond), "250ms"},
		{FormatDuration(12400 * time.Millisecond), "12s"},
		{FormatDuration(-90 * time.Second), "-1m30s"},
		{FormatDuration(7*day - time.Second), "6d23h"},
		{FormatDuration(day + time.Minute), "1d"},
		{FormatBytes(1023), "1023 B"},
		{FormatBytes(18227), "17.8 KiB"},
		{FormatBytes(1<<20 - 1), "1.0 MiB"},
		{FormatBytes(math.MinInt64), "-8.0 EiB"},
		{FormatExactBytes(1 << 30), "1GiB"},
		{FormatExactBytes(50_000_000), "50MB"},
		{FormatExactBytes(1048588), "1048588"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"1d12h", "1.5GiB", "9223372036854775807", ".5h1.s", "0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if millis, err := ParseMillis(text); err == nil {
			if again, err := ParseMillis(FormatMillis(millis)); err != nil || again != millis {
				t.Errorf("%d ms came back as %d, %v", millis, again, err)
			}
		}
		if size, err := ParseBytes(text); err == nil {
			if again, err := ParseBytes(FormatExactBytes(size)); err != nil || again != size {
				t.Errorf("%d bytes came back as %d, %v", size, again, err)
			}
		}
		ours, err := ParseDuration(text)
		if standard, standardErr := time.ParseDuration(text); err == nil && standardErr == nil && (ours-standard).Abs() > time.Microsecond {
			t.Errorf("got %v, but Go reads %v", ours, standard)
		}
	})
}
