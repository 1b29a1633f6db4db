// Package placement decides what the scheduler will do with many pods on many
// nodes, in every order in which it may work.
package placement

import (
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
}
