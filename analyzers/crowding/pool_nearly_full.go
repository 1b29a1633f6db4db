package crowding

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/plugins"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/scoring"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/words"
)

const poolNearlyFull = "pool-nearly-full"

// PoolNearlyFull reports a pool on which the default scoring leaves pods Pending.
var PoolNearlyFull = &analysis.Analyzer{ID: poolNearlyFull, Level: result.Warning, NeedsInventory: true, Run: runPoolNearlyFull}

// nearlyFull is the use, in percent, below which it is the size of the pods that leaves them out.
const nearlyFull = 80

func runPoolNearlyFull(pass *analysis.Pass) {
	for _, pool := range pass.Placement.FullPools {
		// The warning also speaks for those that only a hostile order would leave out here.
		others := lists.Where(lists.Where(pass.Placement.Outcomes, risksOnlyPacking), usesAnyOf(pool))
		diagnostic := onPools(pool.Pools, slices.Concat(pool.AtRisk, workloadsOf(others)))
		diagnostic.Notes = append([]string{"most at risk: " + proof.Names(pool.AtRisk)}, noteOnSurges(others)...)
		switch {
		case pool.Orders == 0:
			describeSums(&diagnostic, pool, pass.Cluster.Title())
		case pool.OverLimits:
			describeLimits(&diagnostic, pool, pass.Cluster.Title())
		default:
			describeOrders(&diagnostic, pool, pass.Cluster.Title())
		}
		for _, w := range pool.AtRisk[:min(len(pool.AtRisk), proof.MaxNames)] {
			if amount := plugins.AmountOf(w.Requests, pool.Resource); amount > 0 && pool.Resource != corev1.ResourcePods {
				at := w.Field(podspec.Requests.Largest(&w.Pod.Spec, pool.Resource))
				diagnostic.Relate(at, fmt.Sprintf("%s requests %s", w, fit.Amount(pool.Resource, amount)))
			}
		}
		pass.Report(diagnostic)
	}
}

func describeOrders(diagnostic *analysis.Diagnostic, pool *scoring.FullPool, cluster string) {
	state := poolsAgree(pool.Pools, "is", "are") + " nearly full"
	if pool.Percent() < nearlyFull {
		state = poolsAgree(pool.Pools, "runs", "run") + " out of room for some pods"
	}
	use := fmt.Sprintf("pods request %d%% of the %s", pool.Percent(), pool.Resource)
	remedies := []string{"lower the " + string(pool.Resource) + " requests"}
	if pool.Resource == corev1.ResourcePods {
		use, remedies = fmt.Sprintf("pods take %d%% of the pod slots", pool.Percent()), []string{"raise the nodes' limit on pods"}
	}
	diagnostic.Message = fmt.Sprintf("%s %s on %s: %s on %s, and the scheduler %s",
		poolSubject(pool.Pools), state, cluster, use, words.Count(pool.Nodes, "node"), leavesPending(pool))
	evidence := fmt.Sprintf("under the default scoring, that happens in %d of %s of arrival",
		pool.Failing, words.Count(pool.Orders, "ordinary order"))
	if len(pool.Growth) > 0 {
		evidence += ", and in none with " + describeGrowth(pool.Growth)
		grow := "add "
		if pool.Growth[0].Class.Elastic {
			grow = "raise the maximum by "
		}
		remedies = slices.Insert(remedies, 0, grow+words.Count(addedNodes(pool.Growth), "node"))
	}
	if pool.Confined != nil {
		note := fmt.Sprintf("other nodes have room for %s, but are ruled out by %s", pool.Confined, pool.ConfinedBy.Name(pool.Confined))
		diagnostic.Notes = append(diagnostic.Notes, note)
		remedies = append(remedies, "loosen that constraint")
	} else if pool.Percent() < nearlyFull {
		remedies = append(remedies, "give the large pods a higher priority")
	}
	diagnostic.Notes = slices.Concat([]string{evidence}, diagnostic.Notes, []string{Either(remedies)})
}

