// Package podspec walks the parts of a pod spec, and gives each with its path.
package podspec

import (
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// The two halves of every affinity.
const (
	Required  = "requiredDuringSchedulingIgnoredDuringExecution"
	Preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

// NodeAffinityPath leads from a pod spec to its node affinity.
var NodeAffinityPath = source.Keys("affinity", "nodeAffinity")

// Containers yields the init containers and then the others.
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
		if each("initContainers", spec.InitContainers) {
			each("containers", spec.Containers)
		}
	}
}

// TermKind is the field that holds a Term.
type TermKind string

// The kinds of Term.
const (
	Affinity     TermKind = "podAffinity"
	AntiAffinity TermKind = "podAntiAffinity"
	Spread       TermKind = "topologySpreadConstraints"
)

// Term is a constraint that selects pods. A spread constraint has the same fields, but for the namespaces.
type Term struct {
	corev1.PodAffinityTerm
	Kind TermKind
	// Path leads to the map that holds labelSelector.
	Path source.Path
	// Hard is set when it filters nodes, and does not only score them.
	Hard bool
}

// SelectorKeys returns the key of each requirement of the term's labelSelector.
func (t Term) SelectorKeys() []string {
	return lists.Map(Requirements(t.LabelSelector), func(r metav1.LabelSelectorRequirement) string { return r.Key })
}

// Terms returns the affinity, anti-affinity and spread constraints.
func Terms(spec *corev1.PodSpec) (terms []Term) {
	for kind, affinity := range Affinities(spec) {
		for i, term := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
			terms = append(terms, Term{term, kind, source.Keys("affinity", string(kind), Required).Index(i), true})
		}
		for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
			at := source.Keys("affinity", string(kind), Preferred).Index(i).Key("podAffinityTerm")
			terms = append(terms, Term{term.PodAffinityTerm, kind, at, false})
		}
	}
	for i, s := range spec.TopologySpreadConstraints {
		term := corev1.PodAffinityTerm{LabelSelector: s.LabelSelector, TopologyKey: s.TopologyKey, MatchLabelKeys: s.MatchLabelKeys}
		terms = append(terms, Term{term, Spread, source.Keys(string(Spread)).Index(i), s.WhenUnsatisfiable != corev1.ScheduleAnyway})
	}
	return terms
}

// Affinities yields the pod affinity and the anti-affinity, if they are set.
func Affinities(spec *corev1.PodSpec) iter.Seq2[TermKind, *corev1.PodAffinity] {
	return func(yield func(TermKind, *corev1.PodAffinity) bool) {
		both := ptr.Deref(spec.Affinity, corev1.Affinity{})
		if both.PodAffinity != nil && !yield(Affinity, both.PodAffinity) {
			return
		}
		if both.PodAntiAffinity != nil {
			yield(AntiAffinity, (*corev1.PodAffinity)(both.PodAntiAffinity))
		}
	}
}

// Requirements returns a selector's labels, by key, and then its expressions.
func Requirements(selector *metav1.LabelSelector) (requirements []metav1.LabelSelectorRequirement) {
	if selector == nil {
		return nil
	}
	for _, key := range sortedKeys(selector.MatchLabels) {
		values := []string{selector.MatchLabels[key]}
		requirements = append(requirements, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: values})
	}
	return append(requirements, selector.MatchExpressions...)
}

// ValuePath returns where one value of a requirement is written. The requirement is given by its position among the
// Requirements of the term's selector.
func (t Term) ValuePath(requirement, value int) source.Path {
	at, labels := t.Path.Key("labelSelector"), sortedKeys(t.LabelSelector.MatchLabels)
	if requirement < len(labels) {
		return at.Key("matchLabels", labels[requirement])
	}
	return at.Key("matchExpressions").Index(requirement - len(labels)).Key("values").Index(value)
}

// ResourceNames returns the names in a list of resources, in order.
func ResourceNames(list corev1.ResourceList) []corev1.ResourceName {
	return sortedKeys(list)
}

// sortedKeys allocates once, since it runs several times for every pod.
func sortedKeys[K ~string, V any](m map[K]V) []K {
	keys := slices.AppendSeq(make([]K, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	return keys
}

// IsExtended reports whether a resource is one that a device plugin supplies.
func IsExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// Amounts is one of the two lists of a container's resources.
type Amounts string

// The two lists, as a manifest spells them.
const (
	Requests Amounts = "requests"
	Limits   Amounts = "limits"
)

// Of returns this list.
func (a Amounts) Of(resources corev1.ResourceRequirements) corev1.ResourceList {
	if a == Limits {
		return resources.Limits
	}
	return resources.Requests
}

// Path leads to one amount of a container, or of the whole pod if container is nil.
func (a Amounts) Path(container source.Path, name corev1.ResourceName) source.Path {
	return container.Key("resources", string(a), string(name))
}

// Largest returns the path of the amount that weighs most in the pod's total. It is nil if none is above zero.
func (a Amounts) Largest(spec *corev1.PodSpec, name corev1.ResourceName) (path source.Path) {
	if _, set := a.Of(ptr.Deref(spec.Resources, corev1.ResourceRequirements{}))[name]; set {
		return a.Path(nil, name)
	}
	var largest resource.Quantity
	weigh := func(field string, containers []corev1.Container) {
		for i := range containers {
			if amount := a.Of(containers[i].Resources)[name]; amount.Cmp(largest) > 0 {
				largest, path = amount, a.Path(source.Keys(field).Index(i), name)
			}
		}
	}
	weigh("containers", spec.Containers)
	weigh("initContainers", spec.InitContainers)
	if overhead := spec.Overhead[name]; a == Requests && overhead.Cmp(largest) > 0 {
		return source.Keys("overhead", string(name))
	}
	return path
}

// IsBestEffort reports whether a pod has no cpu or memory request or limit.
func IsBestEffort(spec *corev1.PodSpec) bool {
	for _, container := range Containers(spec) {
		for _, list := range []corev1.ResourceList{container.Resources.Requests, container.Resources.Limits} {
			if !list.Cpu().IsZero() || !list.Memory().IsZero() {
				return false
			}
		}
	}
	return spec.Resources == nil || len(spec.Resources.Requests)+len(spec.Resources.Limits) == 0
}
