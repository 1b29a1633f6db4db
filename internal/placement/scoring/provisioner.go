package scoring

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/inventory/machine"
	"github.com/schedlint/schedlint/internal/lists"
)

// provisioner launches nodes for the pods that fit on none, as Karpenter does. It counts the whole capacity of each node against
// the limits of its NodePool, and launches no type that would pass one.
type provisioner struct {
	model   *model
	cluster *cluster
	nodes   *nodes
	// limits and used are by NodePool.
	limits, used []machine.Amounts
}

// nodeClaim is a node that is still being filled, and whose type is not chosen yet.
type nodeClaim struct {
	*node
	// options are the types that hold its pods.
	options []*machineType
	// reserved is what it counts against the limits until then: the most that any of its first options has.
	reserved machine.Amounts
}

// provision packs a batch of pods onto new nodes, the largest pods first. It returns those for which the limits leave no node.
func (v *provisioner) provision(batch []pod) (left []pod) {
	slices.SortStableFunc(batch, func(a, b pod) int { return slices.Compare(b.requested[:], a.requested[:]) })
	var claims []*nodeClaim
	for _, p := range batch {
		f := v.cluster.filterFor(p)
		claim := v.emptiestFor(f, claims)
		if claim == nil {
			claim, _ = v.newClaimFor(f)
			if claim == nil {
				left = append(left, p)
				continue
			}
			v.reserve(claim)
			claims = append(claims, claim)
		}
		holds := v.holds(claim.node, p)
		claim.options = slices.DeleteFunc(claim.options, func(t *machineType) bool { return !holds(t) })
		v.cluster.bind(p.group, claim.node)
	}
	for _, claim := range claims {
		v.launch(claim)
	}
	return left
}

// emptiestFor returns the claim with the fewest pods among those that can take one more. It may be nil.
func (v *provisioner) emptiestFor(f *filter, claims []*nodeClaim) (emptiest *nodeClaim) {
	v.cluster.budget.spend(len(claims))
	for _, claim := range claims {
		isEmptier := emptiest == nil || len(claim.pods) < len(emptiest.pods)
		if isEmptier && f.pod.usable.has(claim.class) && f.admits(claim.node) &&
			slices.ContainsFunc(claim.options, v.holds(claim.node, f.pod)) {
			emptiest = claim
		}
	}
	return emptiest
}

// holds returns a test of whether a type suits a pod, and has room for it beside those of a node that has no type yet.
func (v *provisioner) holds(n *node, p pod) func(*machineType) bool {
	return func(t *machineType) bool {
		for r, resource := range v.model.problem.Resources {
			if resource.Allocatable[n.class]-n.free[r]+p.Request[r] > t.allocatable[r] {
				return false
			}
		}
		return !t.excluded[p.Reach]
	}
}

// newClaimFor returns a claim for a pod, in the class with the fewest nodes, and changes nothing. If there is none, it returns
// the limit that is in the way, as a position in machine.Resources, or else none.
func (v *provisioner) newClaimFor(f *filter) (claim *nodeClaim, limit int) {
	limit = none
	if len(v.limits) == 0 {
		return nil, limit
	}
	for _, class := range f.pod.Classes {
		offered, n := v.model.offerings[class], v.nodes.next[class]
		if offered == nil || n == nil || claim != nil && v.nodes.counts[class] >= v.nodes.counts[claim.class] || !f.admits(n) {
			continue
		}
		v.cluster.budget.spend(len(offered.types))
		left := v.leftOf(offered.pool)
		holds := v.holds(n, f.pod)
		options := lists.Where(offered.types, func(t *machineType) bool { return holds(t) && t.isWithin(left) })
		if len(options) > 0 {
			claim = &nodeClaim{node: n, options: options}
		} else if suited := slices.IndexFunc(offered.types, holds); suited >= 0 {
			limit = firstAbove(offered.types[suited].capacity[:], left[:])
		}
	}
	return claim, limit
}

// canLaunchFor reports whether newClaimFor would return a claim. It is asked for every pod, so it stops at the first type.
func (v *provisioner) canLaunchFor(f *filter) bool {
	return len(v.limits) > 0 && slices.ContainsFunc(f.pod.Classes, func(class int) bool {
		offered, n := v.model.offerings[class], v.nodes.next[class]
		if offered == nil || n == nil || !f.admits(n) {
			return false
		}
		left, holds := v.leftOf(offered.pool), v.holds(n, f.pod)
		isOption := func(t *machineType) bool { return holds(t) && t.isWithin(left) }
		return slices.ContainsFunc(offered.types, isOption)
	})
}

func (t *machineType) isWithin(limits machine.Amounts) bool {
	return firstAbove(t.capacity[:], limits[:]) == none
}

func (v *provisioner) leftOf(pool *nodePool) machine.Amounts {
	left := v.limits[pool.id]
	for r, amount := range v.used[pool.id] {
		left[r] -= amount
	}
	return left
}

func (v *provisioner) reserve(claim *nodeClaim) {
	v.nodes.join(claim.class)
	used := &v.used[v.model.offerings[claim.class].pool.id]
	for r := range used {
		largest := slices.MaxFunc(claim.options, func(a, b *machineType) int { return cmp.Compare(a.capacity[r], b.capacity[r]) })
		claim.reserved[r] = largest.capacity[r]
		used[r] += claim.reserved[r]
	}
}

// launch gives a claim its first option. Karpenter goes by price, which is not known here, so the order of the types gives it
// the benefit of the doubt.
func (v *provisioner) launch(claim *nodeClaim) {
	chosen := claim.options[0]
	used := &v.used[v.model.offerings[claim.class].pool.id]
	for r := range used {
		used[r] += chosen.capacity[r] - claim.reserved[r]
	}
	for r, resource := range v.model.problem.Resources {
		claim.free[r] -= resource.Allocatable[claim.class] - chosen.allocatable[r]
		if scored := slices.Index(scoredResources[:], resource.Name); scored >= 0 {
			claim.capacity[scored] = min(claim.capacity[scored], chosen.allocatable[r])
		}
	}
	if len(chosen.excluded) > 0 {
		claim.excluded = chosen.excluded
	}
}
