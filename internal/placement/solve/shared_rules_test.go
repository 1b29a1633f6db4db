package solve

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/lists"
)

// shareRule gives most groups a copy of one spread or affinity that counts them all.
func shareRule(p *Problem, random *rand.Rand) Rule {
	topology := &Topology{Domains: random.IntN(2) * 3}
	var classes []int
	for class := range p.Nodes {
		domain := int32(OwnDomain)
		if topology.Domains > 0 {
			domain = random.Int32N(3)
		}
		topology.Domain, classes = append(topology.Domain, domain), append(classes, class)
	}
	shared := Rule{Kind: Affinity, Topology: topology, Peers: lists.Indexes(p.Groups, func(*Group) bool { return true })}
	if random.IntN(2) == 0 {
		shared.Kind, shared.Cap, shared.MinDomains = Spread, 1+random.Int64N(2), random.Int64N(5)
		shared.Counted, shared.MinimumOver = classes, classes
	}
	for _, group := range p.Groups {
		if !group.PrePlaced && random.IntN(6) > 0 {
			own := shared
			group.Rules = []*Rule{&own}
		}
	}
	return shared
}

func TestNoOrderOvercomesTheShortageOfASharedRule(t *testing.T) {
	claims := map[RuleKind]int{}
	for seed := range uint64(3000) {
		p := smallProblem(seed)
		shared := shareRule(p, rand.New(rand.NewPCG(seed, 6)))
		shortage := p.outOfRoomTogether(lists.Indexes(p.Groups, (*Group).pending), 1)
		if shortage == nil {
			continue
		}
		if p.Shortage() == nil {
			claims[shared.Kind]++
		}
		b := newBruteForce(p)
		placesAll := func(l layout) bool {
			return lists.All(shortage.Groups, func(g int) bool { return l.placed(g) >= p.Groups[g].Wanted })
		}
		if slices.ContainsFunc(b.placements(-1), placesAll) {
			t.Errorf("seed %d: some order places all of %+v", seed, shortage)
		}
	}
	if min(claims[Spread], claims[Affinity]) < 30 {
		t.Errorf("too few cases need this bound: %v", claims)
	}
}

// Ten groups fill one node and start on a second, beside a partner of lower priority that no one needs to preempt.
func TestAPartnerThatCouldBePreemptedStillLetsPodsIn(t *testing.T) {
	p := &Problem{Nodes: []int64{2}, Allocatable: [][]int64{{8}}}
	p.Groups = []*Group{{Wanted: 2, Request: []int64{1}, Classes: []int{0}}}
	rule := &Rule{Kind: Affinity, Topology: &Topology{Domain: []int32{OwnDomain}}, Peers: []int{0}}
	for tag := 1; tag <= 10; tag++ {
		rule.Peers = append(rule.Peers, tag)
		member := &Group{Tag: tag, Wanted: 1, Spare: 1, Request: []int64{1}, Classes: []int{0}, Rules: []*Rule{rule}}
		member.Priority, member.PreemptsBelow = 1, 1
		p.Groups = append(p.Groups, member)
	}
	if p.noRoomToAdd(&Budget{}, Question{Ask: Grow, Tag: 1, Goal: 2}) {
		t.Error("13 pods are said not to fit two nodes of 8")
	}
}
