package solve

// The limits on work, in steps. A step is about one class of nodes looked at.
const (
	// setSteps is what all the searches for one set of workloads may spend.
	setSteps = 24_000_000
	// searchSteps is what one search may take of that.
	searchSteps = 6_000_000
	// leastSteps is what it gets when nothing is left, so that small problems stay exact beside a large one.
	leastSteps = 10_000
	// placementSteps is what one greedy placement may spend, on its own account.
	placementSteps = 40_000_000
	// hostileSteps is what one fleet may spend on hostile packings for placing, and as much for the other questions.
	hostileSteps = 4_000_000
	// swapSteps is the same for the packings that swap pods, each of which serves only one group.
	swapSteps = 8_000_000
	// quickSteps is what one question may spend on one placement, before the full search.
	quickSteps = 50_000
	// copySteps is the cost of copying one group into a smaller problem.
	copySteps = 100
	// tallySteps is the cost of counting a rule's peers from a tally.
	tallySteps = 200
)

// Budget counts the steps that searches spend. Its zero value is a full budget.
type Budget struct {
	spent int64
	// hostile counts the steps of hostile packings. They prove no error, so they take nothing from the searches that may.
	hostile int64
	// closing is the same for the packings that close one node at a time, and swapping for those that swap pods.
	closing, swapping int64
}

// charge counts the steps beyond those that any search gets, so that easy groups, however many, use up nothing.
func (b *Budget) charge(steps int64) { b.spent += max(steps-leastSteps, 0) }

// Spent reports whether nothing is left.
func (b *Budget) Spent() bool { return b.spent >= setSteps }

// Affords reports whether a problem of these groups may be taken up. A small one always may.
func (b *Budget) Affords(groups []int) bool {
	const few = 16
	return len(groups) <= few || !b.Spent()
}

// Select is Problem.Select, charged to the budget.
func (b *Budget) Select(p *Problem, groups []int, edit func(*Group)) *Problem {
	steps := len(groups) * (len(p.Nodes) + copySteps)
	for _, g := range groups {
		for _, rule := range p.Groups[g].Rules {
			// The bounds of the new problem go over each group's peers. A few are part of copySteps.
			steps += max(len(rule.Peers)-fewSharing, 0)
		}
	}
	b.charge(int64(steps))
	return p.Select(groups, edit)
}
