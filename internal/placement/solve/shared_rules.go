package solve

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// This file bounds many groups that have the same spread or affinity, and that it counts. They act as one group.

// sharer is a group, and its own copy of a shared rule.
type sharer struct {
	group int
	rule  *Rule
}

// ruleIdentity is the same for the spreads or affinities that admit the same pods.
type ruleIdentity struct {
	kind                 RuleKind
	topology             *Topology
	peers                peerList
	skew, minDomains     int64
	counted, minimumOver string
}

func identityOf(s sharer) ruleIdentity {
	r := s.rule
	counted, minimumOver := appendInts(nil, r.Counted), appendInts(nil, r.MinimumOver)
	return ruleIdentity{r.Kind, r.Topology, r.peerList(), r.Cap, r.MinDomains, string(counted), string(minimumOver)}
}

// outOfRoomTogether tries each rule that more than a few of the groups share. For a few, the search tells better who loses.
func (p *Problem) outOfRoomTogether(groups []int, few int) *Shortage {
	var sharers []sharer
	for _, g := range groups {
		for _, rule := range p.Groups[g].Rules {
			if len(rule.Peers) > few && (rule.Kind == Spread || rule.Kind == Affinity) && rule.Counts(g) {
				sharers = append(sharers, sharer{g, rule})
			}
		}
	}
	for _, alike := range lists.GroupBy(sharers, identityOf) {
		members := slices.Compact(lists.Map(alike, func(s sharer) int { return s.group }))
		if len(members) <= few {
			continue
		}
		if shortage := p.shortageUnder(alike[0].rule, members); shortage != nil {
			shortage.Rules = make(map[int]int)
			for _, s := range alike {
				shortage.Rules[p.Groups[s.group].Tag] = s.rule.Tag
			}
			return shortage
		}
	}
	return nil
}

// shortageUnder bounds the members of one rule.
func (p *Problem) shortageUnder(rule *Rule, members []int) *Shortage {
	v := p.viewOf(members[0], false)
	v.group = p.asOneGroup(members, rule)
	if rule.Kind == Spread {
		most, _ := v.upperBound()
		if most >= v.group.Wanted {
			return nil
		}
		nodes, _ := totals(p.whole(v.group.Classes, nil))
		return &Shortage{Groups: members, Demand: v.group.Wanted, Supply: most, Nodes: nodes}
	}
	// With no other partner to join, they all follow the first pod into its domain.
	if len(v.partners(v.group.Rules[0])) > 0 {
		return nil
	}
	return p.outOfResource(members, v.group.Classes, func(parts []part) ([]part, int) {
		domains := domainsOf(parts, rule.Topology)
		if len(domains) == 0 {
			return nil, 0
		}
		return roomiest(domains).parts, 0
	})
}

// asOneGroup returns a group, in the place of the first member, that has all their pods. These can go wherever any member's
// can, request no more, and obey only this rule.
func (p *Problem) asOneGroup(members []int, rule *Rule) *Group {
	merged := &Group{Request: slices.Clone(p.Groups[members[0]].Request)}
	for _, g := range members {
		member := p.Groups[g]
		merged.Wanted = saturating.Add(merged.Wanted, member.Wanted)
		merged.Classes = append(merged.Classes, member.Classes...)
		for r, amount := range member.Request {
			merged.Request[r] = min(merged.Request[r], amount)
		}
	}
	slices.Sort(merged.Classes)
	merged.Classes = slices.Compact(merged.Classes)
	own := *rule
	own.Peers = lists.Where(rule.Peers, func(g int) bool { return !has(members[1:], g) })
	merged.Rules = []*Rule{&own}
	return merged
}
