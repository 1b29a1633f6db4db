package inventory

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// tolerance is the share by which memory and storage may differ between machines of one type.
const tolerance = 0.02

// VariesByNode reports whether machines of one type differ a little in this resource.
func VariesByNode(name corev1.ResourceName) bool {
	return name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
}

// SameAmount reports whether machines of one type could have these two amounts.
func SameAmount(name corev1.ResourceName, a, b resource.Quantity) bool {
	x, y := a.AsApproximateFloat64(), b.AsApproximateFloat64()
	return a.Cmp(b) == 0 || VariesByNode(name) && math.Abs(x-y) <= tolerance*max(x, y)
}
