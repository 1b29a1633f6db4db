package solve

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
)

// This file asks what becomes of a complete packing. It follows one order for each question, and then undoes it.

// askLate puts the questions to the packing, which is of no further use afterwards. After an outage, the displaced groups
// come by rising rank, and the policies give them their nodes.
func (k *packing) askLate(questions []*progress, ranks []int64, policies []policy) {
	preemptsBelow := func(q *progress) int64 { return k.problem.Groups[q.group].PreemptsBelow }
	slices.SortStableFunc(questions, func(a, b *progress) int { return cmp.Compare(preemptsBelow(a), preemptsBelow(b)) })
	k.filter.late = true
	limit := k.state.limit
	for _, equals := range lists.GroupBy(questions, preemptsBelow) {
		k.makeRoomFor(preemptsBelow(equals[0]))
		for _, alike := range lists.GroupBy(equals, func(q *progress) Ask { return q.Ask }) {
			if alike[0].Ask == LoseDomain || alike[0].Ask == DrainNode {
				k.tryOutages(alike, ranks, policies)
				continue
			}
			for _, q := range alike {
				k.state.limit = min(limit, k.state.steps+searchSteps)
				before := slices.Clone(k.nodesOf[q.group])
				if q.Ask == Grow {
					classes := k.problem.Groups[q.group].Classes
					k.note(q, q.group, classes, k.fill(q.group, q.Goal, classes, policy{}))
				} else {
					k.roll(q)
				}
				k.reset(q.group, before)
			}
			k.state.limit = limit
		}
	}
}

// note records the end of one order, unless the steps ran out before it.
func (k *packing) note(q *progress, waiting int, classes []int, fits bool) {
	if fits || !k.state.spent() {
		q.note(k.state.placed[waiting], fits, func() *Witness { return k.witnessOf(waiting, classes) })
	}
}

// roll adds the group's new revision, updates to it, and takes it away again.
func (k *packing) roll(q *progress) {
	group, successor := k.state.groups[q.group], k.state.addRevision(q.group)
	k.nodesOf = append(k.nodesOf, nil)
	finished, classes := false, group.Classes
	switch {
	case q.Update.InPlace:
		finished = k.rollInPlace(q, successor)
	case q.Update.Surge == 0 && q.Update.Unavailable == 1 && len(group.VolumeTopologies) > 0:
		finished, classes = k.rollOneByOne(q, successor)
	case !q.Update.removesFirst() && len(group.VolumeTopologies) == 0 && (group.steady() || group.soleSpread(q.group) != nil):
		finished = k.fill(successor, 1, classes, policy{})
	default:
		finished = k.rollFreely(q, successor)
	}
	hadWitness := q.witness
	k.note(q, successor, classes, finished)
	isOld := func(placed Placement) bool { return placed.Group == group.Tag && !placed.New }
	if q.witness != hadWitness && !slices.ContainsFunc(q.witness.Placements, isOld) {
		q.witness.Placements = append(q.witness.Placements, k.placementsOf(q.group)...)
	}
	k.reset(successor, nil)
	k.nodesOf = k.nodesOf[:successor]
	k.state.dropRevision()
}

// rollFreely places a new pod whenever one may start and fits, and otherwise removes an old one.
func (k *packing) rollFreely(q *progress, successor int) bool {
	replicas, classes := k.state.placed[q.group], k.state.groups[q.group].Classes
	for k.state.placed[successor] < replicas-q.Update.Kept {
		old, updated := k.state.placed[q.group], k.state.placed[successor]
		mayStart := old+updated < replicas+q.Update.Surge && (!q.Update.AllAtOnce || old == 0)
		if mayStart && k.fill(successor, updated+1, classes, policy{}) {
			continue
		}
		if old <= q.Update.Kept || !q.Update.AllAtOnce && old+updated <= replicas-q.Update.Unavailable {
			return false
		}
		k.remove(q.group, int(old)-1)
	}
	return true
}

// rollOneByOne replaces each pod where its volume holds it. If one fits nowhere, it returns the classes open to that one.
func (k *packing) rollOneByOne(q *progress, successor int) (finished bool, classes []int) {
	for k.state.placed[q.group] > q.Update.Kept {
		vacated := k.remove(q.group, len(k.nodesOf[q.group])-1)
		if k.placeOn(successor, vacated) {
			continue
		}
		classes = k.state.groups[q.group].replacementClasses(vacated.class)
		if !k.fill(successor, k.state.placed[successor]+1, classes, policy{}) {
			return false, classes
		}
	}
	return true, nil
}

// rollInPlace replaces each pod on its own node. Pre-placed pods stay where they are, so only their surge pods are tried.
func (k *packing) rollInPlace(q *progress, successor int) bool {
	if group := k.state.groups[q.group]; group.PrePlaced {
		return q.Update.Surge == 0 || k.surgeFits(successor)
	}
	for k.state.placed[q.group] > 0 {
		last := len(k.nodesOf[q.group]) - 1
		node := k.nodesOf[q.group][last]
		if q.Update.Surge == 0 {
			k.remove(q.group, last)
		}
		if k.state.spent() || !k.placeOn(successor, node) {
			return false
		}
		if q.Update.Surge > 0 {
			k.remove(q.group, last)
		}
	}
	return true
}

