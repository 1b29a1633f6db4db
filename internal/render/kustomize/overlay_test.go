package kustomize

import (
	"path/filepath"
	"testing"

	k8syaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/plain"
	"github.com/schedlint/schedlint/internal/source"
)

const overlayFields = `namespace: shop
images: [{name: app, newTag: new}]
commonLabels: {added: b}
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/nodeSelector/disk, value: hdd}
`

// overlayFrom takes an Overlay's fields from fields.yaml.
func overlayFrom(t *testing.T, env render.Env, folder string) Overlay {
	document := must(env.Tree.ReadYAML(filepath.Join(env.WorkingFolder, "fields.yaml")))[0]
	overlay := Overlay{Folder: filepath.Join(env.WorkingFolder, folder), Locate: func(path source.Path, part source.Part) source.Location {
		return source.Location{Span: document.Locate(path, part)}
	}}
	if err := k8syaml.Unmarshal(must(document.JSON()), &overlay.Fields); err != nil {
		t.Fatal(err)
	}
	return overlay
}

func checkTraces(t *testing.T, env render.Env, rendering render.Rendering, want map[string]string) {
	t.Helper()
	want["pod.nodeSelector.disk"] = "fields.yaml: - {op: add, path: /spec/template/spec/nodeSelector/disk, value: «hdd»}"
	want["metadata.namespace"] = "fields.yaml: namespace: «shop»"
	want["metadata.labels.added"] = "fields.yaml: commonLabels: {added: «b»}"
	want["pod.containers[0].image"] = "fields.yaml: images: [{«name»: app, newTag: new}]"
	for path, place := range want {
		if got := traced(t, env, rendering, "web", path, source.Value); got != place {
			t.Errorf("%s: got %s, want %s", path, got, place)
		}
	}
}

func TestOverlayMergesIntoAKustomization(t *testing.T) {
	env := write(t, base, files{"fields.yaml": overlayFields, "prod/kustomization.yaml": `resources: [../base]
namespace: overwritten
commonLabels: {own: a}
images: [{name: app, newName: lost}, {name: helper, newTag: kept}]
patches:
  - target: {name: web}
    patch: '[{"op": "add", "path": "/spec/replicas", "value": 9}]'
`})
	checkTraces(t, env, RenderOverlay(env, overlayFrom(t, env, "prod")), map[string]string{
		"spec.replicas":           `prod/kustomization.yaml: patch: '[{"op": "add", "path": "/spec/replicas", "value": «9»}]'`,
		"metadata.labels.own":     "prod/kustomization.yaml: commonLabels: {own: «a»}",
		"pod.containers[1].image": "prod/kustomization.yaml: images: [{name: app, newName: lost}, {«name»: helper, newTag: kept}]",
	})
}

func TestOverlayTakesAllManifestsOfAPlainFolder(t *testing.T) {
	env := write(t, base, files{
		"fields.yaml":     overlayFields,
		"base/patch.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: unlisted}}",
		"deep/er/pod.yml": "{apiVersion: v1, kind: Pod, metadata: {name: pod}}",
	})
	rendering := RenderOverlay(env, overlayFrom(t, env, "."))
	if len(rendering.Objects) != 2 || len(rendering.Skipped) != 1 || len(rendering.Problems) > 0 {
		t.Fatalf("got %+v", rendering.Output)
	}
	checkTraces(t, env, rendering, map[string]string{"pod.nodeSelector.zone": "base/web.yaml: zone: «a»"})
}

func TestOverlayOnARenderingAsksItsTracerOnce(t *testing.T) {
	env := write(t, base, files{"fields.yaml": overlayFields})
	input := plain.Render(env, render.Target{Path: filepath.Join(env.WorkingFolder, "base/web.yaml")})
	calls, trace := 0, input.Trace
	input.Trace = func(queries []render.Query) []source.Location {
		calls++
		return trace(queries)
	}
	overlay := overlayFrom(t, env, ".")
	overlay.Input = &input
	rendering := RenderOverlay(env, overlay)
	rendering.Trace([]render.Query{{Path: source.Keys("spec", "replicas")}, {Path: source.Keys("spec", "selector")}})
	if calls != 1 {
		t.Errorf("the input was traced %d times", calls)
	}
	checkTraces(t, env, rendering, map[string]string{"pod.nodeSelector.zone": "base/web.yaml: zone: «a»"})
}

func TestOverlayOnAMissingFolder(t *testing.T) {
	env := write(t, files{"fields.yaml": overlayFields})
	rendering := RenderOverlay(env, overlayFrom(t, env, "gone"))
	wantProblem(t, rendering, "gone: ")
	if got := show(env, rendering.Problems[0].Span); got != "fields.yaml: «namespace»: shop" {
		t.Error(got)
	}
}
