package placement_test

import "slices"

// The simulator is the scheduler written as plainly as it can be: one pod and
// one node at a time, in every order, with nothing merged and nothing bounded.

const (
	maxNodes = 5
	maxApps  = 3
)

type simNode struct {
	labels    map[string]string
	tainted   bool
	cpu, pods int
}

type simTerm struct {
	key  string
	apps []int
	// perRevision adds the pod's own revision to the selector.
	perRevision bool
	// These are a spread's.
	skew, minDomains             int
	ignoreAffinity, honourTaints bool
}

type simApp struct {
	kind                   string
	replicas, cpu          int
	needsSSD, tolerant     bool
	port                   bool
	anti, affinity, spread []simTerm
	surge, unavailable     int
	recreate               bool
}

// state counts pods by node. The last row is the new revision of the app that is rolling.
type state [maxApps + 1][maxNodes]int8

type simulator struct {
	nodes   []simNode
	apps    []simApp
	rolling int
	// dead marks the nodes that are lost or cordoned.
	dead [maxNodes]bool
}

func (s *simulator) appOf(row int) int {
	if row == maxApps {
		return s.rolling
	}
	return row
}

func (s *simulator) selects(t simTerm, owner, row int) bool {
	return slices.Contains(t.apps, s.appOf(row)) && (!t.perRevision || owner == row)
}

func (s *simulator) together(key string, a, b int) bool {
	value, has := s.nodes[a].labels[key]
	other, alsoHas := s.nodes[b].labels[key]
	return has && alsoHas && value == other
}

func (s *simulator) eachPod(st *state, visit func(row, node int)) {
	for row := range st {
		for node, count := range st[row] {
			for range count {
				visit(row, node)
			}
		}
	}
}

func (s *simulator) matches(a simApp, node int) bool {
	return !a.needsSSD || s.nodes[node].labels["disk"] == "ssd"
}

func (s *simulator) tolerates(a simApp, node int) bool {
	return (a.tolerant || !s.nodes[node].tainted) && !s.dead[node]
}

func (s *simulator) fits(st *state, row, node int) bool {
	a := s.apps[s.appOf(row)]
	ok, cpu, pods := s.matches(a, node) && s.tolerates(a, node), a.cpu, 1
	s.eachPod(st, func(otherRow, otherNode int) {
		other := s.apps[s.appOf(otherRow)]
		if otherNode == node {
			cpu, pods, ok = cpu+other.cpu, pods+1, ok && (!a.port || !other.port)
		}
		for _, t := range a.anti {
			ok = ok && (!s.selects(t, row, otherRow) || !s.together(t.key, node, otherNode))
		}
		for _, t := range other.anti {
			ok = ok && (!s.selects(t, otherRow, row) || !s.together(t.key, node, otherNode))
		}
	})
	return ok && (a.cpu == 0 || cpu <= s.nodes[node].cpu) && pods <= s.nodes[node].pods && s.hasPartner(st, row, node) && s.isSpread(st, row, node)
}

func (s *simulator) hasPartner(st *state, row, node int) bool {
	terms := s.apps[s.appOf(row)].affinity
	isPartner := func(other int) bool {
		return !slices.ContainsFunc(terms, func(t simTerm) bool { return !s.selects(t, row, other) })
	}
	beside, anywhere := true, false
	for _, t := range terms {
		if !s.together(t.key, node, node) {
			return false
		}
		found := false
		s.eachPod(st, func(otherRow, otherNode int) {
			found = found || isPartner(otherRow) && s.together(t.key, node, otherNode)
			anywhere = anywhere || isPartner(otherRow) && s.together(t.key, otherNode, otherNode)
		})
		beside = beside && found
	}
	return beside || !anywhere && isPartner(row)
}