// surgeFits reports whether each node of a group admits one more of its pods.
func (k *packing) surgeFits(g int) bool {
	closed := k.closedTo(g, k.state.groups[g].Classes)
	return lists.All(closed, func(nodes closedNodes) bool { return nodes.blamed == feasible })
}

// placeOn puts a pod on one node, if that is feasible.
func (k *packing) placeOn(g int, node *nodeInfo) bool {
	k.count(g)
	_, blamed := k.filter.check(g, nodeSet{node, 1})
	if blamed == feasible {
		k.add(g, node)
	}
	return blamed == feasible
}

// tryOutages plays each outage that takes a pod of a group in question. A group fits if it survives them all.
func (k *packing) tryOutages(questions []*progress, ranks []int64, policies []policy) {
	asked := make(map[int]*progress)
	var holding []*nodeInfo
	for _, q := range questions {
		asked[q.group] = q
		holding = append(holding, k.nodesOf[q.group]...)
	}
	stranded := make(map[int]bool)
	play := func(lost []*nodeInfo) {
		for _, g := range k.recoverFrom(lost, asked, ranks, policies) {
			stranded[g] = true
		}
	}
	if questions[0].Ask == DrainNode {
		for _, node := range lists.Distinct(holding) {
			k.drained, node.lost = node, true
			play([]*nodeInfo{node})
			k.drained, node.lost = nil, false
		}
	} else {
		domains := k.problem.Outage.Domain
		for _, id := range lists.Distinct(lists.Map(holding, func(node *nodeInfo) int32 { return domains[node.class] })) {
			if id >= 0 {
				play(k.setDomainLost(id, true))
				k.setDomainLost(id, false)
			}
		}
	}
	for _, q := range questions {
		q.fits = q.fits || !stranded[q.group] && !k.state.spent()
	}
}

// setDomainLost marks the nodes of one domain of the outage as lost, or as back, and returns those that have pods.
func (k *packing) setDomainLost(id int32, lost bool) (nodes []*nodeInfo) {
	for class, list := range k.nodes {
		if k.problem.Outage.Domain[class] == id {
			list.setLost(lost)
			nodes = append(nodes, list.touched...)
		}
	}
	return nodes
}

// recoverFrom moves the pods off the lost nodes, notes the asked groups that are left waiting, and moves all back.
// It returns the groups that were left waiting.
func (k *packing) recoverFrom(lost []*nodeInfo, asked map[int]*progress, ranks []int64, policies []policy) []int {
	var displaced []int
	for _, node := range lost {
		for _, held := range node.pods {
			if k.state.groups[held.group].moves() {
				displaced = append(displaced, held.group)
			}
		}
	}
	slices.SortFunc(displaced, func(a, b int) int { return cmp.Or(cmp.Compare(ranks[a], ranks[b]), a-b) })
	displaced = slices.Compact(displaced)
	// These hold, for each displaced group, the nodes that its pods lost, and those whose pods still wait.
	lostBy, waitingFrom := make([][]*nodeInfo, len(displaced)), make([][]*nodeInfo, len(displaced))
	positions := make([]int, len(displaced))
	for i, g := range displaced {
		for pod, node := range slices.Backward(k.nodesOf[g]) {
			if node.lost {
				lostBy[i] = append(lostBy[i], k.remove(g, pod))
			}
		}
		positions[i], waitingFrom[i] = i, lostBy[i]
	}
	waiting := k.fillAll(positions, func(i int) bool {
		waitingFrom[i] = k.replace(displaced[i], waitingFrom[i], policies)
		return len(waitingFrom[i]) == 0
	})
	for _, i := range waiting {
		g, from := displaced[i], waitingFrom[i][0]
		if q := asked[g]; q != nil && !q.fails() && !k.state.spent() {
			q.witness = k.briefWitness(g, k.inTheWayOf(g, k.state.groups[g].replacementClasses(from.class)))
			q.witness.Lost, q.witness.Displaced = k.originOf(from), int64(len(lostBy[i]))
		}
	}
	for i, g := range displaced {
		for range len(lostBy[i]) - len(waitingFrom[i]) {
			k.remove(g, len(k.nodesOf[g])-1)
		}
		for _, node := range lostBy[i] {
			k.add(g, node)
		}
	}
	return pick(displaced, waiting)
}

// replace places a pod for each of these nodes, where its volumes can follow. It returns the nodes whose pods fit nowhere.
func (k *packing) replace(g int, from []*nodeInfo, policies []policy) (left []*nodeInfo) {
	group := k.state.groups[g]
	held := [][]*nodeInfo{from}
	if len(group.VolumeTopologies) > 0 {
		held = lists.GroupBy(from, func(node *nodeInfo) int { return node.class })
	}
	for _, nodes := range held {
		before := k.state.placed[g]
		k.fill(g, before+int64(len(nodes)), group.replacementClasses(nodes[0].class), policies...)
		left = append(left, nodes[k.state.placed[g]-before:]...)
	}
	return left
}
