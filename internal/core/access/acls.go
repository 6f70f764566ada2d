package access

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// TopicOf returns the topic on which it takes rights to change the entries of a resource. For a prefix that is "PREFIX*",
// which a scope has only if it has every name that the prefix could ever cover.
func TopicOf(resource acl.Resource) string {
	if resource.Type != acl.Topic || resource.Name == acl.Any || resource.Check() != nil {
		return WholeCluster
	}
	return resource.Glob()
}

// OwnedAs returns the name under which a team can own a resource. A transactional id goes by the patterns for groups.
// The topic WholeCluster stands for what no team can own.
func OwnedAs(resource acl.Resource) change.Ref {
	if (resource.Type == acl.Group || resource.Type == acl.TransactionalID) && resource.Name != acl.Any {
		return change.GroupRef(resource.Glob())
	}
	return change.TopicRef(TopicOf(resource))
}

// Under returns, for each team that could own something under the resource, one name of that team's.
func (o Owners) Under(resource acl.Resource) (refs []change.Ref) {
	prefix, many := resource.Prefix()
	if !many {
		return nil
	}
	// A character that a glob cannot hold stands for any, which can only find a team too many.
	glob := strings.Map(func(r rune) rune {
		if r == '*' || namePart(string(r)) == "" {
			return '?'
		}
		return r
	}, prefix) + "*"
	kind := OwnedAs(acl.Named(resource.Type, "x")).Type
	for _, team := range o.teams {
		for _, owned := range team.globsOf(kind) {
			if name, found := SharedName(glob, owned); found {
				refs = append(refs, change.Ref{Type: kind, Name: name})
				break
			}
		}
	}
	return refs
}

// globsOf returns the team's patterns for topics or groups. Its sinks' groups are among the latter.
func (t *Team) globsOf(kind change.ResourceType) []string {
	globs := slices.Clone(t.Patterns(kind).Globs())
	if kind == change.GroupResource {
		for _, connector := range t.Connectors.Globs() {
			globs = append(globs, cluster.SinkGroupPrefix+connector)
		}
	}
	return globs
}
