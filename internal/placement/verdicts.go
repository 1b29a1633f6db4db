package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/unknown"
)

// Every Verdict and Rollout is set by one of the functions in this file. Their callers may then fill in the count, Placed.

func schedulable() Placing { return Placing{Verdict: result.Schedulable} }

func atRisk(cause proof.Cause) Placing { return Placing{Verdict: result.AtRisk, Cause: cause} }

func undecided(facts ...unknown.Fact) Placing {
	return Placing{Verdict: result.Unknown, Unknowns: facts}
}

// failed returns the verdict on a workload of which no more than so many pods are placed in any order.
func failed(pods *problem.PodSet, cause proof.Cause, placed int64) Placing {
	crowding, isCrowding := cause.(*proof.Crowding)
	if isCrowding && pods.Pinned() && !crowding.ByAdmission {
		refusal := *crowding
		refusal.ByKubelet = true
		cause = &refusal
	}
	verdict := result.Pending
	switch kind := cause.Kind(); {
	case kind == proof.Refused, isCrowding && crowding.ByAdmission:
		verdict = result.Rejected
	case kind == proof.NoDaemonNodes, kind == proof.Impossible && pods.IsDaemonSet():
		verdict = result.NoNodes
	case pods.Replicas == 0 && !pods.IsDaemonSet():
		verdict = result.Schedulable
	case kind == proof.KubeletRefuses, kind == proof.NoSuchNode:
		verdict = result.Rejected
	}
	return Placing{Verdict: verdict, Cause: cause, Placed: placed}
}

func finishes() Updating { return Updating{Rollout: result.RolloutOK} }

func stuck(cause *proof.Crowding) Updating {
	return Updating{Rollout: result.RolloutStuck, Stall: cause}
}

// mayStall takes no cause where the placement's own finding speaks for the rollout.
func mayStall(cause *proof.Crowding) Updating {
	return Updating{Rollout: result.RolloutAtRisk, Stall: cause}
}

func rolloutUndecided(fact *unknown.Fact) Updating {
	return Updating{Rollout: result.RolloutUnknown, RolloutUnknown: fact}
}

// allowForAdmission stops an update or an autoscaler where the API server refuses a pod for which the nodes have room.
func (o *Outcome) allowForAdmission(pods *problem.PodSet) {
	if pods.Stall != nil && o.Rollout != result.RolloutStuck {
		o.Updating = stuck(pods.Stall)
	}
	if pods.Ceiling != nil && (o.Ceiling == nil || pods.Ceiling.Order.Placed < o.Ceiling.Order.Placed) {
		o.Scaling = Scaling{Ceiling: pods.Ceiling}
	}
}

// combine keeps of a pessimistic outcome only the failures that the optimistic one confirms. An error must hold at every size
// of the pools, and with every value of the open labels. For a failure that is not confirmed:
//
//	the workload depends on  verdict                    rollout                  autoscaler's maximum
//	something unknown        unknown                    unknown                  unknown
//	the pools' sizes         at-risk, at some sizes     at-risk, at some sizes   reached
//	neither                  the optimistic outcome     the optimistic one       reached
//
// In the last row it failed only because the pessimistic problem crowded other workloads onto its nodes.
func combine(pessimistic, optimistic Outcome, why problem.Uncertainty) Outcome {
	combined := pessimistic
	if pessimistic.Ceiling != nil && optimistic.Ceiling == nil {
		combined.Scaling = Scaling{CeilingUnknown: why.DependsOnUnknown}
	}
	combined.Updating = combineRollouts(pessimistic.Updating, optimistic.Updating, why)

	confirmed := optimistic.Cause != nil && (optimistic.Verdict == pessimistic.Verdict || pessimistic.Verdict == result.AtRisk)
	if pessimistic.Cause == nil || confirmed || why.DependsOnEviction && pessimistic.Verdict == result.AtRisk {
		return combined
	}
	switch crowding, isCrowding := pessimistic.Cause.(*proof.Crowding); {
	case pessimistic.Wanted == 0:
		combined.Cause = nil
	case why.DependsOnUnknown != nil:
		combined.Placing, combined.Updating = undecided(*why.DependsOnUnknown), Updating{}
	case !why.DependsOnPoolSize || !isCrowding:
		optimistic.Proved = false
		return optimistic
	case pessimistic.Verdict == result.Pending:
		combined.Placing = atRisk(atSomeSizes(crowding))
		combined.Placed = combined.Wanted
	}
	return combined
}

