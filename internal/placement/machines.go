package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/workload"
)

// What follows from a machine type is an estimate. So a failure is judged again with upper bounds, and with the types that
// may be newer than the table. One that does not hold there keeps its cause, but is no error.

// plannerAtMost returns the planner of the cluster at its upper bounds, or nil if no pool has machine types.
func plannerAtMost(cluster *inventory.Cluster) *Planner {
	generous := cluster.AtMost()
	if generous == nil {
		return nil
	}
	return &Planner{cluster: layout.New(generous), onlyConfirms: true}
}

// confirmAtUpperBounds sets the Doubt of each failure that the upper bounds do not confirm.
func (p *Planner) confirmAtUpperBounds(r *Result, set *workload.Set) {
	if p.atMost == nil || !slices.ContainsFunc(r.Outcomes, failsOrStalls) || p.atMost() == nil {
		return
	}
	generous := p.atMost().Place(set)
	for _, o := range r.Outcomes {
		bound := generous.Of(o.Workload)
		switch {
		case failsOnNodes(o) && !failsOnNodes(bound):
			o.doubtVerdict(doubtAbout(o.Cause))
		case failsOnNodes(o) && (o.Kind() != bound.Kind() || resourceOf(o.Cause) != resourceOf(bound.Cause)):
			o.Placing, o.AsGiven.Verdict = bound.Placing, bound.Verdict // only this cause is certain
		case o.Rollout == result.RolloutStuck && bound.Rollout != result.RolloutStuck:
			o.doubtRollout(doubtAbout(o.Stall))
		}
	}
}

// DoubtOf says why a finding about these objects is no error. It is empty if none of them is in doubt, or one surely fails.
func (r *Result) DoubtOf(objects []*manifest.Object) string {
	outcomes := r.OfObjects(objects...)
	doubted := slices.IndexFunc(outcomes, func(o *Outcome) bool { return o.Doubt != "" })
	if doubted < 0 || slices.ContainsFunc(outcomes, func(o *Outcome) bool { return o.Doubt == "" && failsOrStalls(o) }) {
		return ""
	}
	return outcomes[doubted].Doubt
}

func failsOrStalls(o *Outcome) bool { return failsOnNodes(o) || o.Rollout == result.RolloutStuck }

func failsOnNodes(o *Outcome) bool {
	fails := o.Verdict == result.Pending || o.Verdict == result.Rejected
	return fails && o.Cause != proof.Refused && o.Cause != proof.Impossible
}

// resourceOf returns the first resource that a cause is about, if any.
func resourceOf(cause proof.Cause) corev1.ResourceName {
	switch cause := cause.(type) {
	case *proof.Crowding:
		if cause.Constraint != nil {
			return cause.Constraint.Declared().Resource
		}
	case *proof.Misfit:
		for _, judged := range cause.Results() {
			if judged.Matches == fit.No || !judged.Tolerates {
				continue
			}
			for _, reason := range judged.Reasons() {
				if reason.Kind == fit.Resources {
					return reason.Request.Resource
				}
			}
		}
	}
	return ""
}

func doubtAbout(cause proof.Cause) string {
	switch name := resourceOf(cause); {
	case cause.Kind() == proof.NoMatchingNode || cause.Kind() == proof.UntoleratedTaint:
		return "a machine type that is newer than schedlint's table may match"
	case name == "":
		return "the nodes may have more room than is estimated from their machine types"
	case name == corev1.ResourcePods:
		return "prefix delegation or the kubelet's maxPods may raise the limit on pods"
	case inventory.Extended(name):
		return "GPU sharing or a newer machine type may give a node more " + string(name)
	default:
		return "the nodes may have more " + string(name) + " than is estimated from their machine types"
	}
}
