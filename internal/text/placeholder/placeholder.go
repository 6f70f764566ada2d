// Package placeholder recognises what a template leaves behind when it has not been rendered.
package placeholder

import (
	"regexp"
	"strings"
)

var pattern = regexp.MustCompile(`\{\{.*\}\}|\{%.*%\}|<%.*%>|\$\{.+\}|\$\(.+\)|^\$[A-Z_][A-Z0-9_]*$`)

// In reports whether the text holds one. It spares nearly every value the regular expression.
func In(text string) bool {
	return strings.ContainsAny(text, "{$<") && pattern.MatchString(text)
}
