package solve

import (
	"encoding/binary"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// Select returns the problem of only these groups, in this problem's order,
// and the pre-placed ones. Each is a copy, which edit may change. Classes that
// nothing left can tell apart are merged.
func (p *Problem) Select(groups []int, edit func(*Group)) *Problem {
	groups = slices.Concat(groups, p.indexed().prePlaced)
	slices.Sort(groups)
	groups = slices.Compact(groups)
	sub := &Problem{Nodes: p.Nodes, Allocatable: p.Allocatable, Outage: p.Outage, origins: p.origins}
	rules := make(map[*Rule]*Rule)
	shared := make(map[peerList][]int)
	narrowedPeers := func(rule *Rule) []int {
		peers, known := shared[rule.peerList()]
		if !known {
			peers = positions(rule.Peers, groups)
		}
		if len(rule.Peers) > 1 {
			shared[rule.peerList()] = peers
		}
		return peers
	}
	for _, g := range groups {
		group := *p.Groups[g]
		group.Rules = slices.Clone(group.Rules)
		if edit != nil {
			edit(&group)
		}
		for i, rule := range group.Rules {
			if rules[rule] == nil {
				narrowed := *rule
				narrowed.Peers = narrowedPeers(rule)
				rules[rule] = &narrowed
			}
			group.Rules[i] = rules[rule]
		}
		sub.Groups = append(sub.Groups, &group)
	}
	sub.Allocatable = sub.scarceRoom()
	sub.mergeClasses()
	return sub
}

// Find returns the group that has this tag. Tags rise with the groups.
func (p *Problem) Find(tag int) int {
	g, _ := slices.BinarySearchFunc(p.Groups, tag, func(group *Group, tag int) int { return group.Tag - tag })
	return g
}

// positions returns the position in the list of each value that it has. Both are sorted.
func positions(values, list []int) []int {
	var found []int
	for _, value := range values {
		if at, in := slices.BinarySearch(list, value); in {
			found = append(found, at)
		}
	}
	return found
}

// scarceRoom returns Allocatable, but Unbounded where all the pods that can land on a node could not use it up.
func (p *Problem) scarceRoom() [][]int64 {
	scarce := make([][]int64, len(p.Allocatable))
	peak := make([]int64, len(p.Nodes))
	for r, room := range p.Allocatable {
		clear(peak)
		for g, group := range p.Groups {
			pods := saturating.Add(group.Wanted, group.Spare)
			for _, class := range group.Classes {
				peak[class] = saturating.AddMul(peak[class], min(pods, group.perNode(g, class)), group.Request[r])
			}
		}
		scarce[r] = slices.Clone(room)
		for class := range room {
			if peak[class] <= room[class] {
				scarce[r][class] = saturating.Unbounded
			}
		}
	}
	return scarce
}

// perNode bounds the group's pods on one node by its limits, with two revisions at once.
func (g *Group) perNode(self, class int) int64 {
	most := int64(saturating.Unbounded)
	for _, rule := range g.Rules {
		if id := rule.Topology.Domain[class]; rule.Kind == Limit && id != NoDomain && rule.Counts(self) {
			if rule.Revisions == AnyRevision || g.Spare == 0 {
				most = min(most, rule.capOf(id))
			} else {
				most = min(most, saturating.Mul(2, rule.capOf(id)))
			}
		}
	}
	return most
}

// rules lists each rule once, though groups share it.
func (p *Problem) rules() (rules []*Rule) {
	for _, group := range p.Groups {
		rules = append(rules, group.Rules...)
	}
	return lists.Distinct(rules)
}

// traits returns for each class all that sets it apart; nothing, if it plays no part.
func (p *Problem) traits() [][]byte {
	traits := make([][]byte, len(p.Nodes))
	list := uint64(0)
	// A list that has been marked tells no further classes apart.
	marked := make(map[string]bool)
	var key []byte
	mark := func(classes []int) {
		key = appendInts(key[:0], classes)
		if marked[string(key)] {
			return
		}
		marked[string(key)] = true
		list++
		for _, class := range classes {
			traits[class] = binary.AppendUvarint(traits[class], list)
		}
	}
	var topologies []*Topology
	if p.Outage != nil {
		topologies = append(topologies, p.Outage)
	}
	matters := make([]bool, len(p.Groups))
	for _, rule := range p.rules() {
		mark(rule.Counted)
		mark(rule.MinimumOver)
		topologies = append(topologies, rule.Topology)
		for _, g := range rule.Peers {
			matters[g] = matters[g] || rule.Topology.Domains > 0
		}
	}
	var bystanders []*Group
	for g, group := range p.Groups {
		if !group.PrePlaced || group.Spare > 0 || matters[g] {
			mark(group.Classes)
		} else {
			bystanders = append(bystanders, group)
		}
		topologies = append(topologies, group.VolumeTopologies...)
	}
	topologies = lists.Distinct(topologies)
	for _, group := range bystanders {
		mark(lists.Where(group.Classes, func(class int) bool { return traits[class] != nil }))
	}
	for class, trait := range traits {
		if trait == nil {
			continue
		}
		trait = append(trait, 0)
		for _, topology := range topologies {
			trait = binary.AppendVarint(trait, int64(topology.Domain[class]))
		}
		for _, room := range p.Allocatable {
			trait = binary.AppendVarint(trait, room[class])
		}
		traits[class] = trait
	}
	return traits
}

// mergeClasses renumbers the classes of a problem whose groups and rules are its own.
func (p *Problem) mergeClasses() {
	traits := p.traits()
	relevant := lists.Indexes(traits, func(trait []byte) bool { return trait != nil })
	kinds := lists.GroupBy(relevant, func(class int) string { return string(traits[class]) })
	p.origins = lists.Map(kinds, func(alike []int) []part { return slices.Concat(lists.Map(alike, p.originsOf)...) })
	p.Nodes = make([]int64, len(kinds))
	for class, parts := range p.origins {
		p.Nodes[class], _ = totals(parts)
	}
	p.keepClasses(lists.Map(kinds, func(alike []int) int { return alike[0] }))
}

func (p *Problem) originsOf(class int) []part {
	if p.origins == nil {
		return []part{{class: class, nodes: p.Nodes[class]}}
	}
	return p.origins[class]
}

func pick[T any](list []T, positions []int) []T {
	return lists.Map(positions, func(at int) T { return list[at] })
}

func (p *Problem) keepClasses(kept []int) {
	for r, room := range p.Allocatable {
		p.Allocatable[r] = pick(room, kept)
	}
	topologies := map[*Topology]*Topology{nil: nil}
	topology := func(old *Topology) *Topology {
		if _, known := topologies[old]; !known {
			topologies[old] = &Topology{Domain: pick(old.Domain, kept), Domains: old.Domains}
		}
		return topologies[old]
	}
	// Many groups have the same classes, and share one list of them.
	known := make(map[string][]int)
	var key []byte
	renumbered := func(classes []int) []int {
		key = appendInts(key[:0], classes)
		if _, seen := known[string(key)]; !seen {
			known[string(key)] = slices.Clip(positions(classes, kept))
		}
		return known[string(key)]
	}
	for _, rule := range p.rules() {
		rule.Topology = topology(rule.Topology)
		rule.Counted, rule.MinimumOver = renumbered(rule.Counted), renumbered(rule.MinimumOver)
	}
	p.Outage = topology(p.Outage)
	for _, group := range p.Groups {
		group.Classes, group.VolumeTopologies = renumbered(group.Classes), lists.Map(group.VolumeTopologies, topology)
	}
}
