package acl

import (
	"iter"
	"maps"
	"slices"
)

// Set is a cluster's entries, indexed as Kafka's authorizer looks them up. One that is shared is never modified: edit a Clone.
type Set struct {
	byResource map[Resource][]Entry // each list is sorted, not empty, and replaced rather than edited
}

// NewSet indexes the entries.
func NewSet(entries []Entry) *Set {
	s := &Set{byResource: map[Resource][]Entry{}}
	for len(entries) > 0 {
		// Kafka lists a resource's entries together, so most lists are made once, at their size.
		resource := entries[0].Resource
		run := slices.IndexFunc(entries, func(entry Entry) bool { return entry.Resource != resource })
		if run < 0 {
			run = len(entries)
		}
		s.byResource[resource] = append(s.byResource[resource], entries[:run]...)
		entries = entries[run:]
	}
	for resource, list := range s.byResource {
		slices.SortFunc(list, Compare)
		s.byResource[resource] = slices.Compact(list)
	}
	return s
}

// Clone returns a set that can be edited.
func (s *Set) Clone() *Set { return &Set{byResource: maps.Clone(s.byResource)} }

// Has reports whether exactly this entry is in the set.
func (s *Set) Has(entry Entry) bool {
	_, found := slices.BinarySearchFunc(s.byResource[entry.Resource], entry, Compare)
	return found
}

// Add adds an entry, unless it is there.
func (s *Set) Add(entry Entry) {
	list := s.byResource[entry.Resource]
	if i, found := slices.BinarySearchFunc(list, entry, Compare); !found {
		s.byResource[entry.Resource] = slices.Concat(list[:i], []Entry{entry}, list[i:])
	}
}

// Remove removes an entry, if it is there.
func (s *Set) Remove(entry Entry) {
	list := s.byResource[entry.Resource]
	switch i, found := slices.BinarySearchFunc(list, entry, Compare); {
	case !found:
	case len(list) == 1:
		delete(s.byResource, entry.Resource)
	default:
		s.byResource[entry.Resource] = slices.Concat(list[:i], list[i+1:])
	}
}

// Entries lists all the entries, in order.
func (s *Set) Entries() (entries []Entry) {
	for _, resource := range slices.SortedFunc(maps.Keys(s.byResource), CompareResources) {
		entries = append(entries, s.byResource[resource]...)
	}
	return entries
}

// Covering lists the entries that bear on every name of the resource, the widest first.
// It takes one lookup for each prefix of the name, however many entries there are.
func (s *Set) Covering(resource Resource) []Entry {
	every := Named(resource.Type, Any)
	entries := slices.Clone(s.byResource[every])
	if resource == every {
		return entries
	}
	for end := 1; end <= len(resource.Name); end++ {
		entries = append(entries, s.byResource[Resource{Type: resource.Type, Name: resource.Name[:end], Pattern: Prefixed}]...)
	}
	if resource.Pattern == Literal {
		entries = append(entries, s.byResource[resource]...)
	}
	return entries
}

// Within lists the narrower resources that have entries of their own, in order. For a prefix, it goes through the whole set.
func (s *Set) Within(resource Resource) (narrower []Resource) {
	if !resource.IsMany() {
		return nil
	}
	for other := range s.byResource {
		if other != resource && resource.Covers(other) {
			narrower = append(narrower, other)
		}
	}
	slices.SortFunc(narrower, CompareResources)
	return narrower
}

// On returns the entries on exactly this resource, in order. The result is not to be modified.
func (s *Set) On(resource Resource) []Entry { return s.byResource[resource] }

// Resources yields each resource that has entries, in no order.
func (s *Set) Resources() iter.Seq[Resource] { return maps.Keys(s.byResource) }

// Equal reports whether both sets were read, and hold the same entries.
func (s *Set) Equal(other *Set) bool {
	return s != nil && other != nil && (s == other || maps.EqualFunc(s.byResource, other.byResource, slices.Equal))
}

// NotIn lists, in order, the entries that the other set lacks.
func (s *Set) NotIn(other *Set) (entries []Entry) {
	if s == other {
		return nil
	}
	for resource, list := range s.byResource {
		if slices.Equal(list, other.byResource[resource]) {
			continue
		}
		for _, entry := range list {
			if !other.Has(entry) {
				entries = append(entries, entry)
			}
		}
	}
	slices.SortFunc(entries, Compare)
	return entries
}
