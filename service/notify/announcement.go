package notify

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
)

// mostTallies keeps a message well under the 50 blocks that Slack takes.
const mostTallies = 30

// announcement words the findings that have one cause.
func announcement(e change.Event) message {
	a := e.Announcement
	headline := e.Cluster + ": " + a.Headline
	m := message{Text: headline}
	m.markdown("*" + escape.Replace(headline) + "*")
	var lines []string
	for _, note := range a.Notes {
		lines = append(lines, defuse(note))
	}
	m.plain(lines)

	var tallies []string
	for _, t := range a.Tallies[:min(len(a.Tallies), mostTallies)] {
		tallies = append(tallies, defuse(tallyLine(t)))
	}
	if rest := len(a.Tallies) - mostTallies; rest > 0 {
		tallies = append(tallies, fmt.Sprintf("… and %d more codes", rest))
	}
	m.sections(tallies)
	// A notification shows only the text, and must not hide that something is critical.
	if len(tallies) > 0 {
		m.Text += ": " + tallies[0]
	}
	return m
}

// tallyLine gives "warning under-replicated: 20 (a, b, c, d, e and 15 more)".
func tallyLine(t change.Tally) string {
	line := fmt.Sprintf("%s %s: %d", t.Severity, t.Code, t.Count)
	if len(t.Subjects) == 0 {
		return line
	}
	subjects := strings.Join(t.Subjects, ", ")
	if rest := t.Count - len(t.Subjects); rest > 0 {
		subjects += fmt.Sprintf(" and %d more", rest)
	}
	return line + " (" + subjects + ")"
}

// sections adds all the defused lines, in as many sections as they take.
func (m *message) sections(lines []string) {
	for len(lines) > 0 {
		n, length := 1, len(lines[0])+1
		for n < min(len(lines), mostLines) && length+len(lines[n]) <= longestSection {
			length += len(lines[n]) + 1
			n++
		}
		m.plain(lines[:n])
		lines = lines[n:]
	}
}
