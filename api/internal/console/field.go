package console

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/wire"
)

// field is one input of a form, with what was typed into it and what is wrong with that.
type field struct {
	Name  string
	Label string
	Hint  string
	// A field is one line of text, unless one of these three says otherwise.
	Lines   bool
	Choices []choice
	Several bool // any number of the choices can be ticked

	Required bool
	Numeric  bool
	Heading  string // begins a group of fields
	Rare     bool   // among filters, it shows only while it has a value

	Value  string
	Values []string
	// Was is the value that an edit began from. What has not been edited is not sent, so an edit never undoes another's.
	Was    *string
	Faults []string
}

type choice struct{ Value, Text string }

// choicesOf offers the API's names, after an empty choice with this text.
func choicesOf[T ~string](empty string, names []T) []choice {
	choices := wire.Each(names, func(name T) choice { return choice{string(name), string(name)} })
	return append([]choice{{"", empty}}, choices...)
}

// setValue adds a value that is not on offer to the choices, so that the form shows it and sends it again.
func (f *field) setValue(value string) {
	f.Value = value
	offered := slices.ContainsFunc(f.Choices, func(c choice) bool { return c.Value == value })
	if f.Choices != nil && !f.Several && !offered {
		f.Choices = append(slices.Clip(f.Choices), choice{value, value})
	}
}

// Ticked reports whether a choice is among the values.
func (f *field) Ticked(value string) bool { return slices.Contains(f.Values, value) }

func (f *field) edited() bool {
	return f.Was == nil && f.Value != "" || f.Was != nil && f.Value != *f.Was
}

func (f *field) fail(message string) { f.Faults = append(f.Faults, message) }

// tidy takes off what a browser or a paste adds to a text.
func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
