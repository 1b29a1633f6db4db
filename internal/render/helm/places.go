package helm

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/untyped"
)

// home returns the nearest editable line that stands for a whole chart: its
// own Chart.yaml, its entry among a parent's dependencies, or the release.
func (in *installation) home(c *chartSource) source.Location {
	switch {
	case c != nil && c.editable:
		return source.Location{Span: source.Span{File: c.file(metadataFile), Line: 1}}
	case c != nil && c.parent != nil:
		index := slices.IndexFunc(c.parent.model.Metadata.Dependencies, func(entry *chart.Dependency) bool {
			return c.model != nil && entry.Name == c.model.Name()
		})
		if index < 0 {
			return in.home(c.parent)
		}
		return source.Location{Span: in.dependencyEntry(c.parent, index)}
	case in.release.Declared != nil:
		return in.release.Declared()
	}
	return source.Location{Span: source.Span{File: in.release.Chart}}
}

// dependencyEntry returns the line that names one of a chart's dependencies.
func (in *installation) dependencyEntry(c *chartSource, index int) source.Span {
	entry := source.Keys("dependencies").Index(index).Key("name")
	if slices.ContainsFunc(c.model.Raw, func(file *chart.File) bool { return file.Name == requirementsFile }) {
		return in.inChartFile(c, requirementsFile, entry)
	}
	return in.inMetadata(c, entry)
}

func (in *installation) inMetadata(c *chartSource, field source.Path) source.Span {
	return in.inChartFile(c, metadataFile, field)
}

// inChartFile returns a field of one of a chart's YAML or JSON files, else the chart's home.
func (in *installation) inChartFile(c *chartSource, name string, field source.Path) source.Span {
	if c.editable {
		if documents, _ := in.env.Tree.ReadYAML(c.file(name)); len(documents) > 0 {
			return documents[0].Locate(field, source.Value)
		}
	}
	return in.home(c).Span
}

// describe names a line of a chart's file inside a message.
func (in *installation) describe(c *chartSource, name string, line int) string {
	if c.editable {
		return fmt.Sprintf("%s:%d", in.env.Tree.Display(c.file(name)), line)
	}
	return fmt.Sprintf("%s:%d of the chart %s", name, line, cmp.Or(c.model.Name(), filepath.Base(c.path)))
}

// failureIn returns an error at a span of a chart's file. Where that cannot be
// edited the error is at the chart's home, and its message names the true line.
func (in *installation) failureIn(c *chartSource, name string, span source.Span, message string) *source.Error {
	if !c.editable {
		return source.Errorf(in.home(c).Span, "%s: %s", in.describe(c, name, span.Line), message)
	}
	span.File = c.file(name)
	return source.Errorf(span, "%s", message)
}

// locateValue returns where a path is written in a set of values, or would be.
// It reports false where that is not a file that the user can edit.
func locateValue(set *valueSet, path source.Path, part source.Part) (source.Location, bool) {
	if set.Locate == nil || set.chart != nil && !set.chart.editable {
		return source.Location{}, false
	}
	location := set.Locate(path, part)
	return location, location.File != ""
}

// placeOf returns the editable line that sets a path of the final values, and
// whether that is so. Else it is the place that comes nearest to setting it.
func (in *installation) placeOf(path source.Path, part source.Part) (place source.Location, whole bool) {
	best, overridden := -1, false
	for set, within := range in.setsFor(path) {
		_, steps := untyped.Descend(set.Values, within)
		matched := steps + len(path) - len(within)
		if matched <= best || len(set.Values) == 0 {
			continue
		}
		location, editable := locateValue(set, within, part)
		if editable && (matched > 0 || set.chart == nil || set.chart == in.root) {
			best, place, whole = matched, location, matched == len(path) && !overridden
		}
		overridden = overridden || matched == len(path)
	}
	if owner := in.actual.owner(path); best < 0 || best == 0 && owner.parent != nil {
		return in.home(owner.chartSource), false
	}
	return place, whole
}

// setsFor yields the sets of values that can set a path of the final values,
// from the one that wins downwards, each with the path as it spells it.
func (in *installation) setsFor(path source.Path) iter.Seq2[*valueSet, source.Path] {
	return func(yield func(*valueSet, source.Path) bool) {
		for _, layer := range slices.Backward(in.layers) {
			if !yield(layer, path) {
				return
			}
		}
		for _, instance := range in.actual.charts {
			if path.HasPrefix(instance.scope) && !yield(instance.defaults, path[len(instance.scope):]) {
				return
			}
		}
	}
}
