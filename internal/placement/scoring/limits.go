package scoring

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/inventory/machine"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/plugins"
	"github.com/schedlint/schedlint/internal/saturating"
)

// Higher limits are sought in eighths of the way to what the orders launch with none, and up to eight times as far.
const raiseParts, mostRaiseParts = 8, 64

// Limit is an entry of a NodePool's limits.
type Limit struct {
	Pool     *inventory.Pool
	Resource corev1.ResourceName
	Amount   int64
}

// nodePools returns those that could launch nodes for the stranded pods.
func (s *shortage) nodePools() (pools []*nodePool) {
	for _, class := range s.usable.classes {
		if offered := s.trial.offerings[class]; offered != nil {
			pools = append(pools, offered.pool)
		}
	}
	return lists.Distinct(pools)
}

// describeLimit fills in the use of the limit that kept a node from being launched in the worst order.
func (s *shortage) describeLimit(pool *FullPool, worst *ending, limit int) {
	pool.OverLimits, pool.Resource = true, machine.Resources[limit]
	pools := s.nodePools()
	for _, each := range pools {
		if each.limits[limit] < saturating.Unbounded {
			pool.Available = saturating.Add(pool.Available, each.limits[limit])
			pool.Launched += worst.launched[each.id][limit]
		}
	}
	r := s.trial.problem.ResourceIndex(pool.Resource)
	if r < 0 {
		return
	}
	for class, offered := range s.trial.offerings {
		if offered != nil && slices.Contains(pools, offered.pool) && offered.pool.limits[limit] < saturating.Unbounded {
			pool.Requested = saturating.Add(pool.Requested, worst.requested[class][r])
		}
	}
	for _, out := range s.leftOutIn(worst) {
		if !out.ConsumesNoCapacity {
			pool.Requested = saturating.AddMul(pool.Requested, out.pods, plugins.AmountOf(out.Workload.Requests, pool.Resource))
		}
	}
}

// higherLimits finds limits that end the shortage, by playing the orders again. It starts with what they launch when there is
// no limit. Near a limit Karpenter packs in another way, so that can be too little or too much.
func (s *shortage) higherLimits() []Limit {
	pools, failing := s.nodePools(), s.failing()
	wanted := s.launchedWithoutLimits(pools, failing)
	isEnough := func(parts int64) bool {
		raised, _ := s.raise(pools, wanted, parts)
		return s.endsOn(raised, failing)
	}
	tooFew, enough := int64(0), int64(raiseParts)
	for !isEnough(enough) {
		if enough >= mostRaiseParts || s.trial.budget.spent() {
			return nil
		}
		tooFew, enough = enough, 2*enough
	}
	for enough-tooFew > max(enough/raiseParts, 1) && !s.trial.budget.spent() {
		if middle := (tooFew + enough) / 2; isEnough(middle) {
			enough = middle
		} else {
			tooFew = middle
		}
	}
	_, higher := s.raise(pools, wanted, enough)
	return higher
}

// launchedWithoutLimits returns, by NodePool, the most capacity that one of these orders launches if the pools have no limits.
func (s *shortage) launchedWithoutLimits(pools []*nodePool, orders []*ending) []machine.Amounts {
	t := s.trial
	unlimited, most := t.given(), make([]machine.Amounts, len(t.nodePools))
	for _, pool := range pools {
		for r := range machine.Resources {
			unlimited.limits[pool.id][r] = saturating.Unbounded
		}
	}
	for _, order := range orders {
		e := t.play(order.seed, unlimited, t.budget)
		if e == nil {
			break
		}
		for _, pool := range pools {
			for r, amount := range e.launched[pool.id] {
				most[pool.id][r] = max(most[pool.id][r], amount)
			}
		}
		// That may be within the limits, as when only a Job's pod was left out.
		for _, out := range s.leftOutIn(order) {
			s.allowForNodes(most, out)
		}
	}
	return most
}

// allowForNodes raises the amounts to the limit that left some pods out, and a node for each of those.
func (s *shortage) allowForNodes(amounts []machine.Amounts, out leftOut) {
	for _, class := range out.Classes {
		offered := s.trial.offerings[class]
		if offered != nil && len(offered.types) > 0 && out.limit != none && offered.pool.limits[out.limit] < saturating.Unbounded {
			pool, smallest := offered.pool, offered.types[0].capacity[out.limit]
			node := max(smallest, plugins.AmountOf(out.Workload.Requests, machine.Resources[out.limit]))
			amounts[pool.id][out.limit] = max(amounts[pool.id][out.limit], saturating.AddMul(pool.limits[out.limit], out.pods, node))
		}
	}
}

// raise moves the pools' limits so many raiseParts of the way to what is wanted, and lists those that it changed.
func (s *shortage) raise(pools []*nodePool, wanted []machine.Amounts, parts int64) (raised supply, higher []Limit) {
	raised = s.trial.given()
	for _, pool := range pools {
		for r, name := range machine.Resources {
			if gap := wanted[pool.id][r] - pool.limits[r]; gap > 0 {
				raised.limits[pool.id][r] = roundUp(name, pool.limits[r]+max(gap*parts/raiseParts, 1))
				higher = append(higher, Limit{pool.Pool, name, raised.limits[pool.id][r]})
			}
		}
	}
	return raised, higher
}

// roundUp makes whole CPUs or gibibytes of an amount.
func roundUp(name corev1.ResourceName, amount int64) int64 {
	unit := int64(1)
	switch name {
	case corev1.ResourceCPU:
		unit = 1000
	case corev1.ResourceMemory, corev1.ResourceEphemeralStorage:
		unit = 1 << 30
	}
	return (amount + unit - 1) / unit * unit
}

// staysFarBelowLimits reports whether an order places every pod with less than half of each limit.
func (t *trial) staysFarBelowLimits(e *ending) bool {
	return len(e.leftOut) == 0 && lists.All(t.nodePools, func(pool *nodePool) bool {
		doubled := lists.Map(e.launched[pool.id][:], func(amount int64) int64 { return 2 * amount })
		return firstAbove(doubled, pool.limits[:]) == none
	})
}
