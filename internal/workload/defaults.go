package workload

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// defaultContainers applies the defaults that Pods get and templates do not.
func (d *draft) defaultContainers() {
	for at, container := range validate.Containers(&d.Pod.Spec) {
		resources := &container.Resources
		roundUp(resources.Limits, resources.Requests)
		for name, limit := range resources.Limits {
			if setIfAbsent(&resources.Requests, name, limit) {
				d.copied(at.Key("resources", "requests", string(name)), at.Key("resources", "limits", string(name)))
			}
		}
		for i := range container.Ports {
			port := &container.Ports[i]
			if port.Protocol == "" {
				port.Protocol = corev1.ProtocolTCP
			}
			if d.Pod.Spec.HostNetwork && port.HostPort == 0 {
				port.HostPort = port.ContainerPort
				d.copied(at.Key("ports").Index(i).Key("hostPort"), at.Key("ports").Index(i).Key("containerPort"))
			}
		}
	}
}

// defaultPodResources fills the pod-level requests, if there are pod-level
// limits: from the containers' requests, else from those limits.
func (d *draft) defaultPodResources() {
	resources := d.Pod.Spec.Resources
	if resources == nil || len(resources.Limits) == 0 {
		return
	}
	roundUp(resources.Limits, resources.Requests)
	for name, total := range resourcehelper.AggregateContainerRequests(d.Pod, resourcehelper.PodResourcesOptions{}) {
		if name == corev1.ResourceCPU || name == corev1.ResourceMemory {
			if from := d.largest("requests", name); setIfAbsent(&resources.Requests, name, total) {
				d.copied(source.Keys("resources", "requests", string(name)), from)
			}
		}
	}
	for name, limit := range resources.Limits {
		if setIfAbsent(&resources.Requests, name, limit) {
			d.copied(source.Keys("resources", "requests", string(name)), source.Keys("resources", "limits", string(name)))
		}
	}
}

// largest returns the path of the request or limit that weighs most in the pod's total.
func (d *draft) largest(field string, name corev1.ResourceName) source.Path {
	of := func(resources corev1.ResourceRequirements) corev1.ResourceList {
		if field == "limits" {
			return resources.Limits
		}
		return resources.Requests
	}
	path := source.Keys("resources", field, string(name))
	if pod := d.Pod.Spec.Resources; pod != nil {
		if _, given := of(*pod)[name]; given {
			return path
		}
	}
	largest := *resource.NewQuantity(-1, resource.DecimalSI)
	for at, container := range validate.Containers(&d.Pod.Spec) {
		if quantity := of(container.Resources)[name]; quantity.Cmp(largest) > 0 {
			path, largest = at.Key("resources", field, string(name)), quantity
		}
	}
	return path
}

func roundUp(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, quantity := range list {
			quantity.RoundUp(resource.Milli)
			list[name] = quantity
		}
	}
}

// setIfAbsent reports whether it set the quantity.
func setIfAbsent(list *corev1.ResourceList, name corev1.ResourceName, quantity resource.Quantity) bool {
	if _, present := (*list)[name]; present {
		return false
	}
	if *list == nil {
		*list = corev1.ResourceList{}
	}
	(*list)[name] = quantity.DeepCopy()
	return true
}

// mergeLabelKeys narrows each selector by the pod's own values of its
// matchLabelKeys and mismatchLabelKeys.
func (d *draft) mergeLabelKeys() {
	for term := range validate.PodTerms(&d.Pod.Spec) {
		if term.Selector == nil {
			continue
		}
		merge := func(field string, keys []string, operator metav1.LabelSelectorOperator) {
			for i, key := range keys {
				if value, ok := d.Pod.Labels[key]; ok {
					expressions := &term.Selector.MatchExpressions
					d.copied(term.Path.Key("labelSelector", "matchExpressions").Index(len(*expressions)), term.Path.Key(field).Index(i))
					*expressions = append(*expressions, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
				}
			}
		}
		merge("matchLabelKeys", term.MatchLabelKeys, metav1.LabelSelectorOpIn)
		merge("mismatchLabelKeys", term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	}
}