// leavesPending says "will probably leave 2 to 5 pods Pending".
func leavesPending(pool *scoring.FullPool) string {
	chance := "may"
	// Well below a limit, the result turns on which machine types are cheapest, and that is not known.
	turnsOnPrices := pool.OverLimits && pool.Percent() < nearlyFull
	if 2*pool.Failing > pool.Orders && !turnsOnPrices {
		chance = "will probably"
	}
	pods := words.Count(pool.MostPods, "pod")
	if pool.FewestPods < pool.MostPods {
		pods = fmt.Sprintf("%d to %s", pool.FewestPods, pods)
	}
	return fmt.Sprintf("%s leave %s Pending", chance, pods)
}

// describeGrowth says "2 more nodes in general", with the zone if all of them go to one.
func describeGrowth(growth []scoring.Growth) string {
	pools := lists.Map(growth, func(g scoring.Growth) *inventory.Pool { return g.Class.Node.Pool })
	if lists.All(pools, proof.IsLoneNode) {
		return words.Count(addedNodes(growth), "more node") + " like " + proof.PoolNames(pools)
	}
	var parts []string
	for _, inPool := range lists.GroupBy(growth, func(g scoring.Growth) string { return g.Class.Node.Pool.Name }) {
		node := inPool[0].Class.Node
		part := words.Count(addedNodes(inPool), "more node") + " in " + node.Pool.Name
		if zone := node.Label(corev1.LabelTopologyZone).Value; zone != "" && len(inPool) == 1 {
			part += " (" + zone + ")"
		}
		parts = append(parts, part)
	}
	return words.List(parts, len(parts))
}

func addedNodes(growth []scoring.Growth) (nodes int64) {
	for _, g := range growth {
		nodes += g.Nodes
	}
	return nodes
}

func describeLimits(diagnostic *analysis.Diagnostic, pool *scoring.FullPool, cluster string) {
	diagnostic.Message = fmt.Sprintf("%s %s on %s: pods request %d%% of the limit of %s, and Karpenter %s",
		poolSubject(pool.Pools), poolsAgree(pool.Pools, "reaches its limit", "reach their limits"), cluster,
		pool.Percent(), fit.Amount(pool.Resource, pool.Available), leavesPending(pool))
	why := fmt.Sprintf("a limit counts whole nodes, with their reserved and unused room, and Karpenter stops at %s",
		fit.Amount(pool.Resource, pool.Launched))
	evidence := fmt.Sprintf("before any consolidation, that happens in %d of %s of arrival",
		pool.Failing, words.Count(pool.Orders, "ordinary order"))
	remedy := fmt.Sprintf("raise limits.%s", pool.Resource)
	if len(pool.HigherLimits) > 0 {
		evidence += ", and in none with the higher limit"
		raises := lists.Map(pool.HigherLimits, func(limit scoring.Limit) string {
			return fmt.Sprintf("limits.%s of %s to %s", limit.Resource, limit.Pool.Name, fit.Quantity(limit.Resource, limit.Amount))
		})
		remedy = "raise " + words.List(raises, len(raises))
	}
	diagnostic.Notes = slices.Concat([]string{why, evidence}, diagnostic.Notes, []string{remedy + ", or lower the requests"})
}

func describeSums(diagnostic *analysis.Diagnostic, pool *scoring.FullPool, cluster string) {
	diagnostic.Message = fmt.Sprintf("%s %s on %s: pods request %s, which is %d%% of the limit of %s, so some will probably stay Pending",
		poolSubject(pool.Pools), poolsAgree(pool.Pools, "reaches its limit", "reach their limits"), cluster,
		fit.Amount(pool.Resource, pool.Requested), pool.Percent(), fit.Quantity(pool.Resource, pool.Available))
	const remedy = "raise limits.%s by more than %s, since DaemonSets and unused room count too, or lower the requests"
	excess := fit.Quantity(pool.Resource, pool.Requested-pool.Available)
	diagnostic.Notes = append(diagnostic.Notes, fmt.Sprintf(remedy, pool.Resource, excess))
}
