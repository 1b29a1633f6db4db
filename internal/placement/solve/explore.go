package solve

import (
	"math"
	"slices"
)

// The budget, in steps. A step is about one node class looked at.
const (
	// setSteps is what all the searches for one set of workloads may spend.
	setSteps = 24_000_000
	// searchSteps is what one search may take of that.
	searchSteps = 6_000_000
	// leastSteps is what it gets when nothing is left, so that small problems stay exact beside a large one.
	leastSteps = 10_000
	// placementSteps is what one greedy placement may spend, on its own account.
	placementSteps = 40_000_000
	// glanceSteps is what one question may spend on one placement, before the full search.
	glanceSteps = 50_000
	// maxMoves is the longest order that is walked one pod at a time.
	maxMoves = 10_000
	// randomOrders is how many orders are drawn before the full search.
	randomOrders = 24
)

// Budget counts the steps that searches spend. Its zero value is a full budget.
type Budget struct{ spent int64 }

// Spent reports whether nothing is left.
func (b *Budget) Spent() bool { return b.spent >= setSteps }

// Charge takes steps for work that prepares a search.
func (b *Budget) Charge(steps int) { b.spent += int64(steps) }

// Report is what a search found of the whole problem.
type Report struct {
	// Complete says that some order places every pod that matters.
	Complete bool
	// Exhausted says that every order was tried, so what was not seen cannot happen.
	Exhausted bool
}

type search struct {
	*board
	Report
	questions []*Question
	// thorough is set during the full search. hasty is set when there will be
	// none, and then a question follows one order from each placement.
	thorough, hasty bool
	seen            map[fingerprint]struct{}
}

// Explore answers the questions: by a few telling orders, and then, while
// any is open and the budget lasts, by all.
func (p *Problem) Explore(budget *Budget, questions ...*Question) Report {
	pods, small := p.size()
	s := &search{board: newBoard(p), questions: questions, hasty: !small || budget.Spent()}
	for _, q := range questions {
		q.prepare(s.board)
	}
	s.tryGreedy()
	s.limit = s.steps + min(searchSteps, max(setSteps-budget.spent, leastSteps))
	s.tryAdversaries()
	for range randomOrders {
		if small && !s.settled() && s.playAtRandom() {
			s.visit()
		}
	}
	if !small {
		// It may yet end at once, as when all the groups wait for each other.
		s.limit = min(s.limit, s.steps+glanceSteps)
	}
	if !s.settled() && s.walkable(pods) {
		s.restore(s.start)
		s.thorough, s.seen = true, make(map[fingerprint]struct{})
		s.Exhausted = s.walk(s.nextTier(-1))
	}
	budget.spent += s.steps
	return s.Report
}

// tryGreedy seeks one complete placement, and leaves it on the board.
func (s *search) tryGreedy() {
	hardest := s.hardestFirst()
	for _, greedy := range []policy{{hardest, roomiest}, {hardest, s.considerate()}, {hardest, tightest}} {
		if s.limit = s.steps + placementSteps; !s.Complete && s.playOut(greedy) {
			s.limit = s.steps + placementSteps
			s.visit()
		}
	}
}

func (s *search) tryAdversaries() {
	for _, victimFirst := range []bool{false, true} {
		for _, q := range s.questions {
			if !q.Failed && !s.spent() && s.playOut(s.against(q.group, victimFirst)) {
				s.visit()
			}
		}
	}
}

// walkable reports whether an order of so many moves may be walked. If not, the task in hand is given up.
func (b *board) walkable(moves int64) bool {
	if moves > maxMoves {
		b.limit = min(b.limit, b.steps)
	}
	return !b.spent()
}

// size bounds the pods that are placed, and reports whether the full search has any hope of ending.
func (p *Problem) size() (placed int64, small bool) {
	var movers int
	var states float64 // their logarithm, were every node unlike the others
	for g, group := range p.Groups {
		if !group.Resident && group.Wanted > 0 {
			most, _ := p.Most(g, false)
			most = min(most, group.Wanted)
			placed = add(placed, most)
			nodes, _ := totals(p.seeker(0, false).whole(group.Classes, nil))
			places, pods := float64(min(nodes, times(most, int64(len(group.Classes))))), float64(most)
			movers, states = movers+1, states+logFactorial(places+pods)-logFactorial(places)-logFactorial(pods)
		}
	}
	return placed, placed <= maxMoves && (movers <= 3 || states < math.Log(1e13))
}

