package placement

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/blame"
	"github.com/schedlint/schedlint/internal/placement/plugins"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/workload"
)

// This file decides who loses when not every pod can be placed.

// failAlone fails a workload if no order places its pods even with no one else in the way, and reports whether it did.
// Counted says that counting has already shown that.
func (j *judge) failAlone(pods *problem.PodSet, counted bool) bool {
	p := j.search.alone(pods, pods.Goal, pods.ConsumesNoCapacity)
	most, exact := p.UpperBound(p.Find(pods.Tag), false)
	answer := p.Answer(&j.search.budget, solve.Question{Tag: pods.Tag, Until: solve.UntilFit})
	if answer.Fits() || !counted && answer.Result != solve.NeverFits && most >= pods.Goal {
		return false
	}
	j.search.excluded[pods.Tag] = true
	if !pods.ConsumesNoCapacity && j.preemptDaemonSets([]*problem.PodSet{pods}, j.problem.Solver.Supporters(pods.Tag)) {
		return true
	}
	if !exact {
		most = answer.Placed
	}
	j.fail(pods, blame.Alone(j.problem, pods, p, pods.Goal, answer.Witness), most)
	return true
}

// failShortage fails the workloads that counting shows to be too many together, and reports whether there are any.
func (j *judge) failShortage(p *solve.Problem) bool {
	shortage, lastTier := earliestShortage(j.problem, p)
	if shortage == nil {
		return false
	}
	contest := contestOf(shortage)
	var losers []*problem.PodSet
	hasOpenWinner := false
	for _, tag := range shortage.Groups {
		pods := j.problem.PodSets[tag]
		if j.isOpen(tag) && latestTier(j.problem, tag) == lastTier {
			losers = append(losers, pods)
			continue
		}
		contest.Winners = append(contest.Winners, pods.Workload)
		hasOpenWinner = hasOpenWinner || j.isOpen(tag)
	}
	// The last in line lose only to workloads that can be placed themselves.
	if hasOpenWinner {
		winners := sets.New(contest.Winners...)
		isAhead := func(group *solve.Group) bool {
			return winners.Has(j.problem.PodSets[group.Tag].Workload) || latestTier(j.problem, group.Tag) < lastTier
		}
		if j.failAhead(p.Select(lists.Indexes(p.Groups, isAhead), nil)) {
			return true
		}
	}
	for _, pods := range losers {
		j.search.excluded[pods.Tag] = true
	}
	if len(losers) == 0 || j.preemptDaemonSets(losers, shortage.Groups) {
		return len(losers) > 0
	}
	for _, pods := range losers {
		constraint := j.problem.Resources[shortage.Resource].Constraint(pods)
		if shortage.Rules != nil {
			constraint = pods.ConstraintOf(shortage.Rules[pods.Tag])
		}
		cause := blame.Constraint(j.problem, pods, constraint, nil)
		cause.Contest = contest
		j.fail(pods, cause, 0)
	}
	return true
}

func (j *judge) isOpen(tag int) bool { return j.outcomes[tag].Verdict == "" && !j.search.excluded[tag] }

// failAhead finds who loses if no order places the groups that go before a shortage's losers, and reports whether anyone does.
func (j *judge) failAhead(ahead *solve.Problem) bool {
	var questions []solve.Question
	for _, group := range ahead.Groups {
		if pods := j.problem.PodSets[group.Tag]; j.isOpen(group.Tag) && group.Wanted > 0 && !group.PrePlaced && !group.Optional {
			questions = append(questions, placingQuestion(pods))
		}
	}
	solution := ahead.Solve(&j.search.budget, questions...)
	return solution.Exhausted && !solution.Complete && j.failIncomplete(solution)
}

func contestOf(shortage *solve.Shortage) *proof.Contest {
	contest := &proof.Contest{Nodes: shortage.Nodes}
	if shortage.Demand < saturating.Unbounded && !shortage.Rounded {
		contest.Demand, contest.Supply = shortage.Demand, shortage.Supply
	}
	return contest
}

