package solve

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// packing is one placement, node by node. Among many groups no two nodes hold the same pods, so merging like nodes gains
// nothing. A packing changes its nodes in place instead, and finds room for a pod without looking at most of them.
type packing struct {
	problem *Problem
	// The state has the groups, their counts and the steps. Its sets hold only what the filter needs to count peers.
	state  *state
	filter *filter
	nodes  []*nodeList
	// nodesOf has, by group, the node of each pod that is not pre-placed.
	nodesOf [][]*nodeInfo
	tallies tallies
	// added counts the pods that were ever placed.
	added int
	// drained is the one node that is lost, while its class is not.
	drained *nodeInfo
	// open and others are buffers, by class.
	open   []int
	others []int64
}

func newPacking(p *Problem) *packing {
	player := newGreedy(p)
	k := &packing{problem: p, state: player.state, filter: player.filter, nodesOf: make([][]*nodeInfo, len(p.Groups))}
	k.tallies = newTallies(p, fewSharing)
	for class, set := range k.state.start {
		allocatable := lists.Map(p.Allocatable, func(room []int64) int64 { return room[class] })
		k.nodes = append(k.nodes, newNodeList(set, allocatable))
	}
	return k
}

// policy says which feasible node a pod gets.
type policy struct {
	// ranks puts the classes in order. With none, the least filled comes first.
	ranks []int64
	// inTurn takes the nodes of a class in turn. Otherwise the first that fits gets the pod.
	inTurn bool
	// freeBefore and freeAfter, if set, are what a node must have free before and after it gets the pod.
	freeBefore, freeAfter []int64
	// avoids, if set, passes over some nodes.
	avoids func(*nodeInfo) bool
}

// need returns, in a buffer, what a node must have free to get a pod.
func (o policy) need(request, buffer []int64) []int64 {
	need := buffer[:0]
	need = append(need, request...)
	for r := range o.freeAfter {
		need[r] = saturating.Add(need[r], o.freeAfter[r])
	}
	for r := range o.freeBefore {
		need[r] = max(need[r], o.freeBefore[r])
	}
	return need
}

// add puts a pod on a node, which may be the untouched one of its class.
func (k *packing) add(g int, node *nodeInfo) {
	k.nodesOf[g] = append(k.nodesOf[g], k.change(node, podCount{g, 1}))
	k.added++
}

// remove takes away one of a group's pods, and returns its node.
func (k *packing) remove(g, pod int) *nodeInfo {
	node := k.nodesOf[g][pod]
	k.nodesOf[g] = slices.Delete(k.nodesOf[g], pod, pod+1)
	return k.change(node, podCount{g, -1})
}

// change returns the node that it has changed. For the untouched node of a class, that is a new one.
func (k *packing) change(node *nodeInfo, change podCount) *nodeInfo {
	node = k.nodes[node.class].change(node, change, k.state.groups[change.group].Request)
	k.tallies.change(node, change)
	k.state.placed[change.group] += change.pods
	k.state.steps += 4
	return node
}

// reset leaves a group with one pod on each of these nodes.
func (k *packing) reset(g int, nodes []*nodeInfo) {
	for len(k.nodesOf[g]) > 0 {
		k.remove(g, len(k.nodesOf[g])-1)
	}
	for _, node := range nodes {
		k.add(g, node)
	}
}

// fillAll goes round the groups until none can place a pod, since one's pods may let in another's.
func (k *packing) fillAll(groups []int, fill func(g int) (placedAll bool)) []int {
	waiting := slices.Clone(groups)
	for before := -1; before != k.added; {
		before = k.added
		waiting = slices.DeleteFunc(waiting, fill)
	}
	return waiting
}

// placeAll places the wanted pods of some groups, and returns the groups that are left waiting.
func (k *packing) placeAll(groups []int, policies ...policy) []int {
	return k.fillAll(groups, func(g int) bool { return k.fill(g, k.state.groups[g].Wanted, k.state.groups[g].Classes, policies...) })
}

// retry places some groups anew, a pod at a time in seeded random orders, until all fit or the steps reach a limit.
func (k *packing) retry(groups []int, limit int64) {
	random := k.state.random
	isWaiting := func(g int) bool { return k.state.placed[g] < k.state.groups[g].Wanted }
	isMissed := func(g int) bool { return isWaiting(g) && !k.state.groups[g].Optional }
	placeOne := func(g int) bool {
		ranks := lists.Map(k.nodes, func(*nodeList) int64 { return random.Int64() })
		return k.fill(g, k.state.placed[g]+1, k.state.groups[g].Classes, policy{ranks: ranks, inTurn: random.IntN(2) == 0})
	}
	for range 4 * randomOrders {
		if k.state.steps >= limit || !slices.ContainsFunc(groups, isMissed) {
			return
		}
		for _, g := range groups {
			k.reset(g, nil)
		}
		for placed := true; placed && k.state.steps < limit; {
			waiting := lists.Where(groups, isWaiting)
			random.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
			placed = slices.ContainsFunc(waiting, placeOne)
		}
	}
}

