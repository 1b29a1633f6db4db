package solve

import (
	"slices"

	"github.com/schedlint/schedlint/internal/saturating"
)

const (
	// blockSize is how many nodes one look can rule out.
	blockSize = 32
	// maxInTurn bounds the nodes that are taken in turn, since a class may have any number.
	maxInTurn = 4096
)

// nodeList is the nodes of one class in a packing. A node's id is its position.
type nodeList struct {
	size        int64
	allocatable []int64
	// touched are the nodes that have had a pod. All the others are like untouched.
	touched   []*nodeInfo
	untouched *nodeInfo
	// mostFree has, for each block of touched nodes, no less than any of them has free of each resource.
	mostFree [][]int64
	// exact marks the blocks that have not changed since they were measured.
	exact []bool
	// used is what the packing has put on the nodes, and filled the largest share of a resource that this is.
	used   []int64
	filled int64
	// first is where a search for the first fit goes on, and turn is the node whose turn it is.
	first, turn int
}

func newNodeList(start nodeSet, allocatable []int64) *nodeList {
	return &nodeList{size: start.nodes, allocatable: allocatable, untouched: start.nodeInfo, used: make([]int64, len(allocatable))}
}

func (l *nodeList) untouchedNodes() int64 { return saturating.Sub(l.size, int64(len(l.touched))) }

func (l *nodeList) free(node *nodeInfo, resource int) int64 {
	return max(saturating.Sub(l.allocatable[resource], node.used[resource]), 0)
}

func (l *nodeList) hasFree(node *nodeInfo, need []int64) bool {
	for r, amount := range need {
		if l.free(node, r) < amount {
			return false
		}
	}
	return true
}

// isClosedTo reports whether the class is lost, or even an untouched node is too small.
func (l *nodeList) isClosedTo(need []int64) bool {
	return l.untouched.lost || !l.hasFree(l.untouched, need)
}

// lacking returns a resource of which no node of a block has enough, or -1.
func (l *nodeList) lacking(block int, need []int64) int {
	for r, amount := range need {
		if l.mostFree[block][r] < amount {
			return r
		}
	}
	return -1
}

func (l *nodeList) block(block int) []*nodeInfo {
	return l.touched[block*blockSize : min((block+1)*blockSize, len(l.touched))]
}

// rewind has the next search for the first fit start at the first node.
func (l *nodeList) rewind() { l.first = 0 }

// nodeQuery describes the node that a pod is looking for.
type nodeQuery struct {
	need    []int64
	accepts func(*nodeInfo) bool
	// among, unless it is nil, holds in order the only nodes that can be accepted.
	among []*nodeInfo
}

// find returns a node that has what is needed and is accepted, or nil.
func (l *nodeList) find(query nodeQuery, inTurn bool, steps *int64) *nodeInfo {
	if inTurn {
		if node, at := l.findFrom(l.turn, query, steps); node != nil {
			l.turn = (at + 1) % int(min(l.size, maxInTurn))
			return node
		}
	}
	node, at := l.findFrom(l.first, query, steps)
	l.first = at
	if inTurn && node != nil {
		l.turn = (at + 1) % int(min(l.size, maxInTurn))
	}
	return node
}

func (l *nodeList) findFrom(from int, query nodeQuery, steps *int64) (found *nodeInfo, at int) {
	suits := func(node *nodeInfo) bool {
		return node.id >= from && l.hasFree(node, query.need) && query.accepts(node)
	}
	if query.among != nil {
		*steps += int64(len(query.among))
		if i := slices.IndexFunc(query.among, suits); i >= 0 {
			return query.among[i], query.among[i].id
		}
		return nil, len(l.touched)
	}
	for block := from / blockSize; block < len(l.mostFree); block++ {
		*steps++
		if l.lacking(block, query.need) >= 0 {
			continue
		}
		for _, node := range l.block(block) {
			if suits(node) {
				*steps += int64(node.id%blockSize) / 4
				return node, node.id
			}
		}
		*steps += blockSize / 2
		l.measure(block)
	}
	if l.untouchedNodes() > 0 && query.accepts(l.untouched) {
		return l.untouched, len(l.touched)
	}
	return nil, len(l.touched)
}

// measure makes a block's mostFree exact.
func (l *nodeList) measure(block int) {
	if l.exact[block] {
		return
	}
	clear(l.mostFree[block])
	for _, node := range l.block(block) {
		l.allowFor(node)
	}
	l.exact[block] = true
}

func (l *nodeList) allowFor(node *nodeInfo) {
	l.exact[node.id/blockSize] = false
	most := l.mostFree[node.id/blockSize]
	for r := range most {
		most[r] = max(most[r], l.free(node, r))
	}
}

// change adds pods to a node or takes them away, and returns the node. For the untouched node, that is a new one.
func (l *nodeList) change(node *nodeInfo, change podCount, request []int64) *nodeInfo {
	if node == l.untouched {
		node = l.touch()
	}
	node.pods = changed(node.pods, change)
	l.filled = 0
	for r, amount := range request {
		// An amount that has no bound is not added up, since the sum could overflow.
		if l.allocatable[r] < saturating.Unbounded {
			node.used[r] += change.pods * amount
			l.used[r] = max(saturating.Add(l.used[r], change.pods*amount), 0)
			l.filled = max(l.filled, sharesOf(l.used[r], max(saturating.Mul(l.size, l.allocatable[r]), 1)))
		}
	}
	l.allowFor(node)
	return node
}

// touch sets one of the untouched nodes apart.
func (l *nodeList) touch() *nodeInfo {
	like := l.untouched
	node := &nodeInfo{id: len(l.touched), class: like.class, pods: slices.Clone(like.pods), used: slices.Clone(like.used)}
	l.touched = append(l.touched, node)
	if node.id%blockSize == 0 {
		l.mostFree = append(l.mostFree, make([]int64, len(l.allocatable)))
		l.exact = append(l.exact, false)
	}
	return node
}

func (l *nodeList) touchAll() {
	for l.untouchedNodes() > 0 {
		l.allowFor(l.touch())
	}
}

// recount works out anew what each node's pods request.
func (l *nodeList) recount(groups []*Group) {
	l.untouched.addUp(groups)
	for _, node := range l.touched {
		node.addUp(groups)
		l.allowFor(node)
	}
}

// setLost marks all the nodes as lost, or as back.
func (l *nodeList) setLost(lost bool) {
	l.untouched.lost = lost
	for _, node := range l.touched {
		node.lost = lost
	}
}
