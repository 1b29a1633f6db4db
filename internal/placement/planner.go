// Package placement decides what the scheduler will do with many pods on many nodes, in every order in which it may work.
//
// Package problem builds the problem, with the constraints of package plugins. A judge puts questions to package solve and gives
// the verdicts. Package blame finds their causes, and package proof holds and words them.
package placement

import (
	"cmp"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/placement/plugins"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/workload"
)

// Planner judges sets of workloads on one cluster. It is safe for concurrent use.
type Planner struct {
	cluster *layout.Cluster
	// atMost returns the planner of the cluster at its upper bounds, which may be nil. That one only confirms failures.
	atMost       func() *Planner
	onlyConfirms bool
	// atWorst is the planner of the cluster at the worst of its open settings, if it has any.
	atWorst *Planner
}

// NewPlanner returns the planner of a cluster, which is nil when there is no inventory.
func NewPlanner(cluster *inventory.Cluster) *Planner {
	if cluster == nil {
		return &Planner{}
	}
	atMost := sync.OnceValue(func() *Planner { return plannerAtMost(cluster) })
	return &Planner{cluster: layout.New(cluster), atMost: atMost, atWorst: plannerAtWorst(cluster)}
}

// Place gives a verdict on each workload of the set. Unreadable are the values that it was rendered without.
func (p *Planner) Place(set *workload.Set, unreadable ...unknown.Fact) *Result {
	r := &Result{}
	r.build = func(options problem.Options) *problem.Problem {
		return problem.Build(set, p.cluster, options, plugins.New())
	}
	if lists.All(set.Workloads, func(w *workload.Workload) bool { return w.Existing }) {
		return r
	}
	pessimistic := r.build(problem.Options{})
	outcomes := judgeAll(pessimistic)
	anyFails := slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.Cause != nil || o.Stall != nil || o.Ceiling != nil })
	if anyFails && slices.ContainsFunc(pessimistic.PodSets, (*problem.PodSet).Uncertain) {
		optimistic := r.build(problem.Options{Optimistic: true})
		best := judgeAll(optimistic)
		adoptContests(outcomes, best)
		for tag, outcome := range best {
			why := pessimistic.PodSets[tag].Uncertainty
			why.DependsOnUnknown = cmp.Or(why.DependsOnUnknown, optimistic.PodSets[tag].Uncertainty.DependsOnUnknown)
			outcomes[tag] = combine(outcomes[tag], outcome, why)
		}
	}
	if anyFails && p.cluster != nil {
		allowForSmallerPools(pessimistic, outcomes)
	}
	for _, sharing := range sharingOpenConstraints(pessimistic, outcomes) {
		options := problem.Options{Optimistic: true, AssumedToMatch: make(map[int]bool)}
		for _, pods := range sharing {
			options.AssumedToMatch[pods.Tag] = true
		}
		assumed := judgeAll(r.build(options))
		for _, pods := range sharing {
			outcomes[pods.Tag] = whereverConstraintHolds(outcomes[pods.Tag], assumed[pods.Tag])
		}
	}
	if !p.onlyConfirms {
		r.forecast(pessimistic, outcomes)
	}
	allowForUnknownNeighbours(pessimistic, outcomes)
	otherNodesMayChange := p.otherNodesTest(set)
	for tag, outcome := range outcomes {
		if !outcome.Workload.Existing {
			outcome.otherNodesMayChange = otherNodesMayChange(outcome)
			outcomes[tag] = finalize(outcome, unreadable)
			r.Outcomes = append(r.Outcomes, &outcomes[tag])
		}
	}
	r.byObject = indexByObject(r.Outcomes)
	p.confirmAtUpperBounds(r, set)
	p.allowForOpenSettings(r, set)
	r.secondary = indexSecondary(r.Outcomes)
	return r
}
