package placement

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/result"
)

// judge gives every member its verdict: first those that fail whatever the
// others do, and then the rest together.
func (m *model) judge() {
	for _, x := range m.members {
		if x.Verdict == "" && !x.Workload.Existing {
			m.judgeScoring(x)
		}
	}
	for _, x := range m.members {
		if x.Verdict == "" {
			m.judgeAlone(x)
		} else if x.Verdict == result.Pending && x.Group.Wanted > 0 && !x.Resident {
			// A DaemonSet that has lost some nodes, and may not get all of the rest.
			x.ousted, x.Placed = true, min(x.Placed, m.mostAlone(x, x.goal))
		}
	}
	m.settle(m.withoutOusted(m.problem))
	m.followPartners()
	m.followOusted()
	for _, x := range m.members {
		m.conclude(x)
	}
	for _, users := range usersBy(m, byClaim) {
		m.findSplits(users)
	}
}

// judgeScoring finds a preference that the scheduler cannot parse. That fails
// the pod whenever there are two nodes to choose between.
func (m *model) judgeScoring(x *member) {
	if x.daemon() || x.pinned() || m.nodesOf(x.Classes) < 2 {
		return
	}
	for _, preference := range fit.Preferences(x.spec()) {
		at := slices.IndexFunc(preference.Requirements, func(r fit.Requirement) bool { return r.Unparsable })
		if at < 0 {
			continue
		}
		cause := Cause{Kind: UnparsablePreference, Path: preference.Requirements[at].Path}
		lasting := where(x.Classes, func(class int) bool { return !m.layout.Classes[class].Elastic })
		if x.unknown == "" && m.nodesOf(lasting) >= 2 && m.problem.SureOf(x.Tag, 2) {
			x.fail(cause, 0)
			x.ousted, x.Group.Wanted = true, 0
		} else {
			x.risk = &cause
		}
		return
	}
}

// judgeAlone fails a member that counting shows to be too many, and settles
// the guests that are not asked to fit beside the others.
func (m *model) judgeAlone(x *member) {
	if x.Resident {
		return
	}
	if most, _ := m.problem.Most(x.Tag, x.guest); most < x.goal {
		if x.Workload.Existing {
			x.ousted = true
		} else {
			m.failAlone(x, true)
		}
		return
	}
	if !x.guest || x.Workload.Existing || x.unknown == "" && x.Outcome.Wanted > 0 {
		return
	}
	if !m.problem.SureAfter(x.Tag, x.goal-1) && m.failAlone(x, false) {
		return
	}
	if x.Verdict = result.Schedulable; x.unknown != "" {
		x.Verdict, x.Reason = result.Unknown, x.unknown
		m.judgeRolloutAlone(x)
	}
}

// withoutOusted returns the problem less the members that have failed. Those
// whose pods another counts on stay, with as many as they can place, and with
// no claim to go first.
func (m *model) withoutOusted(p *solve.Problem) *solve.Problem {
	var staying []int
	var lastTier int
	for g, group := range p.Groups {
		lastTier = max(lastTier, group.Tier)
		if !m.members[group.Tag].ousted {
			staying = append(staying, g)
		}
	}
	if len(staying) == len(p.Groups) {
		return p
	}
	return p.Select(p.Supporters(staying...), func(group *solve.Group) {
		if x := m.members[group.Tag]; x.ousted {
			group.Optional, group.Tier, group.Spare, group.Wanted = true, lastTier, 0, min(group.Wanted, m.podsAfterFailing(x))
		}
	})
}

func (m *model) podsAfterFailing(x *member) int64 {
	most, _ := m.problem.Most(x.Tag, false)
	return most
}

// settle answers all that is still open about the problem's groups.
func (m *model) settle(p *solve.Problem) {
	questions := m.openQuestions(p, false)
	if len(questions) == 0 {
		return
	}
	eachComponent(p, questions, func(component *solve.Problem, _ []*solve.Question) {
		if m.search(component) {
			m.settle(m.withoutOusted(component))
		}
	})
}

