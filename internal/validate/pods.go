package validate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/schedlint/schedlint/internal/source"
)

// PodSpec checks the scheduling and resource fields of a pod template. locate
// turns a path within the spec into one from the object's root.
func (r *Reading) PodSpec(spec *corev1.PodSpec, locate func(source.Path) source.Path) {
	c := checker{r, locate}
	c.labels(source.Keys("nodeSelector"), spec.NodeSelector)
	c.objectName(source.Keys("nodeName"), spec.NodeName)
	c.objectName(source.Keys("priorityClassName"), spec.PriorityClassName)
	if name := spec.RuntimeClassName; name != nil {
		if c.objectName(source.Keys("runtimeClassName"), *name); *name == "" && !r.Custom {
			c.invalid(source.Keys("runtimeClassName"), "is empty; name a class, or leave the field out")
		}
	}
	if spec.PreemptionPolicy != nil {
		oneOf(c, source.Keys("preemptionPolicy"), *spec.PreemptionPolicy, "PreemptLowerPriority", "Never")
	}
	if spec.OS != nil {
		oneOf(c, source.Keys("os", "name"), spec.OS.Name, "linux", "windows")
	}
	if spec.Affinity != nil {
		c.affinity(spec.Affinity)
	}
	for i, toleration := range spec.Tolerations {
		c.toleration(source.Keys("tolerations").Index(i), toleration)
	}
	for term := range PodTerms(spec) {
		c.podTerm(term)
	}
	c.spread(spec.TopologySpreadConstraints)
	c.gates(spec.SchedulingGates)
	c.containers(spec)
	c.podResources(spec)
}

func (c checker) affinity(affinity *corev1.Affinity) {
	if affinity.NodeAffinity != nil {
		c.nodeAffinity(affinity.NodeAffinity)
	}
	weights := func(kind TermKind, affinity *corev1.PodAffinity) {
		if affinity != nil {
			for i, preferred := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
				c.between(source.Keys("affinity", string(kind), Preferred).Index(i).Key("weight"), preferred.Weight, 1, 100)
			}
		}
	}
	weights(Affinity, affinity.PodAffinity)
	weights(AntiAffinity, (*corev1.PodAffinity)(affinity.PodAntiAffinity))
}

func (c checker) podTerm(term PodTerm) {
	at := term.Path
	c.labelSelector(at.Key("labelSelector"), term.Selector)
	if term.Kind != Spread || term.TopologyKey == "" { // a spread's key may be any text
		c.labelKey(at.Key("topologyKey"), source.Value, term.TopologyKey)
	}
	if term.Term != nil {
		c.labelSelector(at.Key("namespaceSelector"), term.Term.NamespaceSelector)
		for i, name := range term.Term.Namespaces {
			if len(validation.IsDNS1123Label(name)) > 0 {
				c.invalid(at.Key("namespaces").Index(i), "is %q, which is no namespace's name; namespaceSelector: {} selects them all", name)
			}
		}
	}
	c.labelKeys(term, "matchLabelKeys", term.MatchLabelKeys)
	c.labelKeys(term, "mismatchLabelKeys", term.MismatchLabelKeys)
	for i, key := range term.MatchLabelKeys {
		// Where the server merges the keys, one use is refused only in the Pod.
		allowedUses := 1
		if term.Kind == Spread && c.Version.Minor < 34 {
			allowedUses = 0
		}
		if slices.Contains(term.MismatchLabelKeys, key) {
			c.invalid(at.Key("matchLabelKeys").Index(i), "is %q, which is also in mismatchLabelKeys", key)
		} else if uses(term.Selector, key) > allowedUses {
			c.repeatedKey(term, i)
		}
	}
}

func (c checker) repeatedKey(term PodTerm, i int) {
	c.invalid(term.Path.Key("matchLabelKeys").Index(i), "is %q, which labelSelector also uses; keep it in one of them", term.MatchLabelKeys[i])
}

// uses counts a selector's requirements on a key.
func uses(selector *metav1.LabelSelector, key string) (count int) {
	if selector == nil {
		return 0
	}
	if _, ok := selector.MatchLabels[key]; ok {
		count++
	}
	for _, e := range selector.MatchExpressions {
		if e.Key == key {
			count++
		}
	}
	return count
}

