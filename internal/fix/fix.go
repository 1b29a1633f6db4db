// Package fix applies the edits that have one possible meaning.
package fix

import (
	"errors"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/analyzers/run"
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
	f := &fixer{cache: cache, lint: lint, refused: map[result.Fix]bool{}}
	if err := f.relint(); err != nil {
		return nil, err
	}
	for range maxPasses {
		kept, changed, err := f.pass()
		if made = append(made, kept...); err != nil || !changed {
			return made, err
		}
	}
	return made, nil
}

type fixer struct {
	cache string
	lint  Linter
	// tree and findings are those of the last lint.
	tree     *source.Tree
	findings []result.Finding
	// refused holds the fixes that were tried and taken back.
	refused map[result.Fix]bool
}

func (f *fixer) relint() (err error) {
	f.tree, f.findings, err = f.lint()
	for _, finding := range f.findings {
		if finding.Fix != nil && f.refused[*finding.Fix] {
			finding.Fix.Safe = false
		}
	}
	return err
}

// pass applies the fixes in hand, and takes back those that did not help.
func (f *fixer) pass() (kept []result.Fix, changed bool, err error) {
	before := f.findings
	files, err := f.open()
	var written []*file
	for _, each := range files {
		if failure := each.write(); failure != nil {
			err = errors.Join(err, failure)
		} else if len(each.fixes) > 0 {
			written = append(written, each)
		}
	}
	if len(written) == 0 {
		return nil, false, err
	}
	if failure := f.relint(); failure != nil {
		return nil, true, errors.Join(err, failure)
	}
	unhelpful, undone := unhelpfulFixes(before, f.findings), false
	for _, each := range written {
		if slices.ContainsFunc(each.fixes, func(fix result.Fix) bool { return unhelpful[fix] }) {
			each.fixes = slices.DeleteFunc(each.fixes, func(fix result.Fix) bool { return unhelpful[fix] })
			err, undone = errors.Join(err, each.write()), true
		}
		kept = append(kept, each.fixes...)
	}
	if undone {
		maps.Copy(f.refused, unhelpful)
		err = errors.Join(err, f.relint())
	}
	return kept, true, err
}

// unhelpfulFixes returns those whose finding is still there, as when a template
// drops the quotes that a value was given. If the edits stopped something from
// rendering, it returns them all.
func unhelpfulFixes(before, after []result.Finding) map[result.Fix]bool {
	type identity struct {
		rule, message, file string
		line                int
	}
	remains, failures := map[identity]bool{}, 0
	for _, finding := range after {
		remains[identity{finding.Rule, finding.Message, finding.File, finding.Line}] = true
		if isFailure(finding) {
			failures++
		}
	}
	for _, finding := range before {
		if isFailure(finding) {
			failures--
		}
	}
	unhelpful := map[result.Fix]bool{}
	for _, finding := range before {
		if finding.Fix != nil && (failures > 0 || remains[identity{finding.Rule, finding.Message, finding.File, finding.Line}]) {
			unhelpful[*finding.Fix] = true
		}
	}
	return unhelpful
}

// isFailure leaves out the lack of any workload, which mending the last error
// of a file of volumes brings to light.
func isFailure(finding result.Finding) bool {
	return finding.Unchecked && finding.Rule != run.NothingChecked.ID
}
