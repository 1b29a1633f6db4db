package solve

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// This file counts a group's peers in a packing, without looking at every node.

// count has the filter count the group's peers. It shows it their nodes, and all other nodes as if they were untouched.
// Peers that have a tally are then counted from that.
func (k *packing) count(g int) {
	rules := k.state.groups[g].Rules
	k.state.sets = k.state.sets[:0]
	if !slices.ContainsFunc(rules, (*Rule).needsCount) {
		k.filter.count(g)
		return
	}
	shown := k.nodesToShow(g)
	k.others = append(k.others[:0], k.problem.Nodes...)
	for _, node := range shown {
		k.state.sets = append(k.state.sets, nodeSet{node, 1})
		k.others[node.class] = saturating.Sub(k.others[node.class], 1)
	}
	for class, nodes := range k.others {
		if nodes > 0 {
			k.state.sets = append(k.state.sets, nodeSet{k.nodes[class].untouched, nodes})
		}
	}
	k.filter.count(g)
	for i := range rules {
		if t := k.tallyOf(g, i); t != nil {
			k.countByTally(g, i, t, shown)
		}
	}
}

// countByTally counts the peers of one of a group's rules. It looks at the nodes that are shown, and takes the rest from the tally.
func (k *packing) countByTally(g, position int, t *tally, shown []*nodeInfo) {
	rule, counts := k.state.groups[g].Rules[position], &k.filter.counts[position]
	prePlaced := lists.Map(k.nodes, func(nodes *nodeList) int64 { return peersOn(nodes.untouched, rule) })
	first := k.firstRevision(g)
	counts.reset(rule)
	counts.onNode = func(node *nodeInfo) int64 {
		if g != first && node.podsOf(first)+node.podsOf(g) > 0 {
			return peersOn(node, rule)
		}
		return prePlaced[node.class] + t.podsOn[node]
	}
	for _, node := range shown {
		counts.add(rule, nodeSet{node, 1}, counts.onNode(node))
		t.exclude(node)
	}
	for class, nodesWith := range t.nodesWith {
		for pods, nodes := range nodesWith {
			counts.add(rule, nodeSet{k.nodes[class].untouched, nodes}, prePlaced[class]+pods)
		}
	}
	for _, node := range shown {
		t.include(node)
	}
	counts.finish(rule)
	k.state.steps += tallySteps
}

// nodesToShow returns the nodes that must be looked at one by one to count a group's peers.
func (k *packing) nodesToShow(g int) (shown []*nodeInfo) {
	for i, rule := range k.state.groups[g].Rules {
		peers := rule.Peers
		if k.tallyOf(g, i) != nil {
			peers = []int{k.firstRevision(g), g} // a tally knows nothing of revisions
		}
		for _, peer := range peers {
			shown = append(shown, k.nodesOf[peer]...)
		}
		k.state.steps += int64(len(peers))
	}
	if k.drained != nil {
		shown = append(shown, k.drained)
	}
	k.state.steps += int64(len(shown))
	return lists.Distinct(shown)
}

// tallyOf returns the tally of one of a group's rules, or nil.
func (k *packing) tallyOf(g, position int) *tally {
	return k.tallies.byPeers[k.problem.Groups[k.firstRevision(g)].Rules[position].peerList()]
}

// firstRevision returns the group of which this one is a new revision, or else the group itself.
func (k *packing) firstRevision(g int) int {
	if g < len(k.problem.Groups) {
		return g
	}
	return k.problem.Find(k.state.groups[g].Tag)
}

// countOwn adds a pod that has just been placed to the counts of its group's rules.
func (k *packing) countOwn(g, class int) {
	for i, rule := range k.state.groups[g].Rules {
		id := rule.Topology.Domain[class]
		if id == NoDomain || !rule.Counts(g) || rule.Kind == Spread && !has(rule.Counted, class) {
			continue
		}
		k.filter.counts[i].any = true
		if id != OwnDomain {
			k.filter.counts[i].pods[id]++
		}
	}
}
