package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/placement/volumes"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/workload"
)

// Stranding is a workload whose pods, after some outage, are not all placed again.
type Stranding struct {
	*Outcome
	// Certain says that from every placement, some outage strands a pod in every order.
	Certain bool
	// Lost names the zone, or the node or its pool; Single says that it names a node.
	Lost   string
	Single bool
	// Displaced counts the workload's pods that were there.
	Displaced int64
	// Held is the claim whose volume cannot follow the pod, if that is why.
	Held *volumes.Mount
	// Why is what keeps the pod from the other nodes.
	Why Cause
}

// ZoneLoss finds the workloads that cannot be placed again after some zone is lost.
func (r *Result) ZoneLoss() []Stranding {
	return r.strandings(solve.LoseDomain, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule})
}

// NodeDrain finds the workloads that cannot be placed again after some node is drained.
func (r *Result) NodeDrain() []Stranding { return r.strandings(solve.DrainNode, fit.CordonTaint) }

// placed rebuilds the model with the verdicts that are known: the workloads that failed are out.
func (r *Result) placed(how reading) *model {
	m := r.planner.newModel(r.set, how)
	for i, outcome := range r.Outcomes {
		x := m.members[i]
		x.ousted = outcome.Verdict != result.Schedulable && outcome.Verdict != result.AtRisk && !x.Resident
	}
	return m
}

// strandings asks of an outage whose nodes get this taint. A pod that tolerates it can stay.
func (r *Result) strandings(ask solve.Ask, closing corev1.Taint) []Stranding {
	if r.planner.cluster == nil || len(r.Outcomes) == 0 {
		return nil
	}
	m := r.placed(reading{zoned: true})
	if ask == solve.LoseDomain {
		m.problem.Outage = m.layout.Topology(corev1.LabelTopologyZone).Topology
	}
	var questions []*solve.Question
	for _, x := range where(m.members, (*member).running) {
		x.Bound = x.daemon() || x.pinned() || fit.Tolerates(x.spec().Tolerations, closing)
		replaced := x.Workload.Controller != workload.BarePod && !x.Workload.Existing
		if replaced && !x.Bound && !x.ousted && !m.problem.Survives(x.Tag, ask) {
			questions = append(questions, &solve.Question{Ask: ask, Tag: x.Tag})
		}
	}
	var strandings []Stranding
	eachComponent(m.withoutOusted(m.problem), questions, func(p *solve.Problem, questions []*solve.Question) {
		report := p.Explore(&m.budget, questions...)
		for _, q := range where(questions, func(q *solve.Question) bool { return q.Failed }) {
			strandings = append(strandings, m.strandingOf(r.Outcomes[q.Tag], q, report))
		}
	})
	slices.SortStableFunc(strandings, func(a, b Stranding) int {
		return slices.Index(r.Outcomes, a.Outcome) - slices.Index(r.Outcomes, b.Outcome)
	})
	return strandings
}

func (m *model) strandingOf(outcome *Outcome, q *solve.Question, report solve.Report) Stranding {
	x, class := m.members[q.Tag], m.layout.Classes[q.Failure.Lost]
	s := Stranding{Outcome: outcome, Lost: class.Name(), Single: class.Single(), Displaced: q.Failure.Displaced, Why: m.blame(x, q.Failure)}
	if q.Ask == solve.LoseDomain {
		s.Lost, s.Single = class.Node.Label(corev1.LabelTopologyZone).Value, false
	}
	s.Certain = !q.Passed && !x.inDoubt() && (report.Exhausted || m.neverAlone(q))
	for i, mount := range x.mounts {
		held := len(x.Sticky) > 0 && mount.Spans() != "" || len(mount.Volumes) > 0 && slices.ContainsFunc(x.reach.Admitting, func(other int) bool {
			return mount.Volumes[0].Reaches(m.layout.Classes[other].Node, true) == fit.No
		})
		if held && len(s.Why.Failure.Obstacles) == 0 && !mount.Fleeting {
			s.Held = &x.mounts[i]
		}
	}
	return s
}
