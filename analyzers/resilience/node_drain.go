package resilience

import (
	"github.com/schedlint/schedlint/analyzers/crowding"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// NodeDrain reports pods that cannot be placed again when their node is drained.
var NodeDrain = &analysis.Analyzer{
	ID: "node-drain", Level: result.Off, NeedsInventory: true, Run: runNodeDrain, Undecided: undecidedDrains,
}

func undecidedDrains(pass *analysis.Pass) []placement.Undecided {
	return pass.Placement.NodeDrain().Undecided
}

func runNodeDrain(pass *analysis.Pass) {
	outage := pass.Placement.NodeDrain()
	budgets, _ := budgetsOf(pass)
	// A workload whose budget blocks every drain is the business of blocked-eviction.
	blocked := make(map[*workload.Workload]bool)
	for _, block := range blocksOf(budgets) {
		for _, w := range block.workloads {
			blocked[w] = true
		}
	}
	covering := make(map[*workload.Workload]*budget)
	for _, b := range budgets {
		for _, w := range b.covered {
			covering[w] = b
		}
	}
	for _, shortfall := range outage.Shortfalls {
		pass.Report(describeShortfall(pass, shortfall, drainOf(shortfall.Lost), "node"))
	}
	var findings []crowding.Finding
	for _, s := range outage.Strandings {
		if blocked[s.Workload] || s.InShortfall {
			continue
		}
		diagnostic := describe(pass, s, drainOf(s.Lost), "node")
		if b := covering[s.Workload]; b != nil {
			diagnostic.Relate(b.at, "the budget allows "+words.Count(b.allowed, "eviction")+" at a time")
			diagnostic.Notes = append([]string{b.effectOn(s)}, diagnostic.Notes...)
			// The pod that waits uses up the budget of the others too.
			diagnostic.Subjects = append(diagnostic.Subjects, objectsOf(b.covered)...)
		}
		findings = append(findings, diagnostic)
	}
	reportFolded(pass, findings, "a node is drained")
}

func drainOf(lost *layout.Class) string {
	if lost.Single() {
		return "the node " + lost.Name() + " is drained"
	}
	return "a node of the pool " + lost.Name() + " is drained"
}
