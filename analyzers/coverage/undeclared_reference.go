package coverage

import (
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/unknown"
)

// UndeclaredReference reports a class or account that is missing from those which the inventory lists, and an image
// that its registry lacks.
var UndeclaredReference = &analysis.Analyzer{
	ID: "undeclared-reference", Level: result.Warning, NeedsInventory: true, Run: runUndeclaredReference,
}

func runUndeclaredReference(pass *analysis.Pass) {
	var gaps []gap
	for _, o := range pass.Placement.Outcomes {
		for _, fact := range o.Unlisted {
			if isUndeclared(pass, fact) {
				gaps = append(gaps, gap{o.Workload, &fact, "may not start"})
			}
		}
		gaps = append(gaps, missingImages(pass, o.Workload)...)
	}
	report(pass, gaps)
}

// isUndeclared is false for an object that a target which is judged apart renders, such as the next file in a folder.
func isUndeclared(pass *analysis.Pass, fact unknown.Fact) bool {
	return fact.Kind == unknown.Unlisted && !pass.RenderedAnywhere(fact.Missing)
}
