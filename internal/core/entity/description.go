package entity

import (
	"regexp"
	"strings"
)

const (
	// A word joiner has no width, and parts two signs that mean something only side by side.
	wordJoiner = "\u2060"
	// Only white space keeps a star or a tilde from opening emphasis. This is the thinnest.
	hairSpace = "\u200a"
)

// A defusal puts a filler where its pattern's group matches.
type defusal struct {
	pattern *regexp.Regexp
	filler  string
	// If set, the sign acts only where this matches later in the text.
	closer *regexp.Regexp
}

var defusals = []defusal{
	// An escape, a tag, an entity and a link.
	{pattern: regexp.MustCompile(`\\()(?:\B|_)`), filler: wordJoiner},
	{pattern: regexp.MustCompile(`<()[^\s<]`), filler: wordJoiner},
	{pattern: regexp.MustCompile(`&()#?\w+;`), filler: wordJoiner},
	{pattern: regexp.MustCompile(`\]()[(:]`), filler: wordJoiner},
	// What opens a block at the start of a line.
	{pattern: regexp.MustCompile("(?:^|[\r\n])[ \t]*()(?:[#>+=*|:-]|\\d+[.)]|_[ \t]*_[ \t]*_|~~~|```)"), filler: wordJoiner},
	// Emphasis.
	{pattern: regexp.MustCompile(`\*()[^*\s]`), filler: hairSpace, closer: regexp.MustCompile(`\*`)},
	{pattern: regexp.MustCompile(`~()[^~\s]`), filler: hairSpace, closer: regexp.MustCompile(`~`)},
	{
		pattern: regexp.MustCompile(`(?:^|[^\pL\pN_])()_`),
		filler:  wordJoiner,
		closer:  regexp.MustCompile(`_(?:$|[^\pL\pN_])`),
	},
}

// Description makes a text read the same as Markdown, which is how an entity's page shows it, and as it is, which is
// how the catalog's table does. Backslashes would show in the table, so signs are parted by fillers that do not show.
// Those would be copied with the text, so there are none beside a sign that cannot act. Code in backticks stays code.
func Description(text string) string {
	for _, d := range defusals {
		text = d.apply(text)
	}
	return text
}

func (d defusal) apply(text string) string {
	end := len(text)
	if d.closer != nil {
		closers := d.closer.FindAllStringIndex(text, -1)
		if closers == nil {
			return text
		}
		end = closers[len(closers)-1][0]
	}
	var out strings.Builder
	copied := 0
	for _, match := range d.pattern.FindAllStringSubmatchIndex(text, -1) {
		if match[1] > end {
			break
		}
		out.WriteString(text[copied:match[2]])
		out.WriteString(d.filler)
		copied = match[2]
	}
	return out.String() + text[copied:]
}
