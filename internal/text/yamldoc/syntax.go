package yamldoc

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// longestSearched bounds the text that is parsed again to place a fault.
const longestSearched = 256 << 10

var libraryError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line ([0-9]+): )?(.*)$`)

const starHint = "a value that starts with '*' or '&' is an alias or an anchor; put it in quotes, or define the anchor above"

// plainWords replaces the library's messages, of which some repeat a value.
var plainWords = []struct{ problem, message string }{
	{"unknown anchor", starHint},
	{"alphabetic or numeric character", starHint},
	{"exceeded max depth", tooDeep},
	{"',' or ']'", "a list in [ ] lacks a ',' or its ']'; add it, and put values with special characters in quotes"},
	{"',' or '}'", "a mapping in { } lacks a ',' or its '}'; add it, and put values with special characters in quotes"},
	{"unexpected end of stream", "a quote is never closed; close it"},
	{"unknown escape character", `a '\' in double quotes starts an escape; use single quotes`},
	{"mapping values are not allowed", "a ': ' is out of place; check the indentation and the colon of the line above, or put the value in quotes"},
	{"expected key", "this does not line up with the keys above; check the indentation and the quotes"},
	{"expected '-' indicator", "this does not line up with the list above; check the indentation"},
	{"expected ':'", "a key lacks its ': '; write key: value, with a space after the colon"},
	{"cannot start any token", "a value starts with a character that YAML reserves; put it in quotes"},
	{"control characters", "there is a control character; remove it"},
}

func syntaxFault(text string, err error) Fault {
	parts := libraryError.FindStringSubmatch(err.Error())
	lines := strings.SplitAfter(strings.TrimSuffix(text, "\n"), "\n")
	line, _ := strconv.Atoi(parts[1]) // absent on the first line
	if len(text) <= longestSearched {
		line = firstFailingLine(lines, err)
	}
	line = min(max(line, 1), len(lines))

	faulty := lines[line-1]
	if indent := faulty[:len(faulty)-len(strings.TrimLeft(faulty, " \t"))]; strings.Contains(indent, "\t") {
		return Fault{Line: line, Message: "this line is indented with a tab, which YAML forbids; use spaces"}
	}
	for i := line; i >= max(line-1, 1); i-- { // the line after it is often the first to fail
		if strings.HasPrefix(strings.TrimSpace(lines[i-1]), "//") {
			return Fault{Line: i, Message: "neither JSON nor YAML has // comments; remove this line"}
		}
		if strings.Contains(lines[i-1], ":\u00a0") || strings.HasPrefix(strings.TrimLeft(lines[i-1], " "), "\u00a0") {
			return Fault{Line: i, Message: "this line has a no-break space where YAML needs a plain one; type the space again"}
		}
	}
	if strings.HasPrefix(faulty, "```") {
		return Fault{Line: line, Message: "this is a Markdown fence, not YAML; remove the lines that start with ```"}
	}
	for _, known := range plainWords {
		if strings.Contains(parts[2], known.problem) {
			return Fault{Line: line, Message: known.message}
		}
	}
	return Fault{Line: line, Message: "this is not valid YAML (" + parts[2] + "); check the brackets, quotes and indentation"}
}

// firstFailingLine finds the shortest start of the text that fails as the whole does.
// The library names the line where the enclosing block began, which can be far above.
func firstFailingLine(lines []string, whole error) int {
	return 1 + sort.Search(len(lines), func(last int) bool {
		_, err := decode(strings.Join(lines[:last+1], ""))
		return err != nil && err.Error() == whole.Error()
	})
}
