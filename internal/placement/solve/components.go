package solve

import (
	"cmp"
	"iter"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// Supporters returns these groups and all whose pods can help them in:
// affinity partners, and the pods that a spread counts. If a group cannot be
// placed beside only those, then it cannot be placed at all.
func (p *Problem) Supporters(groups ...int) []int {
	found := slices.Clone(groups)
	seen, read := make(map[int]bool), make(map[peerList]bool)
	for _, g := range groups {
		seen[g] = true
	}
	for i := 0; i < len(found); i++ {
		for _, rule := range p.Groups[found[i]].Rules {
			if rule.Kind == Limit || read[rule.peerList()] {
				continue
			}
			read[rule.peerList()] = true
			for _, peer := range rule.Peers {
				if !seen[peer] && p.Groups[peer].Wanted > 0 {
					seen[peer], found = true, append(found, peer)
				}
			}
		}
	}
	slices.Sort(found)
	return found
}

// Components gives each group a number, so that groups with different numbers
// cannot affect each other: by rules, and if asked, by resources. A pre-placed group
// links to others only when it has Spare pods.
func (p *Problem) Components(byResources bool) []int {
	leader := make([]int, len(p.Groups))
	for g := range leader {
		leader[g] = g
	}
	find := func(g int) int {
		for leader[g] != g {
			leader[g] = leader[leader[g]]
			g = leader[g]
		}
		return g
	}
	// join links a group to the first that was seen with the same mark.
	join := func(first *int, g int) {
		if group := p.Groups[g]; group.Spare == 0 && !group.pending() {
			return
		}
		if *first < 0 {
			*first = g
		}
		leader[find(g)] = find(*first)
	}
	firstOfRule := make(map[*Rule]*int)
	for g, group := range p.Groups {
		for _, rule := range group.Rules {
			if firstOfRule[rule] == nil {
				firstOfRule[rule] = new(-1)
				for _, peer := range rule.Peers {
					join(firstOfRule[rule], peer)
				}
			}
			join(firstOfRule[rule], g)
		}
	}
	if byResources {
		p.joinByResources(join)
	}
	for g := range leader {
		leader[g] = find(g)
	}
	return leader
}

// Linked returns, in order, a group and all that rules link it to. Leaving the other groups out only frees resources.
func (p *Problem) Linked(g int) []int {
	x := p.indexed()
	if x.linked == nil {
		components := p.Components(false)
		members := make([][]int, len(p.Groups))
		for each, component := range components {
			members[component] = append(members[component], each)
		}
		x.linked = pick(members, components)
	}
	return x.linked[g]
}

// HasOthers reports whether some group with pods to place is not among these.
func (p *Problem) HasOthers(groups []int) bool {
	for g, group := range p.Groups {
		if group.pending() && !has(groups, g) {
			return true
		}
	}
	return false
}

// Cores yields growing sets of groups in which a group's failure may be proved, although the whole problem is too large:
// first those that are linked to it, and then also its neighbours with the largest pods.
func (p *Problem) Cores(g int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		core := p.Linked(g)
		if !p.HasOthers(core) || !yield(core) {
			return
		}
		for _, neighbour := range p.largestOn(p.Groups[g].Classes) {
			if has(core, neighbour) {
				continue
			}
			core = slices.Sorted(slices.Values(slices.Concat(core, p.Linked(neighbour))))
			if len(core) > fewGroups || !p.HasOthers(core) || !yield(core) {
				return
			}
		}
	}
}

// largestOn returns the few groups with the largest pods that can land on some classes.
func (p *Problem) largestOn(classes []int) []int {
	const few = 5
	neighbours := p.contentionOn(classes)
	if neighbours.largest == nil {
		sizes := p.podSizes()
		largestFirst := func(a, b int) int { return cmp.Compare(sizes[b].share, sizes[a].share) }
		sorted := slices.SortedStableFunc(slices.Values(neighbours.groups), largestFirst)
		neighbours.largest = slices.Clone(sorted[:min(len(sorted), few)])
	}
	return neighbours.largest
}

func (p *Problem) joinByResources(join func(first *int, g int)) {
	for r, room := range p.scarceRoom() {
		firstOnClass := slices.Repeat([]int{-1}, len(p.Nodes))
		for g, group := range p.Groups {
			for _, class := range group.Classes {
				if room[class] < saturating.Unbounded && group.Request[r] > 0 {
					join(&firstOnClass[class], g)
				}
			}
		}
	}
}

// Split yields the independent problems that the questions are about, each with its questions. It can be ranged over only once.
func (p *Problem) Split(questions []Question) iter.Seq2[*Problem, []Question] {
	asked := make(map[int]bool)
	for _, q := range questions {
		asked[q.Tag] = true
	}
	active := lists.Indexes(p.Groups, func(group *Group) bool { return group.Wanted > 0 || asked[group.Tag] })
	p = p.Select(active, func(group *Group) {
		if !asked[group.Tag] {
			group.Spare = 0
		}
	})
	components := p.Components(true)
	groupsOf := make(map[int][]int)
	for g, component := range components {
		groupsOf[component] = append(groupsOf[component], g)
	}
	tags := lists.Map(p.Groups, func(group *Group) int { return group.Tag })
	componentOf := func(tag int) int {
		g, _ := slices.BinarySearch(tags, tag)
		return components[g]
	}
	return func(yield func(*Problem, []Question) bool) {
		for _, together := range lists.GroupBy(questions, func(q Question) int { return componentOf(q.Tag) }) {
			component := componentOf(together[0].Tag)
			part := p.Select(groupsOf[component], func(group *Group) {
				if group.PrePlaced && componentOf(group.Tag) != component {
					group.Spare = 0
				}
			})
			for _, g := range groupsOf[component] {
				if !p.Groups[g].PrePlaced {
					p.Groups[g] = nil // no other part needs it, and a fleet should not be held twice
				}
			}
			if !yield(part, together) {
				return
			}
		}
	}
}
