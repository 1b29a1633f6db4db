package scoring

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/workload"
)

// FullPool is a pool that leaves pods Pending for lack of room, or several pools if those pods could use any of them.
type FullPool struct {
	Pools []*inventory.Pool
	// Requested is how much of the scarcest Resource the pods want, the Pending ones and the DaemonSets' included.
	// Available is what the Nodes that they can use have.
	Resource             corev1.ResourceName
	Requested, Available int64
	Nodes                int64
	// OverLimits says that Available is the limits of NodePools. The nodes are not counted then, and Launched is their capacity.
	OverLimits bool
	Launched   int64

	// Of so many Orders, Failing left pods Pending: from FewestPods to MostPods of them. Orders is 0 if only the sums were taken.
	Orders, Failing      int
	FewestPods, MostPods int64
	// AtRisk are the workloads whose pods are left out or could be, the likeliest first.
	AtRisk []*workload.Workload
	// Confined is set if rules keep all the Pending pods of the worst order off nodes that have room. It is the first such
	// workload, and ConfinedBy is its rule.
	Confined   *workload.Workload
	ConfinedBy proof.Constraint
	// Growth is the nodes with which no order leaves a pod of the pool out. It is empty if none were found.
	Growth []Growth
	// HigherLimits takes its place with OverLimits.
	HigherLimits []Limit
}

// Overlaps reports whether the two are about some of the same pools.
func (f *FullPool) Overlaps(other *FullPool) bool {
	return slices.ContainsFunc(f.Pools, func(pool *inventory.Pool) bool { return slices.Contains(other.Pools, pool) })
}

// ByPool groups items that share a pool, or are linked by others that do. It keeps their order.
func ByPool[T any](items []T, poolsOf func(T) []string) [][]T {
	mergedInto := make(map[string]string)
	leaderOf := func(pool string) string {
		for mergedInto[pool] != "" {
			pool = mergedInto[pool]
		}
		return pool
	}
	for _, item := range items {
		pools := poolsOf(item)
		first := leaderOf(pools[0])
		for _, pool := range pools[1:] {
			if leader := leaderOf(pool); leader != first {
				mergedInto[leader] = first
			}
		}
	}
	return lists.GroupBy(items, func(item T) string { return leaderOf(poolsOf(item)[0]) })
}

// fullPools groups the pods that lacked room by their pools. It adds to the records of those that are as much at risk.
func (t *trial) fullPools(records map[int]*Record) (pools []*FullPool) {
	var stranded []*group
	for _, e := range t.endings {
		for _, out := range lists.Where(e.leftOut, t.lacksRoom) {
			stranded = append(stranded, out.group)
		}
	}
	poolsOf := func(g *group) []string { return t.problem.Layout.Places(g.usable.classes).PoolNames }
	for _, groups := range ByPool(lists.Distinct(stranded), poolsOf) {
		classes := union(lists.Map(groups, func(g *group) *classList { return g.usable }))
		s := &shortage{trial: t, stranded: groups, usable: &classList{classes: classes}}
		pool := s.describe()
		pool.AtRisk = s.atRisk(records, t.resourceOrPods(pool.Resource))
		if pool.OverLimits {
			pool.HigherLimits = s.higherLimits()
		} else {
			pool.Growth = s.growth()
		}
		pools = append(pools, pool)
	}
	return pools
}

// shortage is the groups that lacked room on one FullPool, and the classes that they can use.
type shortage struct {
	trial    *trial
	stranded []*group
	usable   *classList
}

// leftOutIn returns the pods that an order leaves without room here.
func (s *shortage) leftOutIn(e *ending) []leftOut {
	return lists.Where(e.leftOut, func(out leftOut) bool {
		return s.trial.lacksRoom(out) && slices.ContainsFunc(out.Classes, s.usable.has)
	})
}

func (s *shortage) podsLeftOut(e *ending) (pods int64) {
	for _, out := range s.leftOutIn(e) {
		pods += out.pods
	}
	return pods
}

// failing returns the orders that leave pods out here, the worst first.
func (s *shortage) failing() []*ending {
	failing := lists.Where(s.trial.endings, func(e *ending) bool { return s.podsLeftOut(e) > 0 })
	slices.SortStableFunc(failing, func(a, b *ending) int { return cmp.Compare(s.podsLeftOut(b), s.podsLeftOut(a)) })
	return failing
}

