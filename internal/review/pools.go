package review

import (
	"cmp"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/judge"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/placement/usage"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/saturating"
)

// Pools returns the pools whose size or use differs, in the order of their clusters and inventories.
func (g Groups) Pools(jobs int) (changes []result.PoolChange) {
	changed := g.withOtherRequests()
	for _, cluster := range g.pairs.Clusters {
		before, now := cluster.Before.Plan.Inventory, cluster.Now.Plan.Inventory
		if before == nil || now == nil {
			continue
		}
		name := cluster.Now.Plan.Name
		own := lists.Where(changed, func(pair groupPair) bool { return pair.cluster == name })
		uses := largestChanges(parallel.Map(jobs, own, func(pair groupPair) map[poolResource]result.UseChange {
			return pair.useChanges(len(cluster.Now.Targets))
		}))
		sizesBefore, sizesNow := sizesOf(before), sizesOf(now)
		for _, pool := range lists.Distinct(slices.Concat(namesOf(now), namesOf(before))) {
			change := result.PoolChange{Cluster: name, Name: pool, Before: sizesBefore[pool], After: sizesNow[pool], Use: uses[pool]}
			if change.Before == nil || change.After == nil || *change.Before != *change.After || len(change.Use) > 0 {
				changes = append(changes, change)
			}
		}
	}
	return changes
}

func namesOf(cluster *inventory.Cluster) []string {
	return lists.Map(cluster.Pools, func(pool *inventory.Pool) string { return pool.Name })
}

func sizesOf(cluster *inventory.Cluster) map[string]*result.PoolSize {
	sizes := map[string]*result.PoolSize{}
	for _, pools := range cluster.ByName() {
		size := &result.PoolSize{Max: bounded(int64(inventory.MostNodes(pools)))}
		for _, pool := range pools {
			size.Min += int64(pool.Min)
		}
		sizes[pools[0].Name] = size
	}
	return sizes
}

func bounded(amount int64) int64 {
	if amount >= saturating.Unbounded {
		return result.Unbounded
	}
	return amount
}

// groupPair is one group in both revisions. Either may be nil.
type groupPair struct {
	cluster     string
	before, now *judge.Group
}

// withOtherRequests pairs the groups by their workloads, and leaves out those whose pools are surely used as before.
func (g Groups) withOtherRequests() (changed []groupPair) {
	former, taken := map[*judge.Group]*judge.Group{}, map[*judge.Group]bool{}
	differs := map[*judge.Group]bool{}
	before, now := g.workloads()
	removed, added := pairBy(before, now, func(each judged) workloadID { return each.id }, func(was, is judged) {
		if former[is.group] == nil && !taken[was.group] {
			former[is.group], taken[was.group] = was.group, true
		}
		if former[is.group] != was.group || !requestsSame(was, is) {
			differs[was.group], differs[is.group] = true, true
		}
	})
	for _, each := range slices.Concat(removed, added) {
		differs[each.group] = true
	}
	sameNodes := map[string]bool{}
	for _, cluster := range g.pairs.Clusters {
		sameNodes[cluster.Now.Plan.Name] = cluster.IsSame
	}
	for _, group := range g.now {
		if differs[group] || differs[former[group]] || former[group] != nil && !sameNodes[group.Cluster.Name] {
			changed = append(changed, groupPair{group.Cluster.Name, former[group], group})
		}
	}
	for _, group := range g.before {
		if differs[group] && !taken[group] {
			changed = append(changed, groupPair{cluster: g.pairs.clusterNow(group.Cluster.Name), before: group})
		}
	}
	return changed
}

func requestsSame(was, is judged) bool {
	before, now := was.outcome, is.outcome
	if before.Wanted != now.Wanted || before.Verdict != now.Verdict || !slices.Equal(before.Pools, now.Pools) {
		return false
	}
	return before.Workload.Object == now.Workload.Object ||
		slices.Equal(before.Workload.Requests, now.Workload.Requests)
}

type poolResource struct{ pool, resource string }

func useOf(group *judge.Group) map[poolResource]result.Use {
	if group == nil {
		return nil
	}
	uses := map[poolResource]result.Use{}
	explainer := group.Pass.Placement.Explainer()
	for i, resources := range usage.ByPool(explainer) {
		for _, each := range resources {
			key := poolResource{explainer.Pools[i].Name, string(each.Name)}
			uses[key] = result.Use{Requested: each.Requested(), Allocatable: bounded(each.Allocatable)}
		}
	}
	return uses
}

// useChanges returns the uses that differ. Targets counts those of the whole cluster.
func (p groupPair) useChanges(targets int) map[poolResource]result.UseChange {
	before, now := useOf(p.before), useOf(p.now)
	changes := map[poolResource]result.UseChange{}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(now))) {
		was, wasCounted := before[key]
		is, isCounted := now[key]
		// A resource that nothing requests is not counted, and is taken to be as large as in the other revision.
		if !wasCounted {
			was.Allocatable = is.Allocatable
		}
		if !isCounted {
			is.Allocatable = was.Allocatable
		}
		if was != is && max(was.Requested, is.Requested) > 0 {
			change := result.UseChange{Resource: key.resource, Before: was, After: is}
			change.Target = apartAs(cmp.Or(p.now, p.before), targets)
			changes[key] = change
		}
	}
	return changes
}

// apartAs names a group that is judged apart from others of the cluster's targets. It is empty for any other.
func apartAs(group *judge.Group, targets int) string {
	last := group.Targets[len(group.Targets)-1]
	if targets == 1 || last.Together && !last.Alternative {
		return ""
	}
	return result.Subject{Target: last.Name, Values: last.Values}.TargetWithValues()
}

// largestChanges takes, for each pool and resource, the group that requests most. Groups may be alternatives, so they are not added up.
func largestChanges(groups []map[poolResource]result.UseChange) map[string][]result.UseChange {
	size := func(change result.UseChange) int64 { return max(change.Before.Requested, change.After.Requested) }
	largest := map[poolResource]result.UseChange{}
	for _, changes := range groups {
		for key, change := range changes {
			if size(change) > size(largest[key]) {
				largest[key] = change
			}
		}
	}
	byPool := map[string][]result.UseChange{}
	for _, key := range slices.SortedFunc(maps.Keys(largest), func(a, b poolResource) int { return cmp.Compare(a.resource, b.resource) }) {
		byPool[key.pool] = append(byPool[key.pool], largest[key])
	}
	return byPool
}
