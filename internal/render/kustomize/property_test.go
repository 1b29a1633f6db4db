package kustomize

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// randomLayers stacks overlays that set the same few fields to the same two
// values in every way, so that only the order of the steps tells them apart.
func randomLayers(random *rand.Rand) (all files, top string) {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	value := func() string { return pick("V1", "V2") }
	all, top = files{}, "base"
	for level := range 1 + random.IntN(3) {
		folder := fmt.Sprintf("level%d", level)
		text := fmt.Sprintf("resources: [../%s]\nconfigMapGenerator: [{name: c%d, envs: [env]}]\npatches:\n", top, level)
		all[folder+"/env"] = "A=" + value() + "\n"
		for i := range 1 + random.IntN(3) {
			patch := pick(
				"kind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n    spec: "+pick(
					"{nodeSelector: {"+pick("disk", "zone", "pool")+": "+value()+"}}",
					"{tolerations: [{key: "+value()+"}, {key: "+value()+"}]}",
					"{containers: [{name: "+pick("app", "helper", "new")+", image: "+value()+"}]}",
					"{topologySpreadConstraints: [{topologyKey: "+pick("zone", "host")+", whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: "+value()+"}]}",
				),
				"- {op: add, path: /spec/template/spec/"+pick("nodeSelector/disk", "containers/0/image", "tolerations/1/key")+", value: "+value()+"}",
				"- {op: add, path: /spec/template/spec/tolerations/"+pick("0", "1", "-")+", value: {key: "+value()+"}}",
				"- {op: "+pick("move", "copy")+", from: /spec/template/spec/tolerations/0, path: /spec/template/spec/tolerations/1}",
			)
			text += "  - target: {kind: Deployment}\n"
			if name := fmt.Sprintf("p%d.yaml", i); random.IntN(2) == 0 {
				all[folder+"/"+name], text = patch, text+"    path: "+name+"\n"
			} else {
				text += "    patch: |\n      " + strings.ReplaceAll(patch, "\n", "\n      ") + "\n"
			}
		}
		text += pick("", "namePrefix: x-\n", "namespace: n1\n") + pick("", "commonLabels: {team: "+value()+"}\n")
		text += pick("", fmt.Sprintf("replacements: [{source: {name: c%d, fieldPath: data.A}, targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.%s]}]}]\n", level, pick("nodeSelector.disk", "tolerations.*.key")))
		all[folder+"/kustomization.yaml"], top = text, folder
	}
	return all, top
}

// scalars calls visit for every scalar of a document.
func scalars(node *yaml.Node, path source.Path, visit func(source.Path, string)) {
	if node.Kind == yaml.ScalarNode {
		visit(path, node.Value)
	}
	for _, field := range source.Fields(node) {
		scalars(field.Value, path.Key(field.Key.Value), visit)
	}
	for i, item := range node.Content {
		if node.Kind == yaml.SequenceNode {
			scalars(item, path.Index(i), visit)
		}
	}
}

func parsed(json []byte) source.Document {
	return must(source.ParseYAML("", json, source.DefaultLimits()))[0]
}

// The place that a trace names is right if editing it changes the field.
func TestEditingTheTracedPlaceChangesTheField(t *testing.T) {
	edits := 0
	for seed := range uint64(25) {
		layers, top := randomLayers(rand.New(rand.NewPCG(seed, 0)))
		env := write(t, base, layers)
		rendering := build(env, top)
		checkSameAsStock(t, filepath.Join(env.WorkingFolder, top), false, rendering)
		scalars(parsed(rendering.Objects[0].JSON).Root, nil, func(path source.Path, value string) {
			if value != "V1" && value != "V2" {
				return
			}
			location := rendering.Trace([]render.Query{{Path: path}})[0]
			original := must(os.ReadFile(location.File))
			lines := strings.Split(string(original), "\n")
			lines[location.Line-1] = string(slices.Replace([]rune(lines[location.Line-1]), location.Column-1, location.EndColumn-1, []rune("edited")...))
			files{location.File: strings.Join(lines, "\n")}.Write(t, "")
			field, _ := parsed(build(env, top).Objects[0].JSON).Find(path)
			files{location.File: string(original)}.Write(t, "")
			if edits++; field.Value.Value != "edited" || location.Approximate {
				t.Errorf("seed %d: %s is not set at %s (approximate: %v)", seed, path, show(env, location.Span), location.Approximate)
			}
		})
	}
	if edits < 50 {
		t.Errorf("only %d fields were tried", edits)
	}
}

// FuzzPatch wants no crash, and no build where Kustomize refuses the patch.
func FuzzPatch(f *testing.F) {
	f.Add("- {op: move, from: /spec/template/spec/tolerations/0, path: /spec/template/spec/tolerations/-1}")
	f.Add("kind: Deployment\nmetadata: {name: web}\nspec: {template: {spec: {tolerations: null, containers: [{name: app, $patch: delete}]}}}")
	env := write(f, base)
	f.Fuzz(func(t *testing.T, patch string) {
		spec := map[string]any{"resources": []string{"../base"}, "patches": []any{map[string]any{"patch": patch, "target": map[string]string{"name": "web"}}}}
		files{"prod/kustomization.yaml": string(must(yaml.Marshal(spec)))}.Write(t, env.WorkingFolder)
		rendering := build(env, "prod")
		if len(rendering.Problems) > 0 {
			return
		}
		checkSameAsStock(t, filepath.Join(env.WorkingFolder, "prod"), false, rendering)
		for i, object := range rendering.Objects {
			scalars(parsed(object.JSON).Root, nil, func(path source.Path, _ string) {
				if location := rendering.Trace([]render.Query{{Object: i, Path: path}})[0]; location.Line == 0 {
					t.Errorf("%s has no line", path)
				}
			})
		}
	})
}

func BenchmarkRender(b *testing.B) {
	layers, top := randomLayers(rand.New(rand.NewPCG(1, 0)))
	env := write(b, base, layers)
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			build(env, top)
		}
	})
	b.Run("build and trace", func(b *testing.B) {
		for b.Loop() {
			build(env, top).Trace([]render.Query{{Path: source.Keys("spec", "replicas")}})
		}
	})
}
