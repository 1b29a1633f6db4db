package scoring

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/workload"
)

// OverLimits returns the pools whose workloads request more than their limits allow. It plays no order, so it also serves where
// the machine types are not known. The roles are by tag.
func OverLimits(p *problem.Problem, roles []Role) (full []*FullPool) {
	hasLimits := func(pool *inventory.Pool) bool { return len(pool.Limits) > 0 }
	if !slices.ContainsFunc(p.Layout.Cluster.Pools, hasLimits) {
		return nil
	}
	limited := lists.Where(p.PodSets, func(pods *problem.PodSet) bool {
		return roles[pods.Tag] != Absent && pods.Wanted > 0 && !pods.IsDaemonSet() && lists.All(p.PoolsOf(pods.Classes), hasLimits)
	})
	poolsOf := func(pods *problem.PodSet) []string { return p.Layout.Places(pods.Classes).PoolNames }
	for _, linked := range ByPool(limited, poolsOf) {
		slices.SortStableFunc(linked, func(a, b *problem.PodSet) int { return cmp.Compare(b.Priority, a.Priority) })
		// The pools of any one workload must hold all that can go nowhere else, and so must all the pools together.
		var candidates [][]*inventory.Pool
		for _, alike := range lists.GroupBy(linked, func(pods *problem.PodSet) *string { return &poolsOf(pods)[0] }) {
			candidates = append(candidates, p.PoolsOf(alike[0].Classes))
		}
		for _, pools := range append(candidates, lists.Distinct(slices.Concat(candidates...))) {
			confined := lists.Where(linked, func(pods *problem.PodSet) bool {
				return lists.All(p.PoolsOf(pods.Classes), func(pool *inventory.Pool) bool { return slices.Contains(pools, pool) })
			})
			if pool := overLimit(p, pools, confined, roles); pool != nil {
				full = append(full, pool)
				break
			}
		}
	}
	return full
}

// overLimit finds a resource of which the workloads, given by falling priority, request too much. Those at risk are the ones
// of the priority that passes the limit, and below.
func overLimit(p *problem.Problem, pools []*inventory.Pool, confined []*problem.PodSet, roles []Role) *FullPool {
	for r, resource := range p.Resources {
		pool := &FullPool{Pools: pools, Resource: resource.Name, OverLimits: true}
		for _, each := range pools {
			pool.Available = saturating.Add(pool.Available, fit.Limit(each, resource.Name))
		}
		var losers []*problem.PodSet
		for _, equals := range lists.GroupBy(confined, func(pods *problem.PodSet) int64 { return pods.Priority }) {
			for _, pods := range equals {
				pool.Requested = saturating.AddMul(pool.Requested, pods.Wanted, pods.Request[r])
			}
			if pool.Requested > pool.Available {
				losers = append(losers, equals...)
			}
		}
		losers = lists.Where(losers, func(pods *problem.PodSet) bool { return roles[pods.Tag] >= Watched && pods.Request[r] > 0 })
		slices.SortStableFunc(losers, func(a, b *problem.PodSet) int {
			return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(b.Request[r], a.Request[r]))
		})
		if len(losers) > 0 {
			pool.AtRisk = lists.Map(losers, func(pods *problem.PodSet) *workload.Workload { return pods.Workload })
			return pool
		}
	}
	return nil
}
