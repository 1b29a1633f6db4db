package helm

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/untyped"
)

// FileLayer reads a values file as Helm's -f does.
func FileLayer(env render.Env, path string) (Layer, error) {
	data, err := env.Tree.ReadFile(path)
	if err != nil {
		return Layer{}, err
	}
	return TextLayer(path, data, env.Tree.Limits)
}

// ChartFileLayer reads a values file of a chart's folder or archive. Its error
// is fs.ErrNotExist where the chart has no such file.
func ChartFileLayer(env render.Env, chart, name string) (Layer, error) {
	if env.Tree.Stat(chart) == source.Folder {
		return FileLayer(env, filepath.Join(chart, filepath.FromSlash(name)))
	}
	data, err := env.Tree.ReadFile(chart)
	if err != nil {
		return Layer{}, err
	}
	files, err := (&reader{tree: env.Tree}).archive(data)
	if err != nil {
		return Layer{}, err
	}
	for _, file := range files {
		if file.Name == filepath.ToSlash(filepath.Clean(name)) {
			values, err := parseValues(chart, file.Data, env.Tree.Limits)
			return Layer{Values: values, Locate: func(source.Path, source.Part) source.Location { return source.Location{} }}, err
		}
	}
	return Layer{}, fs.ErrNotExist
}

// TextLayer reads the text of a values file.
func TextLayer(path string, data []byte, limits source.Limits) (Layer, error) {
	values, err := parseValues(path, data, limits)
	return Layer{Values: values, Locate: locator(path, data, limits), Unread: secondDocument(path, data, limits)}, err
}

func secondDocument(path string, data []byte, limits source.Limits) source.Span {
	if text, err := source.Text(data); err != nil || len(source.Split(text)) < 2 {
		return source.Span{}
	}
	documents, _ := source.ParseYAML(path, data, limits) // Helm does not read far enough to fail
	if len(documents) < 2 {
		return source.Span{}
	}
	return documents[1].Span(documents[1].Root)
}

// unreadDocuments reports the values files of which Helm reads only a part.
func unreadDocuments(layers []Layer) (ignored []render.IgnoredValue) {
	for _, layer := range layers {
		if layer.Unread.File != "" {
			ignored = append(ignored, render.IgnoredValue{
				Location: source.Location{Span: layer.Unread},
				Message:  `Helm 3 reads only the first document of a values file, and silently drops this one; remove the "---" above it`,
			})
		}
	}
	return ignored
}

// locator finds fields in the first document of a file, which it parses only when asked.
func locator(path string, data []byte, limits source.Limits) func(source.Path, source.Part) source.Location {
	parse := sync.OnceValue(func() []source.Document {
		documents, _ := source.ParseYAML(path, data, limits) // Helm reads no further than the first
		return documents
	})
	return func(field source.Path, part source.Part) source.Location {
		if documents := parse(); len(documents) > 0 {
			return source.Location{Span: documents[0].Locate(field, part)}
		}
		return source.Location{Span: source.Span{File: path, Line: 1}, Approximate: true}
	}
}

// Layers reads Helm's value flags, in Helm's order of precedence.
func Layers(env render.Env, options render.HelmOptions) ([]Layer, error) {
	var layers []Layer
	var failures []error
	for _, path := range options.ValueFiles {
		layer, err := FileLayer(env, path)
		for _, failure := range source.Errors(err, source.Span{File: path}) {
			failures = append(failures, failure)
		}
		layers = append(layers, layer)
	}
	if len(failures) > 0 {
		return layers, errors.Join(failures...)
	}
	return WithFlags(env, layers, options)
}

// WithFlags adds one last layer for the --set flags among options, if there are any.
func WithFlags(env render.Env, layers []Layer, options render.HelmOptions) ([]Layer, error) {
	if len(slices.Concat(options.SetJSON, options.Set, options.SetString, options.SetFile)) == 0 {
		return layers, nil
	}
	merged := map[string]any{}
	for _, layer := range layers {
		merged = untyped.Merge(merged, layer.Values)
	}
	// The flags edit what the files gave, down to one item of a list, so they
	// are applied twice: once for the result, and once to see what they touch.
	merged, touched := copyMap(merged), map[string]any{}
	for _, into := range []map[string]any{merged, touched} {
		if err := applyFlags(env, options, into); err != nil {
			return nil, err
		}
	}
	files := slices.Clone(layers)
	for i := range layers {
		layers[i].Values = surviving(layers[i].Values, merged)
	}
	return append(layers, Layer{Values: surviving(merged, touched), Locate: untouchedLocator(files, touched)}), nil
}

func applyFlags(env render.Env, options render.HelmOptions, into map[string]any) error {
	var unreadable error
	parseFile := func(flag string, into map[string]any) error {
		return strvals.ParseIntoFile(flag, into, func(name []rune) (any, error) {
			path := string(name)
			if !filepath.IsAbs(path) {
				path = filepath.Join(env.WorkingFolder, path)
			}
			var data []byte
			data, unreadable = env.Tree.ReadFile(path)
			return string(data), unreadable
		})
	}
	for _, kind := range []struct {
		name  string
		flags []string
		parse func(string, map[string]any) error
	}{
		{"--set-json", options.SetJSON, strvals.ParseJSON},
		{"--set", options.Set, strvals.ParseInto},
		{"--set-string", options.SetString, strvals.ParseIntoString},
		{"--set-file", options.SetFile, parseFile},
	} {
		for i, flag := range kind.flags {
			if err := kind.parse(flag, into); unreadable != nil {
				return fmt.Errorf("%s: %w", kind.name, unreadable)
			} else if err != nil { // Helm's own message quotes the value
				return fmt.Errorf("%s number %d is not of the form key=value,key=value, or its key does not fit the values beneath it", kind.name, i+1)
			}
		}
	}
	return nil
}

// surviving returns the part of values whose keys are also in shape.
func surviving(values, shape map[string]any) map[string]any {
	kept := map[string]any{}
	for key, value := range values {
		counterpart, present := shape[key]
		inner, isMap := value.(map[string]any)
		if innerShape, alsoMap := counterpart.(map[string]any); isMap && alsoMap {
			kept[key] = surviving(inner, innerShape)
		} else if present {
			kept[key] = value
		}
	}
	return kept
}

// untouchedLocator locates what the flags left alone in a list that they edited.
func untouchedLocator(files []Layer, touched map[string]any) func(source.Path, source.Part) source.Location {
	return func(path source.Path, part source.Part) source.Location {
		if value := untyped.At(touched, path); value == nil {
			for _, file := range slices.Backward(files) {
				if _, present := untyped.Lookup(file.Values, path); present {
					return file.Locate(path, part)
				}
			}
		}
		return source.Location{}
	}
}
