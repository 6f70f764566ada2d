package acl

import (
	"iter"
	"maps"
	"slices"
)

// On returns the entries on exactly this resource, in order. The result is not to be modified.
func (s *Set) On(resource Resource) []Entry { return s.byResource[resource] }

// Resources yields each resource that has entries, in no order.
func (s *Set) Resources() iter.Seq[Resource] { return maps.Keys(s.byResource) }

// Equal reports whether both sets were read, and hold the same entries.
func (s *Set) Equal(other *Set) bool {
	return s != nil && other != nil && (s == other || maps.EqualFunc(s.byResource, other.byResource, slices.Equal))
}
