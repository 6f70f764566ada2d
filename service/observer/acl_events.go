package observer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
)

const (
	entriesPerEvent  = 100
	phrasesInSummary = 3
	notesInChat      = 9 // and one that counts the rest
)

// aclEvents gives the entries of one principal on one topic one event, because that is what decides who sees it.
// The entries are in order. Several events share one message in chat.
func aclEvents(kind change.EventType, entries []acl.Entry) (events []change.Event) {
	type subject struct{ principal, topic string }
	groups := map[subject][]acl.Entry{}
	for _, entry := range entries {
		topic := access.TopicOf(entry.Resource)
		entry = entry.Legible()
		s := subject{entry.Principal, topic}
		groups[s] = append(groups[s], entry)
	}
	byPrincipal := func(a, b subject) int {
		return cmp.Or(cmp.Compare(a.principal, b.principal), cmp.Compare(a.topic, b.topic))
	}
	var all []acl.Entry
	for _, s := range slices.SortedFunc(maps.Keys(groups), byPrincipal) {
		all = append(all, groups[s]...)
		for part := range slices.Chunk(groups[s], entriesPerEvent) {
			event := change.Event{
				Type:     kind,
				Resource: new(change.PrincipalRef(s.principal)),
				Topics:   []string{s.topic},
				Summary:  verbOf(kind) + ": " + strings.Join(firstOf(phrases(part), phrasesInSummary), "; "),
				Silent:   len(events) > 0,
			}
			for _, entry := range part {
				event.Diff = append(event.Diff, change.EntryDiff(entry, kind == change.ACLCreated))
			}
			events = append(events, event)
		}
	}
	if len(events) > 1 {
		events[0].Announcement = wordEntries(kind, all)
	}
	return events
}

func verbOf(kind change.EventType) string { return strings.TrimPrefix(string(kind), "acl.") }

// wordEntries lists a few entries, and counts many by principal.
func wordEntries(kind change.EventType, entries []acl.Entry) *change.Announcement {
	notes := phrases(entries)
	if len(notes) > notesInChat {
		notes = firstOf(countsByPrincipal(entries), notesInChat)
	}
	return &change.Announcement{
		Headline: fmt.Sprintf("%d ACLs %s, outside Topicgate", len(entries), verbOf(kind)),
		Notes:    notes,
	}
}

// countsByPrincipal gives lines such as "User:billing: 12, on topic a, topic b, topic c, and 3 more", the highest count first.
func countsByPrincipal(entries []acl.Entry) (lines []string) {
	resources := map[string][]string{}
	for _, entry := range entries {
		resources[entry.Principal] = append(resources[entry.Principal], entry.Resource.String())
	}
	byCount := func(a, b string) int { return cmp.Or(len(resources[b])-len(resources[a]), cmp.Compare(a, b)) }
	for _, principal := range slices.SortedFunc(maps.Keys(resources), byCount) {
		count := len(resources[principal])
		names := firstOf(slices.Compact(resources[principal]), phrasesInSummary)
		lines = append(lines, fmt.Sprintf("%s: %d, on %s", principal, count, strings.Join(names, ", ")))
	}
	return lines
}

// phrases words entries that differ only in their operation together, as "allow User:billing describe, read on topic orders".
func phrases(entries []acl.Entry) (texts []string) {
	var order []acl.Entry
	operations := map[acl.Entry][]acl.Operation{}
	for _, entry := range entries {
		rest := entry
		rest.Operation = ""
		if operations[rest] == nil {
			order = append(order, rest)
		}
		operations[rest] = append(operations[rest], entry.Operation)
	}
	for _, entry := range order {
		entry.Operation = acl.Operation(acl.Join(operations[entry]))
		texts = append(texts, entry.String())
	}
	return texts
}

func firstOf(texts []string, n int) []string {
	if len(texts) <= n {
		return texts
	}
	return append(texts[:n:n], fmt.Sprintf("and %d more", len(texts)-n))
}
