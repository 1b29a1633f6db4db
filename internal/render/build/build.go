// Package build renders any kind of target, with the renderer that it needs.
package build

import (
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/gitops"
	"github.com/schedlint/schedlint/internal/render/helm"
	"github.com/schedlint/schedlint/internal/render/kustomize"
	"github.com/schedlint/schedlint/internal/render/plain"
	"github.com/schedlint/schedlint/internal/render/vars"
)

// Render renders a target, fills in its variables, and puts its objects in its namespace.
func Render(env render.Env, target render.Target) render.Rendering {
	var rendering render.Rendering
	switch target.Kind {
	case render.Manifests:
		rendering = plain.Render(env, target)
	case render.Helm:
		rendering = helm.Render(env, target)
	case render.Kustomize:
		rendering = kustomize.Render(env, target)
	case render.GitOps:
		rendering = gitops.Render(env, target, func(parent render.Target) render.Rendering { return Render(env, parent) })
	}
	vars.Fill(rendering.Objects, target.Vars)
	for _, object := range rendering.Objects {
		object.DefaultNamespace(target.Namespace)
	}
	return rendering
}
