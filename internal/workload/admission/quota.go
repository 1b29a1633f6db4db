package admission

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload/quota"
	"github.com/schedlint/schedlint/internal/workload/tracked"
)

// resourceQuotas is the part of the plugin ResourceQuota that looks at one pod. The totals are for placement to judge.
type resourceQuotas map[string][]decode.Object[corev1.ResourceQuota]

// demandAmounts refuses a container that leaves out a cpu or memory amount which a quota counts.
func (q resourceQuotas) demandAmounts(r *Request) {
	mayHaveMore := r.Operated || r.hiddenResources || r.IsUnknown(source.Keys("resources"))
	if r.Existing || mayHaveMore || resourcehelper.IsPodLevelResourcesSet(podspec.AsPod(&r.Spec)) {
		return
	}
	for _, each := range q[r.Namespace] {
		if each.Refused() || !quota.Covers(each, r.Pod.Pod) {
			continue
		}
		for at, container := range podspec.Containers(&r.Spec) {
			missing := quota.Missing(each.Value, container)
			if len(missing) == 0 || r.IsUnknown(at.Key("resources")) {
				continue
			}
			const format = "container %s sets no %s, which %s demands of each container; set that, or add a LimitRange with defaults"
			amounts := lists.Distinct(lists.Map(missing, quota.Field))
			by := fieldOf(each, "spec", "hard", string(missing[0]))
			r.refuse(at.Key("resources"), by, format, container.Name, words.List(amounts, len(amounts)), each.Object)
		}
	}
}

// limitSystemPriorities is how GKE sets up the plugin: a pod may have a system priority only where a quota covers that.
func (q resourceQuotas) limitSystemPriorities(r *Request) {
	class, at := r.Spec.PriorityClassName, source.Keys("priorityClassName")
	_, isSystem := systemPriorities[class]
	if !isSystem || r.Existing || r.cluster.Provider != inventory.GKE || hasGKEQuota(r.Namespace) {
		return
	}
	covers := func(each decode.Object[corev1.ResourceQuota]) bool { return quota.CoversPriority(each, r.Pod.Pod) }
	if slices.ContainsFunc(q[r.Namespace], covers) {
		return
	}
	const format = "GKE allows the priority %s only in a namespace whose ResourceQuota covers it, and %s has none; " +
		"add a quota with that PriorityClass in its scopeSelector, or use a class of your own"
	fault := r.Refusal(at, tracked.Field{}, format, class, r.Namespace)
	fault.MayPass = !r.cluster.ClosedWorld && !r.cluster.lists("ResourceQuota")
	r.AddRefusal(fault)
}

// hasGKEQuota reports whether GKE itself manages a namespace, and so puts such a quota there.
func hasGKEQuota(namespace string) bool {
	return namespace == "kube-system" || strings.HasPrefix(namespace, "gke-") || strings.HasPrefix(namespace, "gmp-")
}
