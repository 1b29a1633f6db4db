package plugins

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/peers"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// AntiAffinity means that a required anti-affinity term leaves pods out.
const AntiAffinity proof.Kind = "anti-affinity"

// antiAffinity keeps a term's owners and the pods that it selects in different domains.
type antiAffinity struct{ termReader }

func newAntiAffinity() antiAffinity {
	return antiAffinity{newTermReader(podspec.AntiAffinity, "podAntiAffinity")}
}

// Limit adds each term twice: its owners avoid the pods that it selects, and those pods avoid its owners.
func (a antiAffinity) Limit(b *problem.Builder) {
	type identity struct {
		match     *peers.Match
		key       string
		revisions solve.Revisions
	}
	// sharedTerm is one term, and all the workloads that have it, each with its constraint.
	type sharedTerm struct {
		rule        *solve.Rule
		owners      []int
		constraints []proof.Constraint
	}
	var all []*sharedTerm
	known := make(map[identity]*sharedTerm)
	for pods := range b.Active() {
		for _, t := range a.terms[pods] {
			constraint := &antiAffinityTerm{declareTerm(AntiAffinity, pods, t.Term), t.LabelSelector, t.Namespaces, t.NamespaceSelector}
			id := identity{t.match, t.TopologyKey, revisionsOf(pods, t)}
			if known[id] == nil {
				rule := &solve.Rule{Topology: t.topology.Topology, Peers: t.match.Sure, Cap: 1, Revisions: id.revisions}
				known[id] = &sharedTerm{rule: rule}
				all = append(all, known[id])
			}
			known[id].owners = append(known[id].owners, pods.Tag)
			known[id].constraints = append(known[id].constraints, constraint)
			avoid(b, pods, known[id].rule, constraint)
		}
	}
	for _, shared := range all {
		reverse := &solve.Rule{Topology: shared.rule.Topology, Peers: slices.Compact(shared.owners), Cap: 1}
		mutual := lists.All(reverse.Peers, shared.rule.Counts)
		for _, target := range shared.rule.Peers {
			pods := b.PodSets[target]
			if !pods.Active() || mutual && reverse.Counts(target) {
				continue
			}
			// An owner's own term is already among its rules. This rule is about the others.
			isOfAnother := func(constraint proof.Constraint) bool { return constraint.Declared().Owner != pods.Workload }
			avoid(b, pods, reverse, shared.constraints[slices.IndexFunc(shared.constraints, isOfAnother)])
		}
	}
}

// avoid puts a workload under a rule, less the peers that it does not meet.
func avoid(b *problem.Builder, pods *problem.PodSet, rule *solve.Rule, constraint proof.Constraint) {
	if pods.Pinned() || len(rule.Peers) == 0 && rule.Revisions == solve.AnyRevision {
		return
	}
	met := b.Present(pods, rule.Peers)
	// Two DaemonSets race for a domain, so neither may keep a rule that the other drops.
	isCertain := func(tag int) bool {
		peer := b.PodSets[tag]
		mayBeUnopposed := peer.IsDaemonSet() && mayLeaveDomain(b, pods, peer, rule.Topology)
		return !mayLeaveDomain(b, peer, pods, rule.Topology) && !mayBeUnopposed
	}
	if rule.Topology.Domains > 0 && !lists.All(met, isCertain) {
		pods.Uncertainty.DependsOnPoolSize = true
		if b.Optimistic {
			met = lists.Where(met, isCertain)
		}
	}
	if len(met) < len(rule.Peers) {
		rule = &solve.Rule{Topology: rule.Topology, Peers: met, Cap: rule.Cap, Revisions: rule.Revisions}
	}
	b.AddRule(pods, rule, constraint)
}

// mayLeaveDomain reports a DaemonSet whose only pods in some domain are on nodes that need not exist. That is no help to a
// workload that would find one of its pods on any node of its own.
func mayLeaveDomain(b *problem.Builder, peer, pods *problem.PodSet, topology *solve.Topology) bool {
	hasPod := func(class int) bool { return slices.Contains(peer.Classes, class) && b.SurelyMatches(peer, class) }
	if !peer.IsDaemonSet() || lists.All(pods.Classes, hasPod) {
		return false
	}
	isCertain := make(map[int32]bool)
	for _, class := range peer.Classes {
		domain := topology.Domain[class]
		isCertain[domain] = isCertain[domain] || b.Layout.Classes[class].Certain() && hasPod(class)
	}
	return slices.ContainsFunc(peer.Classes, func(class int) bool { return !isCertain[topology.Domain[class]] })
}

