package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

func exists(key string, effect corev1.TaintEffect) corev1.Toleration {
	return corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
}

// tolerate adds a toleration, or overwrites one that differs only in its time
// limit. by is zero when Kubernetes itself adds it.
func (d *draft) tolerate(toleration corev1.Toleration, by cause) {
	list := &d.Pod.Spec.Tolerations
	if i := slices.IndexFunc(*list, func(t corev1.Toleration) bool { return t.MatchToleration(&toleration) }); i >= 0 {
		(*list)[i] = toleration
		return
	}
	if by.object != nil {
		d.added(source.Keys("tolerations").Index(len(*list)), by.object, by.path)
	}
	*list = append(*list, toleration)
}

var outages = []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable}

// tolerateAsDaemon adds what the DaemonSet controller does.
func (d *draft) tolerateAsDaemon() {
	for _, key := range outages {
		d.tolerate(exists(key, corev1.TaintEffectNoExecute), cause{})
	}
	for _, key := range []string{corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable} {
		d.tolerate(exists(key, corev1.TaintEffectNoSchedule), cause{})
	}
	if d.Pod.Spec.HostNetwork {
		d.tolerate(exists(corev1.TaintNodeNetworkUnavailable, corev1.TaintEffectNoSchedule), cause{})
	}
}

// tolerateOutages adds what the DefaultTolerationSeconds plugin does.
func (d *draft) tolerateOutages() {
	for _, key := range outages {
		if !slices.ContainsFunc(d.Pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}) {
			toleration := exists(key, corev1.TaintEffectNoExecute)
			toleration.TolerationSeconds = new(int64(300))
			d.tolerate(toleration, cause{})
		}
	}
}

// tolerateExtendedResources adds what the ExtendedResourceToleration plugin
// does, which the three clouds turn on.
func (d *draft) tolerateExtendedResources(f *facts) {
	if f.provider != inventory.EKS && f.provider != inventory.GKE && f.provider != inventory.AKS {
		return
	}
	for at, container := range validate.Containers(&d.Pod.Spec) {
		for _, name := range validate.SortedNames(container.Resources.Requests) {
			if validate.IsExtended(name) {
				object, path := d.Field(at.Key("resources", "requests", string(name)))
				d.tolerate(exists(string(name), corev1.TaintEffectNoSchedule), cause{object, path})
			}
		}
	}
}

// tolerateArm adds the toleration that GKE gives a workload that selects its
// tainted Arm nodes.
func (d *draft) tolerateArm(f *facts) {
	if f.provider != inventory.GKE {
		return
	}
	const arm = "arm64"
	selects := d.Pod.Spec.NodeSelector[corev1.LabelArchStable] == arm
	for _, term := range selector.PodTerms(&d.Pod.Spec) {
		selects = selects || slices.ContainsFunc(term.Requirements, func(r selector.Requirement) bool {
			return r.Key == corev1.LabelArchStable && r.Operator == corev1.NodeSelectorOpIn && slices.Contains(r.Values, arm)
		})
	}
	if selects {
		d.tolerate(corev1.Toleration{Key: corev1.LabelArchStable, Operator: corev1.TolerationOpEqual, Value: arm, Effect: corev1.TaintEffectNoSchedule}, cause{})
	}
}