// earliestShortage returns the shortage that needs the fewest tiers, and its last tier. Only the last in line lose.
func earliestShortage(whole *problem.Problem, p *solve.Problem) (shortage *solve.Shortage, lastTier int) {
	for smaller := p.Shortage(); smaller != nil; {
		shortage, lastTier = smaller, 0
		for _, tag := range shortage.Groups {
			lastTier = max(lastTier, latestTier(whole, tag))
		}
		smaller = tiersBefore(whole, p, lastTier).Shortage()
	}
	return shortage, lastTier
}

// tiersBefore returns the part of a problem that is settled before a tier starts.
func tiersBefore(whole *problem.Problem, p *solve.Problem, tier int) *solve.Problem {
	return p.Select(lists.Indexes(p.Groups, func(group *solve.Group) bool { return latestTier(whole, group.Tag) < tier }), nil)
}

// latestTier returns the last tier in which a workload's pods may still seek a node. Those that it counts on can keep them
// waiting, and a DaemonSet's for good.
func latestTier(p *problem.Problem, tag int) int {
	supporters := p.Solver.Supporters(tag)
	if pods := p.PodSets[tag]; pods.IsDaemonSet() && !pods.PrePlaced && len(supporters) > 1 {
		return slices.MaxFunc(p.PodSets, func(a, b *problem.PodSet) int { return a.Tier - b.Tier }).Tier
	}
	return p.LastTier(supporters)
}

// failIncomplete finds who loses when no order was seen to place everyone, and reports whether anyone does.
func (j *judge) failIncomplete(solution solve.Solution) bool {
	failing := lists.Where(solution.Answers, func(answer solve.Answer) bool { return answer.Ask == solve.Place && answer.Fails() })
	someFailAlone := false
	for _, answer := range failing {
		if !answer.Fits() && j.failAlone(j.problem.PodSets[answer.Tag], false) {
			someFailAlone = true
		}
	}
	switch {
	case someFailAlone || len(failing) == 0:
	case solution.Exhausted:
		j.failTogether(failing)
	default:
		for _, answer := range failing {
			pods, o := j.problem.PodSets[answer.Tag], &j.outcomes[answer.Tag]
			j.search.excluded[answer.Tag] = true
			o.decide(undecided(*outOfBudget(pods)))
			o.Updating = j.rolloutAlone(pods)
		}
	}
	return len(failing) > 0
}

// failTogether fails the workloads of which, as a search showed, one always loses. Those that only hold room lose first.
func (j *judge) failTogether(failing []solve.Answer) {
	if idle := lists.Where(failing, func(answer solve.Answer) bool { return j.problem.PodSets[answer.Tag].Priority < 0 }); len(idle) > 0 {
		failing = idle
	}
	var losers []*problem.PodSet
	var tags []int
	var causes []*proof.Crowding
	// The finding is about the first cause that is a rule, if there is one.
	var reported *proof.Crowding
	for _, answer := range failing {
		pods := j.problem.PodSets[answer.Tag]
		j.search.excluded[pods.Tag] = true
		losers, tags = append(losers, pods), append(tags, pods.Tag)
		causes = append(causes, blame.Witness(j.problem, pods, answer.Witness))
		if reported == nil || reported.Constraint.Declared().Resource != "" {
			reported = causes[len(causes)-1]
		}
	}
	if j.preemptDaemonSets(losers, j.problem.Solver.Supporters(tags...)) {
		return
	}
	lost := j.problem.WorkloadsOf(tags)
	wins := func(holder *workload.Workload) bool { return !slices.Contains(lost, holder) }
	contest := &proof.Contest{Winners: lists.Where(proof.HoldersOf(reported.Order.Obstacles), wins)}
	for i, pods := range losers {
		cause := causes[i]
		if cause.Kind() != reported.Kind() {
			cause = reported
		}
		cause.Contest = contest
		j.fail(pods, cause, failing[i].Witness.Placed)
	}
}

