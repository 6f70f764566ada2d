package acl

import "slices"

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
