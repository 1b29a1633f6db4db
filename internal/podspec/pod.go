package podspec

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Pod is the fields of a corev1.Pod that admission and the scheduler read, but for its namespace. The rest would double its size.
type Pod struct {
	Labels      Labels
	Annotations map[string]string
	Spec        corev1.PodSpec
}

// DeepCopy returns a pod that shares nothing with this one.
func (p *Pod) DeepCopy() *Pod {
	copied := &Pod{Labels: slices.Clone(p.Labels), Annotations: maps.Clone(p.Annotations)}
	p.Spec.DeepCopyInto(&copied.Spec)
	return copied
}

// AsPod wraps a spec for Kubernetes' resource helpers, which take a whole Pod.
func AsPod(spec *corev1.PodSpec) *corev1.Pod { return &corev1.Pod{Spec: *spec} }
