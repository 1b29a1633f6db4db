package nodefit

import (
	_ "embed"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
)

//go:embed untolerated-taint.md
var untoleratedTaintPage string

// UntoleratedTaint reports a pod that tolerates none of the nodes that it selects.
var UntoleratedTaint = &analysis.Analyzer{
	ID: "untolerated-taint", Level: result.Error, Page: untoleratedTaintPage, NeedsInventory: true, Run: runUntoleratedTaint,
}

func runUntoleratedTaint(pass *analysis.Pass) {
	examiner := newExaminer(pass.Cluster)
	for _, outcome := range pass.Placement.Caused(placement.UntoleratedTaint) {
		w := outcome.Workload
		pass.Report(examiner.everywhere(&w.Pod.Spec).about(w, outcome.Level(), "fits "+noNode(pass.Cluster)))
	}
}
