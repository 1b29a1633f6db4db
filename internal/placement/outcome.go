package placement

import (
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/scoring"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/workload"
)

// Outcome is the final word on one workload.
type Outcome struct {
	Workload *workload.Workload
	Wanted   int64
	Placing
	Updating
	Scaling
	// Proved is false when a placement is in hand, but not every order was tried.
	Proved bool
	// Played is how it fared in ordinary orders under the default scoring, if any were played.
	Played *scoring.Record
	// AsGiven is the verdict and rollout on the given nodes and values alone. Findings are worded from it.
	AsGiven AsGiven
	// Doubt is set if it fails on what its machine types likely have, but not at their upper bounds. It says why.
	Doubt string

	// Pools and Zones name where one pod can land.
	Pools, Zones []string
	// Update is the strategy in pods.
	Update solve.Update
	// Splits are the ReadWriteOnce claims whose pods can land on different nodes.
	Splits []Split
	// Unlisted are the objects that it names and that are missing, although the inventory lists their kind.
	Unlisted    []unknown.Fact
	Assumptions []string

	// otherNodesMayChange says that nodes which the inventory lacks bear on it.
	otherNodesMayChange bool
}

// Placing says whether the wanted pods are placed.
type Placing struct {
	Verdict result.Verdict
	Placed  int64
	// Cause says why pods are left out, or may be. A workload of zero replicas is schedulable, and has the cause that its
	// first pod would meet.
	Cause proof.Cause
	// Unknowns are what an unknown verdict depends on.
	Unknowns []unknown.Fact
}

// Updating says whether an update finishes. It is empty where there is none to judge.
type Updating struct {
	Rollout result.Rollout
	// Stall says why it stops, or may, and RolloutUnknown what that depends on.
	Stall          *proof.Crowding
	RolloutUnknown *unknown.Fact
}

// Scaling is empty unless an autoscaler's maximum cannot be placed, or that is not known.
type Scaling struct {
	// Ceiling is what stops the workload, at Order.Placed pods.
	Ceiling        *proof.Crowding
	CeilingUnknown *unknown.Fact
}

// AsGiven is the part of an outcome that an incomplete inventory or unreadable values can turn unknown.
type AsGiven struct {
	Verdict result.Verdict
	Rollout result.Rollout
}

// AllCanRun reports whether some order places all the pods.
func (d AsGiven) AllCanRun() bool {
	return d.Verdict == result.Schedulable || d.Verdict == result.AtRisk
}

// Kind returns that of the Cause, or "" if there is none.
func (p Placing) Kind() proof.Kind {
	if p.Cause == nil {
		return ""
	}
	return p.Cause.Kind()
}

// Contest is set if the workload fails because it competes with others for too little room. They all share the one value.
func (p Placing) Contest() *proof.Contest {
	if crowding, ok := p.Cause.(*proof.Crowding); ok {
		return crowding.Contest
	}
	return nil
}

// Reason says what an unknown verdict or rollout depends on.
func (o *Outcome) Reason() string {
	switch {
	case len(o.Unknowns) > 0:
		return o.Unknowns[0].Reason
	case o.RolloutUnknown != nil:
		return o.RolloutUnknown.Reason
	}
	return ""
}

// Level returns the level of a finding about the Cause: an error only where a pod that matters certainly fails.
func (o *Outcome) Level() result.Level {
	crowding, _ := o.Cause.(*proof.Crowding)
	return levelOf(isError(o.Workload, o.AsGiven.Verdict), crowding)
}

// WantsNoPods is true of a workload that is scaled to zero or suspended. A DaemonSet's number of pods is not its own choice,
// and that of a tentative workload may be a guess.
func (o *Outcome) WantsNoPods() bool {
	return o.Wanted == 0 && o.Workload.Controller != workload.DaemonSet && o.Workload.Tentative == ""
}

// WhyNoError says in a clause why a failure of the workload is only a warning, or is empty if nothing about its pods makes it so.
func (o *Outcome) WhyNoError() string {
	switch {
	case o.WantsNoPods():
		return "nothing fails until it wants a pod"
	case o.Workload.Phase == workload.Test:
		return "it is a test hook, which no deploy waits for"
	case problem.Priority(o.Workload) < 0:
		return "pods of a negative priority are often meant to wait"
	}
	return ""
}

// StallsOnSurge reports whether the Stall is that of an extra pod, so that another strategy could end it.
func (o *Outcome) StallsOnSurge() bool {
	lacksReplicaSet := o.Stall.Order != nil && o.Stall.Order.LacksReplicaSet
	return o.Update.SurgesFirst() && !lacksReplicaSet
}

// StallLevel returns the level of a finding about the Stall.
func (o *Outcome) StallLevel() result.Level {
	return levelOf(o.AsGiven.Rollout == result.RolloutStuck && matters(o.Workload), o.Stall)
}

func levelOf(isError bool, cause *proof.Crowding) result.Level {
	switch {
	case isError:
		return result.Error
	case cause != nil && cause.When == proof.IfPackedBadly:
		return result.Note
	}
	return result.Warning
}

func isError(w *workload.Workload, verdict result.Verdict) bool {
	return verdict == result.Rejected && w.Phase != workload.Test || verdict == result.Pending && matters(w)
}

// matters is false for pods that may well wait: tests, and those that only hold room for others. So it is for tentative ones.
func matters(w *workload.Workload) bool {
	return w.Phase != workload.Test && w.Tentative == "" && problem.Priority(w) >= 0
}