func logFactorial(n float64) float64 {
	log, _ := math.Lgamma(n + 1)
	return log
}

// settled reports whether no further order can change an answer.
func (s *search) settled() bool {
	return !slices.ContainsFunc(s.questions, func(q *Question) bool { return !q.settled(s.Complete) })
}

// visit puts the open questions to a state in which no waiting pod fits.
func (s *search) visit() {
	complete := s.complete()
	s.Complete = s.Complete || complete
	for _, q := range s.questions {
		switch {
		case q.Ask == Place:
			q.note(s.board, q.group, s.placed[q.group] >= s.Groups[q.group].Wanted)
		case complete && !q.settled(true):
			s.askLate(q)
		}
	}
}

// askLate asks what becomes of a complete placement.
func (s *search) askLate(q *Question) {
	limit, memory := s.limit, q.seen
	if !s.thorough {
		s.limit, memory = min(limit, s.steps+glanceSteps+int64(len(s.cells))*fewPods), make(map[fingerprint]struct{})
	}
	s.late = true
	switch q.Ask {
	case Grow:
		s.grow(q, memory)
	case Roll:
		s.roll(q, memory)
	default:
		s.disrupt(q)
	}
	s.late, s.limit = false, limit
}

// move is one pod onto one node.
type move struct {
	group int
	from  *load
}

// moves appends the moves of the groups up to a tier.
func (b *board) moves(tier int, list []move) []move {
	for g, group := range b.Groups {
		if !group.Resident && group.Tier <= tier && b.placed[g] < group.Wanted {
			list = b.movesOf(g, list)
		}
	}
	return list
}

func (b *board) movesOf(g int, list []move) []move {
	var buffer [16]opening
	for _, o := range b.openings(g, buffer[:0]) {
		list = append(list, move{g, o.load})
	}
	return list
}

// nextTier returns the first tier after this one, or Many.
func (b *board) nextTier(after int) int {
	next := Many
	for _, group := range b.Groups {
		if !group.Resident && group.Wanted > 0 && group.Tier > after {
			next = min(next, group.Tier)
		}
	}
	return next
}

// walk visits every final state below this one. It reports false if it stopped early.
func (s *search) walk(tier int) bool {
	if s.beyondDoubt() {
		return true
	}
	var buffer [24]move
	moves := s.moves(tier, buffer[:0])
	if len(moves) == 0 {
		if next := s.nextTier(tier); next < Many {
			return s.walk(next)
		}
		s.visit()
		return !s.spent() && !s.settled()
	}
	return s.each(moves, s.seen, uint64(tier), func() bool { return s.walk(tier) })
}

// beyondDoubt reports whether every group that is still in question is placed.
func (s *search) beyondDoubt() bool {
	return s.Complete && !slices.ContainsFunc(s.questions, func(q *Question) bool {
		return !q.settled(true) && (q.Ask != Place || s.placed[q.group] < s.Groups[q.group].Wanted)
	})
}

// each makes each move that leads to a new state, calls next, and takes the move back.
func (b *board) each(moves []move, seen map[fingerprint]struct{}, phase uint64, next func() bool) bool {
	for _, m := range moves {
		if !b.fresh(seen, b.hash.moved(m.from, b.with(m.from, m.group, 1), 1), phase) {
			continue
		}
		to := b.put(m.from, m.group, 1, 1)
		finished := !b.spent() && next()
		b.put(to, m.group, -1, 1)
		if !finished {
			return false
		}
	}
	return true
}

// fresh records a state, and reports whether it is new.
func (b *board) fresh(seen map[fingerprint]struct{}, state fingerprint, phase uint64) bool {
	b.steps += 2
	state[0] += phase
	before := len(seen)
	seen[state] = struct{}{}
	return len(seen) > before
}
