package admission

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/workload/tracked"
)

// defaultContainers applies the defaults that Pods get and templates do not.
func defaultContainers(r *Request) {
	for at, container := range podspec.Containers(&r.Spec) {
		roundUp(container.Resources.Limits, container.Resources.Requests)
		requestTheLimits(r, at, &container.Resources)
		for i := range container.Ports {
			port := &container.Ports[i]
			port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
			if r.Spec.HostNetwork && port.HostPort == 0 {
				port.HostPort = port.ContainerPort
				r.Copied(at.Key("ports").Index(i).Key("hostPort"), at.Key("ports").Index(i).Key("containerPort"))
			}
		}
	}
}

// defaultPodResources fills the pod-level requests, if there are such limits: from the containers, else from the limits.
func defaultPodResources(r *Request) {
	resources := r.Spec.Resources
	if resources == nil || len(resources.Limits) == 0 {
		return
	}
	roundUp(resources.Limits, resources.Requests)
	for name, total := range resourcehelper.AggregateContainerRequests(podspec.AsPod(&r.Spec), resourcehelper.PodResourcesOptions{}) {
		from := blame(&r.Spec, podspec.Requests, name)
		if (name == corev1.ResourceCPU || name == corev1.ResourceMemory) && tracked.SetIfAbsent(&resources.Requests, name, total) {
			r.Copied(podspec.Requests.Path(nil, name), from)
		}
	}
	requestTheLimits(r, nil, resources)
}

func requestTheLimits(r *Request, container source.Path, resources *corev1.ResourceRequirements) {
	for name, limit := range resources.Limits {
		if tracked.SetIfAbsent(&resources.Requests, name, limit) {
			r.Copied(podspec.Requests.Path(container, name), podspec.Limits.Path(container, name))
		}
	}
}

// blame returns the path of the largest amount, or of where the first container would have one.
func blame(spec *corev1.PodSpec, amounts podspec.Amounts, name corev1.ResourceName) source.Path {
	if largest := amounts.Largest(spec, name); largest != nil {
		return largest
	}
	for first := range podspec.Containers(spec) {
		return amounts.Path(first, name)
	}
	return amounts.Path(nil, name)
}

func roundUp(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, amount := range list {
			amount.RoundUp(resource.Milli)
			list[name] = amount
		}
	}
}

// mergeLabelKeys narrows each selector by the pod's own values of its matchLabelKeys and mismatchLabelKeys.
func mergeLabelKeys(r *Request) {
	for _, term := range podspec.Terms(&r.Spec) {
		merge := func(field string, keys []string, operator metav1.LabelSelectorOperator) {
			for i, key := range keys {
				if value, has := r.Labels.Lookup(key); has && term.LabelSelector != nil {
					list := &term.LabelSelector.MatchExpressions
					r.Copied(term.Path.Key("labelSelector", "matchExpressions").Index(len(*list)), term.Path.Key(field).Index(i))
					*list = append(*list, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
				}
			}
		}
		merge("matchLabelKeys", term.MatchLabelKeys, metav1.LabelSelectorOpIn)
		merge("mismatchLabelKeys", term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	}
}

// tolerateOutages is the plugin DefaultTolerationSeconds.
func tolerateOutages(r *Request) {
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		tolerated := slices.ContainsFunc(r.Spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		})
		if !tolerated {
			toleration := tracked.Exists(key, corev1.TaintEffectNoExecute)
			toleration.TolerationSeconds = new(int64(300))
			r.Tolerate(toleration, tracked.Field{})
		}
	}
}

// tolerateExtendedResources is the plugin ExtendedResourceToleration, which the three clouds turn on.
func tolerateExtendedResources(r *Request) {
	for at, container := range podspec.Containers(&r.Spec) {
		for _, name := range podspec.ResourceNames(container.Resources.Requests) {
			if podspec.IsExtended(name) {
				r.Tolerate(tracked.Exists(string(name), corev1.TaintEffectNoSchedule), r.Find(podspec.Requests.Path(at, name)))
			}
		}
	}
}
