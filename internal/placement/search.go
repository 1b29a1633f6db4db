package placement

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/solve"
)

// search puts questions about one problem to the solver, on one budget.
type search struct {
	problem *problem.Problem
	budget  solve.Budget
	// excluded holds the tags of the workloads that have failed, so that they do not drag the others down.
	excluded map[int]bool
}

// searchAfter returns a search of the same workloads under other options, without those that were found to fail.
func (r *Result) searchAfter(options problem.Options) *search {
	s := &search{problem: r.build(options), excluded: make(map[int]bool)}
	for tag, pods := range s.problem.PodSets {
		if o := r.Of(pods.Workload); o != nil && !pods.PrePlaced && !o.AsGiven.AllCanRun() {
			s.excluded[tag] = true
		}
	}
	return s
}

// withoutExcluded returns a problem less the workloads that have failed. Those whose pods another counts on stay, with as many
// as they can place, and with no claim to go first.
func (s *search) withoutExcluded(p *solve.Problem) *solve.Problem {
	staying := lists.Indexes(p.Groups, func(group *solve.Group) bool { return !s.excluded[group.Tag] })
	if len(staying) == len(p.Groups) {
		return p
	}
	lastTier := slices.MaxFunc(p.Groups, func(a, b *solve.Group) int { return a.Tier - b.Tier }).Tier
	return p.Select(p.Supporters(staying...), func(group *solve.Group) {
		if s.excluded[group.Tag] {
			group.Optional, group.Tier = true, lastTier
			group.Wanted, group.Spare = min(group.Wanted, s.upperBound(group.Tag)), 0
		}
	})
}

func (s *search) upperBound(tag int) int64 {
	most, _ := s.problem.Solver.UpperBound(tag, false)
	return most
}

// alwaysGrows reports whether counting shows that a workload reaches so many pods once all others are placed.
func (s *search) alwaysGrows(pods *problem.PodSet, count int64) bool {
	return s.problem.Solver.AlwaysFits(solve.Question{Ask: solve.Grow, Tag: pods.Tag, Goal: count})
}

// alone returns the problem of one workload, with so many pods, and of those that can help it in. If preempting, the
// pre-placed pods that it can push out are gone.
func (s *search) alone(pods *problem.PodSet, count int64, preempting bool) *solve.Problem {
	return s.budget.Select(s.problem.Solver, s.problem.Solver.Supporters(pods.Tag), func(group *solve.Group) {
		// Someone else may hold up a supporter, so none can be counted on to go first.
		group.Tier = 0
		switch {
		case group.Tag == pods.Tag:
			group.Wanted = count
		case preempting && canPreempt(pods, group):
			preempt(group, pods)
		default:
			group.Optional, group.Spare = true, 0
		}
	})
}

// mostAlone returns how many of so many pods can be placed with no one else in the way.
func (s *search) mostAlone(pods *problem.PodSet, count int64) int64 {
	if pods.ConsumesNoCapacity && s.alwaysGrows(pods, count) {
		return count
	}
	p := s.alone(pods, count, pods.ConsumesNoCapacity)
	if most, exact := p.UpperBound(p.Find(pods.Tag), false); exact {
		return min(most, count)
	}
	return p.Answer(&s.budget, solve.Question{Tag: pods.Tag, Until: solve.UntilFit}).Placed
}

// neverFits returns the end of an order if a question about a problem fails in all of them: as answered, or even with
// fewer pods in the way.
func (s *search) neverFits(p *solve.Problem, answer solve.Answer) *solve.Witness {
	if answer.Result == solve.NeverFits {
		return answer.Witness
	}
	if answer.Result != solve.CanFail {
		return nil
	}
	if s.budget.Affords(s.problem.Solver.Supporters(answer.Tag)) {
		pods := s.problem.PodSets[answer.Tag]
		answer.Until = solve.UntilFit
		alone := s.alone(pods, pods.Wanted, false).Solve(&s.budget, answer.Question)
		if alone.Exhausted && !alone.Answers[0].Fits() {
			return cmp.Or(alone.Answers[0].Witness, answer.Witness)
		}
	}
	return s.neverFitsApart(p, answer.Question)
}

// mayFitAfterEvictions is false if counting shows that a workload fails even without the DaemonSet pods that may be evicted.
func (s *search) mayFitAfterEvictions(pods *problem.PodSet) bool {
	p := s.problem.Solver.Select(s.problem.Solver.Supporters(pods.Tag), func(group *solve.Group) {
		switch {
		case group.Tag == pods.Tag:
			// One that is too large beside the DaemonSets has been left with neither nodes nor pods.
			group.Classes, group.Wanted = pods.Reach.Feasible, pods.Goal
		case group.PrePlaced && s.problem.PodSets[group.Tag].MayBeEvicted:
			preempt(group, pods)
		}
	})
	most, _ := p.UpperBound(p.Find(pods.Tag), false)
	return most >= pods.Goal
}

// victims returns the pre-placed workloads whose pods this one can preempt on its nodes.
func (s *search) victims(pods *problem.PodSet) []*problem.PodSet {
	isShared := func(class int) bool { return slices.Contains(pods.Classes, class) }
	return lists.Where(s.problem.PodSets, func(other *problem.PodSet) bool {
		return canPreempt(pods, other.Group) && slices.ContainsFunc(other.Classes, isShared) && !s.holdsEveryDomain(other, pods)
	})
}

// holdsEveryDomain reports whether a victim closes domains that a preemption cannot open, since that frees one node only.
func (s *search) holdsEveryDomain(victim, pods *problem.PodSet) bool {
	return slices.ContainsFunc(pods.Rules, func(rule *solve.Rule) bool {
		return rule.Kind == solve.Limit && rule.Counts(victim.Tag) && s.problem.SeveralPerDomain(victim, rule.Topology, pods.Classes)
	})
}

// fitByPreempting reports whether some order places the preemptors, among these groups, once the victims are gone.
func (s *search) fitByPreempting(preemptors, victims []*problem.PodSet, groups []int) bool {
	var questions []solve.Question
	for _, pods := range preemptors {
		questions = append(questions, solve.Question{Tag: pods.Tag, Until: solve.UntilFit})
	}
	tags := s.problem.Solver.Supporters(groups...)
	present := lists.Map(tags, func(tag int) *problem.PodSet { return s.problem.PodSets[tag] })
	p := s.problem.Solver.Select(tags, func(group *solve.Group) {
		if slices.Contains(victims, s.problem.PodSets[group.Tag]) {
			preempt(group, present...)
		}
	})
	return p.Solve(&s.budget, questions...).Complete
}

// canPreempt reports whether a workload outranks pre-placed pods, and does not need them on the same node.
func canPreempt(pods *problem.PodSet, victim *solve.Group) bool {
	needsVictim := func(rule *solve.Rule) bool {
		return rule.Kind == solve.Affinity && rule.Topology.Domains == 0 && rule.Counts(victim.Tag)
	}
	return victim.PrePlaced && victim.Priority < pods.PreemptsBelow && !slices.ContainsFunc(pods.Rules, needsVictim)
}

// preempt takes a victim out of the way. One whose pods another counts on gives up only its room, since most of them stay.
func preempt(victim *solve.Group, others ...*problem.PodSet) {
	victim.Spare = 0
	if slices.ContainsFunc(others, func(pods *problem.PodSet) bool { return pods.CountsOn(victim.Tag) }) {
		victim.Request = make([]int64, len(victim.Request))
	} else {
		victim.Classes = nil
	}
}
