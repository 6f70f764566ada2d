package units

import (
	"fmt"
	"math/big"
	"strconv"
	"time"
)

const day = 24 * time.Hour

var timeUnits = map[string]time.Duration{
	"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond,
	"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day,
}

// printedUnits has no weeks: retention is spoken of in days.
var printedUnits = []string{"d", "h", "m", "s", "ms"}

// ParseDuration reads Go's durations with days and weeks added: 500ms, 1d12h, 2w.
// Every number but 0 needs a unit, and a duration is never negative.
func ParseDuration(text string) (time.Duration, error) {
	nanos, err := parseNanos(text, 0)
	if err != nil {
		return 0, err
	}
	if nanos.IsInt() && !nanos.Num().IsInt64() {
		return 0, fmt.Errorf("%q is too long; the most is 106751d", text)
	}
	count, err := whole(text, nanos, "nanoseconds")
	return time.Duration(count), err
}

// ParseMillis reads a duration as whole milliseconds, up to the largest int64.
// A number without a unit is in milliseconds.
func ParseMillis(text string) (int64, error) {
	nanos, err := parseNanos(text, time.Millisecond)
	if err != nil {
		return 0, err
	}
	return whole(text, nanos.Quo(nanos, big.NewRat(int64(time.Millisecond), 1)), "milliseconds")
}

// parseNanos takes a lone number to be in the unit bare, unless that is zero.
func parseNanos(text string, bare time.Duration) (*big.Rat, error) {
	parts, err := terms(text, "duration", "500ms, 30s, 12h or 7d")
	if err != nil {
		return nil, err
	}
	if first := parts[0]; len(parts) == 1 && first.unit == "" && (bare != 0 || first.times(1).Sign() == 0) {
		return first.times(int64(bare)), nil
	}
	total := new(big.Rat)
	for _, part := range parts {
		if part.unit == "" {
			return nil, fmt.Errorf("%q lacks a unit; add ms, s, m, h, d or w after %s", text, part.digits)
		}
		unit, ok := timeUnits[part.unit]
		if !ok {
			return nil, fmt.Errorf("%q has the unknown unit %q; use ms, s, m (minutes), h, d or w", text, part.unit)
		}
		total.Add(total, part.times(int64(unit)))
	}
	return total, nil
}

// FormatMillis prints milliseconds exactly, in the largest unit that divides them: 7d, 36h, 1500ms.
func FormatMillis(millis int64) string {
	if millis == 0 {
		return "0s"
	}
	for _, name := range printedUnits {
		if size := timeUnits[name].Milliseconds(); millis%size == 0 {
			return strconv.FormatInt(millis/size, 10) + name
		}
	}
	return strconv.FormatInt(millis, 10) + "ms"
}

// FormatDuration prints a duration for people, cut to two neighbouring units: 6d23h, 5m, 12s, 250ms.
func FormatDuration(d time.Duration) string {
	sign, millis := "", d.Milliseconds()
	if millis < 0 {
		sign, millis = "-", -millis
	}
	for i, name := range printedUnits {
		size := timeUnits[name].Milliseconds()
		if millis < size {
			continue
		}
		text := sign + strconv.FormatInt(millis/size, 10) + name
		if timeUnits[name] > time.Second {
			next := printedUnits[i+1]
			if rest := millis % size / timeUnits[next].Milliseconds(); rest > 0 {
				text += strconv.FormatInt(rest, 10) + next
			}
		}
		return text
	}
	return "0s"
}
