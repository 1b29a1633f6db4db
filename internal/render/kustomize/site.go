package kustomize

import (
	"sync"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// site is where something is written. It becomes a line only when it is asked
// for one, since a chart has to be rendered again to say.
type site struct {
	// tracer is a pointer so that the questions for one chart can be batched.
	tracer *render.Tracer
	object int
	path   source.Path
	// whole is set where one value stands for a key, or for all that is below.
	whole       bool
	approximate bool
}

func siteOf(locate func(source.Path, source.Part) source.Location) site {
	tracer := render.Tracer(func(queries []render.Query) []source.Location {
		locations := make([]source.Location, len(queries))
		for i, query := range queries {
			locations[i] = locate(query.Path, query.Part)
		}
		return locations
	})
	return site{tracer: &tracer}
}

func siteAt(span source.Span) site {
	return siteOf(func(source.Path, source.Part) source.Location { return source.Location{Span: span} })
}

// siteIn returns the root of a section that is known to parse. It is parsed
// again on demand, which is cheaper than keeping its nodes.
func siteIn(file string, section source.Section, limits source.Limits) site {
	parse := sync.OnceValue(func() source.Document {
		document, _ := section.Parse(file, limits)
		return document
	})
	return siteOf(func(path source.Path, part source.Part) source.Location {
		return source.Location{Span: parse().Locate(path, part)}
	})
}

func (s site) below(path source.Path) site {
	if !s.whole {
		s.path = s.path.Join(path)
	}
	return s
}

func (s site) key(keys ...string) site { return s.below(source.Keys(keys...)) }

func (s site) index(index int) site { return s.below(source.Path{}.Index(index)) }

func (s site) asWhole() site {
	s.whole = true
	return s
}

func (s site) roughly() site {
	s.approximate = true
	return s
}

func (s site) query(part source.Part) render.Query {
	if s.whole {
		part = source.Value
	}
	return render.Query{Object: s.object, Path: s.path, Part: part}
}

func (s site) locate(part source.Part) source.Location {
	location := (*s.tracer)([]render.Query{s.query(part)})[0]
	location.Approximate = location.Approximate || s.approximate
	return location
}

func (s site) errorf(format string, args ...any) error {
	return source.Errorf(s.locate(source.Value).Span, format, args...)
}