// eachComponent splits off the groups that can affect each question.
func eachComponent(p *solve.Problem, questions []*solve.Question, visit func(*solve.Problem, []*solve.Question)) {
	asked := make(map[int]bool)
	for _, q := range questions {
		asked[q.Tag] = true
	}
	var all []int
	for g, group := range p.Groups {
		if group.Wanted > 0 || asked[group.Tag] {
			all = append(all, g)
		}
	}
	p = p.Select(all, func(group *solve.Group) {
		if !asked[group.Tag] {
			group.Spare = 0
		}
	})
	components := p.Components(true)
	groups, ofComponent := make(map[int][]int), make(map[int][]*solve.Question)
	for g, component := range components {
		groups[component] = append(groups[component], g)
	}
	var order []int
	for _, q := range questions {
		component := components[p.Find(q.Tag)]
		if ofComponent[component] == nil {
			order = append(order, component)
		}
		ofComponent[component] = append(ofComponent[component], q)
	}
	for _, component := range order {
		visit(p.Select(groups[component], func(group *solve.Group) {
			if group.Resident && components[p.Find(group.Tag)] != component {
				group.Spare = 0
			}
		}), ofComponent[component])
	}
}

// search plays out one component. It reports whether it ousted a member, so
// that the rest must be judged anew.
func (m *model) search(p *solve.Problem) bool {
	questions := m.openQuestions(p, true)
	placing := where(questions, func(q *solve.Question) bool { return q.Ask == solve.Place })
	if len(questions) == 0 {
		return false
	}
	if len(placing) > 0 && m.failExcess(p) {
		return true
	}
	for _, q := range questions {
		if q.Ask == solve.Roll || q.Ask == solve.Grow && q.Goal <= m.members[q.Tag].goal {
			q.UntilFailed = m.ruledOut(p, q)
		}
	}
	report := p.Explore(&m.budget, questions...)
	if !report.Complete && m.failIncomplete(placing, report) {
		return true
	}
	for _, q := range questions {
		m.record(p, q, report)
	}
	return false
}

// failIncomplete finds whom to blame when no order was seen to place everyone.
func (m *model) failIncomplete(placing []*solve.Question, report solve.Report) (ousted bool) {
	failed := where(placing, func(q *solve.Question) bool { return q.Failed })
	for _, q := range failed {
		ousted = !q.Passed && m.failAlone(m.members[q.Tag], false) || ousted
	}
	switch {
	case ousted || len(failed) == 0:
		return ousted
	case report.Exhausted:
		m.failTogether(failed)
		return true
	}
	for _, q := range failed {
		x := m.members[q.Tag]
		x.Verdict, x.Reason, x.Rollout, x.ousted = result.Unknown, outOfBudget, "", true
	}
	return true
}

const outOfBudget = "the search ran out of budget"

// conclude fills in what follows from a member's verdict.
func (m *model) conclude(x *member) {
	if x.Workload.Existing {
		return
	}
	if x.Verdict == "" {
		x.Verdict = result.Schedulable
	}
	if x.Verdict == result.Schedulable && x.Outcome.Wanted > 0 {
		if reason := m.beyondLimits(x); reason != "" {
			x.Verdict, x.Reason, x.Rollout, x.Stall = result.Unknown, reason, "", nil
		} else if risk := cmp.Or(x.risk, m.blindBinding(x)); risk != nil {
			if x.Verdict, x.Cause = result.AtRisk, *risk; x.Rollout == result.RolloutOK && risk.Constraint.Mount != nil {
				x.Rollout = result.RolloutAtRisk
			}
		}
	}
	// The pods that let it in may move with their own update, to where they no longer do.
	if x.Cause.Kind == Order && x.Rollout == result.RolloutOK && slices.ContainsFunc(m.members, func(other *member) bool {
		return other != x && !other.daemon() && other.Group.Wanted > 0 && x.countsOn(other.Tag)
	}) {
		x.Rollout = result.RolloutAtRisk
	}
	if x.Verdict == result.Schedulable || x.Verdict == result.AtRisk {
		x.Placed = x.Outcome.Wanted
		if x.goal < x.Placed && !x.daemon() {
			x.Placed = m.mostAlone(x, x.Placed)
		}
	}
}

// beyondLimits says why a workload that only pools with a limit can take may find them closed.
func (m *model) beyondLimits(x *member) string {
	if x.daemon() || slices.ContainsFunc(x.Classes, func(class int) bool { return len(m.layout.Classes[class].Node.Pool.Limits) == 0 }) {
		return ""
	}
	for r, name := range m.resources {
		var sum float64
		for _, pool := range m.poolsOf(x.Classes) {
			sum += float64(fit.Limit(pool, name))
		}
		if float64(x.goal)*float64(x.Request[r]) > sum {
			return "it requests more " + string(name) + " than the limits of its pools allow, which Karpenter enforces only loosely"
		}
	}
	return ""
}
