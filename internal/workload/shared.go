package workload

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/validate"
)

// sharedFields keeps one copy of the fields that many pods have alike. Even a list of one amount takes over half a kilobyte.
type sharedFields struct{ lists, choices, strategies sync.Map }

// unshare gives a pod's containers lists of their own, which may then be changed.
func unshare(spec *corev1.PodSpec) {
	for _, container := range podspec.Containers(spec) {
		container.Resources.Requests = maps.Clone(container.Resources.Requests)
		container.Resources.Limits = maps.Clone(container.Resources.Limits)
	}
}

// share has a pod's containers use the one copy of their lists.
func (s *sharedFields) share(spec *corev1.PodSpec) {
	for _, container := range podspec.Containers(spec) {
		container.Resources.Requests = s.copyOf(container.Resources.Requests)
		container.Resources.Limits = s.copyOf(container.Resources.Limits)
	}
}

// shareClaims is share for claim templates, whose amounts nothing changes.
func (s *sharedFields) shareClaims(templates []corev1.PersistentVolumeClaim) {
	for i := range templates {
		resources := &templates[i].Spec.Resources
		resources.Requests = s.copyOf(resources.Requests)
	}
}

// shareChoice has a finished workload use the one copy of its nodeSelector and tolerations, and of those that were written.
func (s *sharedFields) shareChoice(w *Workload) {
	spec := &w.Pod.Spec
	admitted := s.choiceOf(&nodeChoice{selector: spec.NodeSelector, tolerations: slices.Clip(spec.Tolerations)})
	spec.NodeSelector, spec.Tolerations = admitted.selector, admitted.tolerations
	w.written = s.choiceOf(w.written)
}

func (s *sharedFields) choiceOf(choice *nodeChoice) *nodeChoice {
	key, _ := choice.spec().Marshal() // it has no field that can fail
	known, _ := s.choices.LoadOrStore(string(key), choice)
	return known.(*nodeChoice)
}

func (s *sharedFields) strategyOf(strategy *validate.Strategy) *validate.Strategy {
	type key struct {
		field, kind              string
		hasRollingUpdate         bool
		maxSurge, maxUnavailable intstr.IntOrString
		partition                int64
	}
	known, _ := s.strategies.LoadOrStore(key{
		strategy.Path.LastKey(), strategy.Type, strategy.HasRollingUpdate, strategy.MaxSurge, strategy.MaxUnavailable, strategy.Partition,
	}, strategy)
	return known.(*validate.Strategy)
}

func (s *sharedFields) copyOf(list corev1.ResourceList) corev1.ResourceList {
	if len(list) == 0 {
		return list
	}
	var key strings.Builder
	for _, name := range podspec.ResourceNames(list) {
		amount := list[name]
		key.WriteString(strconv.Quote(string(name)) + amount.String() + " " + string(amount.Format))
	}
	known, _ := s.lists.LoadOrStore(key.String(), list)
	return known.(corev1.ResourceList)
}
