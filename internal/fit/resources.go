package fit

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/saturating"
)

// Request is how much of one resource a pod takes, in the scheduler's unit:
// thousandths of a CPU, and whole bytes or devices.
type Request struct {
	Resource corev1.ResourceName
	Amount   int64
}

func (r Request) String() string { return Amount(r.Resource, r.Amount) }

// Requests returns the pod's effective requests that are not zero, by name.
// One of them is the pod itself.
func Requests(pod *podspec.Pod) []Request {
	list := resourcehelper.PodRequests(podspec.AsPod(&pod.Spec), resourcehelper.PodResourcesOptions{})
	requests := make([]Request, 0, len(list)+1)
	requests = append(requests, Request{Resource: corev1.ResourcePods, Amount: 1})
	for name, quantity := range list {
		if amount := AmountOf(name, quantity); amount > 0 && name != corev1.ResourcePods {
			requests = append(requests, Request{Resource: name, Amount: amount})
		}
	}
	slices.SortFunc(requests, func(a, b Request) int { return cmp.Compare(a.Resource, b.Resource) })
	return requests
}

// Allocatable returns how much of a resource each node of the pool offers.
func Allocatable(pool *inventory.Pool, name corev1.ResourceName) int64 {
	if quantity, listed := pool.Allocatable[name]; listed {
		return AmountOf(name, quantity)
	}
	if pool.Unlisted == inventory.AllZero || pool.Unlisted == inventory.StandardUnchecked && inventory.Extended(name) {
		return 0
	}
	if pool.Machines != nil && pool.Machines.LackDeviceFor(name) {
		return 0
	}
	return saturating.Unbounded
}

// Limit returns how much of a resource all the nodes of the pool may have together.
func Limit(pool *inventory.Pool, name corev1.ResourceName) int64 {
	if quantity, listed := pool.Limits[name]; listed {
		return AmountOf(name, quantity)
	}
	return saturating.Unbounded
}

// AmountOf counts cpu in thousandths. It reads a huge quantity as just below unbounded, which is kept for a resource that is not checked.
func AmountOf(name corev1.ResourceName, quantity resource.Quantity) int64 {
	scale, perUnit := resource.Scale(0), 1.0
	if name == corev1.ResourceCPU {
		scale, perUnit = resource.Milli, 1000
	}
	if quantity.AsApproximateFloat64()*perUnit >= saturating.Unbounded {
		return saturating.Unbounded - 1
	}
	return quantity.ScaledValue(scale)
}

// Quantity spells an amount as a manifest would: 500m, 2, 16Gi.
func Quantity(name corev1.ResourceName, amount int64) string {
	isDecimal := amount%1024 != 0 || amount%1_000_000 == 0 && amount%(1<<20) != 0
	switch {
	case name == corev1.ResourceCPU:
		return resource.NewMilliQuantity(amount, resource.DecimalSI).String()
	case name == corev1.ResourcePods, inventory.Extended(name), isDecimal:
		return resource.NewQuantity(amount, resource.DecimalSI).String()
	}
	return resource.NewQuantity(amount, resource.BinarySI).String()
}
