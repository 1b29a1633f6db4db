package problem

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/workload"
)

// Priority returns that of a workload's pods, and 0 if it is not known.
func Priority(w *workload.Workload) int64 { return int64(ptr.Deref(w.Pod.Spec.Priority, 0)) }

// allowForUndeclaredPriorities lets an undeclared PriorityClass outrank what the cluster already runs, if optimistic.
func allowForUndeclaredPriorities(b *Builder) {
	const highestOfUsers = 1_000_000_000
	var above int64
	for _, pods := range b.PodSets {
		if pods.Workload.Existing && pods.Priority < highestOfUsers {
			above = max(above, pods.Priority+1)
		}
	}
	for pods := range b.Active() {
		spec := pods.Spec()
		if above == 0 || pods.Workload.Existing || spec.Priority != nil || spec.PriorityClassName == "" {
			continue
		}
		name := "PriorityClass " + spec.PriorityClassName
		reason, remedy := name+" is not declared, and may let it evict running pods", "add the "+name+" to the inventory"
		pods.Uncertainty.DependsOnUnknown = pods.UnknownAt(source.Keys("priorityClassName"), unknown.Undeclared, reason, remedy)
		if b.Optimistic {
			pods.Priority = above
		}
	}
}

func neverPreempts(pods *PodSet) bool {
	return ptr.Deref(pods.Spec().PreemptionPolicy, "") == corev1.PreemptNever
}

func setPreemption(pods *PodSet) {
	switch {
	case pods.Workload.Phase == workload.BeforeInstall:
		pods.PreemptsBelow = saturating.Unbounded // it runs before the others are there
	case !neverPreempts(pods) && !pods.Pinned():
		pods.PreemptsBelow = pods.Priority
	}
}

// dropFutilePreemption allows for a pod whose affinity partners have a lower priority. The scheduler takes all such pods off
// a node to see whether preempting helps, and then finds the affinity unmet, unless the domain has another partner.
func dropFutilePreemption(p *Problem, pods *PodSet) {
	isVictim := func(peer int) bool { return p.PodSets[peer].Priority < pods.PreemptsBelow }
	for i, rule := range pods.Rules {
		mayBeOnlyPartner := func(peer int) bool {
			partner, usable := p.PodSets[peer], lists.Where(pods.Classes, pods.HasTopologyKeys)
			return isVictim(peer) && (!partner.IsDaemonSet() || !p.SeveralPerDomain(partner, rule.Topology, usable))
		}
		switch {
		case rule.Kind != solve.Affinity || pods.Workload.Phase == workload.BeforeInstall:
		case rule.Topology.Domains == 0 && lists.All(rule.Peers, isVictim):
			pods.PreemptsBelow = -saturating.Unbounded
		case !p.Optimistic && slices.ContainsFunc(rule.Peers, mayBeOnlyPartner):
			const reason = "it needs to preempt pods, and may not where that would remove the partner of its affinity"
			const remedy = "give its partner the same priority, or make room for both"
			pods.Uncertainty.DependsOnUnknown = pods.UnknownAt(pods.Constraints[i].Declared().Path, unknown.NotModelled, reason, remedy)
			pods.PreemptsBelow, pods.mayStillPreempt = -saturating.Unbounded, true
		}
	}
}

// allowForEvictions doubts the rules that count pods which may be evicted. The solver never moves a pod that it has placed, but
// one that is evicted may have let others in before, or leave room for them after.
func allowForEvictions(p *Problem) {
	markEvictable(p)
	neverStart := neverStarting(p)
	for pods := range p.Active() {
		for i, rule := range slices.Backward(pods.Rules) {
			mayHelp := func(peer int) bool { return !neverStart.Has(peer) && evictionMayHelp(pods, rule, p.PodSets[peer]) }
			if !slices.ContainsFunc(rule.Peers, mayHelp) || actsAsLimit(p, pods, rule) || staysTogether(p, pods, rule) {
				continue
			}
			// Wherever a partner moves, it stays on its own nodes.
			classes := pods.Classes
			if needsPartner(pods, rule) {
				classes = withinPeersReach(p, rule, classes)
			}
			if len(classes) == 0 {
				continue
			}
			reason := pods.Constraints[i].Name(pods.Workload) + " counts pods that one of higher priority may evict"
			pods.Uncertainty.DependsOnUnknown = pods.UnknownAt(nil, unknown.NotModelled, reason, "give them the same priority, or add room")
			pods.Uncertainty.DependsOnEviction = true
			if p.Optimistic {
				if !pods.IsDaemonSet() {
					pods.Classes = classes
				}
				pods.Rules, pods.Constraints = slices.Delete(pods.Rules, i, i+1), slices.Delete(pods.Constraints, i, i+1)
				// It still goes no earlier than those that it waits for.
				pods.Tier = max(pods.Tier, p.LastTier(rule.Peers))
			}
		}
	}
}

