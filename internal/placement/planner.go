package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/workload"
)

// Planner judges sets of workloads on one cluster. It is safe for concurrent use.
type Planner struct {
	cluster *inventory.Cluster
}

// NewPlanner returns the planner of a cluster, which is nil when there is no inventory.
func NewPlanner(cluster *inventory.Cluster) *Planner { return &Planner{cluster: cluster} }

// Place gives a verdict on each workload of the set.
func (p *Planner) Place(set *workload.Set) *Result {
	var r Result
	for _, w := range set.Workloads {
		if w.Existing {
			continue
		}
		o := &Outcome{Workload: w, Wanted: w.Replicas, Proved: true, Assumptions: w.Assumptions}
		r.Outcomes = append(r.Outcomes, o)
		switch {
		case w.Rejected():
			o.Verdict, o.Cause.Kind = result.Rejected, Refused
		case w.Impossible:
			o.Verdict, o.Cause.Kind = result.Pending, Impossible
		case p.cluster == nil:
			o.Verdict, o.Reason = result.Unknown, "no inventory"
		default:
			p.placeOnePod(o)
		}
	}
	return &r
}

func (p *Planner) placeOnePod(o *Outcome) {
	pod := fit.New(o.Workload.Pod)
	best, cause := fit.No, Cause{Kind: NoMatchingNode}
	for _, pool := range p.cluster.Pools {
		check := pod.CheckPool(pool)
		best = max(best, check.Fits)
		switch {
		case check.Fits != fit.No:
			if !slices.Contains(o.Pools, pool.Name) {
				o.Pools = append(o.Pools, pool.Name)
			}
		case check.Matches == fit.No:
		case !check.Tolerates:
			cause.Kind = max(cause.Kind, UntoleratedTaint)
		default:
			cause.Kind = PodTooLarge
			for _, reason := range check.Reasons {
				if reason.Kind == fit.TooSmall {
					cause.Shortfalls = append(cause.Shortfalls,
						Shortfall{Pool: pool, Resource: reason.Request.Resource, Requested: reason.Request.Amount, Allocatable: reason.Allocatable})
				}
			}
		}
	}
	switch {
	case best == fit.No && o.Workload.Controller == workload.DaemonSet && cause.Kind != PodTooLarge:
		o.Verdict, o.Cause.Kind = result.NoNodes, NoDaemonNodes
	case best == fit.No:
		o.Verdict, o.Cause = result.Pending, cause
	case best == fit.Maybe:
		o.Verdict, o.Reason = result.Unknown, "an open label"
	default:
		o.Verdict, o.Placed = result.Schedulable, o.Wanted
	}
}
