// Package packedmap is a map of strings that is read in the order of its keys, and keeps most of itself compressed.
//
// New entries go into a plain map. When that is full it becomes a run: sorted, compressed in blocks, and never
// changed again. A reader merges the runs, with one block of each in memory, and a newer entry hides an older one.
// Once the newer runs are as large as the oldest, all are merged into one, which drops what was overwritten.
package packedmap

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

const (
	mostPlainBytes = 2 << 20
	entryOverhead  = 64 // about what an entry of a Go map takes beside its text
)

// Map is empty at first, and not safe for concurrent use. Its views are.
type Map struct {
	runs       []run // oldest first
	plain      map[string]string
	plainBytes int
}

// entry has an empty value if its key was deleted.
type entry struct{ key, value string }

// Set gives a key a value. An empty value deletes the key.
func (m *Map) Set(key, value string) {
	if old, found := m.plain[key]; found {
		m.plainBytes -= len(key) + len(old) + entryOverhead
		delete(m.plain, key)
	}
	if value == "" && len(m.runs) == 0 {
		return
	}
	if m.plain == nil {
		m.plain = map[string]string{}
	}
	m.plain[key] = value
	m.plainBytes += len(key) + len(value) + entryOverhead
	if m.plainBytes >= mostPlainBytes {
		m.packPlain()
	}
}

func (m *Map) packPlain() {
	m.runs = append(m.runs, pack(sliceCursor(m.sortedPlain())))
	m.plain, m.plainBytes = nil, 0
	newer := 0
	for _, r := range m.runs[1:] {
		newer += r.size
	}
	if newer >= m.runs[0].size {
		m.runs = []run{pack(m.View().cursor(""))}
	}
}

func (m *Map) sortedPlain() []entry {
	entries := make([]entry, 0, len(m.plain))
	for _, key := range slices.Sorted(maps.Keys(m.plain)) {
		entries = append(entries, entry{key, m.plain[key]})
	}
	return entries
}

// View is a map as it was at one moment. The zero View is empty.
type View struct {
	runs  []run
	plain []entry
}

// View returns the map as it is now. A nil map is empty.
func (m *Map) View() View {
	if m == nil {
		return View{}
	}
	return View{runs: slices.Clone(m.runs), plain: m.sortedPlain()}
}

// Empty reports whether the view has no key.
func (v View) Empty() bool {
	_, found := v.cursor("")()
	return !found
}

// From gives the keys that are not less than first, in order, with their values.
func (v View) From(first string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		next := v.cursor(first)
		for {
			e, found := next()
			if !found || !yield(e.key, e.value) {
				return
			}
		}
	}
}

func (v View) cursor(first string) cursor {
	var cursors []cursor
	for _, r := range v.runs {
		cursors = append(cursors, r.cursor(first))
	}
	start, _ := slices.BinarySearchFunc(v.plain, first, func(e entry, key string) int { return strings.Compare(e.key, key) })
	return withoutDeleted(merge(append(cursors, sliceCursor(v.plain[start:]))...))
}
