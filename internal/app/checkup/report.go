package checkup

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/text/words"
)

// Level says how much a line matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Note    Level = "note"    // nothing to repair
	Warning Level = "warning" // the service runs, and cannot do everything
	Fault   Level = "fault"
)

// Report is what a checkup found.
type Report []*Section

// Section is the findings about one thing.
type Section struct {
	Title string
	Lines []Line
}

// Line is one finding.
type Line struct {
	Level Level
	Text  string
}

func (s *Section) add(level Level, format string, args ...any) {
	s.Lines = append(s.Lines, Line{level, fmt.Sprintf(format, args...)})
}

// Count returns the number of lines of a level.
func (r Report) Count(level Level) (count int) {
	for _, section := range r {
		for _, line := range section.Lines {
			if line.Level == level {
				count++
			}
		}
	}
	return count
}

// String is the report for a terminal.
func (r Report) String() string {
	var out strings.Builder
	for _, section := range r {
		fmt.Fprintln(&out, section.Title)
		for _, line := range section.Lines {
			fmt.Fprintf(&out, "  %-8s %s\n", line.Level, printable(line.Text))
		}
	}
	return out.String()
}

// printable keeps what servers have said on its line, and from moving the cursor.
func printable(text string) string {
	var out strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// Summary counts the faults and warnings.
func (r Report) Summary() string {
	return words.Count(r.Count(Fault), "fault") + ", " + words.Count(r.Count(Warning), "warning")
}
