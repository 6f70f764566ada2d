package entity

import (
	"regexp"
	"strings"
)

var (
	// An escape, a tag, an entity, and what opens a block at the start of a line.
	markup       = regexp.MustCompile(`(?m)\\|<[^\s<\\&]|&#?\w+;|^ *(?:[#>+=*-]|\d+[.)])`)
	markupSign   = regexp.MustCompile(`[\\<&#>+=*.)-]`)
	outerUnder   = regexp.MustCompile(`\b_+|_+\b`)
	closesALink  = regexp.MustCompile(`\][(:]`)
	pairedMarkup = []string{"*", "~", "`", "|"}
)

// Description keeps a text from being read as Markdown, which is how an entity's page shows it. The catalog's
// table shows it as it is, so only signs that could take effect are escaped.
func Description(text string) string {
	escaped := map[int]bool{}
	for _, match := range markup.FindAllStringIndex(text, -1) {
		escaped[match[0]+markupSign.FindStringIndex(text[match[0]:match[1]])[0]] = true
	}
	if strings.Count(text, "_") > 1 {
		for _, run := range outerUnder.FindAllStringIndex(text, -1) {
			for i := run[0]; i < run[1]; i++ {
				escaped[i] = true
			}
		}
	}
	var everywhere string
	for _, sign := range pairedMarkup {
		if strings.Count(text, sign) > 1 {
			everywhere += sign
		}
	}
	if closesALink.MatchString(text) {
		everywhere += "["
	}
	var out strings.Builder
	for i, r := range text {
		if escaped[i] || strings.ContainsRune(everywhere, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
