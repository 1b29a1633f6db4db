package plugins

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/peers"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// PodAffinity means that a required pod affinity term leaves pods out.
const PodAffinity proof.Kind = "pod affinity"

// podAffinity puts a pod in the domain of a partner: a pod that matches all its terms at once.
type podAffinity struct {
	termReader
	partners map[*problem.PodSet][]int
}

func newPodAffinity() podAffinity {
	return podAffinity{newTermReader(podspec.Affinity, "podAffinity"), make(map[*problem.PodSet][]int)}
}

// Limit settles whom each workload can count on. One that turns unknown is no partner to count on, so that may take several turns.
func (a podAffinity) Limit(b *problem.Builder) {
	for again := true; again; {
		again = false
		for pods := range b.Active() {
			if len(a.terms[pods]) > 0 {
				before := pods.ConsumesNoCapacity
				a.findPartners(b, pods)
				again = again || pods.ConsumesNoCapacity != before
			}
		}
	}
}

func (a podAffinity) findPartners(b *problem.Builder, pods *problem.PodSet) {
	terms := a.terms[pods]
	var written []corev1.PodAffinityTerm
	certain, possible := terms[0].match.Sure, slices.Concat(terms[0].match.Sure, terms[0].match.MayMatch)
	for _, t := range terms {
		written = append(written, t.PodAffinityTerm)
		certain = lists.Where(certain, func(peer int) bool { return t.match.Selects(peer) == fit.Yes })
		possible = lists.Where(possible, func(peer int) bool { return t.match.Selects(peer) != fit.No })
	}
	partners := lists.Where(certain, func(peer int) bool { return peer == pods.Tag || a.dependable(b, b.PodSets[peer], pods) })
	if len(partners) == len(terms[0].match.Sure) {
		partners = terms[0].match.Sure // one list serves all the workloads that have this term
	}
	a.partners[pods] = partners
	hasKnownNodes := func(tag int) bool {
		peer := b.PodSets[tag]
		hasPod := func(class int) bool { return b.SurelyMatches(peer, class) }
		return !peer.IsDaemonSet() || peer.Reach == nil || lists.All(peer.Reach.Feasible, hasPod)
	}
	allKnown := len(possible) == len(partners) && lists.All(partners, hasKnownNodes)
	if allKnown && (len(possible) > 0 || b.Set.ClosedWorld || peers.Exclusive(written)) {
		return
	}

	at := terms[0].Path.Key("labelSelector")
	fact := pods.UnknownAt(at, unknown.NotModelled, "its affinity may be met by pods whose labels, nodes or lifetime are not known", "")
	if len(possible) == 0 {
		remedy := "check the selector " + metav1.FormatLabelSelector(terms[0].LabelSelector) +
			", or add the workload that it means to the inventory or to the targets of this cluster"
		fact = pods.UnknownAt(at, unknown.Undeclared, "no declared workload has the pods that its pod affinity selects", remedy)
		fact = withNearestLabel(b, pods, terms[0], fact)
	}
	if len(partners) == 0 || b.Optimistic {
		delete(a.terms, pods)
	}
	if len(partners) == 0 {
		b.DependOn(pods, fact)
	} else {
		pods.Uncertainty.DependsOnUnknown = fact
	}
}

// withNearestLabel moves a fact to a value of the term's selector that no pod in its namespaces has, if one of them has a
// value that is close to it.
func withNearestLabel(b *problem.Builder, pods *problem.PodSet, t term, fact *unknown.Fact) *unknown.Fact {
	anyPod := t.PodAffinityTerm
	anyPod.LabelSelector = &metav1.LabelSelector{}
	searched := b.Peers().Select(anyPod, pods.Workload.Object.Namespace)
	for _, wanted := range wantedLabels(t) {
		var values []string
		for _, tag := range slices.Concat(searched.Sure, searched.MayMatch) {
			if tag != pods.Tag {
				values = append(values, b.Set.Workloads[tag].Pod.Labels.Get(wanted.Key))
			}
		}
		if meant, near := suggest.Nearest(wanted.Value, values); near && !slices.Contains(values, wanted.Value) {
			fact = pods.UnknownAt(wanted.path, fact.Kind, fact.Reason, fact.Remedy)
			fact.Written, fact.Meant = wanted.Value, meant
			break
		}
	}
	return fact
}

// wantedLabel is a label that a selector asks for, and where its value is written.
type wantedLabel struct {
	podspec.Label
	path source.Path
}

