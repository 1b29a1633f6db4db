package problem

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/unknown"
)

// DaemonPods counts a DaemonSet's pods on some classes, with one for a class that has as many nodes as are needed.
func (p *Problem) DaemonPods(classes []int) (pods int64) {
	for _, class := range classes {
		if nodes := p.Layout.Nodes[class]; nodes < saturating.Unbounded {
			pods += nodes
		} else {
			pods++
		}
	}
	return pods
}

func addOnePodPerNode(b *Builder) {
	for pods := range b.Active() {
		if pods.IsDaemonSet() {
			nodes := b.Layout.Topology("").Topology
			b.AddRule(pods, &solve.Rule{Tag: -1, Topology: nodes, Peers: []int{pods.Tag}, Cap: 1, Revisions: solve.SameRevision}, nil)
		}
	}
}

// placeDaemonSets puts the DaemonSets' pods on their nodes, and then sees where one pod of each other workload still fits.
// It calls relate for each workload once its nodes are known.
func placeDaemonSets(b *Builder, relate func(*PodSet)) {
	daemons := lists.Where(b.PodSets, func(pods *PodSet) bool { return pods.IsDaemonSet() && pods.Running() })
	// Of equals the smaller go first, so that the room left is never understated.
	slices.SortStableFunc(daemons, func(x, y *PodSet) int { return cmp.Or(precedence(x, y), slices.Compare(x.Request, y.Request)) })
	b.daemonsByClass = make(map[int][]*PodSet)
	contested := false
	for _, daemon := range daemons {
		contested = placeDaemonSet(b, daemon) || contested
	}
	for _, daemon := range daemons {
		relate(daemon)
	}
	markPrePlaced(b, daemons, contested)

	for pods := range b.Active() {
		setPreemption(pods)
		if pods.IsDaemonSet() && pods.Running() {
			continue
		}
		if pods.IsDaemonSet() && b.Optimistic {
			// Each choice has been given all the pool's nodes, and a DaemonSet needs no pod on those that are not made.
			pods.Classes = lists.Where(pods.Classes, func(class int) bool { return !b.Layout.Classes[class].ApproximateCount })
		}
		if pods.Workload.Existing && pods.Pinned() {
			pods.PrePlaced = pods.Running() && pods.Goal == 1 && b.NodesOf(pods.Classes) == 1
		} else if len(daemons) > 0 {
			b.KeepRoomy(pods)
		}
		if pods.Active() {
			relate(pods)
		}
	}
}

// placeDaemonSet reports whether the DaemonSet competes for a node with one that does not always win it.
func placeDaemonSet(b *Builder, daemon *PodSet) (contested bool) {
	daemon.Classes = lists.Where(daemon.Classes, func(class int) bool { return b.SurelyMatches(daemon, class) })
	var lost, outranked []int
	for _, class := range daemon.Classes {
		constraint, holders := conflict(b.Problem, daemon, class, b.daemonsByClass[class])
		if at := slices.IndexFunc(holders, func(holder *PodSet) bool { return outranksIfPartnered(holder, daemon) }); at >= 0 {
			reason := "it loses a node to " + holders[at].Workload.String() + ", if that finds the partner of its affinity there"
			daemon.Uncertainty.DependsOnUnknown = daemon.UnknownAt(nil, unknown.NotModelled, reason, "make room for both")
			if b.Optimistic {
				continue
			}
		}
		if len(holders) == 0 {
			b.daemonsByClass[class] = append(b.daemonsByClass[class], daemon)
			continue
		}
		lost = append(lost, class)
		equals := lists.Where(holders, func(holder *PodSet) bool { return !alwaysWins(holder, daemon) })
		if len(equals) == 0 {
			outranked = append(outranked, class)
		} else {
			contested = true
		}
		failOnNode(b, append(equals, daemon), constraint, holders, class)
	}
	daemon.Classes = lists.Where(daemon.Classes, func(class int) bool { return !slices.Contains(outranked, class) })
	daemon.Outranked = len(outranked) > 0
	if daemon.Failure != nil {
		daemon.Failure.Placed = max(daemon.Failure.Placed-b.DaemonPods(lost), 0)
	}
	return contested
}

func outranksIfPartnered(holder, daemon *PodSet) bool {
	needsPartner := slices.ContainsFunc(holder.Terms, func(term podspec.Term) bool { return term.Kind == podspec.Affinity })
	return needsPartner && alwaysWins(holder, daemon)
}

// SurelyMatches is false where the pool need not supply a matching node, so that a DaemonSet takes nothing from anyone.
func (p *Problem) SurelyMatches(daemon *PodSet, class int) bool {
	node, selection := p.Node(class), daemon.Reach.Selection
	node.Picks = nil // the pool may give every node another value
	if p.AssumedToMatch[daemon.Tag] {
		return lists.All(selection.Requirements(), func(r selector.Requirement) bool { return node.Label(r.Key).State != fit.Chosen })
	}
	return selection.MatchesAlways(node)
}

// alwaysWins reports whether a's pod gets a node over b's in every order. One that never preempts must be there first.
func alwaysWins(a, b *PodSet) bool {
	return precedence(a, b) < 0 && (a.Workload.Existing || !neverPreempts(a))
}

// precedence orders DaemonSets by priority, and then puts those that already run first.
func precedence(a, b *PodSet) int {
	if a.Priority == b.Priority && a.Workload.Existing != b.Workload.Existing {
		return cmp.Compare(b.Tag, a.Tag) // the existing ones come last in a set
	}
	return cmp.Compare(b.Priority, a.Priority)
}

