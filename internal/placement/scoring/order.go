package scoring

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/schedlint/schedlint/internal/inventory/machine"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// arrival is some pods of one workload that come one after the other.
type arrival struct {
	group *group
	pods  int64
	stage stage
	turn  uint64
	// batch is the same for arrivals that come before Karpenter has launched a node for any of them, unless it is alone.
	batch int64
}

// alone is the batch of an arrival that is served before the next comes. Pods that start in order are then served one by one.
const alone = 0

// stage orders the arrivals before chance does.
type stage int64

// A workload that comes by priority has the negative of that as its stage, so the others lie beyond any priority.
const (
	pinned   stage = -saturating.Unbounded
	existing stage = pinned + 1
	applied  stage = 0
	lagging  stage = saturating.Unbounded
)

// deployment is a way in which workloads reach a cluster.
type deployment struct {
	// allAtOnce applies them together, so a StatefulSet that starts its pods in order gets only the first in before the others.
	allAtOnce bool
	// byPriority is a scheduler that falls behind, and so has a queue to sort.
	byPriority bool
}

// deployments are taken in turn by the seeds.
var deployments = [...]deployment{{}, {allAtOnce: true}, {allAtOnce: true, byPriority: true}}

// arrivals returns the order of a seed.
func (m *model) arrivals(seed uint64) []arrival {
	all := make([]arrival, 0, len(m.groups))
	way := deployments[seed%uint64(len(deployments))]
	for _, g := range m.groups {
		if g.IsDaemonSet() || g.Wanted == 0 {
			continue
		}
		random := rand.NewPCG(g.nameHash, seed)
		first := arrival{group: g, pods: g.Wanted, stage: applied, turn: random.Uint64()}
		switch {
		case g.Pinned():
			first.stage = pinned
		case g.Workload.Existing:
			first.stage = existing
		case way.byPriority:
			first.stage = stage(-g.Priority)
		}
		if way.allAtOnce {
			first.batch = 1
		}
		if way.allAtOnce && g.Workload.InOrder && !g.Workload.Existing {
			first.pods = 1
			for ordinal := int64(1); ordinal < g.Wanted; ordinal++ {
				all = append(all, arrival{group: g, pods: 1, stage: lagging, turn: random.Uint64(), batch: 1 + ordinal})
			}
		}
		all = append(all, first)
	}
	slices.SortStableFunc(all, func(a, b arrival) int { return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(a.turn, b.turn)) })
	if len(m.nodePools) > 0 {
		// Pods that wait for the same launch become ready together, and so do the next of their StatefulSets.
		slices.SortStableFunc(all, func(a, b arrival) int { return cmp.Compare(a.batch, b.batch) })
	}
	return all
}

// ending is what one order leaves.
type ending struct {
	seed uint64
	// leftOut has an entry for each group with pods that found no node.
	leftOut []leftOut
	// requested is what the placed pods take, by class and resource.
	requested [][]int64
	// launched is the capacity of each NodePool's nodes.
	launched []machine.Amounts
	// noRoom are the other groups for which no node has the resources of one more pod.
	noRoom []*group
}

// leftOut is the pods of one group that found no node, and why.
type leftOut struct {
	*group
	pods int64
	// resource is what most of the nodes that its rules allow have too little of. If they allow none, rule is one of them.
	resource, rule int
	// confinedBy is a rule that keeps them off a node which has room, if there is one.
	confinedBy int
	// limit is the one of machine.Resources whose limit kept a node from being launched for them.
	limit int
}

// play plays one order, and then tries a pod of each Job. It returns nil if the budget runs out.
func (m *model) play(seed uint64, given supply, b *budget) *ending {
	s := newScheduler(m, given, seed, b)
	s.play(m.arrivals(seed))
	e := &ending{seed: seed, requested: s.requestedByClass(), launched: s.provisioner.used}
	waits := make(map[*group]bool)
	for _, pods := range lists.GroupBy(s.pending, func(p pod) *group { return p.group }) {
		waits[pods[0].group] = true
		e.leftOut = append(e.leftOut, s.explain(pods[0], len(pods)))
	}
	for _, g := range m.groups {
		switch next := (pod{group: g}); {
		case b.spent():
			return nil
		case waits[g] || g.IsDaemonSet():
		case g.ConsumesNoCapacity && !s.hasRoom(s.cluster.filterFor(next)):
			e.leftOut = append(e.leftOut, s.explain(next, 1))
		case g.Wanted > 0 && !s.hasRoom(s.cluster.resourceFilterFor(next)):
			e.noRoom = append(e.noRoom, g)
		}
	}
	return e
}

func (s *scheduler) requestedByClass() [][]int64 {
	resources := s.model.problem.Resources
	requested := make([][]int64, len(s.cluster.sizes))
	for _, class := range s.model.classes {
		requested[class] = make([]int64, len(resources))
	}
	for _, n := range s.nodes.joined {
		for _, bound := range n.pods {
			for r, amount := range bound.Request {
				requested[n.class][r] = saturating.Add(requested[n.class][r], amount)
			}
		}
	}
	return requested
}

// explain says why a pod fits nowhere.
func (s *scheduler) explain(p pod, pods int) leftOut {
	out := leftOut{group: p.group, pods: int64(pods), resource: none, rule: none, confinedBy: none}
	f, usable := s.cluster.filterFor(p), s.nodes.usableBy(p.group).nodes
	_, out.limit = s.provisioner.newClaimFor(f)
	if out.limit != none {
		out.resource = s.model.resourceOrPods(machine.Resources[out.limit])
		return out
	}
	s.cluster.budget.spend(len(usable))
	lacking := make([]int, len(p.Request))
	for _, n := range usable {
		switch rule, resource := f.brokenOn(n), f.lacking(n.free); {
		case !f.reaches(n):
		case rule != none:
			out.rule = rule
			if resource == none {
				out.confinedBy = rule
			}
		case resource != none && s.model.offerings[n.class] == nil: // a launched node could have been larger
			lacking[resource]++
		}
	}
	if most := slices.Max(lacking); most > 0 {
		out.resource, out.rule = slices.Index(lacking, most), none
	}
	return out
}
