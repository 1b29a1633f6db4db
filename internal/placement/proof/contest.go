package proof

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/workload"
)

// Contest says in a clause why workloads that compete cannot all be placed.
func Contest(first *placement.Outcome) string {
	cause, contest := first.Cause, first.Cause.Contest
	c := cause.Constraint
	where := theNodes(contest.Nodes) + " that they fit " + agree(contest.Nodes, "has", "have")
	if first.Workload.Controller == workload.DaemonSet && contest.Nodes == 1 {
		where = "a node of " + layout.PoolNames(cause.Pools) + " has"
	}
	switch {
	case contest.Evicted:
		return fmt.Sprintf("%s %s a higher priority, and %s only by evicting a DaemonSet's pod, because of %s", Names(contest.Winners),
			agree(int64(len(contest.Winners)), "has", "have"), agree(int64(len(contest.Winners)), "fits", "fit"), Name(c.Owner, c))
	case c.Kind == placement.PodAffinity && contest.Circular:
		return "each waits for a pod of the other, as its pod affinity demands, so none can be first"
	case c.Kind == placement.HostPort && contest.Demand == 0 && first.Workload.Controller == workload.DaemonSet:
		return fmt.Sprintf("each wants the host port %s on the nodes of %s, and a node can give it once", c.Name, layout.PoolNames(cause.Pools))
	case contest.Demand == 0 && c.Kind == placement.Capacity && cause.Failure == nil:
		return fmt.Sprintf("their %s requests do not pack into %s that they fit", c.Resource, theNodes(contest.Nodes))
	case contest.Demand == 0 && cause.Failure != nil:
		return fmt.Sprintf("in every order one of them is left out; in one, %s waits while %s", cause.Failure.Workload, Obstacles(cause.Failure.Workload, cause.Failure))
	case contest.Demand == 0:
		return "they meet on the nodes of " + layout.PoolNames(cause.Pools) + ", against " + Name(c.Owner, c)
	case c.Resource == corev1.ResourcePods:
		return fmt.Sprintf("together they want %s, and %s room for %d", Count(contest.Demand, "pod"), where, contest.Supply)
	case c.Kind == placement.Capacity:
		return fmt.Sprintf("together they request %s %s, and %s %s for them", fit.Quantity(c.Resource, contest.Demand), c.Resource, where, fit.Quantity(c.Resource, contest.Supply))
	case c.Kind == placement.HostPort:
		return fmt.Sprintf("%s want the host port %s, and it is free on %d of the nodes that they fit", Count(contest.Demand, "pod"), c.Name, contest.Supply)
	case c.Kind == placement.AntiAffinity:
		return fmt.Sprintf("%s may not share a %s, and they can use %d", Count(contest.Demand, "pod"), domainNoun(c.Key), contest.Supply)
	case c.Mount != nil && c.Limit == placement.OnePod:
		return fmt.Sprintf("%s mount the claim %s, which is ReadWriteOncePod", Count(contest.Demand, "pod"), c.Mount.Name)
	case c.Mount != nil:
		return fmt.Sprintf("%s need a volume each, and %s within reach", Count(contest.Demand, "claim"), Count(contest.Supply, "suitable volume")+agree(contest.Supply, " is", " are"))
	}
	return fmt.Sprintf("%s want the %s, which a node can mount once, and %d fit", Count(contest.Demand, "pod"), c.Name, contest.Supply)
}
