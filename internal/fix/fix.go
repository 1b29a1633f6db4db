// Package fix applies the edits that have one possible meaning.
package fix

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/atomicfile"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
)

// maxPasses is far more than one fix uncovering the next ever needs.
const maxPasses = 10

// Linter lints the files as they stand, and says which tree it read them through.
type Linter func() (*source.Tree, []result.Finding, error)

// Run lints, applies the safe fixes and lints again, until there are none, so
// the last lint is always of the final files. It returns the fixes made, also
// beside an error. The folder cache is never written to, even inside the tree.
func Run(cache string, lint Linter) (made []result.Fix, err error) {
	for pass := 0; ; pass++ {
		tree, findings, failure := lint()
		if failure != nil || err != nil || pass == maxPasses {
			return made, errors.Join(err, failure)
		}
		var applied []result.Fix
		if applied, err = (fixer{tree, cache}).apply(findings); len(applied) == 0 {
			return made, err
		}
		made = append(made, applied...)
	}
}

type fixer struct {
	tree  *source.Tree
	cache string
}

func (f fixer) apply(findings []result.Finding) ([]result.Fix, error) {
	perFile := map[string][]result.Fix{}
	for _, finding := range findings {
		if fix := finding.Fix; fix != nil && fix.Safe {
			if path, ok := f.editable(fix.Span.File); ok {
				perFile[path] = append(perFile[path], *fix)
			}
		}
	}
	var applied []result.Fix
	var failures []error
	for _, path := range slices.Sorted(maps.Keys(perFile)) {
		made, err := f.editFile(path, perFile[path])
		applied, failures = append(applied, made...), append(failures, err)
	}
	return applied, errors.Join(failures...)
}

// editable returns the real file behind a reported path. Standard input, a
// member of an archive and whatever lies outside the roots have none.
func (f fixer) editable(reported string) (string, bool) {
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

func (f fixer) editFile(path string, fixes []result.Fix) ([]result.Fix, error) {
	data, err := f.tree.ReadFile(path)
	if err != nil {
		return nil, err
	}
	edited, applied := edit(data, withoutRepeatedKeys(data, fixes, f.tree.Limits))
	if len(applied) == 0 {
		return nil, nil
	}
	if err := atomicfile.Write(path, edited); err != nil {
		return nil, err
	}
	return applied, nil
}
