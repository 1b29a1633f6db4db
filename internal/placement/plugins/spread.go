package plugins

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// Spread means that a topology spread constraint leaves pods out.
const Spread proof.Kind = "topology spread"

// spread keeps the pods in each domain within maxSkew of the emptiest domain.
type spread struct{ termReader }

func newSpread() spread { return spread{newTermReader(podspec.Spread, "topologySpread")} }

// spreadSettings are the fields of one constraint, with their defaults.
type spreadSettings struct {
	maxSkew, minDomains            int64
	honoursAffinity, honoursTaints bool
}

func settingsOf(pods *problem.PodSet, t term) spreadSettings {
	written := &pods.Spec().TopologySpreadConstraints[t.Path[len(t.Path)-1].Index]
	return spreadSettings{
		maxSkew:         int64(written.MaxSkew),
		minDomains:      int64(ptr.Deref(written.MinDomains, 1)),
		honoursAffinity: ptr.Deref(written.NodeAffinityPolicy, "") != corev1.NodeInclusionPolicyIgnore,
		honoursTaints:   ptr.Deref(written.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor,
	}
}

func (s spread) Relate(b *problem.Builder, pods *problem.PodSet) {
	terms := s.terms[pods]
	if pods.IsDaemonSet() && lists.All(terms, func(t term) bool { return admitsEveryDaemonPod(pods, t) }) {
		return
	}
	if countsUnsettledPods(b, pods, terms) && b.Optimistic {
		return
	}
	for _, t := range terms {
		settings := settingsOf(pods, t)
		rule := &solve.Rule{
			Kind: solve.Spread, Topology: t.topology.Topology, Peers: b.Present(pods, t.match.Sure), Revisions: revisionsOf(pods, t),
			Cap: settings.maxSkew, MinDomains: settings.minDomains, SkipsLostNodes: settings.honoursTaints,
		}
		// A lost zone that still counts holds the minimum at zero, whichever others have nodes.
		minimumIsZero := b.Outage != nil && b.Outage.Key == t.TopologyKey && !settings.honoursTaints
		if pods.IsDaemonSet() && settings.honoursAffinity {
			countOwnNode(rule, pods)
		} else if dependsOnPoolSize := s.countClasses(b, rule, pods, t); dependsOnPoolSize && !minimumIsZero {
			pods.Uncertainty.DependsOnPoolSize = true
		}
		b.AddRule(pods, rule, &spreadTerm{declareTerm(Spread, pods, t.Term), settings})
	}
}

// countsUnsettledPods notes and reports peers that the solver may not be told of, and that may fill the emptiest domain.
func countsUnsettledPods(b *problem.Builder, pods *problem.PodSet, terms []term) (unsettled bool) {
	for _, t := range terms {
		for _, tag := range t.match.Sure {
			peer := b.PodSets[tag]
			isSettled := func(class int) bool { return b.Layout.Classes[class].Certain() && b.SurelyMatches(peer, class) }
			isCountedByChoice := func(class int) bool {
				return settingsOf(pods, t).honoursAffinity && pods.Reach.Matches[class] != fit.No && !b.SurelyMatches(pods, class)
			}
			switch {
			case peer == pods:
			case len(peer.Unknowns) > 0:
				reason := "its spread counts the pods of " + peer.Workload.String() + ", whose place is not known"
				fact := pods.UnknownAt(t.Path.Key("labelSelector"), unknown.NotModelled, reason, peer.Unknowns[0].Advice())
				pods.Uncertainty.DependsOnUnknown, unsettled = fact, true
			case peer.IsDaemonSet() && peer.Reach != nil && !lists.All(peer.Reach.Feasible, isSettled),
				slices.ContainsFunc(peer.Classes, isCountedByChoice):
				pods.Uncertainty.DependsOnPoolSize, unsettled = true, true
			}
		}
	}
	return unsettled
}

// admitsEveryDaemonPod relies on each DaemonSet pod's node affinity naming its node, so that its spread counts only that node.
func admitsEveryDaemonPod(pods *problem.PodSet, t term) bool {
	settings := settingsOf(pods, t)
	hasKey := func(class int) bool { return t.topology.Domain[class] != solve.NoDomain }
	return settings.honoursAffinity && settings.minDomains <= 1 && lists.All(pods.Classes, hasKey)
}

// countOwnNode makes each node of a DaemonSet the only domain that its pod's spread counts.
func countOwnNode(r *solve.Rule, pods *problem.PodSet) {
	single := &solve.Topology{Domain: slices.Clone(r.Topology.Domain)}
	for class, domain := range single.Domain {
		if domain != solve.NoDomain {
			single.Domain[class] = solve.OwnDomain
		}
	}
	if r.MinDomains <= 1 {
		r.Peers, r.Revisions = nil, solve.AnyRevision
	}
	r.Topology, r.Counted = single, pods.Classes
	r.MinDomains = saturating.Unbounded
}

// countClasses gives a rule the classes that it counts: those that have the keys of all the pod's spreads. Nodes above a
// pool's minimum exist only if the pod can use that pool, but Karpenter counts every domain in which it could make a node.
// It reports whether the rule may count a domain whose nodes need not exist.
func (s spread) countClasses(b *problem.Builder, r *solve.Rule, pods *problem.PodSet, t term) (dependsOnPoolSize bool) {
	settings, ownPools := settingsOf(pods, t), b.PoolsOf(pods.Classes)
	growsForPod := func(pool *inventory.Pool) bool { return !pool.Karpenter && slices.Contains(ownPools, pool) }
	onlyKarpenter := lists.All(pods.Classes, func(class int) bool { return b.Node(class).Pool.Karpenter })
	// Usable nodes that need not exist change nothing in a domain that has others.
	var certainDomains, elasticDomains []int32
	for class, c := range b.Layout.Classes {
		matches := s.includes(pods, settings, class)
		if matches == fit.No {
			continue
		}
		exists := !c.Elastic || slices.ContainsFunc(c.Pools, growsForPod)
		if open := slices.IndexFunc(s.terms[pods], func(t term) bool { return t.topology.Open[class] }); open >= 0 {
			allowForOpenDomain(b, r, pods, s.terms[pods][open], class, exists && matches == fit.Yes)
			continue
		}
		domain := r.Topology.Domain[class]
		_, usable := slices.BinarySearch(pods.Classes, class)
		alwaysMatches := !settings.honoursAffinity || pods.Reach.Selection.MatchesAlways(c.Node)
		certain := alwaysMatches && c.Certain()
		countedByKarpenter := onlyKarpenter && c.Node.Pool.Karpenter && domain != solve.OwnDomain
		likely := usable || matches == fit.Yes && (exists || countedByKarpenter)
		if likely || b.Optimistic {
			r.Counted = append(r.Counted, class)
		}
		if certain || likely && !b.Optimistic {
			r.MinimumOver = append(r.MinimumOver, class)
		}
		switch {
		case certain:
			certainDomains = append(certainDomains, domain)
		case usable && matches == fit.Yes && !c.ApproximateCount && domain != solve.OwnDomain:
			elasticDomains = append(elasticDomains, domain)
		default:
			dependsOnPoolSize = true
		}
	}
	return dependsOnPoolSize || !sets.New(certainDomains...).HasAll(elasticDomains...)
}

// includes judges a class by a constraint's node inclusion policies, and by the keys of all the pod's spreads.
func (s spread) includes(pods *problem.PodSet, settings spreadSettings, class int) fit.Truth {
	lacksKey := func(t term) bool { return t.topology.Domain[class] == solve.NoDomain && !t.topology.Open[class] }
	switch {
	case settings.honoursTaints && !pods.Reach.Untainted[class], slices.ContainsFunc(s.terms[pods], lacksKey):
		return fit.No
	case settings.honoursAffinity:
		return pods.Reach.Matches[class]
	}
	return fit.Yes
}

// allowForOpenDomain covers nodes that may be a further domain. If the pod cannot fill it, that holds the minimum at zero.
// If optimistic, it makes up the minDomains.
func allowForOpenDomain(b *problem.Builder, r *solve.Rule, pods *problem.PodSet, t term, class int, counted bool) {
	switch {
	case b.Optimistic:
		r.MinDomains = 1
	case counted:
		pods.Uncertainty.DependsOnUnknown = openDomain(b, pods, t.Term, []int{class})
		r.MinDomains = saturating.Unbounded
	case r.MinDomains > 1:
		pods.Uncertainty.DependsOnUnknown = openDomain(b, pods, t.Term, []int{class})
	}
}

type spreadTerm struct {
	termDeclaration
	spreadSettings
}

// HonoursTaints reports whether a constraint is a spread with nodeTaintsPolicy: Honor.
func HonoursTaints(constraint proof.Constraint) bool {
	term, isSpread := constraint.(*spreadTerm)
	return isSpread && term.honoursTaints
}

func (t *spreadTerm) Name(*workload.Workload) string { return "its spread over " + t.noun() + "s" }

func (t *spreadTerm) Why(c proof.Case) string {
	noun, counted := t.noun(), countDomains(c)
	switch {
	case c.Keyless == c.Nodes || counted == 0:
		return "its spread needs the label " + t.TopologyKey + ", which no node that it fits has"
	case c.Workload.Controller == workload.DaemonSet && c.Keyless == 0:
		return ""
	case c.Workload.Controller == workload.DaemonSet:
		lack := proof.Agree(c.Keyless, "lacks", "lack")
		return fmt.Sprintf("its spread needs the label %s, which %d of its nodes %s", t.TopologyKey, c.Keyless, lack)
	case counted < t.minDomains:
		return fmt.Sprintf("minDomains is %d and its spread counts %s, so each may hold only maxSkew, %s",
			t.minDomains, words.Count(counted, noun), words.Count(t.maxSkew, "pod"))
	}
	smallest := slices.MinFunc(c.Domains, func(a, b proof.Domain) int { return cmp.Compare(a.Holds, b.Holds) })
	ceiling := saturating.Add(smallest.Holds, t.maxSkew)
	var allowed int64
	for _, domain := range c.Domains {
		allowed = saturating.AddMul(allowed, domain.Count, min(domain.Holds, ceiling))
	}
	if allowed >= c.Wanted {
		return ""
	}
	name := "the " + noun + " " + smallest.Name
	if noun == "node" && smallest.Node.Named == nil || smallest.Count > 1 {
		name = "each node of " + smallest.Name
	}
	holds := "has room for " + words.Count(smallest.Holds, "pod")
	if smallest.Holds == 0 {
		holds = "can take no pod"
		reasons := fit.New(c.Workload.Pod).Check(smallest.Node).Reasons()
		if at := slices.IndexFunc(reasons, func(reason fit.Check) bool { return reason.Holds == fit.No }); at >= 0 {
			holds += " (it " + reasons[at].String() + ")"
		}
	}
	return fmt.Sprintf("%s %s but counts for its spread, so with maxSkew %d no other %s may hold more than %d",
		name, holds, t.maxSkew, noun, ceiling)
}

func (t *spreadTerm) WhyContested(c proof.Case) string {
	if c.Contest.Demand == 0 {
		return ""
	}
	why := fmt.Sprintf("under their spread over %ss, at most %d of their %d pods fit", t.noun(), c.Contest.Supply, c.Contest.Demand)
	if counted := countDomains(c); counted < t.minDomains {
		return fmt.Sprintf("%s, since minDomains is %d and it counts %s", why, t.minDomains, words.Count(counted, t.noun()))
	}
	return why
}

func countDomains(c proof.Case) (count int64) {
	for _, domain := range c.Domains {
		count = saturating.Add(count, domain.Count)
	}
	return count
}

func (t *spreadTerm) Remedies(c proof.Case) []string {
	const soften = "set whenUnsatisfiable: ScheduleAnyway"
	pod := fit.WithoutRequests(&c.Workload.Pod.Spec)
	switch counted := countDomains(c); {
	case c.Keyless == c.Nodes:
		return []string{"label the nodes", soften}
	case counted < t.minDomains:
		return []string{fmt.Sprintf("lower minDomains to %d", counted), soften}
	case slices.ContainsFunc(c.Domains, func(d proof.Domain) bool { return d.Holds == 0 && !pod.Check(d.Node).Tolerates }):
		return []string{"set nodeTaintsPolicy: Honor", soften}
	}
	return []string{"raise maxSkew", soften}
}

func (t *spreadTerm) Site(c proof.Case) manifest.Site {
	switch counted := countDomains(c); {
	case c.Keyless >= c.Nodes || counted == 0:
		return t.At("topologyKey")
	case counted < t.minDomains:
		return t.At("minDomains")
	}
	return t.At("whenUnsatisfiable")
}
