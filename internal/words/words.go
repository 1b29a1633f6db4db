// Package words spells counts and lists for messages.
package words

import (
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// Count returns "1 node", "3 nodes" or "any number of nodes".
func Count[N ~int | ~int64](n N, noun string) string {
	switch n {
	case 1:
		return "1 " + noun
	case saturating.Unbounded:
		return "any number of " + noun + "s"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Within is List with as many items as fit in so many bytes, and at least one.
func Within(items []string, limit, width int) string {
	for limit > 1 && len(List(items, limit)) > width {
		limit--
	}
	return List(items, limit)
}

// List returns "a, b and c", or past limit items, "a, b and 7 more".
func List(items []string, limit int) string {
	return ListOf(items, func(item string) string { return item }, limit)
}

// ListOf is List for items that have names. It asks only for those that it shows, since many messages may each list thousands.
func ListOf[T any](items []T, nameOf func(T) string, limit int) string {
	names := lists.Map(items[:min(len(items), limit)], nameOf)
	if len(items) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(items)-limit)
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
