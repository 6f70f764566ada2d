// Package quote writes a caller's text into messages, so that it stays text.
package quote

import (
	"fmt"
	"strings"
)

const longest = 80

// Text returns the text in quotes: escaped, and cut short if it is long.
func Text(text string) string {
	if len(text) > longest {
		return fmt.Sprintf("%q...", strings.ToValidUTF8(text[:longest], ""))
	}
	return fmt.Sprintf("%q", text)
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Pointer appends members to a JSON Pointer.
func Pointer(base string, members ...string) string {
	for _, member := range members {
		base += "/" + pointerEscapes.Replace(member)
	}
	return base
}
