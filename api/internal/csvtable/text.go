package csvtable

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	// longestCell is Excel's limit, in UTF-16 units. A longer cell spills into rows of its own.
	longestCell = 32767
	cutMark     = " [cut: the JSON has the rest]"

	// formulaStarts are the four signs, their full-width and small forms, and the typographic minus.
	formulaStarts = "=+-@＝＋－＠﹦﹢﹣﹫−"
	// cellBreaks start a new cell for a spreadsheet that does not split at commas alone. Excel splits at ';' in many
	// locales. It then misses the quotes around a cell too, so a line break starts a new row.
	cellBreaks = ";\t\n"
)

// Text makes a cell of text that anybody may have written.
func Text(text string) string { return shorten(guard(printable(text))) }

// printable keeps tabs and line breaks, and replaces the other control characters, which a terminal would obey.
// A carriage return becomes a line feed, because encoding/csv would drop it after guard has judged the text.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// guard puts an apostrophe wherever a spreadsheet could see the start of a formula.
func guard(text string) string {
	if !strings.ContainsAny(text, cellBreaks) && !startsFormula(text) {
		return text
	}
	var guarded strings.Builder
	if text[0] == '\t' || text[0] == '\n' {
		guarded.WriteByte('\'')
	}
	for text != "" {
		part := text
		if end := strings.IndexAny(text, cellBreaks); end >= 0 {
			part = text[:end+1]
		}
		if startsFormula(part) {
			guarded.WriteByte('\'')
		}
		guarded.WriteString(part)
		text = text[len(part):]
	}
	return guarded.String()
}

// startsFormula looks past what a spreadsheet may strip: spaces, invisible characters and quotes.
func startsFormula(text string) bool {
	for _, r := range text {
		if !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) && r != '"' {
			return strings.ContainsRune(formulaStarts, r)
		}
	}
	return false
}

// shorten cuts text that is too long for a cell, and says so in it.
func shorten(text string) string {
	if len(text) <= longestCell/2 {
		return text
	}
	var length, end int
	for i, r := range text {
		if length <= longestCell-len(cutMark) {
			end = i
		}
		length += utf16.RuneLen(r)
		if r == '\n' {
			length++ // it is written as CRLF
		}
		if length > longestCell {
			return text[:end] + cutMark
		}
	}
	return text
}
