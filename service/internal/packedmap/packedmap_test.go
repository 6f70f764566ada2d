package packedmap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestViewsAgreeWithPlainMaps(t *testing.T) {
	keys := rapid.StringMatching(`[a-d]{0,2}`)
	values := rapid.SampledFrom([]string{"", "1", "2", strings.Repeat("3", blockBytes)})
	fill := func(t *rapid.T) (*Map, map[string]string) {
		m, want := new(Map), map[string]string{}
		for range rapid.IntRange(0, 40).Draw(t, "writes") {
			key, value := keys.Draw(t, "key"), values.Draw(t, "value")
			m.Set(key, value)
			want[key] = value
			if rapid.IntRange(0, 4).Draw(t, "pack") == 0 {
				m.packPlain()
			}
		}
		maps.DeleteFunc(want, func(_, value string) bool { return value == "" })
		return m, want
	}
	rapid.Check(t, func(t *rapid.T) {
		m, want := fill(t)
		view := m.View()
		m.Set("later", "1")
		m.packPlain()
		if view.Empty() != (len(want) == 0) {
			t.Fatalf("Empty is %v with %d keys", view.Empty(), len(want))
		}
		first := keys.Draw(t, "first")
		maps.DeleteFunc(want, func(key, _ string) bool { return key < first })
		var got []string
		for key, value := range view.From(first) {
			got = append(got, key)
			if value != want[key] {
				t.Fatalf("%q is %.5q, want %.5q", key, value, want[key])
			}
		}
		if sorted := slices.Sorted(maps.Keys(want)); !slices.Equal(got, sorted) {
			t.Fatalf("got the keys %q, want %q", got, sorted)
		}
	})
}

func TestOverwrittenEntriesAreDropped(t *testing.T) {
	const keys, valueBytes = 3000, 1000
	var m Map
	for i := range 10 * keys {
		m.Set(fmt.Sprint(i%keys), strings.Repeat("v", valueBytes))
	}
	held := 0
	for _, r := range m.runs {
		held += r.size
	}
	if held == 0 || held > 3*keys*valueBytes {
		t.Errorf("the runs hold %d bytes for %d", held, keys*valueBytes)
	}
}
