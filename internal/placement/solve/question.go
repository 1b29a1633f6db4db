package solve

import "slices"

// Ask is what a Question asks.
type Ask uint8

const (
	// Place asks whether the group's wanted pods are placed.
	Place Ask = iota
	// Grow asks whether, after a complete placement, the group can grow to Goal.
	Grow
	// Roll asks whether, after a complete placement, the Update finishes.
	Roll
	// LoseDomain asks whether the group's pods are placed again after losing any one domain of Outage.
	LoseDomain
	// DrainNode asks the same of any one node.
	DrainNode
)

// Question is one thing to find out about one group, and what was found.
type Question struct {
	Ask Ask
	// Tag is the group's.
	Tag    int
	Goal   int64
	Update Update
	// UntilPassed and UntilFailed are set when one such order is all that is sought.
	UntilPassed, UntilFailed bool

	// Passed and Failed say that some order does.
	Passed, Failed bool
	// Best is the most pods that were placed, and Failure the failing order that placed the most.
	Best    int64
	Failure *Witness

	group, successor int
	// ceiling is a count that Best cannot pass.
	ceiling int64
	seen    map[fingerprint]struct{}
}

// Again returns the same question, unanswered.
func (q *Question) Again() *Question {
	return &Question{Ask: q.Ask, Tag: q.Tag, Goal: q.Goal, Update: q.Update}
}

func (q *Question) prepare(b *board) {
	q.group, q.ceiling, q.seen = b.Find(q.Tag), Many, make(map[fingerprint]struct{})
	switch q.Ask {
	case Place, Grow:
		if most, _ := b.Most(q.group, q.Ask == Grow); most < max(q.Goal, b.Groups[q.group].Wanted) {
			q.ceiling = most
		}
	case Roll:
		q.successor = b.addRevision(q.group)
	}
}

// settled reports whether no further order can change the answer.
func (q *Question) settled(complete bool) bool {
	if q.Failed && (q.UntilFailed || q.Best >= q.ceiling) {
		return true
	}
	return q.Passed && (q.UntilPassed || q.Failed && complete)
}

// note records the end of one order, in which pods of the waiting group may be left out.
func (q *Question) note(b *board, waiting int, passed bool) {
	if passed {
		q.Passed = true
	} else if !q.Failed || !q.Passed && b.placed[waiting] > q.Failure.Placed {
		q.Failed, q.Failure = true, b.witness(waiting)
	}
	q.Best = max(q.Best, b.placed[waiting])
}

// grow tries one order quickly, and where the order can matter, the rest.
func (s *search) grow(q *Question, seen map[fingerprint]struct{}) {
	before := slices.Clone(s.cells)
	if reached := s.fill(q.group, q.Goal, policy{choose: roomiest}); reached || !s.spent() {
		q.note(s.board, q.group, reached)
	}
	s.restore(before)
	if s.groups[q.group].plain() || q.settled(true) || s.hasty && !s.thorough || !s.walkable(min(q.Goal, q.ceiling)) {
		return
	}
	var walk func() bool
	walk = func() bool {
		reached := s.placed[q.group] >= q.Goal
		if !reached {
			if moves := s.movesOf(q.group, nil); len(moves) > 0 {
				return s.each(moves, seen, 0, walk)
			}
		}
		q.note(s.board, q.group, reached)
		return !q.settled(true)
	}
	walk()
}
