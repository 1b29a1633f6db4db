package solve

import (
	"iter"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// filter says which nodes of a state can take a pod, and why the others cannot.
type filter struct {
	state *state
	// late is set once the wanted pods are placed: a pod may now preempt.
	late           bool
	lowestPriority int64
	// counts has an entry for each rule of the group that was last counted.
	counts []peerCounts
}

// candidate is like nodes that pass the filters for a pod. One can take up to each more pods, and all together up to total.
type candidate struct {
	nodeSet
	each, total int64
}

// candidates appends the nodes that are feasible for a pod of the group now.
func (f *filter) candidates(g int, list []candidate) []candidate {
	f.count(g)
	for _, set := range f.state.sets {
		f.state.steps++
		if !set.lost && has(f.state.groups[g].Classes, set.class) {
			if found, why := f.check(g, set); why == feasible {
				list = append(list, found)
			}
		}
	}
	return list
}

// count fills f.counts for the group's rules.
func (f *filter) count(g int) {
	rules := f.state.groups[g].Rules
	for len(f.counts) < len(rules) {
		f.counts = append(f.counts, peerCounts{})
	}
	for i, rule := range rules {
		t := &f.counts[i]
		t.reset(rule)
		if !rule.needsCount() {
			continue
		}
		f.state.steps += int64(len(f.state.sets) + rule.Topology.Domains/8)
		for _, set := range f.state.sets {
			t.add(rule, set, peersOn(set.nodeInfo, rule))
		}
		t.finish(rule)
	}
}

// victims yields the pods on a node that a newcomer may preempt.
func (f *filter) victims(node *nodeInfo, newcomer *Group) iter.Seq[podCount] {
	return func(yield func(podCount) bool) {
		if !f.late || newcomer.PreemptsBelow <= f.lowestPriority {
			return
		}
		for _, held := range node.pods {
			if f.state.groups[held.group].Priority < newcomer.PreemptsBelow && !yield(held) {
				return
			}
		}
	}
}

func (f *filter) left(node *nodeInfo, newcomer *Group, resource int) int64 {
	used := node.used[resource]
	for victim := range f.victims(node, newcomer) {
		used -= saturating.Mul(victim.pods, f.state.groups[victim.group].Request[resource])
	}
	return saturating.Sub(f.state.problem.Allocatable[resource][node.class], used)
}

// reason is what keeps a pod off a node: a rule by its position in the
// group, or a resource by its number complemented.
type reason int

const feasible reason = saturating.Unbounded

// check judges like nodes for a pod, once count has run for its group. Limits are
// blamed first, then resources, then the other rules.
func (f *filter) check(g int, set nodeSet) (candidate, reason) {
	group := f.state.groups[g]
	found, blamed := candidate{nodeSet: set, each: saturating.Unbounded, total: saturating.Unbounded}, feasible
	for i, rule := range group.Rules {
		free := f.freeUnder(g, i, set.nodeInfo)
		switch {
		case free <= 0 && rule.Kind == Limit:
			return found, reason(i)
		case free <= 0:
			blamed = min(blamed, reason(i))
		case !rule.Counts(g):
		case rule.Topology.Domain[set.class] == OwnDomain && !rule.attracts():
			found.each = min(found.each, free)
		default:
			found.total = min(found.total, free)
		}
	}
	for r, amount := range group.Request {
		if amount > 0 {
			found.each = min(found.each, saturating.Div(f.left(set.nodeInfo, group, r), amount))
			if found.each == 0 {
				return found, reason(^r)
			}
		}
	}
	return found, blamed
}

// freeUnder returns how many more peers one of the group's rules lets into the node's domain.
func (f *filter) freeUnder(g, position int, node *nodeInfo) int64 {
	group := f.state.groups[g]
	rule, t := group.Rules[position], &f.counts[position]
	count := Count{Least: t.least, Any: t.any}
	switch id := rule.Topology.Domain[node.class]; {
	case id == OwnDomain && t.onNode != nil:
		count.Peers = t.onNode(node)
	case id == OwnDomain:
		count.Peers = peersOn(node, rule)
	case id != NoDomain:
		count.Peers = t.pods[id]
	}
	if rule.attracts() {
		count.AnyPartner = f.anyPartner(group)
	} else {
		for victim := range f.victims(node, group) {
			if rule.Counts(victim.group) {
				count.Peers -= victim.pods
			}
		}
	}
	return rule.Free(g, node.class, count)
}

// Count is what a rule sees of its peers from one node.
type Count struct {
	// Peers are those in the node's domain, and Least those in a spread's emptiest.
	Peers, Least int64
	// Any says that some domain has a peer, and AnyPartner that this is so for one of the group's Affinity rules.
	Any, AnyPartner bool
}

// Free returns how many more pods of a group the rule lets into the domain of a node of this class.
func (r *Rule) Free(g, class int, count Count) int64 {
	switch id := r.Topology.Domain[class]; {
	case id == NoDomain && r.Kind == Limit:
		return saturating.Unbounded
	case id == NoDomain:
		return 0
	case r.Kind == Limit:
		return r.capOf(id) - count.Peers
	case r.Kind == Spread && r.Counts(g):
		return count.Least + r.Cap - count.Peers
	case r.Kind == Spread:
		return count.Least + r.Cap + 1 - count.Peers
	case count.Peers > 0:
		return saturating.Unbounded
	case !count.Any && r.Counts(g) && (r.Kind == Colocate || !count.AnyPartner):
		return 1
	}
	return 0
}

func (f *filter) anyPartner(group *Group) bool {
	for i, rule := range group.Rules {
		if rule.Kind == Affinity && f.counts[i].any {
			return true
		}
	}
	return false
}

// replacementClasses returns the classes of the group where a pod from this class can be replaced.
// Its own node is left out when it alone would do: the caller knows whether that is open.
func (g *Group) replacementClasses(class int) []int {
	if len(g.VolumeTopologies) == 0 {
		return g.Classes
	}
	return lists.Where(g.Classes, func(other int) bool {
		return lists.All(g.VolumeTopologies, func(t *Topology) bool {
			return t.Domain[class] == NoDomain || t.Domain[class] >= 0 && t.Domain[other] == t.Domain[class]
		})
	})
}

// move is one pod onto one node.
type move struct {
	group int
	from  *nodeInfo
}

// moves appends the moves of the groups up to a tier.
func (f *filter) moves(tier int, list []move) []move {
	for g, group := range f.state.problem.Groups {
		if !group.PrePlaced && group.Tier <= tier && f.state.placed[g] < group.Wanted {
			list = f.movesOf(g, list)
		}
	}
	return list
}

func (f *filter) movesOf(g int, list []move) []move {
	var buffer [16]candidate
	for _, o := range f.candidates(g, buffer[:0]) {
		list = append(list, move{g, o.nodeInfo})
	}
	return list
}
