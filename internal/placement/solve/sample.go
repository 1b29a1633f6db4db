package solve

import "slices"

// Sample is one placement of a problem, with the nodes about level.
type Sample struct{ board *board }

// Sample places all the pods. It is nil if no greedy order does.
func (p *Problem) Sample() *Sample {
	s := &search{board: newBoard(p)}
	if s.tryGreedy(); !s.Complete {
		return nil
	}
	return &Sample{s.board}
}

// Grow adds pods of a group, up to a goal, and takes them away again. It
// returns how many there were, and what stopped them, unless that was the goal or the budget.
func (s *Sample) Grow(tag int, goal int64) (int64, *Witness) {
	b, g := s.board, s.board.Find(tag)
	defer b.restore(slices.Clone(b.cells))
	b.limit = b.steps + searchSteps
	if b.fill(g, goal, policy{choose: tightest}) || b.spent() {
		return b.placed[g], nil
	}
	return b.placed[g], b.witness(g)
}
