// Package helm renders charts with Helm's own engine, and traces rendered
// fields back to values files and templates.
package helm

import (
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// Release is one installation of a chart, whoever asks for it: the command
// line, a kustomization's helmCharts, or a Flux or Argo CD object.
type Release struct {
	// Chart is a folder or an archive.
	Chart string
	// Declared is the line that asks for the chart. Findings land there when
	// the chart's own files cannot be edited. It may be nil.
	Declared func() source.Location

	Name        string
	Namespace   string
	KubeVersion string
	APIVersions []string
	// Layers override the chart's defaults; the last one wins.
	Layers []Layer
}

// Layer is one set of values that the user gave.
type Layer struct {
	Values map[string]any
	// Locate returns where a path of Values is written. For an absent path it
	// is where that would be added.
	Locate func(source.Path, source.Part) source.Location
}

// Render renders a target of the kind Helm.
func Render(env render.Env, target render.Target) render.Rendering {
	return RenderRelease(env, Release{Chart: target.Path})
}

// RenderRelease renders one installation of a chart.
func RenderRelease(_ render.Env, release Release) (rendering render.Rendering) {
	rendering.Fail(source.Errorf(source.Span{File: release.Chart}, "charts are not supported yet"), source.Span{})
	return rendering
}
