// Package rollout holds the rules on what happens after every pod is placed: an update, or scaling up.
package rollout

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/analyzers/crowding"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload"
)

//go:embed rollout-deadlock.md
var deadlockPage string

// Deadlock reports an update strategy that needs a pod which cannot be placed.
var Deadlock = &analysis.Analyzer{ID: "rollout-deadlock", Level: result.Error, Page: deadlockPage, NeedsInventory: true, Run: runDeadlock}

func runDeadlock(pass *analysis.Pass) {
	for _, o := range pass.Placement.Outcomes {
		if o.Rollout != result.RolloutStuck {
			continue
		}
		w := o.Workload
		diagnostic := crowding.At(w, *o.Stall)
		diagnostic.Level = o.StallLevel()
		diagnostic.Message = fmt.Sprintf("%s can never finish an update on %s: %s", w, pass.Cluster.Name, proof.Stall(o))
		diagnostic.Notes = []string{crowding.Either(slices.Concat(proof.UpdateWays(o), proof.WaysOut(w, *o.Stall)))}
		// A strategy that was chosen is what to change; a default has no line, so the constraint stays.
		if field := chosenField(o); field != "" {
			diagnostic.Related = slices.Insert(diagnostic.Related, 0, analysis.Related{At: diagnostic.At, Text: "leaves no place for the new pod"})
			diagnostic.At = analysis.Site{Object: w.Object, Path: w.Update.Path.Key("rollingUpdate", field)}
		}
		if w.Controller == workload.Deployment {
			diagnostic.Related = append(diagnostic.Related, analysis.Related{At: crowding.Replicas(w), Text: "wants " + proof.Count(o.Wanted, "pod")})
		}
		pass.Report(diagnostic)
	}
}

func chosenField(o *placement.Outcome) string {
	w := o.Workload
	switch {
	case o.Update.Surge == 0 || o.Update.Unavailable > 0:
		return ""
	case w.Controller == workload.DaemonSet:
		return "maxSurge"
	case w.Update.MaxUnavailable != validate.Quarter:
		return "maxUnavailable"
	}
	return ""
}
