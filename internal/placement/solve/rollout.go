package solve

import (
	"slices"
)

// Update is how a group's pods are replaced by those of a new revision.
type Update struct {
	// Surge is how many pods there may be above Wanted, and Unavailable how many below.
	Surge, Unavailable int64
	// Kept pods are not replaced.
	Kept int64
	// AllAtOnce removes every old pod before it places a new one.
	AllAtOnce bool
	// InPlace puts each new pod on the node of the pod that it replaces.
	InPlace bool
}

// SurgesFirst reports whether an extra pod must be placed before any old one may leave.
func (u Update) SurgesFirst() bool { return u.Surge > 0 && u.Unavailable == 0 }

// removesFirst reports whether an old pod may leave before any new one is placed.
func (u Update) removesFirst() bool { return u.Unavailable > 0 || u.AllAtOnce }

// finishesByReplacing reports whether the update surely finishes, because each new pod can
// take the place of an old one that has left.
func (p *Problem) finishesByReplacing(g int, update Update) bool {
	group := p.Groups[g]
	if !update.removesFirst() {
		return false
	}
	if spread := group.soleSpread(g); spread != nil && !update.InPlace {
		// Where no pod fits, each domain holds as many as it did at the start. But a volume may keep a pod from the emptiest.
		return len(group.VolumeTopologies) == 0 || update.Surge == 0 && update.Unavailable == 1 && spread.Cap == 1
	}
	return group.orderIndependent() && !group.countsOtherRevision()
}

// addRevision adds a group for the new revision of another, and returns it.
func (s *state) addRevision(old int) int {
	successor := len(s.groups)
	group := *s.groups[old]
	group.Rules = slices.Clone(group.Rules)
	for i, rule := range group.Rules {
		next := *rule
		at, countsOld := slices.BinarySearch(rule.Peers, old)
		before, after := rule.Peers[:at], rule.Peers[at:]
		if countsOld {
			after = after[1:]
		}
		var oldPods, newPods []int
		both := rule.Revisions == AnyRevision && countsOld
		if both || rule.Revisions == OtherRevision {
			oldPods = []int{old}
		}
		if both || rule.Revisions == SameRevision {
			newPods = []int{successor}
		}
		next.Peers = slices.Concat(before, oldPods, after, newPods)
		group.Rules[i] = &next
	}
	s.groups, s.placed = append(s.groups, &group), append(s.placed, 0)
	return successor
}

// dropRevision takes back the last addRevision.
func (s *state) dropRevision() {
	last := len(s.groups) - 1
	s.groups, s.placed = s.groups[:last], s.placed[:last]
}

// rollout walks the orders in which one update can go.
type rollout struct {
	*search
	*progress
	replicas int64
}

func (s *search) roll(q *progress) {
	r := &rollout{search: s, progress: q, replicas: s.placed[q.group]}
	group := s.groups[q.group]
	switch {
	case q.Update.InPlace && q.Update.Surge > 0:
		r.surgeInPlace()
	case s.problem.finishesByReplacing(q.group, q.Update):
		r.end(true)
	case group.steady():
		r.end(len(s.filter.candidates(q.successor, nil)) > 0)
	case len(s.filter.candidates(q.successor, nil)) == 0 && !q.Update.removesFirst():
		r.end(false)
	case s.mayWalk(2 * r.replicas):
		if q.Update.Surge == 0 && q.Update.Unavailable == 1 && (q.Update.InPlace || len(group.VolumeTopologies) > 0) {
			r.oneByOne()
		} else {
			r.walk()
		}
	}
}

// end notes the end of one order, and reports whether more are worth trying.
func (r *rollout) end(finished bool) bool {
	r.search.note(r.progress, r.successor, finished)
	return !r.progress.settled(true) && (r.exhaustive || !r.sampling)
}

func (r *rollout) finished() bool { return r.state.placed[r.successor] >= r.replicas-r.Update.Kept }

// oldPods returns the nodes that hold a pod of the old revision.
func (r *rollout) oldPods() []*nodeInfo {
	var nodes []*nodeInfo
	for _, c := range r.sets {
		r.steps++
		if c.podsOf(r.group) > 0 {
			nodes = append(nodes, c.nodeInfo)
		}
	}
	return nodes
}

// walk lets the controller and the scheduler take turns in any order.
func (r *rollout) walk() bool {
	if r.finished() {
		return r.end(true)
	}
	old, running := r.state.placed[r.group], r.state.placed[r.group]+r.state.placed[r.successor]
	var moves []move
	if running < r.replicas+r.Update.Surge && (!r.Update.AllAtOnce || old == 0) {
		moves = r.filter.movesOf(r.successor, nil)
	}
	var leaving []*nodeInfo
	if old > r.Update.Kept && (r.Update.AllAtOnce || running > r.replicas-r.Update.Unavailable) {
		leaving = r.oldPods()
	}
	if len(moves) == 0 && len(leaving) == 0 {
		return r.end(false)
	}
	if r.Update.AllAtOnce && len(leaving) > 0 {
		leaving = leaving[:1]
	}
	for _, from := range leaving {
		if !r.without(from, func(*nodeInfo) bool { return !r.firstVisit(r.seen, r.hash, 0) || r.walk() }) {
			return false
		}
	}
	return r.tryMoves(moves, r.seen, 0, r.walk)
}

// without takes an old pod off a node for the time of a call.
func (r *rollout) without(from *nodeInfo, then func(vacated *nodeInfo) bool) bool {
	vacated := r.put(from, r.group, -1, 1)
	more := !r.spent() && then(vacated)
	r.put(vacated, r.group, 1, 1)
	return more
}

// oneByOne replaces each pod where its node or volume holds it.
func (r *rollout) oneByOne() bool {
	if r.finished() {
		return r.end(true)
	}
	for _, from := range r.oldPods() {
		reach := r.groups[r.successor].replacementClasses(from.class)
		more := r.without(from, func(vacated *nodeInfo) bool {
			moves := slices.DeleteFunc(r.filter.movesOf(r.successor, nil), func(m move) bool {
				return m.from != vacated && (r.Update.InPlace || !has(reach, m.from.class))
			})
			if len(moves) == 0 {
				return r.end(false)
			}
			return r.tryMoves(moves, r.seen, 0, r.oneByOne)
		})
		if !more {
			return false
		}
	}
	return true
}

// surgeInPlace starts each new pod beside the old one, which then leaves.
func (r *rollout) surgeInPlace() bool {
	if r.finished() {
		return r.end(true)
	}
	moves := slices.DeleteFunc(r.filter.movesOf(r.successor, nil), func(m move) bool { return m.from.podsOf(r.group) == 0 })
	if len(moves) == 0 {
		return r.end(false)
	}
	linksNodes := func(rule *Rule) bool {
		return rule.Kind != Limit || rule.Topology.Domains > 0 && (rule.Counts(r.group) || rule.Counts(r.successor))
	}
	if !slices.ContainsFunc(r.groups[r.successor].Rules, linksNodes) {
		// The nodes do not affect each other, so each kind is tried once.
		return r.end(len(moves) == len(r.oldPods()))
	}
	if !r.mayWalk(r.replicas) {
		return false
	}
	for _, m := range moves {
		doubled := r.put(m.from, r.successor, 1, 1)
		more := r.without(doubled, func(*nodeInfo) bool { return !r.firstVisit(r.seen, r.hash, 0) || r.surgeInPlace() })
		r.put(doubled, r.successor, -1, 1)
		if !more {
			return false
		}
	}
	return true
}
