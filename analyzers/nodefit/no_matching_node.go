package nodefit

import (
	_ "embed"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
)

//go:embed no-matching-node.md
var noMatchingNodePage string

// NoMatchingNode reports a pod whose selector and required affinity no node meets.
var NoMatchingNode = &analysis.Analyzer{
	ID: "no-matching-node", Level: result.Error, Page: noMatchingNodePage, NeedsInventory: true, Run: runNoMatchingNode,
}

func runNoMatchingNode(pass *analysis.Pass) {
	examiner := newExaminer(pass.Cluster)
	for _, outcome := range pass.Placement.Caused(placement.NoMatchingNode) {
		w := outcome.Workload
		pass.Report(examiner.everywhere(&w.Pod.Spec).about(w, outcome.Level(), "fits "+noNode(pass.Cluster)))
	}
	for _, outcome := range pass.Placement.Caused(placement.AdmittedOffNode) {
		w, pools := outcome.Workload, outcome.Cause.Pools
		found := examiner.among(labelsAndTaints(&w.Pod.Spec), pools)
		found.cause = "admission adds constraints that its template lacks, and there " + found.cause
		found.notes = append(found.notes, "a DaemonSet chooses nodes by its template alone, so repeat the constraint there")
		pass.Report(found.about(w, outcome.Level(), "creates pods for "+poolNames(pools)+" of "+pass.Cluster.Name+" that stay Pending"))
	}
}