func evictionMayHelp(pods *PodSet, rule *solve.Rule, peer *PodSet) bool {
	outranks := peer.Priority < pods.PreemptsBelow
	switch {
	case peer == pods || rule.Kind == solve.Colocate:
		return false
	case peer.Outranked && rule.Kind != solve.Limit:
		return true
	case !peer.Running():
		return false
	case rule.Kind == solve.Spread, rule.Kind == solve.Affinity && rule.Counts(pods.Tag):
		// These can hold once a peer is gone.
		return peer.MayBeEvicted || outranks
	case rule.Kind == solve.Limit:
		// Only a DaemonSet is taken to come before the pods that outrank it.
		return peer.MayBeEvicted && peer.IsDaemonSet() && !outranks && !pods.IsDaemonSet()
	}
	return peer.MayBeEvicted && !peer.IsDaemonSet()
}

// LastTier returns the latest tier of some workloads.
func (p *Problem) LastTier(tags []int) int {
	return slices.Max(lists.Map(tags, func(tag int) int { return p.PodSets[tag].Tier }))
}

// assignTiers orders the workloads: DaemonSets, pinned pods, and then by priority, since a pod that comes too late preempts
// those below it. Where preemption cannot undo what a lower pod has done, the order is free: the two priorities share a tier
// with all those between them.
func assignTiers(p *Problem) {
	var scheduled []*PodSet
	// reachesDown holds, for each priority, the lowest that it shares a tier with.
	reachesDown := make(map[int64]int64)
	for pods := range p.Active() {
		dropFutilePreemption(p, pods)
		switch {
		case pods.IsDaemonSet():
		case pods.Pinned():
			pods.Tier = 1
		case pods.Running():
			scheduled = append(scheduled, pods)
			reachesDown[pods.Priority] = pods.Priority
		}
	}
	// Pods of negative priority only hold room, and always come last.
	share := func(a, b int64) {
		high, low := max(a, b), max(min(a, b), 0)
		reachesDown[high] = min(reachesDown[high], low)
	}
	for _, pods := range scheduled {
		share(pods.Priority, pods.PreemptsBelow)
		for _, rule := range pods.Rules {
			for _, peer := range rule.Peers {
				if other := p.PodSets[peer]; other.Running() && !other.IsDaemonSet() && dependsOnOrder(pods, rule, other) {
					share(pods.Priority, other.Priority)
				}
			}
		}
	}
	tiers := make(map[int64]int)
	tier, floor := 0, int64(saturating.Unbounded)
	for _, priority := range slices.Backward(slices.Sorted(maps.Keys(reachesDown))) {
		if priority < floor {
			tier += 2
		}
		tiers[priority], floor = tier, min(floor, reachesDown[priority])
	}
	for _, pods := range scheduled {
		// Within one tier, what already runs comes first.
		pods.Tier = tiers[pods.Priority]
		if !pods.Workload.Existing {
			pods.Tier++
		}
	}
}

// dependsOnOrder reports whether it matters, in spite of preemption, if a workload or a peer of its rule comes first.
func dependsOnOrder(pods *PodSet, rule *solve.Rule, peer *PodSet) bool {
	switch rule.Kind {
	case solve.Spread:
		return true
	case solve.Affinity:
		return rule.Counts(pods.Tag) // the first pod may go anywhere
	}
	return rule.Topology.Domains > 0 && peer.Priority < pods.Priority
}
