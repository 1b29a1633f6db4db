package problem

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/solve"
)

// In a fleet, some pod of high priority may nearly always evict others. This file finds what a rule still forbids then, so
// that an unrelated workload does not turn its failure into an unknown.

// neverStarting returns the tags that can get no first pod, since their affinity waits only for each other.
func neverStarting(p *Problem) sets.Set[int] {
	waiting := sets.New[int]()
	for pods := range p.Active() {
		if pods.Running() && slices.ContainsFunc(pods.Rules, func(rule *solve.Rule) bool { return needsPartner(pods, rule) }) {
			waiting.Insert(pods.Tag)
		}
	}
	for before := -1; before != waiting.Len(); {
		before = waiting.Len()
		for _, tag := range sets.List(waiting) {
			pods := p.PodSets[tag]
			isUnmet := func(rule *solve.Rule) bool { return needsPartner(pods, rule) && waiting.HasAll(rule.Peers...) }
			if !slices.ContainsFunc(pods.Rules, isUnmet) {
				waiting.Delete(tag)
			}
		}
	}
	return waiting
}

func needsPartner(pods *PodSet, rule *solve.Rule) bool {
	return rule.Kind == solve.Affinity && !rule.Counts(pods.Tag)
}

// withinPeersReach returns those of the classes whose domain a peer's labels and taints let it into.
func withinPeersReach(p *Problem, rule *solve.Rule, classes []int) []int {
	reached, domains := sets.New[int](), sets.New[int32]()
	for _, peer := range rule.Peers {
		if reach := p.PodSets[peer].Reach; reach != nil {
			reached.Insert(reach.Feasible...)
		}
	}
	for class := range reached {
		domains.Insert(rule.Topology.Domain[class])
	}
	return lists.Where(classes, func(class int) bool {
		domain := rule.Topology.Domain[class]
		return reached.Has(class) || domain >= 0 && domains.Has(domain)
	})
}

// actsAsLimit reports a spread whose emptiest domain stays empty, and whose peers have the rank of its own pods. The
// pods that remain after any evictions could then have been placed without them.
func actsAsLimit(p *Problem, pods *PodSet, rule *solve.Rule) bool {
	if rule.Kind != solve.Spread || !peersComeAlongside(p, pods, rule) {
		return false
	}
	return p.Solver.DomainsCounted(rule) < rule.MinDomains || len(withinPeersReach(p, rule, rule.MinimumOver)) < len(rule.MinimumOver)
}

// staysTogether reports an affinity that all its peers have, and that counts them all. Whichever are evicted, a pod then
// joins those that remain, so they never fill more than one domain.
func staysTogether(p *Problem, pods *PodSet, rule *solve.Rule) bool {
	if rule.Kind != solve.Affinity || !rule.Counts(pods.Tag) || !peersComeAlongside(p, pods, rule) {
		return false
	}
	isSame := func(other *solve.Rule) bool {
		return other.Kind == solve.Affinity && other.Topology == rule.Topology && other.HasPeersOf(rule)
	}
	return lists.All(rule.Peers, func(tag int) bool { return slices.ContainsFunc(p.PodSets[tag].Rules, isSame) })
}

func peersComeAlongside(p *Problem, pods *PodSet, rule *solve.Rule) bool {
	return lists.All(rule.Peers, func(tag int) bool {
		peer := p.PodSets[tag]
		return peer.Tier == pods.Tier && peer.Priority == pods.Priority && !peer.IsDaemonSet()
	})
}
