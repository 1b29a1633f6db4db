// Package kustomize builds kustomizations with Kustomize's own engine, and
// traces rendered fields back to bases, patches and kustomization fields.
package kustomize

import (
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// Overlay is a kustomization that exists only in memory, such as the one that
// Flux or Argo CD makes out of an object's fields.
type Overlay struct {
	// Folder is what gets built, and what the paths in Fields are relative to.
	// Fields are merged into its kustomization, as Flux and Argo CD do: lists
	// are appended to, maps are merged, an image replaces one of the same name,
	// and anything else is overwritten. A folder with no kustomization stands
	// for all the manifests and kustomizations below it.
	Folder string
	// Input, if set, is built in place of the folder. Its problems, skips,
	// ignored values and covers are passed on.
	Input *render.Rendering
	// Fields are kustomization fields, spelt as in kustomization.yaml and typed
	// as encoding/json decodes them.
	Fields map[string]any
	// Locate returns where a path of Fields is written, and for the empty path
	// the line that asks for the build. It is called only to trace or to report
	// a problem, and never with a path that leads inside a patch's text.
	Locate func(source.Path, source.Part) source.Location
	// Unrestricted lets a kustomization read files outside its own folder.
	Unrestricted bool
	// KubeVersion and APIVersions are the Capabilities of any helmCharts.
	KubeVersion string
	APIVersions []string
}

// Render builds a target of the kind Kustomize.
func Render(_ render.Env, target render.Target) (rendering render.Rendering) {
	rendering.Fail(source.Errorf(source.Span{File: target.Path}, "kustomizations are not supported yet"), source.Span{})
	return rendering
}

// RenderOverlay builds a kustomization that exists only in memory.
func RenderOverlay(env render.Env, overlay Overlay) render.Rendering {
	return Render(env, render.Target{Path: overlay.Folder})
}
