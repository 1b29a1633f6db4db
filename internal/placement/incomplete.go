package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/workload"
)

// otherNodesTest returns a test of whether nodes that the inventory lacks may change an outcome. Where those nodes serve only some
// namespaces, the workloads of these may leave their room to the rest. Only a pod that fits no node by itself then surely fails.
func (p *Planner) otherNodesTest(set *workload.Set) func(Outcome) bool {
	mayMove := func(w *workload.Workload) bool {
		return p.cluster != nil && p.cluster.IsIncompleteFor(w.Object.Namespace)
	}
	anyMayMove := slices.ContainsFunc(set.Workloads, mayMove)
	return func(o Outcome) bool {
		_, fitsNowhere := o.Cause.(*proof.Misfit)
		return mayMove(o.Workload) || anyMayMove && !fitsNowhere
	}
}

// RulesOutOtherNodes reports whether a finding about these objects holds whatever nodes an incomplete inventory lacks.
func (r *Result) RulesOutOtherNodes(objects []*manifest.Object) bool {
	for _, object := range objects {
		outcomes := r.byObject[object]
		if len(outcomes) == 0 || slices.ContainsFunc(outcomes, func(o *Outcome) bool { return o.otherNodesMayChange }) {
			return false
		}
	}
	return len(objects) > 0
}
