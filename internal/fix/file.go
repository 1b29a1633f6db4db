package fix

import (
	"bytes"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/atomicfile"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
)

// file is one file that a pass edits.
type file struct {
	path             string
	original, onDisk []byte
	fixes            []result.Fix
}

// write makes the file its original with the fixes, and forgets any that do not apply.
func (f *file) write() error {
	var edited []byte
	if edited, f.fixes = edit(f.original, f.fixes); bytes.Equal(edited, f.onDisk) {
		return nil
	}
	f.onDisk = edited
	return atomicfile.Write(f.path, edited)
}

// open reads the files that the last lint has safe fixes for.
func (f *fixer) open() (files []*file, err error) {
	perFile := map[string][]result.Fix{}
	for _, finding := range f.findings {
		if fix := finding.Fix; fix != nil && fix.Safe {
			if path, ok := f.editable(fix.Span.File); ok {
				perFile[path] = append(perFile[path], *fix)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(perFile)) {
		data, failure := f.tree.ReadFile(path)
		if err = errors.Join(err, failure); failure == nil {
			files = append(files, &file{path, data, data, withoutRepeatedKeys(data, perFile[path], f.tree.Limits)})
		}
	}
	return files, err
}

// editable returns the real file behind a reported path. Standard input, a
// member of an archive and whatever lies outside the roots have none.
func (f *fixer) editable(reported string) (string, bool) {
	path := filepath.FromSlash(reported)
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.tree.Base, path)
	}
	path, err := f.tree.Resolve(path)
	if err != nil || reported == source.Stdin {
		return "", false
	}
	cache, err := f.tree.Resolve(f.cache)
	return path, f.cache == "" || err != nil || !source.Within(cache, path)
}
