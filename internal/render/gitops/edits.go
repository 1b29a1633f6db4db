package gitops

import (
	"encoding/json"
	"path/filepath"

	"github.com/schedlint/schedlint/internal/render/kustomize"
	"github.com/schedlint/schedlint/internal/source"
)

// edits turns fields of a Flux or Argo CD object into those of a
// kustomization, and remembers where each is written.
type edits struct {
	written map[string]any
	// from is the place of written, and home the line that asks for the build.
	from, home place

	fields map[string]any
	// origins is keyed by a field's name or, in a list that we put together, by an item's path.
	origins map[string]place
}

func newEdits(written map[string]any, from, home place) *edits {
	return &edits{written: written, from: from, home: home, fields: map[string]any{}, origins: map[string]place{}}
}

// take copies a field under the name that Kustomize has for it.
func (e *edits) take(field, writtenAs string) {
	if value := e.written[writtenAs]; value != nil && value != "" {
		e.fields[field], e.origins[field] = value, e.from.key(writtenAs)
	}
}

func (e *edits) takeSame(fields ...string) {
	for _, field := range fields {
		e.take(field, field)
	}
}

// add appends an item to a list.
func (e *edits) add(field string, item any, origin place) {
	list, _ := e.fields[field].([]any)
	e.fields[field], e.origins[source.Keys(field).Index(len(list)).String()] = append(list, item), origin
}

func (e *edits) items(field string) []any {
	list, _ := e.written[field].([]any)
	return list
}

func (e *edits) itemPlace(field string, index int) place {
	return e.from.at(source.Keys(field).Index(index))
}

// takePatches also takes the two older forms, which hold a patch as YAML rather than text.
func (e *edits) takePatches() {
	asText := func(patch any) string {
		text, _ := json.Marshal(patch) // it was decoded from JSON
		return string(text)
	}
	for i, patch := range e.items("patches") {
		e.add("patches", patch, e.itemPlace("patches", i))
	}
	for i, patch := range e.items("patchesStrategicMerge") {
		e.add("patches", map[string]any{"patch": asText(patch)}, e.itemPlace("patchesStrategicMerge", i).roughly())
	}
	for i, item := range e.items("patchesJson6902") {
		entry, _ := item.(map[string]any)
		e.add("patches", map[string]any{"patch": asText(entry["patch"]), "target": entry["target"]}, e.itemPlace("patchesJson6902", i).roughly())
	}
}

func (e *edits) takeComponents(tree *source.Tree, folder string) {
	for i, component := range e.items("components") {
		path, _ := component.(string)
		if e.written["ignoreMissingComponents"] != true || tree.Stat(filepath.Join(folder, path)) != source.Missing {
			e.add("components", component, e.itemPlace("components", i))
		}
	}
}

// takeCommonMetadata takes Flux's labels, which reach objects but not their templates.
func (e *edits) takeCommonMetadata() {
	if metadata, _ := e.written["commonMetadata"].(map[string]any); metadata["labels"] != nil {
		e.addLabels(map[string]any{"pairs": metadata["labels"]}, e.from.key("commonMetadata", "labels"))
	}
}

func (e *edits) addLabels(entry map[string]any, pairs place) {
	e.add("labels", entry, func(path source.Path, part source.Part) source.Location { return pairs(path[min(1, len(path)):], part) })
}

func (e *edits) locate(path source.Path, part source.Part) source.Location {
	for length := min(2, len(path)); length > 0; length-- {
		if origin := e.origins[path[:length].String()]; origin != nil {
			return origin(path[length:], part)
		}
	}
	return e.home.line()
}

func (j *job) overlay(e *edits) kustomize.Overlay {
	return kustomize.Overlay{Fields: e.fields, Locate: e.locate, KubeVersion: j.root.KubeVersion, APIVersions: j.root.APIVersions}
}
