package solve

import "github.com/schedlint/schedlint/internal/saturating"

// This file keeps a running count of the peers that many groups select. Counting them anew for each group would make
// a packing's cost quadratic.

// fewSharing is as many peers, and as many groups that select them, as are counted anew each time.
const fewSharing = 64

// tally follows the pods of one list of peers as a packing changes. It leaves out the pre-placed ones.
type tally struct {
	podsOn map[*nodeInfo]int64
	// nodesWith has, by class, how many nodes hold each number of those pods.
	nodesWith []map[int64]int64
}

// tallies are those of one packing, by their peers and by each group among those.
type tallies struct {
	byPeers map[peerList]*tally
	byGroup map[int][]*tally
}

// newTallies has a tally for each list of more than a few peers, that more than a few groups select.
func newTallies(p *Problem, few int) tallies {
	all := tallies{make(map[peerList]*tally), make(map[int][]*tally)}
	selectedBy := make(map[peerList]int)
	for _, group := range p.Groups {
		for _, rule := range group.Rules {
			if len(rule.Peers) <= few || !rule.needsCount() {
				continue
			}
			selectedBy[rule.peerList()]++
			if selectedBy[rule.peerList()] == few+1 {
				all.start(rule, p.Nodes)
			}
		}
	}
	return all
}

func (all tallies) start(rule *Rule, nodes []int64) {
	t := &tally{podsOn: make(map[*nodeInfo]int64)}
	for _, size := range nodes {
		t.nodesWith = append(t.nodesWith, map[int64]int64{0: size})
	}
	all.byPeers[rule.peerList()] = t
	for _, peer := range rule.Peers {
		all.byGroup[peer] = append(all.byGroup[peer], t)
	}
}

// change notes that a node has gained some pods, or lost them.
func (all tallies) change(node *nodeInfo, change podCount) {
	for _, t := range all.byGroup[change.group] {
		t.exclude(node)
		t.podsOn[node] += change.pods
		t.include(node)
	}
}

func (t *tally) include(node *nodeInfo) {
	nodesWith, pods := t.nodesWith[node.class], t.podsOn[node]
	nodesWith[pods] = saturating.Add(nodesWith[pods], 1)
}

func (t *tally) exclude(node *nodeInfo) {
	nodesWith, pods := t.nodesWith[node.class], t.podsOn[node]
	nodesWith[pods] = saturating.Sub(nodesWith[pods], 1)
	if nodesWith[pods] == 0 {
		delete(nodesWith, pods)
	}
}
