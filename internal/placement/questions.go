package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/workload"
)

// openQuestions returns what is yet to be found out about the problem's groups.
// What counting settles, it records at once. Within one component, a group
// that moves alone is counted exactly.
func (m *model) openQuestions(p *solve.Problem, component bool) []*solve.Question {
	lone := component && len(where(p.Groups, func(group *solve.Group) bool { return !group.Resident && group.Wanted > 0 })) == 1
	var open []*solve.Question
	for g, group := range p.Groups {
		x := m.members[group.Tag]
		if x.ousted || x.Workload.Existing || component && group.Resident && group.Spare == 0 {
			continue
		}
		for _, q := range x.questions() {
			if assured(p, g, q) || lone && q.Ask == solve.Place && exactly(p, g) {
				q.Passed = true
				m.record(p, q, solve.Report{Exhausted: true})
			} else {
				open = append(open, q)
			}
		}
	}
	return open
}

// placing returns the question that decides a member's verdict.
func (x *member) placing() *solve.Question {
	if x.guest {
		return &solve.Question{Ask: solve.Grow, Tag: x.Tag, Goal: x.goal}
	}
	return &solve.Question{Ask: solve.Place, Tag: x.Tag}
}

func (x *member) questions() (questions []*solve.Question) {
	switch {
	case x.Verdict == "":
		questions = append(questions, x.placing())
	case x.Verdict != result.Schedulable || x.Cause.Kind != NoCause:
		return nil
	}
	if x.rolls() && !x.guest && x.Rollout == "" {
		if x.Workload.Update.Type == workload.UnknownUpdate {
			x.Rollout, x.Reason = result.RolloutUnknown, "its update strategy holds a placeholder"
		} else {
			questions = append(questions, &solve.Question{Ask: solve.Roll, Tag: x.Tag, Update: x.Update})
		}
	}
	if scaler := x.Workload.Autoscaler; scaler != nil && scaler.Max > x.goal && !x.grown {
		questions = append(questions, &solve.Question{Ask: solve.Grow, Tag: x.Tag, Goal: scaler.Max, UntilPassed: true})
	}
	return questions
}

// assured reports whether counting shows that the question passes in every order.
func assured(p *solve.Problem, g int, q *solve.Question) bool {
	group := p.Groups[g]
	switch {
	case q.Ask == solve.Place:
		return p.Sure(g)
	case q.Ask == solve.Grow:
		return p.SureAfter(g, q.Goal-1)
	case q.Update.Kept >= group.Wanted || p.Frees(g, q.Update):
		return true
	case q.Update.InPlace:
		return len(group.Rules) == 1 && p.SureOnEach(g)
	}
	// A stalled rollout has no pod left that it may remove.
	own := group.Wanted - 1
	if q.Update.Unavailable == 0 && !q.Update.AllAtOnce {
		own++
	}
	return len(group.Sticky) == 0 && p.SureAfter(g, own)
}

func exactly(p *solve.Problem, g int) bool {
	most, exact := p.Most(g, false)
	return exact && most >= p.Groups[g].Wanted
}

// ruledOut reports whether counting shows that the pods which a question adds can never be placed.
func (m *model) ruledOut(p *solve.Problem, q *solve.Question) bool {
	x, goal := m.members[q.Tag], q.Goal
	if q.Ask == solve.Roll {
		if goal = x.goal + 1; q.Update.Unavailable > 0 || q.Update.AllAtOnce || q.Update.InPlace {
			return false
		}
	}
	grown := func(groups []int) *solve.Problem {
		return m.derive(p, groups, func(group *solve.Group) {
			if group.Tag == q.Tag {
				group.Wanted = goal
				group.Rules = slices.DeleteFunc(group.Rules, func(rule *solve.Rule) bool { return q.Ask == solve.Roll && rule.Revisions != solve.AnyRevision })
			}
		})
	}
	if supporters := p.Supporters(p.Find(q.Tag)); m.affords(supporters) {
		alone := grown(supporters)
		if most, _ := alone.Most(alone.Find(q.Tag), true); most < goal {
			return true
		}
	}
	if m.budget.Spent() || slices.ContainsFunc(p.Groups, func(group *solve.Group) bool { return group.Priority < x.Evicts }) {
		return false
	}
	all := make([]int, len(p.Groups))
	for g := range all {
		all[g] = g
	}
	return grown(all).Overfull() != nil
}

// affords reports whether the problem of these groups may be taken up. A small one always may.
func (m *model) affords(groups []int) bool {
	const few = 16
	return len(groups) <= few || !m.budget.Spent()
}

