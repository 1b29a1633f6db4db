package gitops

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/kustomize"
	"github.com/schedlint/schedlint/internal/render/vars"
	"github.com/schedlint/schedlint/internal/source"
)

type kustomizationSpec struct {
	SourceRef reference
	Path      string
	PostBuild struct {
		SubstituteStrategy string
		Substitute         map[string]string
		SubstituteFrom     []valuesReference
	}
}

// valuesReference names a ConfigMap or Secret that holds values or variables.
type valuesReference struct {
	reference
	ValuesKey, TargetPath string
	Optional, Literal     bool
}

func (j *job) renderKustomization() (rendering render.Rendering, err error) {
	var spec kustomizationSpec
	var written map[string]any
	if err := j.decodeSpec(&spec, &written); err != nil {
		return rendering, err
	}
	if spec.SourceRef.Name == "" {
		return rendering, errFragment
	}
	from, err := j.fluxRepository(spec.SourceRef, source.Keys("sourceRef"))
	if err != nil {
		return rendering, err
	}
	folder, _, err := j.find(from, spec.Path, source.Keys("path"))
	if err != nil {
		return rendering, err
	}
	edits := newEdits(written, j.spec, j.spec.key("path"))
	edits.take("namespace", "targetNamespace")
	edits.takeSame("namePrefix", "nameSuffix", "images")
	edits.takePatches()
	edits.takeComponents(j.env.Tree, folder)
	edits.takeCommonMetadata()
	overlay := j.overlay(edits)
	overlay.Folder, overlay.Unrestricted = folder, true
	rendering = kustomize.RenderOverlay(j.env, overlay)

	if variables, substitutes := j.variables(spec); substitutes {
		variables.Fill(rendering.Objects)
	} else {
		vars.Fill(rendering.Objects, j.root.Vars)
	}
	return rendering, nil
}

// variables gathers those of postBuild. The config's vars stand in for what we
// cannot read. Flux substitutes nothing, not even a default, where there are none.
func (j *job) variables(spec kustomizationSpec) (set vars.Set, substitutes bool) {
	set = vars.Set{Values: map[string]string{}, Hidden: map[string]bool{}, Retype: true}
	for _, from := range spec.PostBuild.SubstituteFrom {
		declared, found := j.used(from.reference)
		if declared.JSON == nil {
			set.Open = set.Open || found || !from.Optional
			continue
		}
		for name, value := range dataOf(declared) {
			if value == nil {
				set.Hidden[name] = true
				delete(set.Values, name)
			} else {
				set.Values[name] = *value
			}
		}
	}
	maps.Copy(set.Values, spec.PostBuild.Substitute)
	substitutes = len(set.Values)+len(set.Hidden) > 0 || set.Open || spec.PostBuild.SubstituteStrategy == "Always"
	for name, value := range j.root.Vars {
		if _, known := set.Values[name]; !known {
			set.Values[name] = value
		}
	}
	return set, substitutes
}

// dataOf returns the entries of a ConfigMap or Secret, with nil for a value
// that is secret or encrypted.
func dataOf(declared render.Declaration) map[string]*string {
	var content struct{ Data, StringData map[string]any }
	_ = json.Unmarshal(declared.JSON, &content) // what is malformed has no entries
	entries := map[string]*string{}
	for _, data := range []map[string]any{content.Data, content.StringData} {
		for key, value := range data {
			entries[key] = nil
			if text, isText := value.(string); isText && declared.Kind == "ConfigMap" && !strings.HasPrefix(text, "ENC[") {
				entries[key] = &text
			}
		}
	}
	return entries
}