// preemptDaemonSets spares workloads that fit, among these groups, once they have preempted DaemonSet pods of lower priority.
// Those are then left Pending instead.
func (j *judge) preemptDaemonSets(preemptors []*problem.PodSet, groups []int) bool {
	weakest := slices.MinFunc(preemptors, func(a, b *problem.PodSet) int { return cmp.Compare(a.PreemptsBelow, b.PreemptsBelow) })
	victims := j.search.victims(weakest)
	if len(victims) == 0 || !j.search.fitByPreempting(preemptors, victims, groups) {
		return false
	}
	contest := &proof.Contest{Preempts: true}
	for _, pods := range preemptors {
		contest.Winners = append(contest.Winners, pods.Workload)
		j.outcomes[pods.Tag].decide(schedulable())
	}
	// The others are judged without the preemptors, which may push them out too.
	for tag, pods := range j.problem.PodSets {
		isThreat := func(preemptor *problem.PodSet) bool { return pods.Priority <= preemptor.Priority }
		if !slices.Contains(victims, pods) && slices.ContainsFunc(preemptors, isThreat) {
			j.outcomes[tag].Proved = false
		}
	}
	first := preemptors[0]
	constraint := blame.Scarcest(j.problem, first)
	for i, rule := range first.Rules {
		rivals := lists.Where(victims, func(victim *problem.PodSet) bool { return rule.Counts(victim.Tag) })
		if len(rivals) > 0 && rule.Topology.Domains == 0 {
			constraint, victims = first.Constraints[i], rivals
			break
		}
	}
	for _, victim := range victims {
		cause := &proof.Crowding{Constraint: constraint, Contest: contest}
		if o := &j.outcomes[victim.Tag]; o.Verdict == result.Schedulable {
			o.decide(failed(victim, cause, victim.Replicas-1))
		} else {
			j.fail(victim, cause, victim.Replicas-1)
		}
	}
	return true
}

// noteVictims marks the DaemonSets that a workload may preempt in an order in which it would else fail.
func (j *judge) noteVictims(pods *problem.PodSet, witness *solve.Witness) {
	for _, obstacle := range witness.Obstacles {
		for _, tag := range obstacle.Groups {
			other := j.problem.PodSets[tag]
			if other.IsDaemonSet() && other.Priority < pods.PreemptsBelow && !pods.ConsumesNoCapacity && j.mayBePreempted[tag] == nil {
				j.mayBePreempted[tag] = &proof.Secondary{Workloads: []*workload.Workload{pods.Workload}}
			}
		}
	}
}

// doubtBesideEvicted allows for the room that a DaemonSet's pod leaves when it is evicted. The others were judged beside it.
func (j *judge) doubtBesideEvicted() {
	for tag, daemon := range j.problem.PodSets {
		evicted := &j.outcomes[tag]
		if !daemon.IsDaemonSet() || !daemon.PrePlaced || !daemon.MayBeEvicted || evicted.Verdict != result.Pending {
			continue
		}
		for _, pods := range j.problem.PodSets {
			o := &j.outcomes[pods.Tag]
			if o.Verdict != result.Pending || pods.IsDaemonSet() || pods.PreemptsBelow > daemon.Priority {
				continue
			}
			mayGainRoom := func(class int) bool {
				return slices.Contains(daemon.Classes, class) && j.problem.Lacking(pods, class, nil) < 0
			}
			_, isCrowded := o.Cause.(*proof.Crowding)
			lacksRoom := isCrowded || o.Kind() == proof.PodTooLarge
			if lacksRoom && slices.ContainsFunc(pods.Reach.Feasible, mayGainRoom) && j.search.mayFitAfterEvictions(pods) {
				reason := "it fails beside " + daemon.Workload.String() + ", which a pod of higher priority may evict"
				o.decide(undecided(*pods.UnknownAt(nil, unknown.NotModelled, reason, "give them the same priority, or add room")))
			}
		}
	}
}

