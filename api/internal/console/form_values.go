package console

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
)

// These read what people type into fields. Whether a value is a good one is for the API to say.

// wholeNumber is nil for a field that is empty, or at fault.
func (f *field) wholeNumber() *int32 {
	if f.Value == "" {
		return nil
	}
	n, err := strconv.ParseInt(f.Value, 10, 32)
	if err != nil {
		f.fail("Give a whole number, such as 3")
		return nil
	}
	return new(int32(n))
}

// numbers reads a list such as "0, 2 5". It is nil for an empty text.
func (f *field) numbers(text string) (numbers []int32) {
	for _, word := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		n, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			f.fail(problem.Quote(word) + " is no whole number. Give a list such as 0, 1, 2")
			return nil
		}
		numbers = append(numbers, int32(n))
	}
	if text != "" && numbers == nil { // taken for no list, it would stand for all of them
		f.fail("Give a list such as 0, 1, 2, or leave this empty")
	}
	return numbers
}

var (
	spanPattern = regexp.MustCompile(`^([0-9]+(?:\.[0-9]{1,2})?|[0-9]{1,3}(?:,[0-9]{3})+) *([a-z]*)$`)
	// To half the world, 1.000 is a thousand.
	pointedThousands = regexp.MustCompile(`\.[0-9]{3}`)
	bareMinutes      = regexp.MustCompile(`^[0-9.]+ *m$`)
	// "m" is left out, since people write it for months too. As a retention, that slip would cost a topic its records.
	spanUnits = map[string]string{
		"millisecond": "ms", "ms": "ms",
		"second": "s", "sec": "s", "s": "s",
		"minute": "m", "min": "m",
		"hour": "h", "h": "h",
		"day": "d", "d": "d",
		"week": "w", "w": "w",
	}
)

// span turns a time as people write it, such as "30 days", into the API's "30d".
func span(text string) (_ string, ok bool) {
	match := spanPattern.FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return "", false
	}
	unit, known := spanUnits[match[2]]
	if !known && len(match[2]) > 2 {
		unit, known = spanUnits[strings.TrimSuffix(match[2], "s")]
	}
	return strings.ReplaceAll(match[1], ",", "") + unit, known
}

func isUnlimited(text string) bool {
	return slices.Contains([]string{"unlimited", "forever", "-1"}, strings.ToLower(text))
}

// retention reads how long a topic keeps its records.
func (f *field) retention() string {
	if isUnlimited(f.Value) {
		return "-1"
	}
	length, ok := span(f.Value)
	switch {
	case bareMinutes.MatchString(strings.ToLower(f.Value)):
		f.fail(`An "m" could be minutes or months. Write it out, such as "6 minutes" or "180 days"`)
	case !ok:
		f.fail(`Give a number with minutes, hours, days or weeks, such as "30 days", or write "unlimited"`)
	case !strings.ContainsAny(length, "123456789"):
		f.fail(`With no time, Kafka deletes records as soon as it can. To keep them for good, write "unlimited"`)
	}
	return length
}

// millis reads the value of a setting that ends in .ms. As in Kafka's own tools, a bare number is milliseconds there.
func (f *field) millis(key, value string) string {
	if length, isSpan := span(value); isSpan {
		return length
	}
	if bareMinutes.MatchString(value) {
		f.fail("In " + key + `, an "m" could be minutes or months. Write it out`)
	} else if pointedThousands.MatchString(value) {
		f.fail("Give " + key + " with no separator of thousands")
	}
	return value
}

// sizeLimit reads how much a partition keeps. It takes no bare number, which would be bytes.
func (f *field) sizeLimit() string {
	if isUnlimited(f.Value) {
		return "-1"
	}
	if !strings.HasSuffix(strings.ToUpper(f.Value), "B") || !strings.ContainsAny(f.Value, "123456789") || pointedThousands.MatchString(f.Value) {
		f.fail(`Give a size above zero with its unit and no separator of thousands, such as "10 GiB", or write "unlimited"`)
	}
	return f.Value
}

// pairs reads lines of KEY=VALUE.
func pairs(text string) (found map[string]string, faults []string) {
	found = map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		key, value, isPair := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		_, twice := found[key]
		switch {
		case strings.TrimSpace(line) == "":
		case !isPair || key == "":
			faults = append(faults, fmt.Sprintf("Line %d is not a name, an = and a value", i+1))
		case twice:
			faults = append(faults, fmt.Sprintf("Line %d gives %s a second time. Keep one", i+1, problem.Quote(key)))
		default:
			found[key] = strings.TrimSpace(value)
		}
	}
	return found, faults
}

// pairLines is the reverse of pairs. It leaves out what has no place on one line, which an edit then leaves as it is.
func pairLines(all map[string]string) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if line := key + "=" + all[key]; !strings.Contains(key, "=") && !strings.ContainsAny(line, "\r\n") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// editedPairs returns the lines that are new or changed, and the keys of those that were taken out.
func (f *field) editedPairs() (set map[string]string, removed []string) {
	set, faults := pairs(f.Value)
	f.Faults = append(f.Faults, faults...)
	before, _ := pairs(orZero(f.Was))
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if value, kept := set[key]; !kept {
			removed = append(removed, key)
		} else if value == before[key] {
			delete(set, key)
		}
	}
	return set, removed
}
