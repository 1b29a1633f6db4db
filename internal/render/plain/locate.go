package plain

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// Locate answers queries about objects that were decoded straight from their
// files. It parses each document once, and keeps none.
func Locate(texts *source.Texts, objects []*manifest.Object, queries []render.Query) []source.Location {
	byDocument := map[source.Span][]int{}
	for i, query := range queries {
		origin := objects[query.Object].Origin
		start := source.Span{File: origin.File, Line: origin.Line}
		byDocument[start] = append(byDocument[start], i)
	}
	locations := make([]source.Location, len(queries))
	parallel.Each(0, slices.Collect(maps.Keys(byDocument)), func(start source.Span) {
		document, err := texts.DocumentAt(start.File, start.Line)
		for _, i := range byDocument[start] {
			locations[i] = source.Location{Span: start, Approximate: true}
			if query := queries[i]; err == nil && document.Root != nil {
				locations[i] = source.Location{Span: document.Locate(objects[query.Object].Origin.Within.Join(query.Path), query.Part)}
			}
		}
	})
	return locations
}
