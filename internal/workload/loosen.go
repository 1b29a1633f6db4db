package workload

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/workload/tracked"
)

// loosener takes from a pod each constraint that is not known, so that what cannot be placed now cannot be placed with
// any value in its stead.
type loosener struct {
	pod        *tracked.Pod
	controller Controller
	labelsPath source.Path
	// operated is set when an operator may add labels.
	operated bool
}

func (l loosener) loosen() {
	if l.pod.Report.HasUnknown() {
		l.nodeChoice()
		l.plainFields()
		for at, container := range podspec.Containers(&l.pod.Spec) {
			l.container(at, container)
		}
		l.omitTerms(l.holdsUnknown)
	}
	if l.controller == StatefulSet || l.controller == Job || l.operated {
		l.omitTerms(l.selectsByHiddenLabel)
	}
}

func (l loosener) nodeChoice() {
	// More nodes would mean more pods for a DaemonSet, which is no loosening.
	dependsOn, changed := l.pod.DependsOn, false
	if l.controller == DaemonSet {
		dependsOn = l.pod.DependsWhollyOn
	}
	isUnknown := func(at source.Path) bool {
		found := dependsOn(at)
		changed = changed || found
		return found
	}
	spec := &l.pod.Spec
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		if isUnknown(source.Keys("nodeSelector", key)) {
			delete(spec.NodeSelector, key)
		}
	}
	isUnknown(source.Keys("nodeSelector"))
	l.nodeAffinity(isUnknown)
	l.tolerations(isUnknown)
	if changed {
		l.pod.OmitHardSpread()
	}
}

func (l loosener) nodeAffinity(isUnknown func(source.Path) bool) {
	origins, at := &l.pod.Origins, podspec.NodeAffinityPath.Key(podspec.Required)
	partial := isUnknown(at)
	affinity := ptr.Deref(l.pod.Spec.Affinity, corev1.Affinity{}).NodeAffinity
	if affinity == nil {
		return
	}
	tracked.Omit(origins, podspec.NodeAffinityPath.Key(podspec.Preferred), &affinity.PreferredDuringSchedulingIgnoredDuringExecution,
		func(at source.Path, _ corev1.PreferredSchedulingTerm) bool { return l.pod.IsUnknown(at) })
	required := affinity.RequiredDuringSchedulingIgnoredDuringExecution
	if !partial || required == nil {
		return
	}
	// A term of which nothing is left may match any node, and so may the whole.
	anyNode := len(required.NodeSelectorTerms) == 0
	drop := func(at source.Path, _ corev1.NodeSelectorRequirement) bool { return isUnknown(at) }
	for i := range required.NodeSelectorTerms {
		if term, at := &required.NodeSelectorTerms[i], at.Key("nodeSelectorTerms").Index(i); l.pod.IsUnknown(at) {
			tracked.Omit(origins, at.Key("matchExpressions"), &term.MatchExpressions, drop)
			tracked.Omit(origins, at.Key("matchFields"), &term.MatchFields, drop)
			anyNode = anyNode || len(term.MatchExpressions)+len(term.MatchFields) == 0
		}
	}
	if anyNode {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
	}
}

// tolerations lets each part that is not known stand for anything.
func (l loosener) tolerations(isUnknown func(source.Path) bool) {
	list := source.Keys("tolerations")
	if len(l.pod.Spec.Tolerations) == 0 && isUnknown(list) {
		l.pod.AllowAnyTolerations()
		return
	}
	for i := range l.pod.Spec.Tolerations {
		t, at := &l.pod.Spec.Tolerations[i], list.Index(i)
		anyKey := isUnknown(at.Key("key"))
		if anyKey {
			t.Key = ""
		}
		if isUnknown(at.Key("effect")) {
			t.Effect = ""
		}
		if isUnknown(at.Key("operator")) || isUnknown(at.Key("value")) || anyKey {
			t.Operator, t.Value = corev1.TolerationOpExists, ""
		}
	}
}

func (l loosener) plainFields() {
	pod := l.pod
	if pod.DependsWhollyOn(source.Keys("nodeName")) {
		pod.Spec.NodeName = ""
	}
	pod.DependsWhollyOn(source.Keys("schedulerName"))
	if pod.IsUnknown(source.Keys("os")) {
		pod.Spec.OS = nil
	}
	if pod.DependsOn(source.Keys("resources")) {
		pod.Spec.Resources = nil
	}
	// The decoder has left these out. Only a placeholder for a whole list, or above it, touches a key of the list.
	for _, field := range [][]string{
		{"hostNetwork"}, {"schedulingGates"}, {"initContainers", "all"}, {"containers", "all"},
		{"affinity", string(podspec.Affinity), podspec.Required}, {"affinity", string(podspec.AntiAffinity), podspec.Required},
	} {
		pod.DependsOn(source.Keys(field...))
	}
	if len(pod.Spec.TopologySpreadConstraints) == 0 {
		pod.DependsOn(source.Keys(string(podspec.Spread)))
	}
}