type antiAffinityTerm struct {
	termDeclaration
	selector          *metav1.LabelSelector
	namespaces        []string
	namespaceSelector *metav1.LabelSelector
}

// AntiAffinityName names an anti-affinity term in the same words for each workload that has it. It is "" for another constraint.
func AntiAffinityName(constraint proof.Constraint) string {
	t, isAntiAffinity := constraint.(*antiAffinityTerm)
	if !isAntiAffinity {
		return ""
	}
	selector := metav1.FormatLabelSelector(t.selector)
	return fmt.Sprintf("the anti-affinity%s to %s in %s", t.byDomain(), selector, t.searchedNamespaces())
}

func (t *antiAffinityTerm) searchedNamespaces() string {
	if t.namespaceSelector != nil && len(podspec.Requirements(t.namespaceSelector)) == 0 {
		return "every namespace"
	}
	var parts []string
	if names := sets.List(sets.New(t.namespaces...)); len(names) > 0 {
		parts = append(parts, proof.Agree(int64(len(names)), "the namespace ", "the namespaces ")+words.List(names, len(names)))
	}
	if t.namespaceSelector != nil {
		parts = append(parts, "the namespaces with "+metav1.FormatLabelSelector(t.namespaceSelector))
	}
	return cmp.Or(strings.Join(parts, " and "), "the namespace "+t.Owner.Object.Namespace)
}

// holders returns the other workloads whose pods make this term close nodes. A pod's other terms count other pods.
func (t *antiAffinityTerm) holders(c proof.Case) []*workload.Workload {
	counted := sets.New(c.Partners...)
	return lists.Where(c.Holders(), counted.Has)
}

func (t *antiAffinityTerm) Name(subject *workload.Workload) string {
	if subject != t.Owner {
		return fmt.Sprintf("the anti-affinity%s of %s", t.byDomain(), t.Owner)
	}
	return "its anti-affinity" + t.byDomain()
}

func (t *antiAffinityTerm) Why(c proof.Case) string {
	var domains int64
	for _, domain := range c.Domains {
		if domain.Holds > 0 {
			domains = saturating.Add(domains, domain.Count)
		}
	}
	noun, pods, holders := t.noun(), words.Count(c.Wanted, "pod"), t.holders(c)
	rest := "every " + noun + " that it fits"
	if c.Placed > 0 {
		rest = "every " + noun + " that is left"
	}
	switch {
	case t.Owner != c.Workload:
		return fmt.Sprintf("the anti-affinity of %s keeps it out of %s", t.Owner, rest)
	case len(holders) > 0 && c.CountsItself && c.Placed > 0:
		const why = "its pods may not share a %s with each other or with those of %s, and no %[1]s is left"
		return fmt.Sprintf(why, noun, proof.Names(holders))
	case len(holders) > 0:
		return fmt.Sprintf("it may not share a %s with %s, whose pods are in %s", noun, proof.Names(holders), rest)
	case !c.CountsItself || c.Keyless > 0 || c.Wanted <= domains:
		return ""
	case noun == "node":
		return fmt.Sprintf("%s must be on different nodes, and %s them", pods, nodesFit(domains))
	}
	return fmt.Sprintf("%s must be in different %ss, and the nodes that they fit span %s", pods, noun, words.Count(domains, noun))
}

func (t *antiAffinityTerm) WhyContested(c proof.Case) string {
	if c.Contest.Demand == 0 {
		return ""
	}
	pods, domains := words.Count(c.Contest.Demand, "pod"), words.Count(c.Contest.Supply, t.noun())
	return fmt.Sprintf("%s may not share a %s, and they can use %s", pods, t.noun(), domains)
}

func (t *antiAffinityTerm) Remedies(proof.Case) []string {
	return []string{"make the anti-affinity preferred", "replace it with a topology spread constraint", "add " + t.noun() + "s"}
}

func (t *antiAffinityTerm) Site(proof.Case) manifest.Site { return t.At("topologyKey") }
