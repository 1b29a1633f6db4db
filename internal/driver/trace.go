package driver

import (
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/plain"
	"github.com/schedlint/schedlint/internal/source"
)

// Question is a site in one group.
type Question struct {
	Group *Group
	Site  analysis.Site
}

// Trace returns where each site is written, with absolute paths. It asks each
// target once, and no target that nothing is asked of.
func (d *Driver) Trace(questions []Question) []source.Location {
	locations := make([]source.Location, len(questions))
	var inquiries []*inquiry
	var inFiles []render.Query
	objects := make([]*manifest.Object, len(questions))
	byUnit := map[*Unit]*inquiry{}
	for i, question := range questions {
		site := question.Site
		owner, rendered := question.Group.owners[site.Object]
		switch {
		case site.Object == nil:
			locations[i] = site.Location
		case !rendered || owner.unit.Target.Kind == render.Manifests:
			objects[i], inFiles = site.Object, append(inFiles, render.Query{Object: i, Path: site.Path, Part: site.Part})
		default:
			if byUnit[owner.unit] == nil {
				byUnit[owner.unit] = &inquiry{unit: owner.unit, position: map[queryKey]int{}}
				inquiries = append(inquiries, byUnit[owner.unit])
			}
			byUnit[owner.unit].ask(render.Query{Object: owner.index, Path: site.Path, Part: site.Part}, &locations[i])
		}
	}
	for i, location := range plain.Locate(d.texts, objects, inFiles) {
		locations[inFiles[i].Object] = location
	}
	parallel.Each(d.options.Jobs, inquiries, d.settle)
	return locations
}

// inquiry is the distinct queries to one target, and who waits for each.
type inquiry struct {
	unit     *Unit
	queries  []render.Query
	waiting  [][]*source.Location
	position map[queryKey]int
}

type queryKey struct {
	object int
	path   string
	part   source.Part
}

func (q *inquiry) ask(query render.Query, answer *source.Location) {
	key := queryKey{query.Object, query.Path.String(), query.Part}
	position, asked := q.position[key]
	if !asked {
		position = len(q.queries)
		q.position[key] = position
		q.queries, q.waiting = append(q.queries, query), append(q.waiting, nil)
	}
	q.waiting[position] = append(q.waiting[position], answer)
}

// settle falls back on the target's main file if tracing fails: the finding
// is true all the same.
func (d *Driver) settle(q *inquiry) {
	answer, err := d.dispatch(q.unit.Target, q.queries)
	fallback := source.Location{Span: d.entryPoint(q.unit.Target), Approximate: true}
	for i, waiting := range q.waiting {
		location := fallback
		if err == nil && i < len(answer.Locations) && answer.Locations[i].File != "" {
			location = answer.Locations[i]
		}
		for _, each := range waiting {
			*each = location
		}
	}
}
