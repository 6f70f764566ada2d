// Package text writes replies for people: aligned, and safe to paste into a terminal or a chat.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	none    = "-"
	unknown = "?"
)

// page builds a view. Every value passes through plain, so users' text can start no line and move no cursor.
type page struct {
	out   strings.Builder
	table *tabwriter.Writer
}

// plain shows control and direction characters as escapes.
func plain(text string) string {
	unsafe := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// row adds a line whose cells align with those of the rows around it.
func (p *page) row(cells ...any) {
	if p.table == nil {
		p.table = tabwriter.NewWriter(&p.out, 0, 0, 2, ' ', 0)
	}
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = plain(fmt.Sprint(cell))
	}
	_, _ = fmt.Fprintln(p.table, strings.TrimRight(strings.Join(texts, "\t"), "\t"))
}

// field adds a labelled row, unless the value is empty.
func (p *page) field(label, value string) {
	if value != "" {
		p.row(label+":", value)
	}
}

func (p *page) line(format string, args ...any) {
	p.endTable()
	p.out.WriteString(plain(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) gap() { p.line("") }

func (p *page) endTable() {
	if p.table != nil {
		_ = p.table.Flush()
		p.table = nil
	}
}

func (p *page) String() string {
	p.endTable()
	return p.out.String()
}

func (p *page) unknown(gaps []wire.Unknown) {
	for i, gap := range gaps {
		if i == 0 {
			p.gap()
		}
		p.line("Unknown: %s: %s", gap.Field, gap.Reason)
	}
}

func (p *page) more(cursor *string) {
	if cursor != nil {
		p.line("More: add cursor=%s", *cursor)
	}
}

// footer ends a list that came from a snapshot.
func (p *page) footer(shown int, noun string, f wire.Freshness, cursor *string) {
	p.gap()
	if f.Stale {
		p.line("STALE: this is what was last seen; the reason is below.")
	}
	p.line("%d of %d %s, as of %s", shown, f.Total, noun, stamp(f.AsOf))
	p.more(cursor)
	p.unknown(f.Unknown)
}

func or[T any](value *T, otherwise string) string {
	if value == nil {
		return otherwise
	}
	return fmt.Sprint(*value)
}

func size(bytes *int64) string {
	if bytes == nil {
		return unknown
	}
	return units.FormatBytes(*bytes)
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func list[T any](items []T) string {
	if len(items) == 0 {
		return none
	}
	return strings.Join(wire.Each(items, func(item T) string { return fmt.Sprint(item) }), ",")
}