func (l loosener) container(at source.Path, container *corev1.Container) {
	pod, resources := l.pod, &container.Resources
	pod.DependsOn(at.Key("restartPolicy"))
	pod.DependsOn(at.Key("resources", "requests"))
	if len(resources.Limits)+len(resources.Requests) == 0 {
		pod.DependsOn(at.Key("resources", "limits"))
	}
	for name := range resources.Requests {
		if pod.IsUnknown(podspec.Requests.Path(at, name)) {
			resources.Requests[name] = resource.Quantity{}
		}
	}
	for _, name := range podspec.ResourceNames(resources.Limits) {
		if limit := podspec.Limits.Path(at, name); pod.IsUnknown(limit) {
			delete(resources.Limits, name)
			if tracked.SetIfAbsent(&resources.Requests, name, resource.Quantity{}) {
				pod.DependsOn(limit)
			}
		}
	}
	hostNetwork := pod.Spec.HostNetwork
	if hostNetwork && len(container.Ports) == 0 {
		pod.DependsOn(at.Key("ports"))
	}
	tracked.Omit(&pod.Origins, at.Key("ports"), &container.Ports, func(at source.Path, port corev1.ContainerPort) bool {
		onHost := hostNetwork || port.HostPort != 0
		return pod.DependsOn(at.Key("hostPort")) || hostNetwork && pod.DependsOn(at.Key("containerPort")) ||
			onHost && (pod.DependsOn(at.Key("protocol")) || pod.DependsOn(at.Key("hostIP")))
	})
}

// holdsUnknown is also true of a term that selects by a label of the pod's own that is not known.
func (l loosener) holdsUnknown(term podspec.Term) bool {
	isUnknown := l.pod.Report.IsUnknown
	if term.Hard {
		isUnknown = l.pod.DependsOnPath
	}
	return isUnknown(l.pod.Locate(term.Path)) ||
		slices.ContainsFunc(term.SelectorKeys(), func(key string) bool { return isUnknown(l.labelsPath.Key(key)) })
}

// selectsByHiddenLabel finds a label whose value the Pod cannot show: its name or index, or one that an operator may add.
func (l loosener) selectsByHiddenLabel(term podspec.Term) bool {
	const format = "its %s selects by the label %s, which %s"
	for _, key := range slices.Concat(term.SelectorKeys(), term.MatchLabelKeys, term.MismatchLabelKeys) {
		switch value, shown := l.pod.Labels.Lookup(key); {
		case term.Hard && l.operated && !shown:
			l.pod.NotModelled(l.pod.Locate(term.Path), format, term.Kind, key, "its operator may add")
		case value != perPod:
			continue
		case term.Hard:
			l.pod.NotModelled(l.pod.Locate(term.Path), format, term.Kind, key, "differs from pod to pod")
		}
		return true
	}
	return false
}

// omitTerms leaves out the terms for which drop reports true. Required affinity terms go together, as do hard spread
// constraints, since each changes what the others count.
func (l loosener) omitTerms(drop func(podspec.Term) bool) {
	spec, origins := &l.pod.Spec, &l.pod.Origins
	dropped, hardDropped := map[string]bool{}, map[podspec.TermKind]bool{}
	for _, term := range podspec.Terms(spec) {
		if drop(term) {
			dropped[term.Path.String()] = true
			hardDropped[term.Kind] = hardDropped[term.Kind] || term.Hard
		}
	}
	if len(dropped) == 0 {
		return
	}
	for kind, affinity := range podspec.Affinities(spec) {
		at, all := source.Keys("affinity", string(kind)), kind == podspec.Affinity && hardDropped[kind]
		tracked.Omit(origins, at.Key(podspec.Required), &affinity.RequiredDuringSchedulingIgnoredDuringExecution,
			func(at source.Path, _ corev1.PodAffinityTerm) bool { return all || dropped[at.String()] })
		tracked.Omit(origins, at.Key(podspec.Preferred), &affinity.PreferredDuringSchedulingIgnoredDuringExecution,
			func(at source.Path, _ corev1.WeightedPodAffinityTerm) bool {
				return dropped[at.Key("podAffinityTerm").String()]
			})
	}
	tracked.Omit(origins, source.Keys(string(podspec.Spread)), &spec.TopologySpreadConstraints,
		func(at source.Path, _ corev1.TopologySpreadConstraint) bool { return dropped[at.String()] })
	if hardDropped[podspec.Spread] {
		l.pod.OmitHardSpread()
	}
}
