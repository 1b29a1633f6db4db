package proof

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/workload"
)

// Stall says in a clause why a workload's rollout stops.
func Stall(o *placement.Outcome) string {
	w, failure := o.Workload, o.Stall.Failure
	obstacles := Obstacles(w, failure)
	switch {
	case o.Update.InPlace && o.Update.Surge > 0:
		return "with maxSurge, each new pod must start beside the old one, and " + obstacles
	case o.Update.Unavailable > 0 || o.Update.AllAtOnce:
		return "once an old pod has gone, its replacement fits nowhere: " + obstacles
	}
	setting := "maxUnavailable is 0"
	if amount := w.Update.MaxUnavailable; amount.Type == intstr.String && amount.StrVal != "0%" {
		setting = fmt.Sprintf("maxUnavailable, %s of %d, rounds down to 0", amount.StrVal, o.Wanted)
	}
	if failure.Placed > 0 {
		return fmt.Sprintf("%s, so no old pod may leave before a new one runs, and after %s, %s", setting, Count(failure.Placed, "new pod"), obstacles)
	}
	return fmt.Sprintf("%s, so a new pod must start beside the %s, and %s", setting, agree(o.Wanted, "old one", fmt.Sprint(o.Wanted, " old ones")), obstacles)
}

// UpdateWays lists the changes to a strategy that let an old pod make room first.
func UpdateWays(o *placement.Outcome) []string {
	switch {
	case o.Update.Surge == 0 || o.Update.Unavailable > 0:
		return nil
	case o.Workload.Controller == workload.DaemonSet:
		return []string{"set maxSurge: 0 and maxUnavailable: 1"}
	case o.Stall.Constraint.Kind == placement.AntiAffinity && o.Stall.CountsItself && o.Stall.Constraint.Owner == o.Workload:
		return []string{"set maxUnavailable: 1", "add matchLabelKeys: [pod-template-hash] to the term"}
	}
	return []string{"set maxUnavailable: 1"}
}
