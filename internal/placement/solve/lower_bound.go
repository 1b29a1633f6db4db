package solve

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// AlwaysFits reports whether counting shows that the pods in question fit in every order.
// False means only that counting cannot show it.
func (p *Problem) AlwaysFits(q Question) bool {
	return p.viewOf(p.Find(q.Tag), q.Ask != Place).alwaysFits(q)
}

// alwaysFitsAlone is AlwaysFits for a group that is linked to no other, if only pre-placed pods were in its way.
func (p *Problem) alwaysFitsAlone(q Question) bool {
	v := p.viewOf(p.Find(q.Tag), q.Ask != Place)
	v.alone = true
	return v.alwaysFits(q)
}

func (v view) alwaysFits(q Question) bool {
	group := v.group
	switch {
	case q.Ask == Place:
		return v.alwaysPlaced(nil)
	case q.Ask == Grow:
		return v.fitsLast(q.Goal - 1)
	case q.Ask != Roll:
		return v.survivesOutage(q.Ask)
	case q.Update.Kept >= group.Wanted || v.finishesByReplacing(v.g, q.Update):
		return true
	case q.Update.InPlace:
		return len(group.Rules) == 1 && v.surgeFitsEachNode()
	}
	// A stalled rollout has no pod left that it may remove.
	own := group.Wanted
	if q.Update.removesFirst() {
		own--
	}
	return len(group.VolumeTopologies) == 0 && (v.fitsLast(own) || !q.Update.removesFirst() && v.surgeFitsLevelDomains())
}

// surgeFitsLevelDomains is for a sole spread of skew 1. Its rollout stalls only with the domains as level as they were at the
// start, so the spread closes just those that hold a pod more than the others.
func (v view) surgeFitsLevelDomains() bool {
	spread := v.group.soleSpread(v.g)
	if spread == nil || spread.Cap != 1 || len(spread.MinimumOver) != len(spread.Counted) {
		return false
	}
	domains := domainsOf(v.whole(spread.Counted, nil), spread.Topology)
	count := countDomains(domains)
	if count == 0 || count < spread.MinDomains || slices.ContainsFunc(domains, func(d domain) bool { return d.id == OwnDomain }) {
		return false
	}
	b := &lowerBound{view: v, own: v.group.Wanted % count}
	return b.fitsWithLimits(v.parts(), b.asLimits(v.group.Rules), v.group.Wanted)
}

// fitsLast reports whether, once everyone is placed, one more pod of the
// group always fits beside this many of its own, of whichever revisions.
func (v view) fitsLast(own int64) bool {
	return !v.group.countsOtherRevision() && (&lowerBound{view: v, own: own}).fitsWithAffinity(v.parts(), v.group.Rules)
}

// surgeFitsEachNode reports whether, once everyone is placed, each node of a
// pre-placed group has the resources for a second pod. Its rules are not considered.
func (v view) surgeFitsEachNode() bool {
	for _, class := range v.group.Classes {
		for r, amount := range v.group.Request {
			if amount > 0 && saturating.Sub(v.left(r, class), v.contentionOn([]int{class}).demand[r]) < amount {
				return false
			}
		}
	}
	return true
}

// KeepsFeasibleNodes reports whether this many nodes stay feasible for the group's first pod, wherever the others land.
func (p *Problem) KeepsFeasibleNodes(g int, nodes int64) bool {
	v := p.viewOf(g, false)
	return (&lowerBound{view: v, lastTier: saturating.Unbounded, extraNodes: nodes - 1}).fitsWithAffinity(v.parts(), v.group.Rules)
}

// AlwaysFitsWithin reports whether the group's last pod always fits these classes,
// by the rules that are kept, when at most sharing of its pods want them.
func (p *Problem) AlwaysFitsWithin(g int, classes []int, sharing int64, keep func(*Rule) bool) bool {
	v := p.viewOf(g, false)
	rules := lists.Where(v.group.Rules, keep)
	b := &lowerBound{view: v, own: sharing - 1, lastTier: saturating.Unbounded}
	if slices.ContainsFunc(rules, func(rule *Rule) bool { return rule.Kind != Limit || rule.Topology.spansNodes(classes) }) {
		b.own = max(v.group.Wanted, sharing) - 1
	}
	return b.fitsWithAffinity(lists.Where(v.parts(), func(p part) bool { return has(classes, p.class) }), rules)
}

// alwaysPlaced reports whether all the group's wanted pods are placed in every order. The waiting groups depend on that.
func (v view) alwaysPlaced(waiting []int) bool {
	if !v.group.pending() {
		return true
	}
	b := &lowerBound{view: v, own: v.group.Wanted - 1, lastTier: v.group.Tier, waiting: append(slices.Clip(waiting), v.g)}
	if slices.ContainsFunc(v.group.Rules, (*Rule).attracts) {
		b.lastTier = saturating.Unbounded // while it waits for a partner, any pod can pass it
	}
	return b.fitsWithAffinity(v.parts(), v.group.Rules)
}

// lowerBound shows that some node stays feasible for a pod, wherever all other pods land.
// It reduces affinity, and then spreads, to limits, for which it counts the worst case.
type lowerBound struct {
	view
	// own is how many of the group's pods may be in place.
	own int64
	// lastTier is the last tier whose pods can be in the way.
	lastTier int
	// extraNodes is how many more nodes than one must stay feasible.
	extraNodes int64
	// outage says that nodes are lost, so that the pods of others may have moved.
	outage bool
	// waiting are the groups whose own bound depends on this one.
	waiting []int
}

