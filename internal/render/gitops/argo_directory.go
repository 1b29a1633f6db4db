package gitops

import (
	"bytes"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/gobwas/glob"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/plain"
	"github.com/schedlint/schedlint/internal/source"
)

type argoDirectory struct {
	Recurse bool   `json:"recurse"`
	Include string `json:"include"`
	Exclude string `json:"exclude"`
}

// takes reports whether the patterns let a file in. Their * also matches a slash.
func (d argoDirectory) takes(name string) bool {
	matches := func(pattern string) bool {
		compiled, err := glob.Compile(pattern)
		return err == nil && compiled.Match(name)
	}
	return (d.Exclude == "" || !matches(d.Exclude)) && (d.Include == "" || matches(d.Include))
}

const skipMarker = "+argocd:skip-file-rendering"

// renderDirectory reads a folder of plain manifests.
func (j *job) renderDirectory(s *argoSource, folder string) (render.Rendering, error) {
	var options argoDirectory
	if s.Directory != nil {
		options = *s.Directory
	}
	names, err := filesBelow(j.env.Tree, folder, options.Recurse)
	var parts []render.Rendering
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !options.takes(name) }) {
		switch file := filepath.Join(folder, filepath.FromSlash(name)); path.Ext(name) {
		case ".jsonnet":
			err = errors.Join(err, j.elsewhere(s.at.Key("path"), "%s is Jsonnet, which schedlint does not evaluate", name))
		case ".yaml", ".yml", ".json":
			if text, _ := j.env.Tree.ReadFile(file); !bytes.Contains(text, []byte(skipMarker)) {
				part := plain.Render(j.env, render.Target{Kind: render.Manifests, Path: file, Found: true})
				part.Covers = []string{file}
				parts = append(parts, part)
			}
		}
	}
	return concat(parts...), err
}

// filesBelow lists files by their slash path from folder. It follows no link to a folder.
func filesBelow(tree *source.Tree, folder string, recurse bool) (names []string, err error) {
	entries, err := tree.ReadDir(folder)
	for _, entry := range entries {
		if entry.Kind != source.Folder {
			names = append(names, entry.Name)
		} else if recurse && !entry.Link && entry.Name != ".git" {
			inner, innerErr := filesBelow(tree, filepath.Join(folder, entry.Name), true)
			for _, name := range inner {
				names = append(names, entry.Name+"/"+name)
			}
			err = errors.Join(err, innerErr)
		}
	}
	return names, err
}
