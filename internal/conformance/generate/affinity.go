package generate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	groupKey       = "group"
	tenantKey      = "tenant"
	otherNamespace = "other"
)

// termFor returns a term of a's that aims at target's pods. Across namespaces
// it may aim well or not.
func (b *builder) termFor(a, target *app, topologyKey string) corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{TopologyKey: topologyKey, LabelSelector: b.selectorFor(target)}
	if a.namespace == target.namespace && b.chance(90) {
		return term
	}
	switch b.IntN(7) {
	case 0, 1:
		term.Namespaces = []string{target.namespace}
	case 2:
		term.NamespaceSelector = &metav1.LabelSelector{}
	case 3:
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: target.namespace}}
	case 4:
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"team": pick(b, "blue", "blue", "red")}}
	case 5:
		term.Namespaces = []string{a.namespace}
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"team": "blue"}}
	}
	return term
}

// selectorFor mostly selects just the target's pods; else more, or none.
func (b *builder) selectorFor(target *app) *metav1.LabelSelector {
	expression := func(operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: appKey, Operator: operator, Values: values}}}
	}
	switch b.IntN(20) {
	case 0, 1, 2:
		return expression(metav1.LabelSelectorOpIn, target.name, "absent")
	case 3:
		return expression(metav1.LabelSelectorOpExists)
	case 4:
		return expression(metav1.LabelSelectorOpNotIn, pick(b, b.apps...).name)
	case 5:
		return pick(b, &metav1.LabelSelector{}, expression(metav1.LabelSelectorOpDoesNotExist))
	}
	return target.selector()
}

// partner returns a neighbour, which if new may be in another namespace or held to some nodes.
func (b *builder) partner(a *app) *app {
	known := len(b.apps)
	other := b.neighbour(a)
	if len(b.apps) == known {
		return other
	}
	if b.chance(35) {
		other.namespace = otherNamespace
		b.declareOnce(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: otherNamespace, Labels: map[string]string{"team": "blue"}}})
	}
	if key := pick(b, zoneKey, hostKey, diskKey); b.chance(50) && len(b.values(key)) > 0 {
		other.selectNodes(key, pick(b, b.values(key)...))
	}
	return other
}

// room is how many replicas to try for when each needs a domain of a key.
func (b *builder) room(key string) int32 {
	if b.disruption != "" {
		return b.between(1, max(1, len(b.values(key))))
	}
	return b.near(len(b.values(key)))
}

func selfAntiAffinity(b *builder, a *app) {
	for _, key := range slices.Compact([]string{b.topologyKey(), b.topologyKey()}[:pick(b, 1, 1, 1, 2)]) {
		term := b.termFor(a, a, key)
		if b.chance(20) {
			term.MatchLabelKeys = []string{a.revisionKey()}
		} else if b.chance(5) {
			term.LabelSelector = nil
		}
		a.avoid(term)
		a.replicas = b.room(key)
	}
}

func antiAffinity(b *builder, a *app) {
	other, key := b.partner(a), b.topologyKey()
	a.avoid(b.termFor(a, other, key))
	other.replicas = b.between(1, 2)
	switch b.IntN(5) {
	case 0:
		other.avoid(b.termFor(other, other, key))
	case 1:
		a.avoid(b.termFor(a, a, key))
	case 2:
		a.selectNodes(key, b.value(key))
	}
}

// selfAffinity leans on the first-pod exception, with a limit on each domain or not.
func selfAffinity(b *builder, a *app) {
	a.join(b.termFor(a, a, pick(b, b.topologyKey(), zoneKey, zoneKey, zoneKey, "rack")))
	if b.chance(50) {
		a.avoid(b.termFor(a, a, hostKey))
	}
}

func affinity(b *builder, a *app) {
	other, key := b.partner(a), b.topologyKey()
	a.join(b.termFor(a, other, key))
	switch b.IntN(9) {
	case 0:
		// The partner's own partner must last, or the order of the two would be unknown.
		if a.kind < job {
			other.join(b.termFor(other, a, key))
		}
	case 1:
		a.avoid(b.termFor(a, a, hostKey))
	case 2:
		a.selectNodes(zoneKey, b.value(zoneKey))
	case 3:
		// One pod must match both terms at once.
		a.join(b.termFor(a, pick(b, a, other, b.partner(a)), b.topologyKey()))
	case 4:
		a.labels[groupKey], other.labels[groupKey] = "shop", "shop"
		other.join(corev1.PodAffinityTerm{TopologyKey: key, LabelSelector: groupSelector()})
	}
}

func groupSelector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{groupKey: "shop"}}
}

// labelKeys keeps tenants together or apart through matchLabelKeys and mismatchLabelKeys.
func labelKeys(b *builder, a *app) {
	other := b.neighbour(a)
	a.labels[groupKey], other.labels[groupKey] = "shop", "shop"
	for _, member := range []*app{a, other} {
		if b.chance(85) {
			member.labels[tenantKey] = pick(b, "x", "y")
		}
		member.replicas = b.between(1, 2)
	}
	term := corev1.PodAffinityTerm{TopologyKey: b.topologyKey(), LabelSelector: groupSelector()}
	if b.chance(50) {
		term.MatchLabelKeys = []string{tenantKey}
	} else {
		term.MismatchLabelKeys = []string{tenantKey}
	}
	if b.chance(35) {
		a.join(term)
		return
	}
	a.avoid(term)
	if b.chance(40) {
		other.avoid(term)
	}
}
