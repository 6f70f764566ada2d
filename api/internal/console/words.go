package console

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/text/words"
)

const unknown = "unknown"

// count writes a whole number with its thousands apart: 12,345.
func count(n int64) string {
	digits := strconv.FormatInt(n, 10)
	first := len(digits) - len(strings.TrimPrefix(digits, "-"))
	for i := len(digits) - 3; i > first; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// wholeOf reads an integer of any width, or a pointer to one, as the published types have them.
func wholeOf(value any) (n int64, known bool) {
	if pointed := reflect.Indirect(reflect.ValueOf(value)); pointed.IsValid() {
		return pointed.Int(), true
	}
	return 0, false
}

// number is count for a figure that may be unknown.
func number(value any) string {
	if n, known := wholeOf(value); known {
		return count(n)
	}
	return unknown
}

// plural writes a number with its noun: "1 record", "12,345 records".
func plural(value any, noun string) string {
	n, _ := wholeOf(value)
	return number(value) + " " + words.Plural(n, noun)
}

func size(bytes *int64) string {
	if bytes == nil {
		return unknown
	}
	return units.FormatBytes(*bytes)
}

func positive(value any) bool {
	n, _ := wholeOf(value)
	return n > 0
}

// percent is the length of a bar. What is above zero always shows.
func percent(part, whole any) int64 {
	n, _ := wholeOf(part)
	of, _ := wholeOf(whole)
	if n <= 0 || of <= 0 {
		return 0
	}
	return min(max(int64(100*float64(n)/float64(of)), 1), 100)
}

var timeUnits = []struct {
	noun   string
	millis int64
}{{"day", 86_400_000}, {"hour", 3_600_000}, {"minute", 60_000}, {"second", 1000}, {"millisecond", 1}}

// exactSpan words milliseconds in the largest unit that divides them: "7 days", "36 hours".
func exactSpan(millis int64) string {
	for _, unit := range timeUnits {
		if millis%unit.millis == 0 {
			return plural(millis/unit.millis, unit.noun)
		}
	}
	return ""
}

// roughSpan words a time in its largest unit, rounded down.
func roughSpan(span time.Duration) string {
	for _, unit := range timeUnits[:3] {
		if n := span.Milliseconds() / unit.millis; n > 0 {
			return plural(n, unit.noun)
		}
	}
	return plural(int64(span.Seconds()), "second")
}

// ago words a time from now: "5 minutes ago", "in 6 days".
func ago(at time.Time) string {
	since := time.Since(at)
	switch {
	case since.Abs() < 2*time.Second:
		return "just now"
	case since < 0:
		return "in " + roughSpan(-since+min(-since/100, time.Hour)) // so that a week, a moment later, is not six days
	}
	return roughSpan(since) + " ago"
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// arrows sets a summary, which is plain text for terminals too, in type.
func arrows(summary string) string { return strings.ReplaceAll(summary, " -> ", " → ") }

var spaces = strings.NewReplacer("_", " ", ".", " ")

// spaced turns one of the API's names into words: "set configs", "topic created".
func spaced(name string) string { return spaces.Replace(name) }

// joinAny lists names or numbers.
func joinAny(list any) string {
	var texts []string
	for _, item := range reflect.ValueOf(list).Seq2() {
		texts = append(texts, fmt.Sprint(item))
	}
	return strings.Join(texts, ", ")
}

// some is words.ListSome with the console's numbers.
func some(names []string, shown int) string {
	if more := len(names) - shown; more > 0 {
		return strings.Join(names[:shown], ", ") + " and " + count(int64(more)) + " more"
	}
	return strings.Join(names, ", ")
}

// orZero reads what the API may leave null, where null and zero show alike.
func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
