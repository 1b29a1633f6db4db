// Package suggest finds the word that a user probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word closest to word, if one is close enough to
// be a slip: wrong case, a typo, or two neighbouring letters swapped. Of
// equally close words the first wins.
func Nearest(word string, known []string) (string, bool) {
	best, bestDistance := "", min(len(word)/3, 4)+1
	for _, candidate := range known {
		if candidate == word || max(len(word)-len(candidate), len(candidate)-len(word)) >= bestDistance {
			continue
		}
		if d := distance(strings.ToLower(word), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best, best != ""
}

// OneOf returns the end of a message about an unknown word: the nearest known
// word as a question, or else the whole list.
func OneOf(word string, known []string) string {
	if nearest, ok := Nearest(word, known); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "expected one of " + strings.Join(known, ", ")
}

func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))) {
		return 1 // a swap is one slip, not two
	}
	return d
}
