package acl

import (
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
	for _, entry := range entries {
		s.byResource[entry.Resource] = append(s.byResource[entry.Resource], entry)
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
