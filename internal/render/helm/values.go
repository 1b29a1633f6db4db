package helm

import (
	"iter"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/source"
)

// Values are trees of maps, lists and scalars, as Helm holds them. Parsed ones
// are shared between renders, so nothing here changes its argument.

// valueSet is a chart's defaults, or one of the user's layers.
type valueSet struct {
	Layer
	// chart is nil for a layer of the user's.
	chart *chartSource
}

func copyMap(values map[string]any) map[string]any {
	copied := make(map[string]any, len(values))
	for key, value := range values {
		copied[key] = copyValue(value)
	}
	return copied
}

func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return copyMap(value)
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = copyValue(item)
		}
		return copied
	}
	return value
}

// with returns values with replacement at path, making maps on the way.
func with(values map[string]any, path source.Path, replacement any) map[string]any {
	changed, _ := replaced(values, path, replacement).(map[string]any)
	return changed
}

func replaced(value any, path source.Path, replacement any) any {
	if len(path) == 0 {
		return replacement
	}
	step := path[0]
	if list, _ := value.([]any); step.IsIndex {
		changed := make([]any, max(len(list), step.Index+1))
		copy(changed, list)
		changed[step.Index] = replaced(changed[step.Index], path[1:], replacement)
		return changed
	}
	table, _ := value.(map[string]any)
	changed := make(map[string]any, len(table)+1)
	maps.Copy(changed, table)
	changed[step.Key] = replaced(table[step.Key], path[1:], replacement)
	return changed
}

// children yields the entries of a map in key order, or the items of a list.
func children(value any) iter.Seq2[source.Step, any] {
	return func(yield func(source.Step, any) bool) {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				if !yield(source.Step{Key: key}, value[key]) {
					return
				}
			}
		case []any:
			for i, item := range value {
				if !yield(source.Step{Index: i, IsIndex: true}, item) {
					return
				}
			}
		}
	}
}

// walk visits everything below value in order, and goes deeper where visit
// returns true. The path is the visitor's to keep.
func walk(value any, at source.Path, visit func(source.Path, any) bool) {
	for step, child := range children(value) {
		if path := at.Join(source.Path{step}); visit(path, child) {
			walk(child, path, visit)
		}
	}
}

// size is the number of entries in a map or list, and 0 for a scalar.
func size(value any) int {
	table, _ := value.(map[string]any)
	list, _ := value.([]any)
	return len(table) + len(list)
}

// isBlank reports whether a value sets nothing.
func isBlank(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return size(value) == 0
	}
	return value == nil || value == ""
}

// lastKey is the last map key on a path.
func lastKey(path source.Path) string {
	for _, step := range slices.Backward(path) {
		if !step.IsIndex {
			return step.Key
		}
	}
	return ""
}
