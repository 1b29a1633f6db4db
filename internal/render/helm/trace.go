package helm

import (
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

func (in *installation) trace(objects []renderedObject, queries []render.Query) []source.Location {
	templates := in.actual.templates()
	locations := make([]source.Location, len(queries))
	for i, query := range queries {
		origin := templates[objects[query.Object].template]
		locations[i] = source.Location{Span: in.failureIn(origin.owner.chartSource, origin.file.Name, source.Span{Line: 1}, "").Span, Approximate: true}
	}
	return locations
}

func (in *installation) writerOfLine(name string, _ int) frame {
	return frame{in.actual.templates()[name], 1}
}

func (in *installation) ignoredValues(rendered, []*manifest.Object) []render.IgnoredValue { return nil }
