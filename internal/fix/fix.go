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

// Fixer edits files in a tree.
type Fixer struct {
	Tree *source.Tree
	// Cache is a folder that is never written to, even inside the tree.
	Cache string
}

// Run lints, applies the safe fixes and lints again, until there are none.
// It returns the last result and the fixes made, also beside an error in writing.
func (f Fixer) Run(lint func() (*result.Result, error)) (*result.Result, []result.Fix, error) {
	var made []result.Fix
	var failure error
	for pass := 0; ; pass++ {
		run, err := lint()
		if err != nil || failure != nil || pass == maxPasses {
			return run, made, errors.Join(failure, err)
		}
		var applied []result.Fix
		if applied, failure = f.apply(run.Findings); len(applied) == 0 {
			return run, made, failure
		}
		made = append(made, applied...)
	}
}

func (f Fixer) apply(findings []result.Finding) ([]result.Fix, error) {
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
func (f Fixer) editable(reported string) (string, bool) {
	path := filepath.FromSlash(reported)
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.Tree.Base, path)
	}
	path, err := f.Tree.Resolve(path)
	if err != nil || reported == source.Stdin {
		return "", false
	}
	cache, err := f.Tree.Resolve(f.Cache)
	return path, f.Cache == "" || err != nil || !source.Within(cache, path)
}

func (f Fixer) editFile(path string, fixes []result.Fix) ([]result.Fix, error) {
	data, err := f.Tree.ReadFile(path)
	if err != nil {
		return nil, err
	}
	edited, applied := edit(data, fixes)
	if len(applied) == 0 {
		return nil, nil
	}
	if err := atomicfile.Write(path, edited); err != nil {
		return nil, err
	}
	return applied, nil
}
