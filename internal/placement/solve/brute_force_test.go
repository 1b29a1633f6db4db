package solve

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/lists"
)

// smallProblem has at most six nodes and three groups, so that every order can be played.
func smallProblem(seed uint64) *Problem {
	random := rand.New(rand.NewPCG(seed, 5))
	p := randomProblem(random, sizes{classes: 3, nodes: 2, room: 6, pods: 3})
	for g, group := range p.Groups {
		group.Tier = random.IntN(2)
		if g > 0 && random.IntN(5) == 0 {
			nodes, _ := totals(p.whole(group.Classes, nil))
			p.Groups[g] = &Group{Tag: g, PrePlaced: true, Wanted: nodes, Request: []int64{1, 0}, Classes: group.Classes}
		}
	}
	return p
}

// layout counts pods by group and node.
type layout [3][6]int64

// bruteForce plays a problem one pod and one node at a time, with none of the solver's code.
type bruteForce struct {
	*Problem
	classOf []int
}

func newBruteForce(p *Problem) bruteForce {
	b := bruteForce{Problem: p}
	for class, nodes := range p.Nodes {
		b.classOf = append(b.classOf, slices.Repeat([]int{class}, int(nodes))...)
	}
	return b
}

func (l layout) placed(g int) (pods int64) {
	for _, count := range l[g] {
		pods += count
	}
	return pods
}

// peersBeside counts a rule's peers in the domain of a node.
func (b bruteForce) peersBeside(l layout, rule *Rule, node int) (pods int64) {
	domain := rule.Topology.Domain[b.classOf[node]]
	for other, class := range b.classOf {
		together := other == node || domain >= 0 && rule.Topology.Domain[class] == domain
		if together && (rule.Kind != Spread || slices.Contains(rule.Counted, class)) {
			for _, peer := range rule.Peers {
				pods += l[peer][other]
			}
		}
	}
	return pods
}

func (b bruteForce) obeys(l layout, g int, rule *Rule, node int) bool {
	here, self := b.peersBeside(l, rule, node), slices.Contains(rule.Peers, g)
	switch rule.Kind {
	case Limit:
		return here < rule.Cap
	case Affinity:
		return here > 0 || self && lists.All(rule.Peers, func(peer int) bool { return l.placed(peer) == 0 })
	}
	least, domains := here, map[int]bool{}
	for other, class := range b.classOf {
		if slices.Contains(rule.Counted, class) {
			least = min(least, b.peersBeside(l, rule, other))
			domain := int(rule.Topology.Domain[class])
			if domain == OwnDomain {
				domain = -1 - other
			}
			domains[domain] = true
		}
	}
	if int64(len(domains)) < rule.MinDomains {
		least = 0
	}
	if self {
		here++
	}
	return here-least <= rule.Cap
}

func (b bruteForce) feasible(l layout, g int) (nodes []int) {
	group := b.Groups[g]
	for node, class := range b.classOf {
		fits := slices.Contains(group.Classes, class) && lists.All(group.Rules, func(rule *Rule) bool { return b.obeys(l, g, rule, node) })
		for r, amount := range group.Request {
			left := b.Allocatable[r][class]
			for other := range b.Groups {
				left -= l[other][node] * b.Groups[other].Request[r]
			}
			fits = fits && (amount == 0 || amount <= left)
		}
		if fits {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// play adds pods in every order until each group is at its goal or fits nowhere, and returns the ends.
func (b bruteForce) play(from []layout, goal func(g int) int64) (ends []layout) {
	seen := map[layout]bool{}
	var visit func(layout)
	visit = func(l layout) {
		if seen[l] {
			return
		}
		seen[l] = true
		stuck := true
		for g := range b.Groups {
			if l.placed(g) >= goal(g) {
				continue
			}
			for _, node := range b.feasible(l, g) {
				next := l
				next[g][node]++
				stuck = false
				visit(next)
			}
		}
		if stuck {
			ends = append(ends, l)
		}
	}
	for _, l := range from {
		visit(l)
	}
	return ends
}

// placements plays all but one group, which may be -1.
func (b bruteForce) placements(except int) []layout {
	ends := make([]layout, 1)
	for g, group := range b.Groups {
		for node, class := range b.classOf {
			if group.PrePlaced && slices.Contains(group.Classes, class) {
				ends[0][g][node] = 1
			}
		}
	}
	for tier := range 2 {
		ends = b.play(ends, func(g int) int64 {
			if g == except || b.Groups[g].Tier > tier {
				return 0
			}
			return b.Groups[g].Wanted
		})
	}
	return ends
}

func (b bruteForce) complete(l layout) bool {
	return lists.All(b.Groups, func(group *Group) bool { return l.placed(group.Tag) >= group.Wanted })
}

// reach returns the fewest and the most pods that group 0 has in these layouts.
func reach(layouts []layout) (fewest, most int64) {
	fewest = 99
	for _, l := range layouts {
		fewest, most = min(fewest, l.placed(0)), max(most, l.placed(0))
	}
	return fewest, most
}

func TestBoundsAgainstBruteForce(t *testing.T) {
	claims := map[string]int{}
	for seed := range uint64(2000) {
		p := smallProblem(seed)
		check := func(bound string, claimed, holds bool) {
			if claimed {
				claims[bound]++
				if !holds {
					t.Errorf("seed %d: %s is claimed, and does not hold", seed, bound)
				}
			}
		}
		b, wanted := newBruteForce(p), p.Groups[0].Wanted
		ends := b.placements(-1)
		complete := slices.DeleteFunc(slices.Clone(ends), func(l layout) bool { return !b.complete(l) })
		fewest, most := reach(ends)

		bound, exact := p.UpperBound(0, false)
		check("UpperBound", bound < wanted, most <= bound)
		check("an exact UpperBound", exact && !slices.ContainsFunc(p.Groups[1:], (*Group).pending), fewest == min(bound, wanted))
		shortage := p.Shortage()
		check("a Shortage of places", shortage != nil && shortage.Rules != nil, len(complete) == 0)
		check("a Shortage of a resource", shortage != nil && shortage.Rules == nil && !shortage.Rounded, len(complete) == 0)
		check("a rounded Shortage", shortage != nil && shortage.Rounded, len(complete) == 0)
		check("AlwaysFits", p.AlwaysFits(Question{}), fewest == wanted)
		check("KeepsFeasibleNodes", len(p.Groups[0].Rules) == 0 && p.KeepsFeasibleNodes(0, 2),
			lists.All(b.placements(0), func(l layout) bool { return len(b.feasible(l, 0)) >= 2 }))

		answer := p.Answer(&Budget{}, Question{})
		check("a search's AlwaysFits", answer.Result == AlwaysFits, fewest == wanted)
		check("a search's NeverFits", answer.Result == NeverFits, most < wanted && answer.Placed == most)
		check("a search's OrderDecides", answer.Result == OrderDecides, fewest < wanted && most == wanted)
		if answer.Result != AlwaysFits && answer.Result != NeverFits && answer.Result != OrderDecides {
			t.Errorf("seed %d: the search leaves a small problem open: %+v", seed, answer)
		}

		if len(complete) > 0 {
			grow := Question{Ask: Grow, Goal: wanted + 2}
			fewest, most = reach(b.play(complete, func(g int) int64 { return grow.Goal * int64(btoi(g == 0)) }))
			check("AlwaysFits after growing", p.AlwaysFits(grow), fewest == grow.Goal)
			check("noRoomToAdd", p.noRoomToAdd(&Budget{}, grow), most < grow.Goal)
		}
	}
	if len(claims) != 12 {
		t.Errorf("some bounds were never claimed: %v", claims)
	}
}
