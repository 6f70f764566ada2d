package acl

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const startOfLongText = 200 // bytes

// Legible makes another tool's text fit to be shown and stored. Kafka takes any text in an entry, but the history's columns
// take no NUL and its indexes no long value. Text that Topicgate itself would create stays as it is.
// A hash keeps long texts with one start apart.
func Legible(text string) string {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	if utf8.ValidString(text) && utf8.RuneCountInString(text) <= MaxName && !strings.ContainsFunc(text, unprintable) {
		return text
	}
	quoted := strconv.Quote(text[:min(len(text), startOfLongText)])
	start := quoted[1 : len(quoted)-1]
	if len(text) <= startOfLongText {
		return start
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s... (%d bytes, sha256:%x)", start, len(text), sum[:8])
}

// Legible returns the entry with legible texts. It is for showing, since Kafka may not have it.
func (e Entry) Legible() Entry {
	e.Name = Legible(e.Name)
	e.Principal = Legible(e.Principal)
	e.Host = Legible(e.Host)
	return e
}