// conflict returns what keeps a DaemonSet's pod off a node that holds these others, and which of them do.
func conflict(p *Problem, daemon *PodSet, class int, others []*PodSet) (proof.Constraint, []*PodSet) {
	for i, rule := range daemon.Rules {
		if rule.Kind != solve.Limit || rule.Topology.Domain[class] != solve.OwnDomain {
			continue
		}
		if holders := lists.Where(others, func(other *PodSet) bool { return rule.Counts(other.Tag) }); int64(len(holders)) >= rule.Cap {
			return daemon.Constraints[i], holders
		}
	}
	if r := p.Lacking(daemon, class, others); r >= 0 {
		return p.Resources[r].Constraint(daemon), lists.Where(others, func(other *PodSet) bool { return other.Request[r] > 0 })
	}
	return nil, nil
}

// failOnNode fails the last of the losers, and the others, which only the order put first.
func failOnNode(b *Builder, losers []*PodSet, constraint proof.Constraint, holders []*PodSet, class int) {
	last, declared := losers[len(losers)-1], constraint.Declared()
	var contest *proof.Contest
	for _, loser := range losers {
		if loser.Failure == nil {
			continue
		}
		earlier, isCrowding := loser.Failure.Cause.(*proof.Crowding)
		switch {
		case isCrowding && earlier.Contest != nil && earlier.Kind() == declared.Kind:
			contest = cmp.Or(contest, earlier.Contest)
		case len(losers) > 1:
			// One that has failed for another cause is no sure competitor. The search judges the rest without it.
			return
		}
	}
	if contest == nil {
		contest = &proof.Contest{}
		if r := b.ResourceIndex(declared.Resource); r >= 0 {
			demand := saturating.Add(requested(holders, r), last.Request[r])
			contest = &proof.Contest{Demand: demand, Supply: b.Resources[r].Allocatable[class], Nodes: 1}
		}
	}
	for _, holder := range holders {
		if alwaysWins(holder, last) && !slices.Contains(contest.Winners, holder.Workload) {
			contest.Winners = append(contest.Winners, holder.Workload)
		}
	}
	for _, loser := range losers {
		others := lists.Where(append(slices.Clip(holders), last), func(other *PodSet) bool { return other != loser })
		own, _ := conflict(b.Problem, loser, class, others)
		if own == nil || own.Declared().Kind != declared.Kind {
			own = constraint
		}
		b.Fail(loser, &proof.Crowding{Constraint: own, Contest: contest, Pools: b.Layout.Classes[class].Pools}, loser.Replicas)
	}
}

// markPrePlaced finds the DaemonSets whose pods are there in every order. The search must place the pods of the others:
// where the order picks the winner of a node, or a rule reaches beyond one node.
func markPrePlaced(b *Builder, daemons []*PodSet, contested bool) {
	searched := make(map[int]bool)
	for _, daemon := range daemons {
		if contested && mayLoseNode(b.Problem, daemon, daemons) {
			searched[daemon.Tag] = true
		}
		for _, rule := range daemon.Rules {
			countsDaemons := slices.ContainsFunc(rule.Peers, func(peer int) bool { return b.PodSets[peer].IsDaemonSet() })
			if rule.Kind != solve.Limit || rule.Topology.Domains > 0 && countsDaemons {
				searched[daemon.Tag] = true
			}
			// A pod with affinity to its own kind may start anywhere only while no peer has a pod.
			if rule.Kind == solve.Spread || rule.Kind == solve.Affinity && rule.Counts(daemon.Tag) {
				for _, peer := range rule.Peers {
					searched[peer] = true
				}
			}
		}
	}
	for _, daemon := range daemons {
		daemon.PrePlaced = !searched[daemon.Tag]
		if daemon.PrePlaced {
			continue
		}
		isCounted := func(class int) bool {
			return b.Layout.Nodes[class] < saturating.Unbounded && !b.Layout.Classes[class].ApproximateCount
		}
		if lists.All(daemon.Classes, isCounted) {
			continue
		}
		daemon.Classes = lists.Where(daemon.Classes, isCounted)
		const reason = "its rules on other pods depend on how many nodes there will be"
		const remedy = "give its pools a maximum number of nodes for each label value"
		daemon.UnknownIfPlaced = daemon.UnknownAt(nil, unknown.Undeclared, reason, remedy)
		// Its first pod may go to a node that is left out here, and so keep the others off the nodes that remain.
		daemon.Uncertainty.DependsOnUnknown = daemon.UnknownIfPlaced
		daemon.ConsumesNoCapacity = b.Optimistic
		if len(daemon.Classes) == 0 && daemon.Failure == nil {
			b.DependOn(daemon, daemon.UnknownIfPlaced)
			daemon.Undecidable = true
		}
	}
}

// mayLoseNode reports whether the DaemonSets that can come first leave no place for this one on some node.
func mayLoseNode(p *Problem, daemon *PodSet, daemons []*PodSet) bool {
	return slices.ContainsFunc(daemon.Classes, func(class int) bool {
		earlier := lists.Where(daemons, func(other *PodSet) bool {
			return other != daemon && !alwaysWins(daemon, other) && slices.Contains(other.Classes, class)
		})
		_, holders := conflict(p, daemon, class, earlier)
		return len(holders) > 0
	})
}

// SeveralPerDomain reports whether a DaemonSet has more than one node in the domain of each of some classes.
func (p *Problem) SeveralPerDomain(daemon *PodSet, topology *solve.Topology, classes []int) bool {
	nodes := make(map[int32]int64)
	for _, class := range daemon.Classes {
		domain := topology.Domain[class]
		nodes[domain] = saturating.Add(nodes[domain], p.Layout.Nodes[class])
	}
	return lists.All(classes, func(class int) bool { return topology.Domain[class] >= 0 && nodes[topology.Domain[class]] > 1 })
}
