// Package words spells counts and lists for messages.
package words

import (
	"fmt"
	"strings"
)

// Count returns "1 node" or "3 nodes".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// List returns "a, b and c", or past limit items, "a, b and 7 more".
func List(items []string, limit int) string {
	if len(items) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
