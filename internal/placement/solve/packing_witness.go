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

// inTheWayOf returns why the nodes of these classes take no pod of the group.
func (k *packing) inTheWayOf(g int, classes []int) []closedNodes {
	return slices.DeleteFunc(k.closedTo(g, classes), func(closed closedNodes) bool {
		return closed.blamed == feasible || closed.blamed >= 0 && k.state.groups[g].Rules[closed.blamed].Tag < 0
	})
}

// briefWitness has the obstacles, but not whose pods make them, nor where any pods are.
func (k *packing) briefWitness(g int, inTheWay []closedNodes) *Witness {
	witness := &Witness{Placed: k.state.placed[g]}
	for _, closed := range inTheWay {
		witness.Obstacles = append(witness.Obstacles, k.state.groups[g].obstacle(closed.blamed, closed.nodes))
		witness.Packed = witness.Packed || closed.blamed < 0
	}
	return witness
}

// witnessOf describes why no node of these classes takes a pod of the group. Of the pods that are in the way, it names
// those of one node, since a fleet has thousands.
func (k *packing) witnessOf(g int, classes []int) *Witness {
	const mostHolders = 4
	inTheWay := k.inTheWayOf(g, classes)
	witness, shown := k.briefWitness(g, inTheWay), []int{g}
	for i, closed := range inTheWay {
		holders := k.state.holders(k.state.groups[g], closed.blamed, []nodeSet{{closed.example, closed.nodes}})
		witness.Obstacles[i].Groups = holders
		for ; len(holders) > 0 && len(shown) <= mostHolders; holders = holders[1:] {
			if holder := k.problem.Find(holders[0]); len(k.nodesOf[holder]) > 0 && !slices.Contains(shown, holder) {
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