// adoptContests gives the optimistic finding to workloads that compete there, unless just they compete in the pessimistic one.
// It proves only that they cannot all run, so none of them may be reported apart from the rest.
func adoptContests(pessimistic, optimistic []Outcome) {
	competing := lists.Indexes(optimistic, func(o Outcome) bool {
		return o.Verdict == result.Pending && o.Contest() != nil && !o.Contest().Preempts
	})
	for _, rivals := range lists.GroupBy(competing, func(tag int) *proof.Contest { return optimistic[tag].Contest() }) {
		first := pessimistic[rivals[0]].Contest()
		if first != nil && slices.Equal(rivals, lists.Indexes(pessimistic, func(o Outcome) bool { return o.Contest() == first })) {
			continue
		}
		for _, tag := range rivals {
			pessimistic[tag].decide(optimistic[tag].Placing)
		}
	}
}

func combineRollouts(pessimistic, optimistic Updating, why problem.Uncertainty) Updating {
	switch {
	case pessimistic.Stall == nil || optimistic.Rollout == pessimistic.Rollout:
		return pessimistic
	case why.DependsOnEviction && pessimistic.Rollout == result.RolloutAtRisk:
		return pessimistic
	case why.DependsOnUnknown != nil:
		return rolloutUndecided(why.DependsOnUnknown)
	case why.DependsOnPoolSize:
		return mayStall(atSomeSizes(pessimistic.Stall))
	case optimistic.Rollout == result.RolloutOK || optimistic.Rollout == result.RolloutAtRisk:
		return optimistic
	}
	return pessimistic
}

func atSomeSizes(cause *proof.Crowding) *proof.Crowding {
	if cause.When == proof.IfPackedBadly {
		return cause
	}
	weaker := *cause
	weaker.When, weaker.Contest = proof.AtSomePoolSizes, nil
	return &weaker
}

// doubtVerdict makes a failure unknown, and keeps its cause for a warning.
func (o *Outcome) doubtVerdict(reason string) {
	o.Doubt = reason
	o.Verdict, o.Unknowns = result.Unknown, []unknown.Fact{{Kind: unknown.Reported, Reason: reason}}
}

// doubtRollout is doubtVerdict for a deadlock.
func (o *Outcome) doubtRollout(reason string) {
	o.Doubt = reason
	o.Rollout, o.RolloutUnknown = result.RolloutUnknown, &unknown.Fact{Kind: unknown.Reported, Reason: reason}
}

// finalize allows for nodes that an incomplete inventory leaves out, and for values that could not be read. The causes stay,
// since they are still worth a warning.
func finalize(o Outcome, unreadable []unknown.Fact) Outcome {
	o.AsGiven = AsGiven{Verdict: o.Verdict, Rollout: o.Rollout}
	const reason = "the declared nodes do not suffice, and the inventory is not complete"
	otherNodes := unknown.Fact{Kind: unknown.Reported, Reason: reason}
	fails := o.Verdict == result.Pending || o.Verdict == result.Rejected
	if o.otherNodesMayChange && fails && o.Cause != proof.Refused && o.Cause != proof.Impossible {
		o.Verdict, o.Unknowns = result.Unknown, []unknown.Fact{otherNodes}
	}
	if why := o.Workload.Tentative; why != "" && fails {
		o.Verdict, o.Unknowns = result.Unknown, []unknown.Fact{{Kind: unknown.Reported, Reason: "it seems not to fit, but " + why}}
	}
	if o.otherNodesMayChange && o.Rollout == result.RolloutStuck {
		o.Rollout, o.RolloutUnknown = result.RolloutUnknown, &otherNodes
	}
	if len(unreadable) > 0 {
		o.Verdict, o.Unknowns = result.Unknown, slices.Concat(unreadable, o.Unknowns)
		o.Rollout, o.Proved = "", false
	}
	return o
}
