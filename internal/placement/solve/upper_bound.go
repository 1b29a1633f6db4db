package solve

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// UpperBound returns a number of the group's pods that no order can exceed. It is
// exact when every order reaches it, so long as only pre-placed pods are in the way.
// A late group may preempt.
func (p *Problem) UpperBound(g int, late bool) (most int64, exact bool) {
	return p.viewOf(g, late).upperBound()
}

// noRoomToAdd reports whether counting shows that the pods which Grow or Roll adds can never be placed.
func (p *Problem) noRoomToAdd(budget *Budget, q Question) bool {
	if q.Ask == Roll && (q.Update.removesFirst() || q.Update.InPlace) {
		return false
	}
	v := p.viewOf(p.Find(q.Tag), true)
	grown := *v.group
	grown.Wanted = q.Goal
	if q.Ask == Roll {
		grown.Wanted = v.group.Wanted + 1
		grown.Rules = lists.Where(grown.Rules, func(rule *Rule) bool { return rule.Revisions == AnyRevision })
	}
	v.group = &grown
	if most, _ := v.upperBound(); most < grown.Wanted {
		return true
	}
	if v.exceedsSum(grown.Wanted - p.Groups[v.g].Wanted) {
		return true
	}
	if budget.Spent() || v.preempts(v.group) {
		return false
	}
	// A shortage is sought in many units, which costs several times the copy.
	budget.charge(int64(len(p.Groups)) * maxUnits * int64(len(p.Allocatable)))
	return budget.Select(p, lists.Indexes(p.Groups, func(*Group) bool { return true }), func(group *Group) {
		switch {
		case group.Tag == q.Tag:
			group.Wanted, group.Rules = grown.Wanted, slices.Clone(grown.Rules)
		case v.preempts(group):
			group.Wanted, group.Classes = 0, nil
		}
	}).shortageOfRoom() != nil
}

// confinement is some classes, as they are to a pod that preempts those below a priority.
type confinement struct {
	classes       string
	preemptsBelow int64
}

// exceedsSum reports whether so many more pods, with those that can go nowhere but the group's classes, request more than
// these have. It costs no budget, since the groups that have the same classes share the sum.
func (v view) exceedsSum(added int64) bool {
	classes := v.group.Classes
	key := confinement{string(appendInts(nil, classes)), v.group.PreemptsBelow}
	demand, known := v.index.confined[key]
	if !known {
		demand = make([]int64, len(v.Allocatable))
		for _, g := range v.contentionOn(classes).groups {
			if other := v.Groups[g]; !v.preempts(other) && within(other.Classes, classes) && v.surelyWantsRoom(g) {
				for r, amount := range other.Request {
					demand[r] = saturating.AddMul(demand[r], other.Wanted, amount)
				}
			}
		}
		v.index.confined[key] = demand
	}
	for r, amount := range v.group.Request {
		var supply int64
		for _, class := range classes {
			supply = saturating.AddMul(supply, v.Nodes[class], max(v.left(r, class), 0))
		}
		if amount > 0 && saturating.AddMul(demand[r], added, amount) > supply {
			return true
		}
	}
	return false
}

func (v view) upperBound() (most int64, exact bool) {
	parts := v.parts()
	wide := 0
	exact = true
	for _, rule := range v.group.Rules {
		if rule.Kind != Limit || rule.Topology.spansNodes(v.group.Classes) {
			wide++
		}
		switch {
		case rule.attracts():
			parts, exact = v.withinReach(parts, rule), false
		case rule.Kind == Spread:
			exact = exact && len(v.partners(rule)) == 0 && len(rule.MinimumOver) == len(rule.Counted)
			ceiling := v.spreadCeiling(parts, rule)
			for i := range parts {
				parts[i].slots = min(parts[i].slots, ceiling)
			}
		}
	}
	_, most = totals(parts)
	for _, rule := range v.group.Rules {
		if rule.Counts(v.g) {
			most = min(most, v.mostUnder(parts, rule))
		}
	}
	return most, exact && wide <= 1
}

// withinReach keeps the parts whose domain can hold a partner.
func (v view) withinReach(parts []part, rule *Rule) []part {
	if rule.Counts(v.g) {
		return parts
	}
	classes, domains := make(map[int]bool), make(map[int32]bool)
	for _, g := range v.partners(rule) {
		for _, class := range v.Groups[g].Classes {
			classes[class], domains[rule.Topology.Domain[class]] = true, true
		}
	}
	return slices.DeleteFunc(parts, func(p part) bool {
		id := rule.Topology.Domain[p.class]
		return !classes[p.class] && (id == OwnDomain || !domains[id])
	})
}

// spreadCeiling returns the most pods that a spread lets into one domain: its skew
// above what the smallest domain can ever hold.
func (v view) spreadCeiling(parts []part, rule *Rule) int64 {
	if !rule.Counts(v.g) {
		return saturating.Unbounded
	}
	if v.DomainsCounted(rule) < rule.MinDomains {
		return rule.Cap
	}
	least := int64(saturating.Unbounded)
	for _, d := range domainsOf(v.whole(rule.Counted, parts), rule.Topology) {
		if !slices.ContainsFunc(d.parts, func(p part) bool { return has(rule.MinimumOver, p.class) }) {
			continue
		}
		pods := saturating.Add(d.slots, v.prePlacedPeers(rule, d.parts[0].class))
		inDomain := func(class int) bool { return d.holds(class, rule.Topology) }
		for _, g := range rule.Peers {
			if peer := v.Groups[g]; g != v.g && peer.pending() && slices.ContainsFunc(peer.Classes, inDomain) {
				pods = saturating.Add(pods, peer.Wanted)
			}
		}
		least = min(least, pods)
	}
	return saturating.Add(least, rule.Cap)
}

// mostUnder applies one rule that counts the group's own pods.
func (v view) mostUnder(parts []part, rule *Rule) (most int64) {
	domains := domainsOf(parts, rule.Topology)
	if rule.attracts() {
		if len(v.partners(rule)) > 0 {
			return saturating.Unbounded
		}
		for _, d := range domains {
			most = max(most, d.slots)
		}
		return most
	}
	ceiling := int64(saturating.Unbounded)
	if rule.Kind == Spread {
		ceiling = v.spreadCeiling(parts, rule)
	}
	for _, d := range domains {
		if rule.Kind == Limit {
			ceiling = v.freeIn(rule, d)
		}
		most = saturating.AddMul(most, d.copies, min(d.slots, ceiling))
	}
	for _, p := range parts {
		if rule.Topology.Domain[p.class] == NoDomain {
			most = saturating.AddMul(most, p.nodes, p.slots)
		}
	}
	return most
}

// Slots returns, by class, the most pods of the group that one node can take,
// by its resources and the limits on single nodes.
func (p *Problem) Slots(g int) []int64 {
	slots := make([]int64, len(p.Nodes))
	for _, part := range p.viewOf(g, false).parts() {
		slots[part.class] = part.slots
	}
	return slots
}

// RoomFor returns how many of the group's pods one resource has room for, beside the pre-placed pods.
func (p *Problem) RoomFor(g, resource int) (pods int64) {
	v := p.viewOf(g, false)
	for _, class := range v.group.Classes {
		pods = saturating.AddMul(pods, p.Nodes[class], saturating.Div(v.left(resource, class), v.group.Request[resource]))
	}
	return pods
}
