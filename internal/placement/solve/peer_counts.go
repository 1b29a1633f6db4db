package solve

import "github.com/schedlint/schedlint/internal/saturating"

// peerCounts is what one rule counts in a state. It is filled by reset, an add for each node, and finish.
type peerCounts struct {
	// pods is by domain; the pods on a single node are read from its nodeInfo.
	pods  []int64
	marks []uint8
	// any says that some domain has a peer.
	any bool
	// least is the count of a spread's emptiest domain.
	least int64
	// singleNodes counts the nodes that are a domain by themselves.
	singleNodes int64
	// onNode, if set, is a quicker peersOn for this rule.
	onNode func(*nodeInfo) int64
}

// The marks on a spread's domain.
const (
	counted uint8 = 1 << iota
	inMinimum
)

func (t *peerCounts) reset(rule *Rule) {
	t.pods = append(t.pods[:0], make([]int64, rule.Topology.Domains)...)
	t.marks = append(t.marks[:0], make([]uint8, rule.Topology.Domains)...)
	*t = peerCounts{pods: t.pods, marks: t.marks, least: saturating.Unbounded}
}

// add counts like nodes, each of which holds so many peers.
func (t *peerCounts) add(rule *Rule, set nodeSet, pods int64) {
	id := rule.Topology.Domain[set.class]
	if id == NoDomain || rule.Kind == Spread && (!has(rule.Counted, set.class) || set.lost && rule.SkipsLostNodes) {
		return
	}
	t.any = t.any || pods > 0
	mark := counted
	if has(rule.MinimumOver, set.class) {
		mark |= inMinimum
	}
	if id != OwnDomain {
		t.pods[id] = saturating.AddMul(t.pods[id], pods, set.nodes)
		t.marks[id] |= mark
		return
	}
	t.singleNodes = saturating.Add(t.singleNodes, set.nodes)
	if mark&inMinimum != 0 {
		t.least = min(t.least, pods)
	}
}

func (t *peerCounts) finish(rule *Rule) {
	domains := t.singleNodes
	for id, mark := range t.marks {
		domains = saturating.Add(domains, int64(mark&counted))
		if mark&inMinimum != 0 {
			t.least = min(t.least, t.pods[id])
		}
	}
	if domains < rule.MinDomains {
		t.least = 0
	}
}

// peersOn counts the rule's peers on one node. Either list may be long, so it walks the shorter.
func peersOn(node *nodeInfo, rule *Rule) (pods int64) {
	if len(rule.Peers) < len(node.pods) {
		for _, g := range rule.Peers {
			pods += node.podsOf(g)
		}
		return pods
	}
	for _, held := range node.pods {
		if rule.Counts(held.group) {
			pods += held.pods
		}
	}
	return pods
}
