package solve

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/saturating"
)

// closedNodes is the nodes that are closed to a pod for one reason, with one of them as an example.
type closedNodes struct {
	blamed  reason
	nodes   int64
	example *nodeInfo
}

// obstaclesTo describes why no node of these classes takes a pod of the group. Of the pods that are in the way, it names
// those of one node, since a fleet has thousands.
func (k *packing) obstaclesTo(g int, classes []int) *Witness {
	group := k.state.groups[g]
	witness := &Witness{Placed: k.state.placed[g]}
	for _, closed := range k.closedTo(g, classes) {
		if closed.blamed == feasible || closed.blamed >= 0 && group.Rules[closed.blamed].Tag < 0 {
			continue
		}
		obstacle := k.state.obstacle(group, closed.blamed, []nodeSet{{closed.example, closed.nodes}})
		witness.Obstacles = append(witness.Obstacles, obstacle)
		witness.Packed = witness.Packed || closed.blamed < 0
	}
	return witness
}

// witnessOf adds to obstaclesTo where the group's pods are, and those of the first few groups in its way.
func (k *packing) witnessOf(g int, classes []int) *Witness {
	const mostHolders = 4
	witness := k.obstaclesTo(g, classes)
	shown := []int{g}
	for _, obstacle := range witness.Obstacles {
		for _, tag := range obstacle.Groups {
			if len(shown) > mostHolders {
				break
			}
			if holder := k.problem.Find(tag); len(k.nodesOf[holder]) > 0 && !slices.Contains(shown, holder) {
				shown = append(shown, holder)
			}
		}
	}
	witness.Placements = slices.Concat(lists.Map(shown, k.placementsOf)...)
	return witness
}

// closedTo sorts the nodes by what closes them. Where one reason holds for a whole class or block, it looks no closer.
func (k *packing) closedTo(g int, classes []int) (sorted []closedNodes) {
	note := func(blamed reason, example *nodeInfo, nodes int64) {
		at := slices.IndexFunc(sorted, func(closed closedNodes) bool { return closed.blamed == blamed })
		switch {
		case nodes == 0:
		case at < 0:
			sorted = append(sorted, closedNodes{blamed, nodes, example})
		default:
			sorted[at].nodes = saturating.Add(sorted[at].nodes, nodes)
		}
	}
	check := func(node *nodeInfo, nodes int64) {
		if _, blamed := k.filter.check(g, nodeSet{node, nodes}); !node.lost {
			note(blamed, node, nodes)
		}
		k.state.steps++
	}
	k.count(g)
	for _, class := range lists.Where(classes, func(class int) bool { return !k.nodes[class].untouched.lost }) {
		list := k.nodes[class]
		isDrainedIn := func(nodes []*nodeInfo) bool { return k.drained != nil && slices.Contains(nodes, k.drained) }
		rule := k.closingRule(g, class)
		for block := range list.mostFree {
			nodes, resource := list.block(block), list.lacking(block, k.state.groups[g].Request)
			switch {
			case isDrainedIn(nodes) || rule == feasible && resource < 0:
				for _, node := range nodes {
					check(node, 1)
				}
			case rule != feasible:
				note(rule, nodes[0], int64(len(nodes)))
			default:
				note(reason(^resource), nodes[0], int64(len(nodes)))
			}
		}
		check(list.untouched, list.untouchedNodes())
	}
	return sorted
}

// placementsOf says where a group's pods are, by the classes of the first problem.
func (k *packing) placementsOf(g int) []Placement {
	return lists.Map(lists.GroupBy(k.nodesOf[g], k.originOf), func(nodes []*nodeInfo) Placement {
		return Placement{
			Group: k.state.groups[g].Tag, Class: k.originOf(nodes[0]), New: g >= len(k.problem.Groups),
			Pods: int64(len(nodes)), Nodes: int64(len(lists.Distinct(nodes))),
		}
	})
}

// originOf hands the nodes of a merged class back, in order, to the classes that it came from.
func (k *packing) originOf(node *nodeInfo) int {
	origins, position := k.problem.originsOf(node.class), int64(node.id)
	for len(origins) > 1 && position >= origins[0].nodes {
		position -= origins[0].nodes
		origins = origins[1:]
	}
	return origins[0].class
}
