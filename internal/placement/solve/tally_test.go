package solve

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/saturating"
)

// allNodes returns the touched nodes of a packing, and the untouched one of each class that still has some.
func allNodes(k *packing) (nodes []*nodeInfo) {
	for _, list := range k.nodes {
		nodes = append(nodes, list.touched...)
		if list.untouchedNodes() > 0 {
			nodes = append(nodes, list.untouched)
		}
	}
	return nodes
}

// changeAtRandom adds a pod of any group or takes one away, whatever the rules say.
func changeAtRandom(k *packing, random *rand.Rand) {
	g, nodes := random.IntN(len(k.state.groups)), allNodes(k)
	switch pods := len(k.nodesOf[g]); {
	case k.state.groups[g].PrePlaced || len(nodes) == 0:
	case pods > 0 && random.IntN(3) == 0:
		k.remove(g, random.IntN(pods))
	default:
		k.add(g, nodes[random.IntN(len(nodes))])
	}
}

// freeOnEachNode returns what each of a group's rules allows on each node.
func freeOnEachNode(k *packing, g int) (free []int64) {
	k.count(g)
	for i := range k.state.groups[g].Rules {
		for _, node := range allNodes(k) {
			free = append(free, k.filter.freeUnder(g, i, node))
		}
	}
	return free
}

func TestTalliesAgreeWithCountingAnew(t *testing.T) {
	tallied := 0
	for seed := range uint64(1500) {
		p, random := lateProblem(seed), rand.New(rand.NewPCG(seed, 3))
		for _, rule := range p.rules() {
			rule.Revisions = Revisions(random.IntN(3))
		}
		k := newPacking(p)
		all := newTallies(p, 0)
		tallied += len(all.byPeers)
		k.state.addRevision(0)
		k.nodesOf = append(k.nodesOf, nil)
		k.tallies = all
		for range 12 {
			changeAtRandom(k, random)
		}
		if touched := k.nodes[0].touched; len(touched) > 0 && seed%3 == 0 {
			k.drained, touched[0].lost = touched[0], true
		} else if seed%3 == 1 {
			k.setDomainLost(0, true)
		}
		for g := range k.state.groups {
			k.tallies = all
			got := freeOnEachNode(k, g)
			k.tallies = tallies{}
			if want := freeOnEachNode(k, g); !slices.Equal(got, want) {
				t.Fatalf("seed %d, group %d: tallies allow %v, want %v", seed, g, got, want)
			}
		}
	}
	if tallied < 500 {
		t.Errorf("only %d lists of peers had a tally", tallied)
	}
}

func TestNoFeasibleNodeIsMissingFromThoseToPreemptOn(t *testing.T) {
	opened := 0
	for seed := range uint64(3000) {
		p, random := lateProblem(seed), rand.New(rand.NewPCG(seed, 4))
		p.Groups[0].PreemptsBelow = 1
		for _, other := range p.Groups[1:] {
			other.Priority = 0
		}
		p.Groups[0].Priority = 1
		k := newPacking(p)
		k.state.limit, k.filter.late = saturating.Unbounded, true
		for range 6 {
			changeAtRandom(k, random)
		}
		k.count(0)
		for _, node := range allNodes(k) {
			listed := k.nodesToPreemptOn(0, node.class)
			if _, blamed := k.filter.check(0, nodeSet{node, 1}); listed == nil || blamed != feasible {
				continue
			}
			opened++
			if !slices.Contains(listed, node) {
				t.Fatalf("seed %d: a feasible node of class %d is not listed", seed, node.class)
			}
		}
	}
	if opened < 20 {
		t.Errorf("preemption opened only %d nodes", opened)
	}
}
