package plugins

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/kubeversion"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/placement/peers"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/words"
)

// termReader is the first two phases of the plugins whose terms count pods by topology domain.
type termReader struct {
	problem.NoPhases
	kind podspec.TermKind
	// field is what schedlint explain calls such a term.
	field string
	// terms holds those that can be judged.
	terms map[*problem.PodSet][]term
}

// term is one term, with the workloads that it selects and the domains of its key.
type term struct {
	podspec.Term
	match    *peers.Match
	topology *layout.Topology
}

func newTermReader(kind podspec.TermKind, field string) termReader {
	return termReader{kind: kind, field: field, terms: make(map[*problem.PodSet][]term)}
}

func (r termReader) isOwn(t podspec.Term) bool { return t.Kind == r.kind }

// written returns the terms that count. A pinned pod never meets the scheduler, but its anti-affinity repels others.
func (r termReader) written(pods *problem.PodSet) []podspec.Term {
	if pods.Pinned() && r.kind != podspec.AntiAffinity {
		return nil
	}
	return lists.Where(pods.Terms, r.isOwn)
}

func (r termReader) Read(_ *problem.Builder, pods *problem.PodSet, interest *layout.Interest) {
	for _, t := range r.written(pods) {
		interest.AddTopology(t.TopologyKey)
	}
}

// Filter finds what each term selects, and drops those that depend on something that is not known.
func (r termReader) Filter(b *problem.Builder) {
	for pods := range b.Active() {
		written := r.written(pods)
		for _, t := range written {
			keepToKnownDomains(b, pods, t)
		}
		var kept []term
		for _, t := range written {
			match := selectPeers(b, pods, t)
			if fact := openDomain(b, pods, t, pods.Classes); fact != nil && !pods.Pinned() {
				b.DependOn(pods, fact)
			} else if pods.Workload.HiddenLabels && match.Selects(pods.Tag) == fit.Maybe {
				reason := "its " + string(t.Kind) + " selects by labels that an operator may add to its pods"
				b.DependOn(pods, pods.UnknownAt(t.Path.Key("labelSelector"), unknown.NotModelled, reason, ""))
			} else {
				kept = append(kept, term{t, match, b.Layout.Topology(t.TopologyKey)})
			}
		}
		// Affinity terms go together, as do spreads: each changes what the others count.
		if len(kept) > 0 && (len(kept) == len(written) || r.kind == podspec.AntiAffinity) {
			r.terms[pods] = kept
		}
	}
}

func selectPeers(b *problem.Builder, pods *problem.PodSet, t podspec.Term) *peers.Match {
	isEmpty := len(podspec.Requirements(t.LabelSelector)) == 0
	if t.Kind == podspec.Spread && isEmpty && b.Set.Version.Has(kubeversion.EmptySpreadSelectsNone) {
		t.LabelSelector = nil
	}
	return b.Peers().Select(t.PodAffinityTerm, pods.Workload.Object.Namespace)
}

// keepToKnownDomains first tries a workload without the nodes that are yet to be made, if only their domains are open.
func keepToKnownDomains(b *problem.Builder, pods *problem.PodSet, t podspec.Term) {
	fact := openDomain(b, pods, t, pods.Classes)
	if fact == nil || b.Optimistic || pods.IsDaemonSet() || pods.Pinned() {
		return
	}
	open := b.Layout.Topology(t.TopologyKey).Open
	kept := lists.Where(pods.Classes, func(class int) bool { return !open[class] || !b.Layout.Classes[class].Elastic })
	if len(kept) > 0 && openDomain(b, pods, t, kept) == nil {
		pods.Classes, pods.Uncertainty.DependsOnUnknown = kept, fact
	}
}

// openDomain describes the first of the classes on which a term's topology key is open. It is nil if there is none.
func openDomain(b *problem.Builder, pods *problem.PodSet, t podspec.Term, classes []int) *unknown.Fact {
	open := b.Layout.Topology(t.TopologyKey).Open
	for _, class := range classes {
		if open[class] {
			advice := b.Layout.Cluster.AdviseOn(b.Node(class).Pool, t.TopologyKey, nil)
			return openLabel(pods, t.Path.Key("topologyKey"), t.TopologyKey, advice)
		}
	}
	return nil
}

// revisionsOf says which of a workload's own pods match all the terms at once during a rollout.
func revisionsOf(pods *problem.PodSet, terms ...term) solve.Revisions {
	same, other := true, true
	for _, t := range terms {
		selectsSame, selectsOther := peers.AcrossRevisions(t.LabelSelector, pods.Workload.Pod)
		counted := t.match.Selects(pods.Tag) == fit.Yes
		same = same && counted
		other = other && selectsOther && (counted || !selectsSame)
	}
	switch {
	case same == other:
		return solve.AnyRevision
	case same:
		return solve.SameRevision
	}
	return solve.OtherRevision
}

// Checks shows the domains that each pool has. Affinity and spread refuse a node that lacks their key.
func (r termReader) Checks(pods *problem.PodSet) (checks []problem.Check) {
	for _, t := range lists.Where(pods.Terms, r.isOwn) {
		holds := func(node fit.Node) fit.Truth {
			switch state := node.Label(t.TopologyKey).State; {
			case t.Kind == podspec.AntiAffinity || pods.Pinned():
				return fit.Yes
			case state == fit.Open:
				return fit.Maybe
			default:
				return fit.TruthOf(state != fit.Absent)
			}
		}
		checks = append(checks, problem.Check{
			Field: r.field, Text: "by " + t.TopologyKey, Site: pods.Workload.Field(t.Path.Key("topologyKey")), Failure: "labels",
			Holds: holds, Describe: func(node fit.Node) string { return describeDomains(t.TopologyKey, node) },
		})
	}
	return checks
}

func describeDomains(key string, node fit.Node) string {
	const maxDomains = 4
	offered, _ := node.Pool.Offers(key)
	switch has := node.Label(key); {
	case has.State == fit.Absent:
		return "has no label " + key
	case key == corev1.LabelHostname:
		return "each node is a domain"
	case has.State >= fit.OpenValue || len(offered.Values) == 0:
		return "its " + key + " is not known"
	}
	return "spans " + words.List(offered.Values, maxDomains)
}

// termDeclaration is where a term is written.
type termDeclaration struct{ proof.Declaration }

func declareTerm(kind proof.Kind, pods *problem.PodSet, t podspec.Term) termDeclaration {
	return termDeclaration{proof.Declaration{Kind: kind, Owner: pods.Workload, Path: t.Path, TopologyKey: t.TopologyKey}}
}

// noun is what one domain of the key is called.
func (d termDeclaration) noun() string {
	switch d.TopologyKey {
	case corev1.LabelHostname:
		return "node"
	case corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone:
		return "zone"
	case corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion:
		return "region"
	}
	return d.TopologyKey + " domain"
}

func (d termDeclaration) byDomain() string {
	if d.TopologyKey == corev1.LabelHostname {
		return ""
	}
	return " by " + d.noun()
}
