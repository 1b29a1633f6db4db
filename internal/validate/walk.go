package validate

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// The two halves of every affinity.
const (
	Required  = "requiredDuringSchedulingIgnoredDuringExecution"
	Preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

// Containers yields the init containers and then the others, each with its
// path in the pod spec.
func Containers(spec *corev1.PodSpec) iter.Seq2[source.Path, *corev1.Container] {
	return func(yield func(source.Path, *corev1.Container) bool) {
		each := func(field string, containers []corev1.Container) bool {
			for i := range containers {
				if !yield(source.Path{{Key: field}, {Index: i, IsIndex: true}}, &containers[i]) {
					return false
				}
			}
			return true
		}
		_ = each("initContainers", spec.InitContainers) && each("containers", spec.Containers)
	}
}

// TermKind is the field that holds a PodTerm.
type TermKind string

// The kinds of PodTerm.
const (
	Affinity     TermKind = "podAffinity"
	AntiAffinity TermKind = "podAntiAffinity"
	Spread       TermKind = "topologySpreadConstraints"
)

// PodTerm is a constraint that selects pods.
type PodTerm struct {
	Kind TermKind
	// Path leads from the pod spec to the map that holds labelSelector.
	Path source.Path
	// Hard is set when it filters nodes, and does not only score them.
	Hard                              bool
	Selector                          *metav1.LabelSelector
	TopologyKey                       string
	MatchLabelKeys, MismatchLabelKeys []string
	// Term is nil for a spread constraint.
	Term *corev1.PodAffinityTerm
}

// PodTerms yields a pod spec's affinity, anti-affinity and spread constraints.
func PodTerms(spec *corev1.PodSpec) iter.Seq[PodTerm] {
	var terms []PodTerm
	if affinity := spec.Affinity; affinity != nil {
		terms = appendTerms(terms, Affinity, affinity.PodAffinity)
		terms = appendTerms(terms, AntiAffinity, (*corev1.PodAffinity)(affinity.PodAntiAffinity))
	}
	for i, spread := range spec.TopologySpreadConstraints {
		terms = append(terms, PodTerm{
			Kind: Spread, Path: source.Keys(string(Spread)).Index(i), Hard: spread.WhenUnsatisfiable != corev1.ScheduleAnyway,
			Selector: spread.LabelSelector, TopologyKey: spread.TopologyKey, MatchLabelKeys: spread.MatchLabelKeys,
		})
	}
	return slices.Values(terms)
}

func appendTerms(terms []PodTerm, kind TermKind, affinity *corev1.PodAffinity) []PodTerm {
	if affinity == nil {
		return terms
	}
	add := func(term *corev1.PodAffinityTerm, at source.Path, hard bool) {
		terms = append(terms, PodTerm{
			Kind: kind, Path: at, Hard: hard, Selector: term.LabelSelector, TopologyKey: term.TopologyKey,
			MatchLabelKeys: term.MatchLabelKeys, MismatchLabelKeys: term.MismatchLabelKeys, Term: term,
		})
	}
	for i := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
		add(&affinity.RequiredDuringSchedulingIgnoredDuringExecution[i], source.Keys("affinity", string(kind), Required).Index(i), true)
	}
	for i := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		add(&affinity.PreferredDuringSchedulingIgnoredDuringExecution[i].PodAffinityTerm, source.Keys("affinity", string(kind), Preferred).Index(i).Key("podAffinityTerm"), false)
	}
	return terms
}
