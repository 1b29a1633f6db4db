package judge

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/rendered"
	"github.com/schedlint/schedlint/internal/result"
)

// IsNeighbour reports an object that shares the nodes, but lies outside the paths that the
// run was given, and fares no worse for the targets within them.
func (g *Group) IsNeighbour(object *manifest.Object) bool {
	return g.isOutsidePaths(object) && !g.harmed()[object]
}

func (g *Group) isOutsidePaths(object *manifest.Object) bool {
	target, _ := g.Owner(object)
	return target != nil && target.Neighbour
}

// findHarmed judges the neighbours alone, and returns those that the named targets make worse off.
func (g *Group) findHarmed() map[*manifest.Object]bool {
	isTroubled := func(outcome *placement.Outcome) bool {
		fine := &placement.Outcome{}
		fine.Verdict, fine.Rollout = result.Schedulable, result.RolloutOK
		return g.isOutsidePaths(outcome.Workload.Object) && worsening(fine, outcome) != ""
	}
	if !slices.ContainsFunc(g.Pass.Placement.Outcomes, isTroubled) {
		return nil
	}
	alone := newGroup(g.Cluster, g.plane, lists.Where(g.Targets, func(target *rendered.Target) bool { return target.Neighbour }))
	alone.judge()
	harmed := map[*manifest.Object]bool{}
	for _, each := range setbacks(alone.Pass.Placement.Outcomes, g.Pass.Placement.Outcomes) {
		harmed[each.is.Workload.Object] = true
	}
	return harmed
}

// Outcomes returns the verdicts that are reported: those of all but the neighbours.
func (g *Group) Outcomes() []*placement.Outcome {
	return lists.Where(g.Pass.Placement.Outcomes, func(outcome *placement.Outcome) bool { return !g.IsNeighbour(outcome.Workload.Object) })
}

// concernsOnlyNeighbours is false where the named targets are a subject, hold a field that is
// to blame, or fail because a subject does.
func (g *Group) concernsOnlyNeighbours(diagnostic analysis.Diagnostic) bool {
	subjects := diagnostic.Objects()
	if !slices.ContainsFunc(subjects, g.IsNeighbour) {
		return false
	}
	involved := append(slices.Clone(subjects), diagnostic.At.Object)
	for _, related := range diagnostic.Related {
		involved = append(involved, related.At.Object)
	}
	// Whatever lands on a full pool helps to fill it.
	if len(diagnostic.Pools) > 0 && diagnostic.Level != result.Note {
		pools := sets.New(diagnostic.Pools...)
		for _, o := range g.Pass.Placement.Outcomes {
			if o.AsGiven.AllCanRun() && pools.HasAny(o.Pools...) {
				involved = append(involved, o.Workload.Object)
			}
		}
	}
	leaders := g.Pass.Placement.OfObjects(subjects...)
	for _, follower := range g.Pass.Placement.Followers(leaders...) {
		involved = append(involved, follower.Object)
	}
	return lists.All(involved, func(object *manifest.Object) bool {
		target, _ := g.Owner(object)
		return target == nil || g.IsNeighbour(object)
	})
}
