// Package placement decides what the scheduler will do with many pods on many
// nodes, in every order in which it may work.
package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/workload"
)

// Result holds an Outcome for each workload of a set that is not an existing
// one, in the set's order.
type Result struct {
	Outcomes []*Outcome
}

// Outcome is the verdict on one workload.
type Outcome struct {
	Workload *workload.Workload
	Verdict  result.Verdict
	// Rollout is empty where there is none to judge.
	Rollout        result.Rollout
	Wanted, Placed int64
	// Proved is false when the search ran out of budget with a placement in hand.
	Proved bool
	// Pools and Zones name where one pod can land.
	Pools, Zones []string
	// Reason says what an unknown verdict hangs on.
	Reason      string
	Assumptions []string
	// Cause says why the verdict is rejected, pending, at-risk or no-nodes. A
	// workload of zero replicas is schedulable, and has the cause that its
	// first pod would meet.
	Cause Cause
}

// Level returns the level of a finding about the outcome's Cause: an error
// only where a pod that matters certainly fails.
func (o *Outcome) Level() result.Level {
	w := o.Workload
	failed := o.Verdict == result.Rejected || o.Verdict == result.Pending
	if !failed || w.Phase == workload.Test || o.Verdict == result.Pending && priorityOf(w) < 0 {
		return result.Warning
	}
	return result.Error
}

func priorityOf(w *workload.Workload) int32 {
	if w.Pod == nil || w.Pod.Spec.Priority == nil {
		return 0
	}
	return *w.Pod.Spec.Priority
}

// Caused returns the outcomes whose cause is of one of these kinds.
func (r *Result) Caused(kinds ...CauseKind) []*Outcome {
	var outcomes []*Outcome
	for _, outcome := range r.Outcomes {
		if slices.Contains(kinds, outcome.Cause.Kind) {
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}
