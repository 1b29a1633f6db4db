package helm

import (
	"errors"
	"iter"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

const (
	metadataFile     = render.ChartFile
	requirementsFile = "requirements.yaml"
	valuesFile       = "values.yaml"
	schemaFile       = "values.schema.json"
)

// chartSource is a chart as it was read, with where it came from.
type chartSource struct {
	// model lacks its values and subcharts, which every render adds afresh.
	model    *chart.Chart
	defaults *valueSet
	schema   func() (*jsonschema.Schema, error)

	// path is its folder, or the outermost archive that holds it.
	path string
	// editable is set for a folder of the user's.
	editable bool
	packed   bool
	// linked is set for a dependency that was found outside its parent's charts folder.
	linked bool

	parent    *chartSource
	subcharts []*chartSource
	// absence is set for a stand-in for a dependency that could not be loaded.
	absence func() render.Problem
}

func (c *chartSource) isLibrary() bool { return c.model.Metadata.Type == "library" }

func (c *chartSource) importsValues() bool {
	return slices.ContainsFunc(c.model.Metadata.Dependencies, func(entry *chart.Dependency) bool { return len(entry.ImportValues) > 0 })
}

// all yields the chart, and then those below it.
func (c *chartSource) all() iter.Seq[*chartSource] {
	return func(yield func(*chartSource) bool) {
		for queue := []*chartSource{c}; len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].subcharts...)
		}
	}
}

// file returns the path of one of the chart's files, or of the archive that holds it.
func (c *chartSource) file(name string) string {
	if c.packed {
		return c.path
	}
	return filepath.Join(c.path, filepath.FromSlash(name))
}

// chartLoader reads one chart with its dependencies.
type chartLoader struct {
	*installation
	reader
}

func (in *installation) loadRoot() (*chartSource, error) {
	l := chartLoader{installation: in, reader: reader{tree: in.env.Tree}}
	return l.open(in.release.Chart, nil)
}

// open loads a folder or archive, and finds the dependencies that it lacks.
func (l *chartLoader) open(at string, parent *chartSource) (*chartSource, error) {
	c := &chartSource{path: at, parent: parent, linked: parent != nil, packed: l.tree.Stat(at) != source.Folder}
	c.editable = !c.packed && (l.env.Remotes.Store == "" || !source.Within(l.env.Remotes.Store, at))
	files, err := l.read(c)
	if err != nil {
		return nil, source.Errorf(l.home(c).Span, "%v", err)
	}
	if err := l.build(c, files); err != nil {
		return nil, err
	}
	l.addDependencies(c)
	return c, nil
}

func (l *chartLoader) read(c *chartSource) ([]*loader.BufferedFile, error) {
	if !c.packed {
		return l.folder(c.path)
	}
	data, err := l.tree.ReadFile(c.path)
	if err != nil {
		return nil, err
	}
	return l.archive(data)
}

// build fills in c from its files. Helm's loader gets all but the values and
// the subcharts, whose origin it would lose.
func (l *chartLoader) build(c *chartSource, files []*loader.BufferedFile) (err error) {
	var own []*loader.BufferedFile
	var values []byte
	subcharts := map[string][]*loader.BufferedFile{}
	for _, file := range files {
		inCharts, isSubchart := strings.CutPrefix(file.Name, "charts/")
		switch {
		case file.Name == valuesFile:
			values = file.Data
		case isSubchart && path.Ext(file.Name) != ".prov":
			name, inner, _ := strings.Cut(inCharts, "/")
			subcharts[name] = append(subcharts[name], &loader.BufferedFile{Name: inner, Data: file.Data})
		default:
			own = append(own, file)
		}
	}
	if c.parent == nil && l.release.NoDefaults {
		values = nil
	}
	if c.model, err = loader.LoadFiles(own); err != nil {
		return l.metadataFailure(c, err)
	}
	if c.schema = schemaOf(c.model.Schema); c.model.Schema != nil && c.parent == nil {
		go c.schema() //nolint:errcheck // this only starts it early; checkSchemas takes the result
	}
	c.defaults = &valueSet{chart: c}
	if c.defaults.Layer, err = TextLayer(c.file(valuesFile), values, l.tree.Limits); err != nil {
		failure := source.Errors(err, source.Span{})[0]
		return l.failureIn(c, valuesFile, failure.Span, failure.Message)
	}
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		if name[0] == '_' || name[0] == '.' {
			continue
		}
		if err := l.buildSubchart(c, name, subcharts[name]); err != nil {
			return err
		}
	}
	return nil
}

func (l *chartLoader) buildSubchart(parent *chartSource, name string, files []*loader.BufferedFile) (err error) {
	c := &chartSource{path: parent.file("charts/" + name), parent: parent, editable: parent.editable, packed: parent.packed}
	if files[0].Name == "" {
		if path.Ext(name) != ".tgz" {
			return source.Errorf(l.home(parent).Span, "charts/%s is not a chart, and Helm refuses anything else there", name)
		}
		c.editable, c.packed = false, true
		if files, err = l.archive(files[0].Data); err != nil {
			return source.Errorf(l.home(c).Span, "charts/%s: %v", name, err)
		}
	}
	parent.subcharts = append(parent.subcharts, c)
	return l.build(c, files)
}

var syntaxPreamble = regexp.MustCompile(`^error converting YAML to JSON: yaml: (line \d+: )?`)

// metadataFailure places what Helm's loader says of Chart.yaml and its like.
func (l *chartLoader) metadataFailure(c *chartSource, err error) error {
	message := err.Error()
	if rest, unparsed := strings.CutPrefix(message, "cannot load "); unparsed {
		name, cause, _ := strings.Cut(rest, ": ")
		return l.failureIn(c, name, source.Span{Line: lineNamedIn(err)}, syntaxPreamble.ReplaceAllString(cause, "not valid YAML: "))
	}
	invalid, ok := errors.AsType[chart.ValidationError](err)
	if !ok {
		return source.Errorf(l.home(c.parent).Span, "%s: %s", l.tree.Display(c.path), message)
	}
	key := "dependencies"
	if field, named := strings.CutPrefix(string(invalid), "chart.metadata."); named {
		key, _, _ = strings.Cut(field, " ")
	}
	return source.Errorf(l.inMetadata(c, source.Keys(key)), "Helm refuses this chart: %s", string(invalid))
}
