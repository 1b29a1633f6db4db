// Package coverage holds the rules that say what could not be checked, and what to add so that it can.
package coverage

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/workload"
)

// maxRelated bounds the other lines that one finding points at.
const maxRelated = 5

// gap is a fact that is not known, and what that means for one workload.
type gap struct {
	workload *workload.Workload
	fact     *unknown.Fact
	// effect follows the workload's name in the message.
	effect string
}

// cause is equal for the gaps that share one finding.
type cause struct{ reason, advice, written string }

func (g gap) cause() cause { return cause{g.fact.Reason, g.fact.Advice(), g.fact.Written} }

// site returns the field that causes the gap.
func (g gap) site() analysis.Site {
	switch {
	case g.fact.Object == nil && g.fact.Span.File != "":
		return analysis.AtSpan(g.fact.Span)
	case g.fact.Object == nil:
		return g.workload.Field(nil).OnKey()
	}
	return analysis.Site{Object: g.fact.Object, Path: g.fact.Path}
}

// report gives one finding for each cause, on the line of the first workload that it affects.
func report(pass *analysis.Pass, gaps []gap) {
	for _, sameCause := range lists.GroupBy(gaps, gap.cause) {
		first := sameCause[0]
		fact := first.fact
		diagnostic := analysis.Diagnostic{At: first.site(), Notes: []string{fact.Advice()}}
		cluster := pass.Cluster.Title()
		if len(diagnostic.At.Path) == 0 {
			cluster = pass.Cluster.Name // a baseline knows a finding with no field by its message
		}
		diagnostic.Message = fmt.Sprintf("%s %s on %s: %s", first.workload, first.effect, cluster, fact.Reason)
		if fact.Kind == unknown.Placeholder && slices.Contains(pass.Cluster.Objects, fact.Object) {
			diagnostic.Notes = []string{"write the value itself in the inventory, where no variable is filled in"}
		}
		if fact.Meant != "" {
			diagnostic.Label = fmt.Sprintf("did you mean %q?", fact.Meant)
			diagnostic.Edit = &analysis.Edit{Old: fact.Written, New: fact.Meant}
		}
		for i, ofObject := range lists.GroupBy(sameCause, func(g gap) *manifest.Object { return g.workload.Object }) {
			diagnostic.Subjects = append(diagnostic.Subjects, ofObject[0].workload.Object)
			if i > 0 && i <= maxRelated {
				diagnostic.Relate(ofObject[0].site(), "the same for "+ofObject[0].workload.String())
			}
		}
		pass.Report(diagnostic)
	}
}