// maxPartnerChain bounds the work on long chains of affinity.
const maxPartnerChain = 4

// fitsWithAffinity needs room in each domain that a rule could draw the pods into.
func (b *lowerBound) fitsWithAffinity(parts []part, rules []*Rule) bool {
	at := slices.IndexFunc(rules, (*Rule).attracts)
	if at < 0 {
		return b.fitsWithSpreads(parts, rules)
	}
	rule, rest := rules[at], without(rules, at)
	roomBeside := func(hosts []part) bool {
		return lists.All(domainsOf(hosts, rule.Topology), func(d domain) bool {
			return b.fitsWithAffinity(inside(parts, d, rule.Topology), rest)
		})
	}
	roomBesidePartner := func(g int) bool {
		return rule.Topology.covers(b.Groups[g].Classes) && roomBeside(b.whole(b.Groups[g].Classes, nil))
	}
	partners := b.partners(rule)
	if rule.Counts(b.g) {
		// Partners that can use the same classes draw the pods into the same domains.
		sameClasses := func(g, other int) bool { return slices.Equal(b.Groups[g].Classes, b.Groups[other].Classes) }
		return len(parts) > 0 && roomBeside(parts) && lists.All(slices.CompactFunc(partners, sameClasses), roomBesidePartner)
	}
	return slices.ContainsFunc(partners[:min(len(partners), maxPartnerChain)], func(g int) bool {
		if b.Groups[g].PrePlaced {
			beside := lists.Where(parts, func(p part) bool { return b.prePlacedPeers(rule, p.class) > 0 })
			return b.fitsWithAffinity(beside, rest)
		}
		return roomBesidePartner(g) && b.arrives(g)
	})
}

// arrives reports whether a partner's pods are placed in every order.
func (b *lowerBound) arrives(partner int) bool {
	if b.late {
		return !b.Groups[partner].Optional
	}
	return len(b.waiting) <= maxPartnerChain && !slices.Contains(b.waiting, partner) && b.viewOf(partner, false).alwaysPlaced(b.waiting)
}

// inside returns the parts that lie in one domain.
func inside(parts []part, d domain, topology *Topology) []part {
	var within []part
	for _, p := range parts {
		if d.holds(p.class, topology) {
			if d.id == OwnDomain {
				p.nodes = 1
			}
			within = append(within, p)
		}
	}
	return within
}

// fitsWithSpreads uses two facts: a spread always admits a pod to its emptiest
// domain, and at worst it is a limit. One spread may be read the first way.
func (b *lowerBound) fitsWithSpreads(parts []part, rules []*Rule) bool {
	limits := b.asLimits(rules)
	for i, rule := range rules {
		if rule.Kind == Spread && b.roomInEmptiest(parts, rule, without(limits, i)) {
			return true
		}
	}
	return b.fitsWithLimits(parts, limits, b.own)
}

// asLimits reads each spread as if its emptiest domain held nothing.
func (b *lowerBound) asLimits(rules []*Rule) []*Rule {
	limits := slices.Clone(rules)
	for i, rule := range rules {
		if rule.Kind == Spread {
			limits[i] = &Rule{Topology: rule.Topology, Peers: rule.Peers, Cap: rule.Cap}
			if !rule.Counts(b.g) {
				limits[i].Cap++
			}
		}
	}
	return limits
}

// roomInEmptiest needs room in every domain, since any may be the emptiest. That one holds no more than its share of the pods.
func (b *lowerBound) roomInEmptiest(parts []part, rule *Rule, limits []*Rule) bool {
	domains := domainsOf(b.whole(rule.MinimumOver, nil), rule.Topology)
	count := countDomains(domains)
	if count == 0 || count < rule.MinDomains {
		return false
	}
	own := b.own
	if rule.Counts(b.g) && len(rule.Peers) == 1 && (rule.Revisions == AnyRevision || !b.late) {
		own /= count
	}
	return lists.All(domains, func(d domain) bool {
		// An earlier rule may have narrowed the class to one node, which need not be the emptiest.
		hasEveryNode := func(p part) bool { return d.holds(p.class, rule.Topology) && p.nodes == d.copies }
		whole := d.id != OwnDomain || slices.ContainsFunc(parts, hasEveryNode)
		return whole && b.fitsWithLimits(inside(parts, d, rule.Topology), limits, own)
	})
}

// fitsWithLimits tries all the parts, then only the roomier ones: small nodes are easy
// to fill, and make every pod look heavy. Of the group's pods, here can be on them.
func (b *lowerBound) fitsWithLimits(parts []part, limits []*Rule, here int64) bool {
	parts = b.limited(slices.Clone(parts), limits)
	// Nothing can be subtracted from an unbounded class, and any large number of its nodes serves as well.
	for i := range parts {
		parts[i].nodes = min(parts[i].nodes, 1<<40)
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.slots, a.slots) })
	for len(parts) > 0 {
		if b.someNodeStaysFeasible(parts, limits, here) {
			return true
		}
		smallest := parts[len(parts)-1].slots
		parts = parts[:slices.IndexFunc(parts, func(p part) bool { return p.slots <= smallest+smallest/2 })]
	}
	return false
}
