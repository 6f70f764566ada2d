package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

const (
	resourcesInSummary = 3
	phrasesInSummary   = 4
)

// Summary says in one line what the actions do. A long list ends in totals, so that no deletion hides in it.
func Summary(actions []change.Action) string {
	var refs []change.Ref
	byRef := map[change.Ref][]change.Action{}
	for _, action := range actions {
		ref := action.Ref()
		if byRef[ref] == nil {
			refs = append(refs, ref)
		}
		byRef[ref] = append(byRef[ref], action)
	}
	switch {
	case len(refs) == 0:
		return "nothing to change"
	case len(refs) > resourcesInSummary:
		return totals(refs, actions)
	}
	parts := make([]string, len(refs))
	for i, ref := range refs {
		parts[i] = describe(ref, byRef[ref]...)
	}
	return strings.Join(parts, "; ")
}

func summaryOf(resources *resource.Table, operations []change.Operation, actions []change.Action) string {
	if len(operations) == 1 && len(actions) > 0 {
		if kind, _ := resources.Op(operations[0].Op); kind.Summary != nil {
			return kind.Summary(operations[0], actions)
		}
	}
	return Summary(actions)
}

// StepSummary says in one line what an action does, such as "orders: retention.ms 7d -> 1d".
// Every view of a step, and the step's event, takes its words from here.
func StepSummary(action change.Action) string { return describe(action.Ref(), action) }

func describe(ref change.Ref, actions ...change.Action) string {
	var phrases []string
	for _, action := range actions {
		phrases = append(phrases, table.All.Step(action.Kind).Describe(action)...)
	}
	if more := len(phrases) - phrasesInSummary; more > 0 {
		phrases = append(phrases[:phrasesInSummary], fmt.Sprintf("and %d more", more))
	}
	return ref.String() + ": " + strings.Join(phrases, ", ")
}

func totals(refs []change.Ref, actions []change.Action) string {
	counts := map[change.ActionKind]int{}
	for _, action := range actions {
		counts[action.Kind]++
	}
	var parts []string
	for _, kind := range table.All.Kinds() {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", strings.ReplaceAll(string(kind), "_", " "), counts[kind]))
		}
	}
	noun := "topic"
	if slices.ContainsFunc(refs, func(ref change.Ref) bool { return !ref.IsTopic() }) {
		noun = "item"
	}
	return words.Count(len(refs), noun) + ": " + strings.Join(parts, ", ")
}