// fill places pods of a group on some classes, by each policy in turn, and reports whether it reached the goal.
func (k *packing) fill(g int, goal int64, classes []int, policies ...policy) bool {
	spreads := slices.ContainsFunc(k.state.groups[g].Rules, func(rule *Rule) bool { return rule.Kind == Spread })
	for _, policy := range policies {
		for again := true; again && k.state.placed[g] < goal; {
			before := k.state.placed[g]
			k.count(g)
			k.fillAsCounted(g, goal, classes, policy)
			// The emptiest domain may have risen since it was counted.
			again = spreads && k.state.placed[g] > before
		}
	}
	return k.state.placed[g] >= goal
}

func (k *packing) fillAsCounted(g int, goal int64, classes []int, policy policy) {
	group := k.state.groups[g]
	var buffer [8]int64
	need := policy.need(group.Request, buffer[:])
	accepts := func(node *nodeInfo) bool {
		_, blamed := k.filter.check(g, nodeSet{node, 1})
		return blamed == feasible && !node.lost && (policy.avoids == nil || !policy.avoids(node))
	}
	rank := func(class int) int64 {
		if policy.ranks == nil {
			return k.nodes[class].filled
		}
		return policy.ranks[class]
	}
	k.open = append(k.open[:0], classes...)
	open := slices.DeleteFunc(k.open, func(class int) bool { return k.nodes[class].isClosedTo(need) })
	k.state.steps += int64(len(classes))
	for _, class := range open {
		k.nodes[class].rewind()
	}
	for k.state.placed[g] < goal && !k.state.spent() {
		open = slices.DeleteFunc(open, func(class int) bool { return k.closingRule(g, class) != feasible })
		var node *nodeInfo
		for node == nil && len(open) > 0 {
			k.state.steps += int64(len(open))
			class := slices.MinFunc(open, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
			query := nodeQuery{need: need, accepts: accepts, among: k.nodesToPreemptOn(g, class)}
			node = k.nodes[class].find(query, policy.inTurn, &k.state.steps)
			if node == nil {
				open = slices.DeleteFunc(open, func(other int) bool { return other == class })
			}
		}
		if node == nil {
			return
		}
		k.add(g, node)
		k.countOwn(g, node.class)
	}
}

// closingRule returns a rule that keeps the group out of the whole domain that a class is in, or feasible.
func (k *packing) closingRule(g, class int) reason {
	group := k.state.groups[g]
	isVictim := func(peer int) bool { return k.state.groups[peer].Priority < group.PreemptsBelow }
	for i, rule := range group.Rules {
		if !k.closesDomain(g, i, class) {
			continue
		}
		// Preempting a peer may open its node.
		if !k.filter.late || !slices.ContainsFunc(rule.Peers, isVictim) {
			return reason(i)
		}
	}
	return feasible
}

// closesDomain reports whether one of a group's rules refuses every node of a class on which it preempts no peer.
func (k *packing) closesDomain(g, position, class int) bool {
	rule := k.state.groups[g].Rules[position]
	return rule.Topology.Domain[class] != OwnDomain && k.filter.freeUnder(g, position, k.nodes[class].untouched) <= 0
}

// nodesToPreemptOn returns the nodes of a class that hold a rule's peers, if only preempting one can let the group in.
// It is nil if any node may do, or if the peers are on too many to list.
func (k *packing) nodesToPreemptOn(g, class int) []*nodeInfo {
	if !k.filter.late {
		return nil
	}
	isPrePlaced := func(peer int) bool { return k.state.groups[peer].PrePlaced }
	for i, rule := range k.state.groups[g].Rules {
		if len(rule.Peers) > fewSharing || !k.closesDomain(g, i, class) || slices.ContainsFunc(rule.Peers, isPrePlaced) {
			continue
		}
		nodes := []*nodeInfo{}
		for _, peer := range rule.Peers {
			nodes = append(nodes, lists.Where(k.nodesOf[peer], func(node *nodeInfo) bool { return node.class == class })...)
		}
		slices.SortFunc(nodes, func(a, b *nodeInfo) int { return a.id - b.id })
		return slices.Compact(nodes)
	}
	return nil
}

// makeRoomFor frees what the pods below a priority request, for the pods that may preempt them. Rules still count them.
func (k *packing) makeRoomFor(preemptsBelow int64) {
	nothing := make([]int64, len(k.problem.Allocatable))
	changed := false
	for g, group := range k.state.groups {
		if group.Priority < preemptsBelow && k.state.placed[g] > 0 && group == k.problem.Groups[g] {
			preempted := *group
			preempted.Request = nothing
			k.state.groups[g], changed = &preempted, true
		}
	}
	if changed {
		for _, nodes := range k.nodes {
			nodes.recount(k.state.groups)
		}
	}
}
