package crowding

import (
	_ "embed"
	"fmt"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/result"
)

//go:embed placement-at-risk.md
var placementAtRiskPage string

// PlacementAtRisk reports a placement or a rollout that hangs on the scheduler's order.
var PlacementAtRisk = &analysis.Analyzer{
	ID: "placement-at-risk", Level: result.Warning, Page: placementAtRiskPage, NeedsInventory: true, Run: runPlacementAtRisk,
}

func runPlacementAtRisk(pass *analysis.Pass) {
	for _, o := range pass.Placement.Outcomes {
		switch {
		case o.Cause.Kind == placement.Order:
			pass.Report(atRisk(pass, o, o.Cause, o.Level(), "may leave a pod Pending", nil))
		case o.Rollout == result.RolloutAtRisk && o.Stall != nil:
			pass.Report(atRisk(pass, o, *o.Stall, o.StallLevel(), "may not finish an update", proof.UpdateWays(o)))
		}
	}
}

func atRisk(pass *analysis.Pass, o *placement.Outcome, cause placement.Cause, level result.Level, effect string, ways []string) analysis.Diagnostic {
	w := o.Workload
	diagnostic := At(w, cause)
	diagnostic.Level = level
	why := "in some orders, " + proof.Obstacles(w, cause.Failure)
	switch {
	case cause.Failure == nil:
		why = proof.Why(w, o.Wanted, 0, cause)
	case cause.Detail != "":
		why = cause.Detail + ", " + proof.Obstacles(w, cause.Failure)
	case cause.Packing:
		why = "if other pods land badly, " + proof.Obstacles(w, cause.Failure)
	}
	diagnostic.Message = fmt.Sprintf("%s %s on %s: %s", w, effect, pass.Cluster.Name, why)
	ways = append(ways, proof.WaysOut(w, cause)...)
	if cause.Packing {
		ways = append(ways, "give it a higher priority")
	}
	diagnostic.Notes = append(proof.Order(w, cause.Failure), Either(ways))
	return diagnostic
}
