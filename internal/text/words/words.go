// Package words writes counts and short lists into messages.
//
// Summaries and findings that are stored hold these words, so numbers have no separators.
package words

import (
	"fmt"
	"strings"
)

// Whole is the integers that messages count with.
type Whole interface{ int | int32 | int64 }

// Plural returns the noun in the form that goes with the number.
func Plural[T Whole](n T, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Count writes a number with its noun, such as "2 records".
func Count[T Whole](n T, noun string) string { return fmt.Sprintf("%d %s", n, Plural(n, noun)) }

// ListSome lists as many names as are to be shown, and counts the rest.
func ListSome(names []string, shown int) string {
	if more := len(names) - shown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), more)
	}
	return strings.Join(names, ", ")
}
