package access

import (
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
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
