package placement

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/workload"
)

// updateOf works out a strategy in pods, rounding as each controller does.
func updateOf(w *workload.Workload, wanted int64) solve.Update {
	scaled := func(amount intstr.IntOrString, roundUp bool) int64 {
		pods, _ := intstr.GetScaledValueFromIntOrPercent(&amount, int(wanted), roundUp) // a bad amount is refused before this
		return int64(max(pods, 0))
	}
	strategy, daemon := w.Update, w.Controller == workload.DaemonSet
	switch {
	case strategy.Type == workload.Recreate:
		return solve.Update{AllAtOnce: true}
	case strategy.Type == workload.OnDelete:
		return solve.Update{Unavailable: 1, InPlace: daemon}
	case strategy.Type != workload.Rolling || wanted == 0:
		return solve.Update{}
	case daemon && scaled(strategy.MaxSurge, true) > 0:
		return solve.Update{Surge: scaled(strategy.MaxSurge, true), InPlace: true}
	case daemon:
		// Each pod returns to its own node, so several at once are no different from one.
		return solve.Update{Unavailable: 1, InPlace: true}
	case w.Controller == workload.StatefulSet:
		return solve.Update{Unavailable: min(max(scaled(strategy.MaxUnavailable, false), 1), wanted), Kept: min(strategy.Partition, wanted)}
	}
	update := solve.Update{Surge: scaled(strategy.MaxSurge, true), Unavailable: min(scaled(strategy.MaxUnavailable, false), wanted)}
	if update.Surge == 0 {
		update.Unavailable = max(update.Unavailable, 1)
	}
	return update
}

// rolls reports whether the member has a rollout to judge.
func (x *member) rolls() bool {
	w := x.Workload
	return w.Update.Type != workload.NoUpdate && !w.Existing && w.Phase == workload.NoHook && x.Outcome.Wanted > 0
}
