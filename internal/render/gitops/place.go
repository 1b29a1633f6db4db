package gitops

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// place says where the fields below some point of an object are written.
type place func(source.Path, source.Part) source.Location

func (p place) at(prefix source.Path) place {
	return func(path source.Path, part source.Part) source.Location { return p(prefix.Join(path), part) }
}

func (p place) key(keys ...string) place { return p.at(source.Keys(keys...)) }

// line is the place itself.
func (p place) line() source.Location { return p(nil, source.Value) }

// roughly gives the place itself for every field below it.
func (p place) roughly() place {
	return func(source.Path, source.Part) source.Location {
		return source.Location{Span: p.line().Span, Approximate: true}
	}
}

// placeOf traces through the target that rendered an object.
func (j *job) placeOf(declared render.Declaration) place {
	type question struct {
		path string
		part source.Part
	}
	answers := map[question]source.Location{}
	return func(path source.Path, part source.Part) source.Location {
		location, answered := answers[question{path.String(), part}]
		if !answered {
			key := digestOf(declared.Parent)
			if j.parents[key] == nil {
				j.parents[key] = j.renderParent(*declared.Parent).Trace
			}
			location = j.parents[key]([]render.Query{{Object: declared.Object, Path: path, Part: part}})[0]
			answers[question{path.String(), part}] = location
		}
		location.Related = slices.Clone(location.Related)
		return location
	}
}

// lineOf returns a line of the declaration for a problem. Hundreds of releases
// may lack their charts, so it looks in the file before it asks the parent.
func (j *job) lineOf(inSpec source.Path) source.Span {
	path := source.Keys("spec").Join(inSpec)
	if len(inSpec) == 0 {
		path = source.Keys("metadata", "name")
	}
	var spans []source.Span
	sections, _ := j.texts.Sections(j.target.Path)
	for _, section := range sections {
		if !strings.Contains(string(section.Text), j.release.Name) {
			continue
		}
		document, _ := section.Parse(j.target.Path, j.env.Tree.Limits)
		if document.Root != nil && source.TextAt(document.Root, "kind") == j.release.Kind && source.TextAt(document.Root, "metadata", "name") == j.release.Name {
			spans = append(spans, document.Locate(path, source.Value))
		}
	}
	if len(spans) == 1 && !j.inStore(j.target.Path) {
		return spans[0]
	}
	return j.placeOf(j.release.Declaration)(path, source.Value).Span
}

// writtenPath spells a field of our spec types as it is written in the object.
func writtenPath(goField string) (path source.Path) {
	for _, name := range strings.Split(goField, ".")[1:] {
		if name != "" && name != "argoTools" && name != "reference" { // those are embedded types
			path = path.Key(strings.ToLower(name[:1]) + name[1:])
		}
	}
	return path
}

func (j *job) inStore(file string) bool {
	return j.env.Remotes.Store != "" && source.Within(j.env.Remotes.Store, file)
}

// keepOutOfStore moves what points into a download to the release's own line,
// the nearest that the user can edit.
func (j *job) keepOutOfStore(rendering render.Rendering) render.Rendering {
	for i, problem := range rendering.Problems {
		if j.inStore(problem.Span.File) {
			rendering.Problems[i].Span = j.lineOf(nil)
			rendering.Problems[i].Message = j.target.Name + ": " + filepath.Base(problem.Span.File) + ": " + problem.Message
		}
	}
	rendering.Skipped = slices.DeleteFunc(rendering.Skipped, func(skip render.Skip) bool { return j.inStore(skip.File) })
	rendering.Ignored = slices.DeleteFunc(rendering.Ignored, func(value render.IgnoredValue) bool { return j.inStore(value.Location.File) })
	trace := rendering.Trace
	rendering.Trace = func(queries []render.Query) []source.Location {
		locations := trace(queries)
		for i := range locations {
			location := &locations[i]
			location.Related = slices.DeleteFunc(location.Related, func(note source.Note) bool { return j.inStore(note.File) })
			if location.File == "" || j.inStore(location.File) {
				location.Span, location.Approximate = j.lineOf(nil), true
			}
		}
		return locations
	}
	return rendering
}

// inText is the place of YAML that is kept as text at p: in a string, or in a
// file that a ConfigMap was generated from.
func (j *job) inText(p place) place {
	embedded := sync.OnceValue(func() place { return j.embeddedAt(p.line()) })
	return func(path source.Path, part source.Part) source.Location { return embedded()(path, part) }
}

// embeddedAt reads the file rather than the value, in which variables may have been filled.
func (j *job) embeddedAt(outer source.Location) place {
	unplaced := place(func(source.Path, source.Part) source.Location { return outer }).roughly()
	file, err := j.texts.DocumentAt(outer.File, outer.Line)
	if err != nil || file.Root == nil {
		return unplaced
	}
	if source.TextAt(file.Root, "kind") == "" && !slices.Contains(render.KustomizationFiles, filepath.Base(outer.File)) && outer.Line <= file.Root.Line {
		return placeIn(file) // the whole file is the text
	}
	text, _ := file.StringAt(outer.Span)
	documents, _ := source.ParseYAML("", []byte(text), j.env.Tree.Limits)
	if len(documents) == 0 || source.Fields(documents[0].Root) == nil {
		return unplaced
	}
	inline := j.texts.Inline(text, func() source.Location { return outer })
	return func(path source.Path, part source.Part) source.Location {
		return inline.Locate(documents[0].Locate(path, part))
	}
}

func placeIn(document source.Document) place {
	return func(path source.Path, part source.Part) source.Location {
		return source.Location{Span: document.Locate(path, part)}
	}
}
