package manifest

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// skipUnused warns of the topics in the fields of Topicgate's own format that are there only for aliases, if no alias uses them.
func (r *reader) skipUnused(document value) {
	used := yamldoc.Used{}
	for field := range document.fields() {
		if slices.Contains(ownLayout.holders[0].fields, field.key) || !holdsAnchors(field) {
			continue
		}
		key := field.key
		if listsOwnTopics(field) { // under this key a name is enough
			key = "topics"
		}
		findLookalikes(field.node, key, func(found lookalike) {
			if topics := document.get("topics"); topics.present() {
				used.Add(topics.node)
			}
			if !isTaken(used, found.node) {
				r.warn(resourceSkipped, "", value{line: found.line},
					fmt.Sprintf("%s holds %s, which is skipped: no alias under topics uses it.", problem.Quote(field.key), found.what),
					"Move it under topics, or remove it.")
			}
		})
	}
}

// listsOwnTopics reports a list whose items have only a topic's fields.
func listsOwnTopics(v value) bool {
	for item := range v.items() {
		for field := range item.fields() {
			if !slices.Contains(ownLayout.holders[1].fields, field.key) {
				return false
			}
		}
	}
	return v.kind() == yamldoc.List
}

// isTaken reports whether an alias takes a node's name or any field of its own.
func isTaken(used yamldoc.Used, n *yamldoc.Node) bool {
	return used.HasOwnField(n) || used[n] || used[n.Get("name")]
}