// derive is Select, on the budget.
func (m *model) derive(p *solve.Problem, groups []int, edit func(*solve.Group)) *solve.Problem {
	const stepsToCopy = 100
	m.budget.Charge(len(groups) * (len(p.Nodes) + stepsToCopy))
	return p.Select(groups, edit)
}

// record turns the answer to a question into part of an outcome.
func (m *model) record(p *solve.Problem, q *solve.Question, report solve.Report) {
	x := m.members[q.Tag]
	if q.UntilPassed {
		x.grown = true
		if !q.Passed && q.Failed && (report.Exhausted || m.ruledOut(p, q) || m.neverAlone(q)) {
			x.Ceiling = new(m.blame(x, q.Failure))
		}
		return
	}
	switch {
	case q.Ask == solve.Roll:
		m.recordRollout(p, q, report)
	case !q.Failed && !q.Passed:
		x.Verdict, x.Reason = result.Unknown, outOfBudget
	case !q.Failed:
		x.Verdict, x.Proved = result.Schedulable, x.Proved && report.Exhausted
	case q.Ask == solve.Grow && !q.Passed && m.failAlone(x, false):
	case q.Ask == solve.Grow && !q.Passed && (report.Exhausted || q.UntilFailed):
		x.fail(m.blame(x, q.Failure), q.Best)
	default:
		x.Verdict, x.Cause = result.AtRisk, m.blameOrder(p, q)
		m.endanger(x, q.Failure)
	}
}

func (m *model) recordRollout(p *solve.Problem, q *solve.Question, report solve.Report) {
	x := m.members[q.Tag]
	switch {
	case !q.Failed && !q.Passed:
		x.Rollout, x.Reason = result.RolloutUnknown, outOfBudget
	case !q.Failed:
		x.Rollout, x.Proved = result.RolloutOK, x.Proved && report.Exhausted
	case !q.Passed && (report.Exhausted || q.UntilFailed || m.neverAlone(q)):
		x.Rollout, x.Stall = result.RolloutStuck, new(m.blame(x, q.Failure))
	default:
		x.Rollout, x.Stall = result.RolloutAtRisk, new(m.blameOrder(p, q))
	}
}

// alone returns the problem of one member, with so many pods, and those that
// can help it in. If evicting, the residents that it can push out are gone.
func (m *model) alone(x *member, pods int64, evicting bool) *solve.Problem {
	return m.derive(m.problem, m.problem.Supporters(x.Tag), func(group *solve.Group) {
		// Someone else may hold up a supporter, so none can be counted on to go first.
		switch group.Tier = 0; {
		case group.Tag == x.Tag:
			group.Wanted = pods
		case group.Resident && evicting && x.canEvict(group):
			evict(group, x)
		default:
			group.Optional, group.Spare = true, 0
		}
	})
}

// countsOn reports whether the pods of another member can help this one in.
func (x *member) countsOn(tag int) bool {
	return slices.ContainsFunc(x.Rules, func(rule *solve.Rule) bool { return rule.Kind != solve.Limit && rule.Counts(tag) })
}

// neverAlone reports whether a question fails in every order even with no one else in the way.
func (m *model) neverAlone(q *solve.Question) bool {
	x, again := m.members[q.Tag], q.Again()
	if again.UntilPassed = true; !m.affords(m.problem.Supporters(x.Tag)) {
		return false
	}
	report := m.alone(x, x.Group.Wanted, false).Explore(&m.budget, again)
	return report.Exhausted && !again.Passed
}

// judgeRolloutAlone finds a deadlock that holds whatever an unknown verdict hangs on.
func (m *model) judgeRolloutAlone(x *member) {
	if !x.rolls() || x.daemon() || x.Update.Surge == 0 || x.Update.Unavailable > 0 || m.problem.SureAfter(x.Tag, x.goal) {
		return
	}
	p, q := m.alone(x, x.goal, false), &solve.Question{Ask: solve.Roll, Tag: x.Tag, Update: x.Update, UntilPassed: true}
	q.UntilFailed = m.ruledOut(p, q)
	if report := p.Explore(&m.budget, q); q.Failed && !q.Passed && (report.Exhausted || q.UntilFailed) {
		x.Rollout, x.Stall = result.RolloutStuck, new(m.blame(x, q.Failure))
	}
}

// mostAlone returns how many of so many pods can be placed with no one else in the way.
func (m *model) mostAlone(x *member, pods int64) int64 {
	if x.guest && m.problem.SureAfter(x.Tag, pods-1) {
		return pods
	}
	p := m.alone(x, pods, x.guest)
	if most, exact := p.Most(p.Find(x.Tag), false); exact {
		return min(most, pods)
	}
	q := &solve.Question{Tag: x.Tag, UntilPassed: true}
	p.Explore(&m.budget, q)
	return q.Best
}