func (s *simulator) isSpread(st *state, row, node int) bool {
	a := s.apps[s.appOf(row)]
	keyed := func(n int) bool {
		return !slices.ContainsFunc(a.spread, func(t simTerm) bool { return !s.together(t.key, n, n) })
	}
	if !keyed(node) {
		return false
	}
	for _, t := range a.spread {
		counted := func(n int) bool {
			selected := s.matches(a, n) && (a.kind != "DaemonSet" || n == node)
			return keyed(n) && (t.ignoreAffinity || selected) && (!t.honourTaints || s.tolerates(a, n))
		}
		counts := map[string]int{}
		for n := range s.nodes {
			if counted(n) {
				counts[s.nodes[n].labels[t.key]] += 0
			}
		}
		s.eachPod(st, func(otherRow, n int) {
			if counted(n) && s.selects(t, row, otherRow) {
				counts[s.nodes[n].labels[t.key]]++
			}
		})
		here := counts[s.nodes[node].labels[t.key]]
		least := here
		for _, count := range counts {
			least = min(least, count)
		}
		if len(counts) < t.minDomains {
			least = 0
		}
		if s.selects(t, row, row) {
			here++
		}
		if here-least > t.skew {
			return false
		}
	}
	return true
}

func count(st *state, row int) (pods int) {
	for _, n := range st[row] {
		pods += int(n)
	}
	return pods
}

func (s *simulator) wanted(app int) int {
	a := s.apps[app]
	if a.kind != "DaemonSet" {
		return a.replicas
	}
	nodes := 0
	for node := range s.nodes {
		if s.matches(a, node) && (a.tolerant || !s.nodes[node].tainted) {
			nodes++
		}
	}
	return nodes
}

// ends returns the states, reachable from these, in which next has no move.
func ends(from []state, next func(state) []state) (final []state) {
	seen := map[state]bool{}
	for queue := slices.Clone(from); len(queue) > 0; {
		st := queue[len(queue)-1]
		if queue = queue[:len(queue)-1]; seen[st] {
			continue
		}
		seen[st] = true
		moves := next(st)
		if queue = append(queue, moves...); len(moves) == 0 {
			final = append(final, st)
		}
	}
	return final
}

func (s *simulator) additions(st state, row int) (moves []state) {
	for node := range s.nodes {
		if (s.apps[s.appOf(row)].kind != "DaemonSet" || st[row][node] == 0) && s.fits(&st, row, node) {
			next := st
			next[row][node]++
			moves = append(moves, next)
		}
	}
	return moves
}

func (s *simulator) schedule(from []state, daemonsOnly bool) []state {
	return ends(from, func(st state) (moves []state) {
		for row, a := range s.apps {
			if (a.kind == "DaemonSet" || !daemonsOnly) && count(&st, row) < s.wanted(row) {
				moves = append(moves, s.additions(st, row)...)
			}
		}
		return moves
	})
}

func (s *simulator) placements() []state { return s.schedule(s.schedule([]state{{}}, true), false) }

// roll reports whether, from these placements, some order of an update finishes and some stalls.
func (s *simulator) roll(from []state, app int) (finishes, stalls bool) {
	s.rolling = app
	wanted := s.wanted(app)
	for _, st := range ends(from, func(st state) []state { return s.rollMoves(st, app) }) {
		done := count(&st, maxApps) == wanted
		finishes, stalls = finishes || done, stalls || !done
	}
	return finishes, stalls
}

func (s *simulator) rollMoves(st state, app int) (moves []state) {
	a, wanted := s.apps[app], s.wanted(app)
	old, updated := count(&st, app), count(&st, maxApps)
	if updated == wanted {
		return nil
	}
	if old+updated < wanted+a.surge && (!a.recreate || old == 0) {
		for _, next := range s.additions(st, maxApps) {
			node := 0
			for next[maxApps][node] == st[maxApps][node] {
				node++
			}
			if a.kind == "DaemonSet" && st[app][node] > 0 {
				if a.surge == 0 {
					continue
				}
				next[app][node]--
			}
			moves = append(moves, next)
		}
	}
	for node := range s.nodes {
		if st[app][node] > 0 && (a.recreate || old+updated > wanted-a.unavailable) {
			next := st
			next[app][node]--
			moves = append(moves, next)
		}
	}
	return moves
}

// outage takes some nodes from a placement, and reports whether some order places an app's pods again and some does not.
func (s *simulator) outage(st state, app int, lost func(node int) bool) (recovers, strands bool) {
	for node := range s.nodes {
		s.dead[node] = lost(node)
		for row, a := range s.apps {
			if lost(node) && a.kind != "DaemonSet" {
				st[row][node] = 0
			}
		}
	}
	for _, end := range s.schedule([]state{st}, false) {
		whole := count(&end, app) == s.wanted(app)
		recovers, strands = recovers || whole, strands || !whole
	}
	s.dead = [maxNodes]bool{}
	return recovers, strands
}
