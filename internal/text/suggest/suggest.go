// Package suggest finds the name that a mistyped one probably meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const longestName = 256

// Nearest returns the closest of the names, if one is close enough to be a slip of the hand.
// Case and the separators '.', '_' and '-' do not count as differences.
func Nearest(typed string, names []string) (string, bool) {
	if typed == "" || len(typed) > longestName {
		return "", false
	}
	want := fold(typed)
	best, bestDistance := "", max(2, len(want)/4)+1
	for _, name := range names {
		have := fold(name)
		distance := levenshtein.ComputeDistance(want, have)
		if distance >= min(len(want), len(have)) {
			continue
		}
		if len(want) >= 4 && strings.HasPrefix(have, want) {
			distance = min(distance, 2)
		}
		if distance < bestDistance || distance == bestDistance && best != "" && name < best {
			best, bestDistance = name, distance
		}
	}
	return best, best != ""
}

// Hint is the end of a message about an unknown name: the nearest name, or else all of them.
func Hint(typed string, names []string) string {
	if nearest, ok := Nearest(typed, names); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(names) == 0 {
		return "leave it out"
	}
	return "use one of: " + strings.Join(names, ", ")
}

var separators = strings.NewReplacer(".", "", "_", "", "-", "")

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }
