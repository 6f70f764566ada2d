package console

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
)

// The API words its messages for someone who sends JSON. This file fits them to a page, and is the only one that
// goes by their text. A message that no longer matches is shown as it is; the tests in e2e/console then fail.

// openers are the words that the API's messages begin with, where they do not begin with a name.
var openers = strings.Fields(`a abandoned an another approving cancelled give it its kafka no not nothing only rejected replaced
	something that the there this waiting: without you`)

// sentence makes one of a message of the API. A name at its start keeps its case.
func sentence(text string) string {
	if first, _, _ := strings.Cut(text, " "); slices.Contains(openers, first) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}

// apiNames turns the advice that is meant for a JSON body into that for a form.
var apiNames = strings.NewReplacer(
	"replication_factor", "replication factor",
	"only_partitions", "partitions",
	"leave it out", "leave it empty",
	"use update or ensure to change it", "edit it from its own page",
	`, or add "create": true for a consumer that has not started`, "",
	"use reset_connector_offsets for a sink", "for a sink, ask for reset_connector_offsets under Another change",
)

// inWordsOf leaves out the name of the member at fault, since the message stands beside its field. The lines of a larger field keep their own names.
func inWordsOf(input *field, fault problem.Fault) string {
	if input.Lines {
		return fault.Detail
	}
	member := fault.Pointer[strings.LastIndexByte(fault.Pointer, '/')+1:]
	if rest, begins := strings.CutPrefix(fault.Detail, member+" "); begins && (strings.HasPrefix(rest, "cannot") || strings.HasPrefix(rest, "is ")) {
		return apiNames.Replace("This " + rest)
	}
	return apiNames.Replace(fault.Detail)
}

// toReader speaks to the signed-in person where a refusal of their approval names them.
func toReader(refusal, subject string) string {
	return strings.Replace(refusal, subject+" asked for", "you asked for", 1)
}