func (c checker) labelKeys(term PodTerm, field string, keys []string) {
	if len(keys) > 0 && term.Selector == nil && !c.isUnread(term.Path.Key("labelSelector")) {
		c.invalid(term.Path.Key(field), "needs a labelSelector beside it, if only an empty one")
	}
	for i, key := range keys {
		c.labelKey(term.Path.Key(field).Index(i), source.Value, key)
	}
}

func (c checker) labelSelector(at source.Path, selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	c.labels(at.Key("matchLabels"), selector.MatchLabels)
	for i, e := range selector.MatchExpressions {
		at := at.Key("matchExpressions").Index(i)
		if e.Operator == "Gt" || e.Operator == "Lt" {
			c.invalid(at.Key("operator"), "is %s, which only node affinity has; a label selector takes In, NotIn, Exists or DoesNotExist", e.Operator)
			continue
		}
		c.expression(at, expression{e.Key, string(e.Operator), e.Values}, true, "In", "NotIn", "Exists", "DoesNotExist")
	}
}

func (c checker) spread(constraints []corev1.TopologySpreadConstraint) {
	first := map[[2]string]int{}
	for i, s := range constraints {
		at := source.Keys(string(Spread)).Index(i)
		if s.MaxSkew < 1 {
			c.invalid(at.Key("maxSkew"), "must be given, and be at least 1")
		}
		if s.NodeAffinityPolicy != nil {
			oneOf(c, at.Key("nodeAffinityPolicy"), *s.NodeAffinityPolicy, "Honor", "Ignore")
		}
		if s.NodeTaintsPolicy != nil {
			oneOf(c, at.Key("nodeTaintsPolicy"), *s.NodeTaintsPolicy, "Honor", "Ignore")
		}
		if s.MinDomains != nil && *s.MinDomains < 1 {
			c.invalid(at.Key("minDomains"), "is %d; it must be at least 1", *s.MinDomains)
		} else if s.MinDomains != nil && s.WhenUnsatisfiable == corev1.ScheduleAnyway {
			c.invalid(at.Key("minDomains"), "is allowed only with whenUnsatisfiable: DoNotSchedule")
		}
		if !oneOf(c, at.Key("whenUnsatisfiable"), s.WhenUnsatisfiable, "DoNotSchedule", "ScheduleAnyway") || s.TopologyKey == "" {
			continue
		}
		pair := [2]string{s.TopologyKey, string(s.WhenUnsatisfiable)}
		if earlier, repeated := first[pair]; repeated {
			c.invalid(at.Key("topologyKey"), "repeats %s with %s from constraint %d; each pair may be given once", pair[0], pair[1], earlier)
		} else {
			first[pair] = i
		}
	}
}

func (c checker) gates(gates []corev1.PodSchedulingGate) {
	seen := map[string]bool{}
	for i, gate := range gates {
		at := source.Keys("schedulingGates").Index(i).Key("name")
		if c.labelKey(at, source.Value, gate.Name); seen[gate.Name] {
			c.invalid(at, "repeats %q", gate.Name)
		}
		seen[gate.Name] = true
	}
}

// Pod checks what is refused only in a Pod made of a valid template: one with
// its defaults filled in and its label keys merged.
func (r *Reading) Pod(pod *corev1.Pod, locate func(source.Path) source.Path) {
	c, spec := checker{r, locate}, &pod.Spec
	if spec.NodeName != "" && len(spec.SchedulingGates) > 0 {
		c.fault(source.Keys("nodeName"), Fault{Message: fmt.Sprintf("a pod cannot have a nodeName while it has the scheduling gate %q", spec.SchedulingGates[0].Name)})
	}
	for term := range PodTerms(spec) {
		for i, key := range term.MatchLabelKeys {
			if (term.Kind != Spread || c.Version.Minor >= 34) && uses(term.Selector, key) > 1 {
				c.repeatedKey(term, i)
			}
		}
	}
	c.hostPorts(spec)
	c.podResources(spec)
}