// failWithPartners makes one finding of workloads that wait for each other, and none of a workload that waits for one whose
// own failure is an error.
func (j *judge) failWithPartners() {
	waitsFor := make(map[int]int)
	for tag, pods := range j.problem.PodSets {
		if partner, waits := j.awaitedPartner(pods); waits {
			waitsFor[tag] = partner
		}
	}
	for tag, pods := range j.problem.PodSets {
		o := &j.outcomes[tag]
		if _, waits := waitsFor[tag]; !waits || o.Contest() != nil || o.Wanted == 0 {
			continue
		}
		var chain []int
		end := tag
		for next, waits := waitsFor[end]; waits && !slices.Contains(chain, end); next, waits = waitsFor[end] {
			chain, end = append(chain, end), next
		}
		switch last := j.outcomes[end]; {
		case end == tag:
			contest := &proof.Contest{Circular: true}
			for _, link := range chain {
				if cause, ok := j.outcomes[link].Cause.(*proof.Crowding); ok {
					cause.Contest = contest
				}
			}
		case isError(last.Workload, last.Verdict) && !last.Workload.Existing:
			o.decide(failed(pods, &proof.Secondary{Workloads: []*workload.Workload{last.Workload}}, 0))
		}
	}
}

// awaitedPartner returns the first of a workload's affinity partners, if none of them can have a pod.
func (j *judge) awaitedPartner(pods *problem.PodSet) (tag int, waits bool) {
	o := &j.outcomes[pods.Tag]
	at := slices.IndexFunc(pods.Rules, func(rule *solve.Rule) bool { return rule.Kind == solve.Affinity })
	mayWait := o.Kind() == plugins.PodAffinity || pods.ConsumesNoCapacity && o.Verdict == result.Schedulable
	if at < 0 || !mayWait || len(pods.Rules[at].Peers) == 0 {
		return 0, false
	}
	hasNoPod := func(peer int) bool {
		partner := &j.outcomes[peer]
		fails := partner.Verdict == result.Rejected || partner.Verdict == result.Pending
		return peer != pods.Tag && fails && partner.Contest() == nil && partner.Placed == 0
	}
	return pods.Rules[at].Peers[0], lists.All(pods.Rules[at].Peers, hasNoPod)
}

// riskBesideExcluded finds the workloads that are safe by themselves, but may lose their room to the pods of one that has failed.
func (j *judge) riskBesideExcluded() {
	takesRoom := func(pods *problem.PodSet) bool {
		return j.search.excluded[pods.Tag] && pods.Wanted > 0 && !pods.Workload.Existing && j.search.upperBound(pods.Tag) > 0
	}
	if !slices.ContainsFunc(j.problem.PodSets, takesRoom) {
		return
	}
	var questions []solve.Question
	for tag, pods := range j.problem.PodSets {
		isSafe := j.outcomes[tag].Verdict == result.Schedulable && !j.search.excluded[tag] && !pods.Workload.Existing
		question := placingQuestion(pods)
		question.Until = solve.UntilFailure
		if isSafe && pods.Replicas > 0 && len(pods.Classes) > 0 && !j.problem.Solver.AlwaysFits(question) {
			questions = append(questions, question)
		}
	}
	if len(questions) == 0 {
		return
	}
	for p, questions := range j.problem.Solver.Split(questions) {
		var culprits []int
		for _, group := range p.Groups {
			group.Optional = group.Optional || j.search.excluded[group.Tag]
			if takesRoom(j.problem.PodSets[group.Tag]) {
				culprits = append(culprits, group.Tag)
			}
		}
		if len(culprits) == 0 {
			continue
		}
		// Workloads that only the budget has left out have no failure that could speak for the others.
		onlyUndecided := lists.All(culprits, func(tag int) bool { return j.outcomes[tag].Verdict == result.Unknown })
		secondary := &proof.Secondary{Workloads: j.problem.WorkloadsOf(culprits)}
		for _, answer := range p.Solve(&j.search.budget, questions...).Answers {
			switch o := &j.outcomes[answer.Tag]; {
			case answer.Fails() && onlyUndecided:
				o.Placing = atRisk(blame.SomeOrders(j.problem, p, answer, &j.search.budget))
			case answer.Fails():
				o.Placing = atRisk(secondary)
			case onlyUndecided && answer.Result != solve.AlwaysFits:
				o.Proved = false
			}
		}
	}
}
