package gitops

import (
	"encoding/json"
	"path/filepath"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/schedlint/schedlint/internal/source"
)

// applyOverrides merges in the .argocd-source files of a source's folder.
func (j *job) applyOverrides(s *argoSource, folder string) error {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + j.release.Name + ".yaml"} {
		file := filepath.Join(folder, name)
		if j.env.Tree.Stat(file) != source.File {
			continue
		}
		documents, err := j.env.Tree.ReadYAML(file)
		if err != nil {
			return err
		}
		if len(documents) > 0 && s.override(documents[0]) != nil {
			return source.Errorf(source.Span{File: file, Line: 1}, "these are not the fields of an Application's source")
		}
	}
	return nil
}

func (s *argoSource) override(document source.Document) error {
	patch, err := document.JSON()
	if err != nil {
		return err
	}
	original, _ := json.Marshal(s.argoTools) // it was decoded from JSON
	merged, err := jsonpatch.MergePatch(original, patch)
	if err != nil {
		return err
	}
	beneath := s.place
	s.place = func(path source.Path, part source.Part) source.Location {
		// A list or scalar is replaced whole, and a map is merged.
		if field, steps := document.Find(path); steps > 1 && (steps == len(path) || source.Fields(field.Value) == nil || path[steps-1].IsIndex) {
			return source.Location{Span: document.Locate(path, part)}
		}
		return beneath(path, part)
	}
	s.argoTools = argoTools{}
	return json.Unmarshal(merged, &s.argoTools)
}
