package result

import (
	"slices"

	"github.com/schedlint/schedlint/internal/source"
)

// StableField is Field without its list indexes, which shift when an item is
// added earlier in the list.
func (f *Finding) StableField() string {
	path, err := source.ParsePath(f.Field)
	if err != nil {
		return f.Field
	}
	return slices.DeleteFunc(path, func(step source.Step) bool { return step.IsIndex }).String()
}

// MarkedText is the part of the excerpt that the span covers.
func (f *Finding) MarkedText() string {
	line := []rune(f.Excerpt)
	start, end := f.Marked(line)
	return string(line[start:end])
}

// Marked returns the span's bounds in line, which is the excerpt. With no
// column, that is the whole line less its indentation.
func (f *Finding) Marked(line []rune) (start, end int) {
	if f.Column < 1 {
		for start < len(line) && (line[start] == ' ' || line[start] == '\t') {
			start++
		}
		return start, len(line)
	}
	start = min(f.Column-1, len(line))
	return start, min(max(f.EndColumn-1, start+1), len(line))
}
