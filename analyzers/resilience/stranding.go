// Package resilience holds the rules on what happens when nodes go. They are
// off by default, and their searches run only when they are on.
package resilience

import (
	"fmt"

	"github.com/schedlint/schedlint/analyzers/crowding"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/workload"
)

// describe words a stranding; outage is what happens, as in "zone a is lost",
// and noun what a pod must be able to leave.
func describe(pass *analysis.Pass, s placement.Stranding, outage, noun string) analysis.Diagnostic {
	w := s.Workload
	diagnostic := crowding.At(w, s.Why)
	why, ways := proof.Obstacles(w, s.Why.Failure), proof.WaysOut(w, s.Why)
	switch {
	case s.Held != nil:
		diagnostic.At = analysis.Site{Object: w.Object, Path: s.Held.At}
		why = fmt.Sprintf("the volume of the claim %s cannot leave that %s", s.Held.Name, noun)
		ways = []string{"use storage that other " + noun + "s can reach", "accept the wait and rely on the other replicas"}
	case len(s.Why.Failure.Obstacles) == 0:
		diagnostic.At = analysis.InPod(w, selectionPath(w)).OnKey()
		why, ways = "it fits no other "+noun, []string{"let it run on more " + noun + "s"}
	case s.Why.Kind == placement.Spread:
		ways = append([]string{"set nodeTaintsPolicy: Honor, so that such nodes no longer count"}, ways...)
	}
	effect := "is left with a Pending pod"
	if !s.Certain {
		diagnostic.Level, effect = result.Warning, "may be left with a Pending pod"
		diagnostic.Notes = []string{"it hangs on where the pods are: here, " + proof.Count(s.Displaced, "pod") + " of it must move"}
	}
	diagnostic.Message = fmt.Sprintf("%s %s on %s if %s: %s", w, effect, pass.Cluster.Name, outage, why)
	diagnostic.Notes = append(diagnostic.Notes, crowding.Either(ways))
	return diagnostic
}

// selectionPath leads to what narrows a pod's nodes, or to its whole spec.
func selectionPath(w *workload.Workload) source.Path {
	if requirements := fit.SelectionOf(&w.Pod.Spec).Requirements(); len(requirements) > 0 {
		return requirements[0].Path
	}
	return nil
}