func wantedLabels(t term) (wanted []wantedLabel) {
	for i, r := range podspec.Requirements(t.LabelSelector) {
		isFromLabelKeys := i >= len(t.LabelSelector.MatchLabels) && slices.Contains(t.MatchLabelKeys, r.Key)
		if r.Operator != metav1.LabelSelectorOpIn || isFromLabelKeys {
			continue
		}
		for j, value := range r.Values {
			wanted = append(wanted, wantedLabel{podspec.Label{Key: r.Key, Value: value}, t.ValuePath(i, j)})
		}
	}
	return wanted
}

// dependable reports whether it is known if and where a partner's pods run when the workload's start.
func (a podAffinity) dependable(b *problem.Builder, partner, pods *problem.PodSet) bool {
	w := partner.Workload
	if pods.Workload.Phase == workload.BeforeInstall && !w.Existing && !workload.SameRelease(w.Object, pods.Workload.Object) {
		return false
	}
	if !partner.Active() && partner.Failure != nil {
		// One that competes for a volume is left out of the search, but may win.
		if crowding, ok := partner.Failure.Cause.(*proof.Crowding); ok && crowding.Contest != nil {
			return false
		}
	}
	if partner.ConsumesNoCapacity {
		// Only of a workload that is scaled to zero is it known that it has no pod.
		hasNoReplicas := w.Replicas == 0 && w.Autoscaler == nil
		return hasNoReplicas && !partner.IsDaemonSet() && len(partner.Unknowns) == 0 && w.Controller != workload.Job
	}
	return lists.All(a.terms[pods], func(t term) bool { return openDomain(b, pods, t.Term, partner.Classes) == nil })
}

func (a podAffinity) Relate(b *problem.Builder, pods *problem.PodSet) {
	for _, tag := range a.partners[pods] {
		// Such a DaemonSet may have pods on nodes that the solver is not told of.
		if partner := b.PodSets[tag]; partner.IsDaemonSet() && partner.UnknownIfPlaced != nil {
			pods.Uncertainty.DependsOnUnknown = partner.UnknownIfPlaced
			if b.Optimistic {
				return
			}
		}
	}
	partners := b.Present(pods, a.partners[pods])
	revisions := revisionsOf(pods, a.terms[pods]...)
	for _, t := range a.terms[pods] {
		rule := &solve.Rule{Kind: solve.Affinity, Topology: t.topology.Topology, Peers: partners, Revisions: revisions}
		b.AddRule(pods, rule, &affinityTerm{declareTerm(PodAffinity, pods, t.Term)})
	}
}

type affinityTerm struct{ termDeclaration }

func (t *affinityTerm) Name(*workload.Workload) string { return "its pod affinity" + t.byDomain() }

func (t *affinityTerm) Why(c proof.Case) string {
	var largest int64
	for _, domain := range c.Domains {
		largest = max(largest, domain.Holds)
	}
	switch {
	case c.Keyless == c.Nodes:
		return "its pod affinity needs the label " + t.TopologyKey + ", which no node that it fits has"
	case len(c.Partners) > 0 && c.Placed == 0 && (c.Order == nil || len(c.Order.Obstacles) == 1):
		return fmt.Sprintf("it must share a %s with %s, whose pods are in no %[1]s that it fits", t.noun(), proof.Names(c.Partners))
	case len(c.Partners) > 0:
		return fmt.Sprintf("it must share a %s with %s, and at best %s", t.noun(), proof.Names(c.Partners), c.Obstacles())
	case c.CountsItself && largest < c.Wanted:
		return fmt.Sprintf("%s must share one %s, and the largest has room for %d", words.Count(c.Wanted, "pod"), t.noun(), largest)
	case c.CountsItself:
		return ""
	case c.Workload.Phase == workload.BeforeInstall:
		return "it runs before its chart is installed, when no pod matches its pod affinity"
	case len(t.Owner.Pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 1:
		return "one pod must match all its pod affinity terms at once, and none does"
	}
	return "no pod in the namespaces that its pod affinity searches matches its selector"
}

func (t *affinityTerm) WhyContested(c proof.Case) string {
	switch {
	case c.Contest.Circular:
		return "each waits for a pod of the other, as its pod affinity demands, so none can be first"
	case c.Order == nil && c.CountsItself:
		return fmt.Sprintf("their pod affinity keeps all their pods in one %s, and no %[1]s has room for them", t.noun())
	}
	return ""
}

func (t *affinityTerm) Remedies(proof.Case) []string {
	return []string{"make the pod affinity preferred", "check its selector, namespaces and topologyKey"}
}

func (t *affinityTerm) Site(c proof.Case) manifest.Site {
	if c.Keyless >= c.Nodes || c.CountsItself {
		return t.At("topologyKey")
	}
	return t.At("labelSelector").OnKey()
}
