package solve

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// Shortage is groups that together want more than the nodes within their reach have.
type Shortage struct {
	// Groups are tags.
	Groups []int
	// Rules has, by each group's tag, the tag of its rule that leaves them too few places. When it is nil, Resource runs out.
	Rules          map[int]int
	Resource       int
	Demand, Supply int64
	Nodes          int64
	// Rounded says that Demand and Supply count places for the smallest of these pods.
	Rounded bool
	// Lost, after an outage, is a class of the first problem that loses nodes.
	Lost int
}

// These bound the sets of classes that Shortage tries, and the requests that it measures in.
const maxReaches, maxUnits = 256, 32

// Shortage looks for groups that cannot all be placed, in any order.
func (p *Problem) Shortage() *Shortage {
	return p.firstShortage(lists.Indexes(p.Groups, (*Group).pending), func(confined, reach []int) *Shortage {
		if shortage := p.outOfRoom(confined, reach); shortage != nil {
			return shortage
		}
		return p.outOfRoomTogether(confined, fewGroups)
	})
}

// shortageOfRoom is Shortage less the bounds on spreads and affinities. It stays true whichever other groups are added.
func (p *Problem) shortageOfRoom() *Shortage {
	return p.firstShortage(lists.Indexes(p.Groups, (*Group).pending), p.outOfRoom)
}

func (p *Problem) outOfRoom(groups, reach []int) *Shortage {
	if shortage := p.outOfPlaces(groups, reach); shortage != nil {
		return shortage
	}
	return p.outOfResource(groups, reach, nil)
}

// ShortageAfter looks among some groups for those that request more than is left after the worst outage of one kind.
func (p *Problem) ShortageAfter(outage Ask, groups []int) *Shortage {
	afterWorst := func(parts []part) ([]part, int) { return p.afterWorst(outage, parts) }
	return p.firstShortage(groups, func(confined, reach []int) *Shortage { return p.outOfResource(confined, reach, afterWorst) })
}

// firstShortage tries the classes of each group, and then those of all, with the groups that can go nowhere else.
func (p *Problem) firstShortage(groups []int, find func(confined, reach []int) *Shortage) *Shortage {
	alike := lists.GroupBy(groups, func(g int) string { return string(appendInts(nil, p.Groups[g].Classes)) })
	reaches := lists.Map(alike, func(equals []int) []int { return p.Groups[equals[0]].Classes })
	slices.SortStableFunc(reaches, func(a, b []int) int { return len(a) - len(b) })
	everywhere := slices.Compact(slices.Sorted(slices.Values(slices.Concat(reaches...))))
	for _, reach := range append(reaches[:min(len(reaches), maxReaches)], everywhere) {
		var confined []int
		for _, equals := range alike {
			if within(p.Groups[equals[0]].Classes, reach) {
				confined = append(confined, lists.Where(equals, p.surelyWantsRoom)...)
			}
		}
		slices.Sort(confined)
		if shortage := find(confined, reach); shortage != nil {
			shortage.Groups = lists.Map(shortage.Groups, func(g int) int { return p.Groups[g].Tag })
			return shortage
		}
	}
	return nil
}

// surelyWantsRoom is false for an optional group, unless its pods are all placed in every order.
func (p *Problem) surelyWantsRoom(g int) bool {
	return !p.Groups[g].Optional || p.viewOf(g, false).alwaysPlaced(nil)
}

// outOfPlaces tries each limit on the groups that both obey it and count for it.
func (p *Problem) outOfPlaces(groups, reach []int) *Shortage {
	var rules []*Rule
	byRule := make(map[*Rule]*Shortage)
	for _, g := range groups {
		for _, rule := range p.Groups[g].Rules {
			if rule.Kind != Limit || !rule.Counts(g) || !rule.Topology.covers(p.Groups[g].Classes) {
				continue
			}
			if byRule[rule] == nil {
				byRule[rule] = &Shortage{}
				rules = append(rules, rule)
			}
			shortage := byRule[rule]
			shortage.Groups, shortage.Demand = append(shortage.Groups, g), saturating.Add(shortage.Demand, p.Groups[g].Wanted)
		}
	}
	for _, rule := range rules {
		shortage := byRule[rule]
		v := p.viewOf(shortage.Groups[0], false)
		for _, d := range domainsOf(v.whole(reach, nil), rule.Topology) {
			shortage.Supply = saturating.AddMul(shortage.Supply, d.copies, max(v.freeIn(rule, d), 0))
		}
		if shortage.Demand > shortage.Supply {
			shortage.Nodes, _ = totals(p.whole(reach, nil))
			shortage.Rules = make(map[int]int)
			for _, g := range shortage.Groups {
				shortage.Rules[p.Groups[g].Tag] = rule.Tag
			}
			return shortage
		}
	}
	return nil
}

// narrowing returns the nodes that count among some, and a Shortage's Lost.
type narrowing func(parts []part) (left []part, lost int)

// outOfResource measures each resource as it is, and then in units of one group's
// request, rounding down: two pods of 3 CPUs do not share a node of 5. Narrow may be nil.
func (p *Problem) outOfResource(groups, reach []int, narrow narrowing) *Shortage {
	for r := range p.Allocatable {
		if shortage := p.outOfUnits(groups, reach, r, 1, narrow); shortage != nil {
			return shortage
		}
	}
	for r := range p.Allocatable {
		requests := lists.Map(groups, func(g int) int64 { return p.Groups[g].Request[r] })
		slices.Sort(requests)
		units := lists.Where(slices.Compact(requests), func(request int64) bool { return request > 1 })
		for _, unit := range units[max(len(units)-maxUnits, 0):] {
			if shortage := p.outOfUnits(groups, reach, r, unit, narrow); shortage != nil {
				return shortage
			}
		}
	}
	return nil
}

func (p *Problem) outOfUnits(groups, reach []int, resource int, unit int64, narrow narrowing) *Shortage {
	shortage := &Shortage{Resource: resource, Rounded: unit > 1}
	for _, g := range groups {
		if units := p.Groups[g].Request[resource] / unit; units > 0 {
			shortage.Groups = append(shortage.Groups, g)
			shortage.Demand = saturating.AddMul(shortage.Demand, p.Groups[g].Wanted, units)
		}
	}
	parts := lists.Map(reach, func(class int) part {
		return part{class, p.Nodes[class], saturating.Div(p.indexed().left[resource][class], unit)}
	})
	if narrow != nil && len(parts) > 0 {
		parts, shortage.Lost = narrow(parts)
	}
	shortage.Nodes, shortage.Supply = totals(parts)
	if shortage.Demand > shortage.Supply {
		return shortage
	}
	return nil
}

// afterWorst takes away the domain or the node that has the most slots, and returns one of its first classes.
func (p *Problem) afterWorst(outage Ask, parts []part) (left []part, lost int) {
	if outage == DrainNode {
		drained := slices.MaxFunc(parts, func(a, b part) int { return cmp.Compare(a.slots, b.slots) })
		left = slices.Clone(parts)
		left[slices.Index(parts, drained)].nodes = saturating.Sub(drained.nodes, 1)
		return left, p.originsOf(drained.class)[0].class
	}
	domains := domainsOf(parts, p.Outage)
	if len(domains) == 0 {
		return parts, p.originsOf(parts[0].class)[0].class
	}
	largest := roomiest(domains)
	left = lists.Where(parts, func(each part) bool { return !largest.holds(each.class, p.Outage) })
	return left, p.originsOf(largest.parts[0].class)[0].class
}
