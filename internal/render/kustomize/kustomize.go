package kustomize

import (
	"slices"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// Render builds a target of the kind Kustomize.
func Render(env render.Env, target render.Target) render.Rendering {
	overlay := Overlay{Folder: target.Path, Unrestricted: target.Unrestricted, KubeVersion: target.KubeVersion, APIVersions: target.APIVersions}
	declared := siteAt(source.Span{File: target.Path})
	return run(env, overlay, declared, func(l *loader) (*layer, error) {
		root := &layer{folder: target.Path, restricted: !target.Unrestricted}
		return root, l.load(root, declared)
	})
}

// run builds with the schemas of CustomResourceDefinitions held back, but for
// those under a patch that mentions one. If that fails, only a build of
// everything can say whether the target is broken.
func run(env render.Env, overlay Overlay, declared site, load func(*loader) (*layer, error)) render.Rendering {
	for holding := (schemaPolicy{hold: true, except: map[string]bool{}}); ; {
		l, exceptions := newLoader(env, overlay, declared, holding), len(holding.except)
		root, err := load(l)
		if err == nil && len(l.schemas) > 0 && len(holding.except) > exceptions {
			continue
		}
		var built []builtObject
		if err == nil {
			if built, err = l.build(root); err != nil && len(l.schemas) > 0 {
				holding.hold = false
				continue
			}
		}
		l.output.Fail(err, source.Span{File: overlay.Folder})
		return l.rendering(root, built)
	}
}

func (l *loader) rendering(root *layer, built []builtObject) render.Rendering {
	output := l.output
	for _, each := range built {
		each.object.Origin.File = l.editable(source.Location{Span: source.Span{File: each.object.Origin.File}}).File
		output.Objects = append(output.Objects, each.object)
	}
	for i, problem := range output.Problems {
		output.Problems[i] = l.editableProblem(problem)
	}
	slices.Sort(output.Covers)
	output.Covers = slices.Compact(output.Covers)
	return render.Rendering{Output: output, Trace: l.tracer(root, built)}
}
