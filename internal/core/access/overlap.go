package access

import (
	"path"
	"strings"
)

// SharedName returns a name that two globs both match, if there is one. Both must have been parsed before.
func SharedName(a, b string) (name string, found bool) {
	if x, y := prefixOf(a), prefixOf(b); !strings.HasPrefix(x, y) && !strings.HasPrefix(y, x) {
		return "", false
	}
	if x, y := suffixOf(a), suffixOf(b); !strings.HasSuffix(x, y) && !strings.HasSuffix(y, x) {
		return "", false
	}
	search := overlapSearch{a: partsOf(a), b: partsOf(b), tried: map[[2]int]bool{}}
	name, found = search.from(0, 0)
	if found && name == "" { // both are only '*'
		name = "x"
	}
	return name, found
}

// Overlaps reports whether some name matches both sets.
func (p Patterns) Overlaps(other Patterns) bool {
	for _, a := range p.Globs() {
		for _, b := range other.Globs() {
			if _, found := SharedName(a, b); found {
				return true
			}
		}
	}
	return false
}

func suffixOf(glob string) string { return glob[strings.LastIndexAny(glob, "*?]")+1:] }

// partsOf splits a glob into its wildcards, sets and characters.
func partsOf(glob string) (parts []string) {
	for part := namePart(glob); part != "" && glob != ""; part = namePart(glob) {
		parts = append(parts, part)
		glob = glob[len(part):]
	}
	return parts
}

// overlapSearch walks two globs side by side. Each pair of places is tried once.
type overlapSearch struct {
	a, b  []string
	tried map[[2]int]bool
}

// from returns text that matches what is left of both globs.
func (s overlapSearch) from(i, j int) (string, bool) {
	if s.tried[[2]int{i, j}] {
		return "", false
	}
	s.tried[[2]int{i, j}] = true
	x, y := partAt(s.a, i), partAt(s.b, j)
	if x == "" && y == "" {
		return "", true
	}
	// A '*' can match nothing.
	if x == "*" {
		if rest, found := s.from(i+1, j); found {
			return rest, true
		}
	}
	if y == "*" {
		if rest, found := s.from(i, j+1); found {
			return rest, true
		}
	}
	shared := sharedCharacter(x, y)
	if shared == "" {
		return "", false
	}
	// Both take that character, and a '*' stays for more.
	if x != "*" {
		i++
	}
	if y != "*" {
		j++
	}
	rest, found := s.from(i, j)
	return shared + rest, found
}

func partAt(parts []string, i int) string {
	if i == len(parts) {
		return ""
	}
	return parts[i]
}

// nameCharacters holds all that a set can list.
const nameCharacters = "xabcdefghijklmnopqrstuvwyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ._-"

// sharedCharacter returns one that both parts match, or "".
func sharedCharacter(x, y string) string {
	candidates := nameCharacters
	for _, part := range []string{x, y} {
		if !strings.ContainsAny(part, "*?[") {
			candidates = part // also where a glob has ended, which leaves none
		}
	}
	takesX, takesY := takes(x), takes(y)
	for _, r := range candidates {
		if takesX(string(r)) && takesY(string(r)) {
			return string(r)
		}
	}
	return ""
}

func takes(part string) func(character string) bool {
	if strings.HasPrefix(part, "[") {
		set := translatePart(part) // path.Match writes sets as regular expressions do, and compiles nothing
		return func(character string) bool {
			matches, _ := path.Match(set, character)
			return matches
		}
	}
	return func(character string) bool { return part == "*" || part == "?" || part == character }
}
