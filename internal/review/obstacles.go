package review

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/result"
)

// furtherObstacle speaks of a pod that fitted no node, and that the change takes further from fitting one. It is empty for any other.
// Such a pod has one finding however much is wrong with it, so its old fault would otherwise hide a new one.
func furtherObstacle(before, now *fault) string {
	if before.object == nil || now.object == nil || now.found.Report.ByPolicy || bytes.Equal(before.object.JSON, now.object.JSON) {
		return ""
	}
	was, is := before.podsThatFitNowhere(), now.podsThatFitNowhere()
	for _, part := range slices.Sorted(maps.Keys(is)) {
		if was[part] == nil {
			continue
		}
		// Both are tried on the present nodes, so that only the edit of the pod counts.
		pools := now.found.Report.Group.Pass.Cluster.Pools
		_, earlier := nearestPool(was[part], pools)
		if pool, obstacles := nearestPool(is[part], pools); len(obstacles) > len(earlier) {
			const format = "it now has a further fault: even the pool that suits it best (%s) %s"
			return fmt.Sprintf(format, pool.Name, fit.Describe(pool, obstacles))
		}
	}
	return ""
}

// podsThatFitNowhere returns those of the fault's object, by the name of their part.
func (f *fault) podsThatFitNowhere() map[string]*podspec.Pod {
	pods := map[string]*podspec.Pod{}
	for _, outcome := range f.outcomes() {
		if outcome.Verdict == result.Pending && len(outcome.Pools) == 0 {
			pods[outcome.Workload.Part] = outcome.Workload.Pod
		}
	}
	return pods
}

// nearestPool returns the pool on which the pod fails the fewest checks, and those checks.
func nearestPool(pod *podspec.Pod, pools []*inventory.Pool) (nearest *inventory.Pool, fewest []fit.Check) {
	judged := fit.New(pod)
	for _, pool := range pools {
		for _, node := range fit.Nodes(pool, true) {
			if obstacles := obstaclesIn(judged.Check(node)); nearest == nil || len(obstacles) < len(fewest) {
				nearest, fewest = pool, obstacles
			}
		}
	}
	return nearest, fewest
}

// obstaclesIn returns the checks that fail. Of the terms of a node affinity, it takes only the one that fails least.
func obstaclesIn(checked fit.Result) []fit.Check {
	failing := lists.Where(checked.Reasons(), func(check fit.Check) bool { return check.Holds == fit.No })
	obstacles := lists.Where(failing, func(check fit.Check) bool { return check.Term == 0 })
	inTerms := lists.Where(failing, func(check fit.Check) bool { return check.Term > 0 })
	if terms := lists.GroupBy(inTerms, func(check fit.Check) int { return check.Term }); len(terms) > 0 {
		obstacles = append(obstacles, slices.MinFunc(terms, func(a, b []fit.Check) int { return len(a) - len(b) })...)
	}
	return obstacles
}
