package result

// Verdict is what Kubernetes will do with a workload in one cluster.
type Verdict string

// The verdicts; docs/verdicts.md defines each.
const (
	Schedulable Verdict = "schedulable"
	Rejected    Verdict = "rejected"
	Pending     Verdict = "pending"
	AtRisk      Verdict = "at-risk"
	NoNodes     Verdict = "no-nodes"
	Unknown     Verdict = "unknown"
)

// Rollout says whether an update that changes nothing about placement can finish.
type Rollout string

// The verdicts on a rollout.
const (
	RolloutOK      Rollout = "ok"
	RolloutStuck   Rollout = "stuck"
	RolloutAtRisk  Rollout = "at-risk"
	RolloutUnknown Rollout = "unknown"
)
