package coverage

import (
	"slices"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/unknown"
)

// Unchecked reports a verdict, a rollout or an enabled rule that could not be decided.
var Unchecked = &analysis.Analyzer{ID: "unchecked", Level: result.Warning, NeedsInventory: true, Run: runUnchecked}

func runUnchecked(pass *analysis.Pass) {
	var gaps []gap
	for _, o := range pass.Placement.Outcomes {
		gaps = append(gaps, gapsOf(pass, o)...)
	}
	for _, rule := range pass.Enabled {
		if rule.Undecided == nil {
			continue
		}
		undecided, effect := rule.Undecided(pass), "was not checked for "+rule.ID
		for i := range undecided {
			gaps = append(gaps, gap{undecided[i].Workload, &undecided[i].Fact, effect})
		}
	}
	report(pass, gaps)
}

func gapsOf(pass *analysis.Pass, o *placement.Outcome) (gaps []gap) {
	for _, fact := range slices.Concat(pass.Unknowns, pass.DoubtsAbout(o.Workload.Object)) {
		gaps = append(gaps, gap{o.Workload, &fact, "was not checked in full"})
	}
	for _, fact := range o.Unknowns {
		gaps = append(gaps, gap{o.Workload, &fact, "was not checked"})
	}
	if o.RolloutUnknown != nil {
		gaps = append(gaps, gap{o.Workload, o.RolloutUnknown, "was not checked for updates"})
	}
	// Other rules report these.
	return slices.DeleteFunc(gaps, func(g gap) bool { return g.fact.Kind == unknown.Reported || isUndeclared(pass, *g.fact) })
}
