package gitops

import (
	"slices"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// concat makes one rendering of several.
func concat(parts ...render.Rendering) (whole render.Rendering) {
	for _, part := range parts {
		whole.Append(part.Output)
	}
	whole.Trace = func(queries []render.Query) []source.Location {
		locations := make([]source.Location, len(queries))
		first := 0
		for _, part := range parts {
			var own []render.Query
			var positions []int
			for i, query := range queries {
				if query.Object -= first; query.Object >= 0 && query.Object < len(part.Objects) {
					own, positions = append(own, query), append(positions, i)
				}
			}
			if first += len(part.Objects); len(own) > 0 {
				for i, location := range part.Trace(own) {
					locations[positions[i]] = location
				}
			}
		}
		return locations
	}
	return whole
}

// split moves the objects that are picked into a rendering of their own.
func split(whole render.Rendering, pick func(index int, object *manifest.Object) bool) (rest, picked render.Rendering) {
	var restAt, pickedAt []int
	rest.Output, rest.Objects = whole.Output, nil
	for index, object := range whole.Objects {
		if pick(index, object) {
			picked.Objects, pickedAt = append(picked.Objects, object), append(pickedAt, index)
		} else {
			rest.Objects, restAt = append(rest.Objects, object), append(restAt, index)
		}
	}
	rest.Trace, picked.Trace = renumbered(whole.Trace, restAt), renumbered(whole.Trace, pickedAt)
	return rest, picked
}

func renumbered(trace render.Tracer, indexes []int) render.Tracer {
	return func(queries []render.Query) []source.Location {
		queries = slices.Clone(queries)
		for i := range queries {
			queries[i].Object = indexes[queries[i].Object]
		}
		return trace(queries)
	}
}

// withoutTests leaves out the hooks that only helm test runs.
func withoutTests(whole render.Rendering) render.Rendering {
	rest, _ := split(whole, func(_ int, object *manifest.Object) bool {
		hooks := object.Hooks()
		return len(hooks) > 0 && !slices.ContainsFunc(hooks, func(hook string) bool { return hook != "test" && hook != "test-success" })
	})
	return rest
}
