package placement

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/blame"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/scoring"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/unknown"
)

// forecast asks what the real scheduler will probably do where packing is in doubt. It puts at risk the workloads that are left
// out, and fills in FullPools. The outcomes are by tag.
func (r *Result) forecast(p *problem.Problem, outcomes []Outcome) {
	if p.Solver == nil {
		return
	}
	roles := lists.Map(p.PodSets, func(pods *problem.PodSet) scoring.Role { return roleOf(p, pods, &outcomes[pods.Tag]) })
	if slices.ContainsFunc(p.PodSets, func(pods *problem.PodSet) bool { return scoring.IsWorthPlaying(p, pods, roles[pods.Tag]) }) {
		r.playOrders(p, roles, outcomes)
	}
	for _, pool := range scoring.OverLimits(p, roles) {
		if slices.ContainsFunc(r.FullPools, pool.Overlaps) {
			continue
		}
		r.FullPools = append(r.FullPools, pool)
		resource := p.Resources[p.ResourceIndex(pool.Resource)]
		atRisk := sets.New(pool.AtRisk...)
		for _, pods := range p.PodSets {
			if atRisk.Has(pods.Workload) {
				outcomes[pods.Tag].putAtRisk(p, pods, resource.Constraint(pods))
			}
		}
	}
}

func (r *Result) playOrders(p *problem.Problem, roles []scoring.Role, outcomes []Outcome) {
	if slices.ContainsFunc(p.PodSets, scoring.ReadsMoreLabels) {
		p = r.build(problem.Options{Explained: true})
	}
	forecast := scoring.Play(p, roles)
	r.FullPools = forecast.FullPools
	for _, pods := range p.PodSets {
		o, record := &outcomes[pods.Tag], forecast.Workloads[pods.Tag]
		if record == nil {
			continue
		}
		o.Played = record
		if o.ranOutOfBudget() && record.AllPlaced {
			o.acceptPlayedOrder(pods)
		}
		if record.Obstacle != nil {
			o.putAtRisk(p, pods, record.Obstacle)
		}
		if record.NoSurge > 0 && o.Rollout == result.RolloutOK && !o.Proved {
			o.Updating = mayStall(inPlayedOrders(p, pods, blame.Scarcest(p, pods)))
		}
	}
}

// roleOf leaves out the workloads that fail anyway, and does not watch those whose risk has a finding of its own.
func roleOf(p *problem.Problem, pods *problem.PodSet, o *Outcome) scoring.Role {
	canRun := o.Verdict == result.Schedulable || o.Verdict == result.AtRisk || o.ranOutOfBudget()
	takesRoom := pods.Running() && (canRun || pods.Workload.Existing || pods.IsDaemonSet())
	hasOwnFinding := !canRun || o.Cause != nil && !isPacking(o.Cause) || o.Rollout == result.RolloutStuck
	mayUseMoreNodes := pods.Uncertainty.DependsOnUnknown != nil && !pods.Uncertainty.DependsOnEviction
	isWatched := !hasOwnFinding && !mayUseMoreNodes && !pods.Workload.Existing && matters(pods.Workload) && pods.Replicas > 0
	inDoubt := !o.Proved || o.Verdict != result.Schedulable || o.StallsIfPackedBadly()
	switch {
	case len(pods.Classes) == 0, !isWatched && !takesRoom:
		return scoring.Absent
	case !isWatched:
		return scoring.Bystander
	case inDoubt && p.NodesOf(pods.Classes) < saturating.Unbounded:
		return scoring.Doubtful
	}
	return scoring.Watched
}

func isPacking(cause proof.Cause) bool {
	crowding, isCrowding := cause.(*proof.Crowding)
	return isCrowding && crowding.When == proof.IfPackedBadly
}

// FailsIfPackedBadly reports whether a pod may be left out, and only for the requests of other workloads.
func (o *Outcome) FailsIfPackedBadly() bool { return isPacking(o.Cause) }

// StallsIfPackedBadly reports the same of an update.
func (o *Outcome) StallsIfPackedBadly() bool { return o.Stall != nil && isPacking(o.Stall) }

func (o *Outcome) ranOutOfBudget() bool {
	return o.Verdict == result.Unknown && len(o.Unknowns) == 1 && o.Unknowns[0].Kind == unknown.OutOfBudget
}

// acceptPlayedOrder takes a played order for the placement that the search did not find. What the search would have asked
// next stays open, but for an update that needs nothing besides room.
func (o *Outcome) acceptPlayedOrder(pods *problem.PodSet) {
	if pods.UnknownIfPlaced != nil || pods.Risk != nil {
		return
	}
	o.Placing, o.Proved = schedulable(), false
	o.Placed = o.Wanted
	switch {
	case !hasRollout(pods) || pods.ConsumesNoCapacity:
	case len(pods.Rules) == 0:
		o.Updating = finishes()
	default:
		o.Updating = rolloutUndecided(outOfBudget(pods))
	}
	if scaler := pods.Workload.Autoscaler; scaler != nil && scaler.Max > pods.Goal {
		o.CeilingUnknown = outOfBudget(pods)
	}
}

// putAtRisk lowers a schedulable verdict. Any other already says as much.
func (o *Outcome) putAtRisk(p *problem.Problem, pods *problem.PodSet, obstacle proof.Constraint) {
	if o.Verdict == result.Schedulable {
		o.Placing = atRisk(inPlayedOrders(p, pods, obstacle))
		o.Placed = o.Wanted
	}
}

func inPlayedOrders(p *problem.Problem, pods *problem.PodSet, obstacle proof.Constraint) *proof.Crowding {
	cause := blame.Constraint(p, pods, obstacle, nil)
	cause.When = proof.InSomeOrders
	if obstacle.Declared().Resource != "" {
		cause.When = proof.IfPackedBadly
	}
	return cause
}