func (s *shortage) describe() *FullPool {
	p, failing := s.trial.problem, s.failing()
	worst := s.leftOutIn(failing[0])
	pool := &FullPool{
		Pools: p.PoolsOf(s.usable.classes), Orders: len(s.trial.endings), Failing: len(failing),
		FewestPods: s.podsLeftOut(failing[len(failing)-1]), MostPods: s.podsLeftOut(failing[0]),
	}
	if at := slices.IndexFunc(worst, func(out leftOut) bool { return out.limit != none }); at >= 0 {
		s.describeLimit(pool, failing[0], worst[at].limit)
		return pool
	}
	if lists.All(worst, func(out leftOut) bool { return out.confinedBy != none }) {
		pool.Confined, pool.ConfinedBy = worst[0].Workload, worst[0].Constraints[worst[0].confinedBy]
	}
	// A pool with no bound may be among them, if a rule kept the pods off it.
	bounded := lists.Where(s.usable.classes, func(class int) bool { return p.Layout.Nodes[class] < saturating.Unbounded })
	pool.Nodes = p.NodesOf(bounded)
	for r, resource := range p.Resources {
		var requested, available int64
		for _, class := range bounded {
			available = saturating.AddMul(available, p.Layout.Nodes[class], resource.Allocatable[class])
			requested = saturating.Add(requested, failing[0].requested[class][r])
		}
		for _, out := range worst {
			if !out.ConsumesNoCapacity {
				requested = saturating.AddMul(requested, out.pods, out.Request[r])
			}
		}
		isLacking := slices.ContainsFunc(worst, func(out leftOut) bool { return out.resource == r })
		if isLacking && (pool.Resource == "" || percent(requested, available) > pool.Percent()) {
			pool.Resource = resource.Name
			pool.Requested, pool.Available = requested, available
		}
	}
	return pool
}

// Percent returns the pool's use, to the nearest whole percent.
func (f *FullPool) Percent() int64 { return percent(f.Requested, f.Available) }

func percent(part, whole int64) int64 {
	for part > saturating.Unbounded/100 {
		part, whole = part/2, whole/2
	}
	return (100*part + whole/2) / max(whole, 1)
}

// atRisk returns the stranded workloads, and those that could have been left out in their place. They are ordered by how often
// they were left out, and then by their request for the resource.
func (s *shortage) atRisk(records map[int]*Record, resource int) []*workload.Workload {
	t := s.trial
	smallest := smallestOf(lists.Where(s.stranded, func(g *group) bool {
		return len(g.Rules)+len(g.VolumeTopologies) == 0 && g.Wanted > 0 && !g.IsDaemonSet()
	}))
	groups := slices.Clone(s.stranded)
	for _, g := range t.groups {
		canSwap := t.watches(g) && records[g.Tag].Obstacle == nil && !g.IsDaemonSet() && !g.Pinned() && g.Request[resource] > 0
		if canSwap && slices.ContainsFunc(smallest, g.isHarderToPlace) {
			records[g.Tag].Obstacle = t.problem.Resources[resource].Constraint(g.PodSet)
			groups = append(groups, g)
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(
			cmp.Compare(records[b.Tag].Pending, records[a.Tag].Pending),
			cmp.Compare(b.Request[resource], a.Request[resource]),
			cmp.Compare(a.nameHash, b.nameHash),
		)
	})
	return lists.Map(groups, func(g *group) *workload.Workload { return g.Workload })
}

// smallestOf leaves out each group that is harder to place than another of them.
func smallestOf(groups []*group) (smallest []*group) {
	for _, g := range groups {
		if !slices.ContainsFunc(smallest, g.isHarderToPlace) {
			smallest = slices.DeleteFunc(smallest, func(other *group) bool { return other.isHarderToPlace(g) })
			smallest = append(smallest, g)
		}
	}
	return smallest
}

// isHarderToPlace reports whether its pod needs all that the other's does, on no other nodes, and preempts no more. Where the
// other's pod was left out and has no rules, it fits in this one's place, and this one then fits nowhere.
func (g *group) isHarderToPlace(other *group) bool {
	for r, amount := range other.Request {
		if g.Request[r] < amount {
			return false
		}
	}
	return g.PreemptsBelow <= other.PreemptsBelow && (g.usable == other.usable || lists.All(g.Classes, other.usable.has))
}
