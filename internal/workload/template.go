package workload

import (
	"hash/fnv"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload/tracked"
)

// perPod stands in for a label's value that differs from pod to pod.
const perPod = "differs-by-pod"

// maxItems and maxParts bound the size of one pod template, and how many one custom resource has, since some of the work
// grows with their square.
const (
	maxItems = 10_000
	maxParts = 1000
)

// template is what decoding gives: a Workload that has no Pod yet, and what is needed to make one.
type template struct {
	*Workload
	// Template is the pod template as written, less any field that cannot be read. Once it is decoded, pod takes it over.
	Template *corev1.PodTemplateSpec
	pod      *tracked.Pod
	// labels are those that the controller adds, and labelsPath leads from the object's root to the template's own.
	labels     podspec.Labels
	labelsPath source.Path
	// operated is set when an operator completes the template out of sight.
	operated bool
	// mayNotRun is set when it is not sure that the pods are made at all.
	mayNotRun bool
	// inheritsTolerations is set when another object may give them, and picksRuntime when any ServingRuntime of KServe may.
	inheritsTolerations, picksRuntime bool
	// mayTolerateMore is set where the operator probably adds tolerations, so that no taint is held against the pods.
	mayTolerateMore bool
	// refers names the object that completes it, and defaultForPools marks the template of a Kafka that its pools may take.
	refers          *identity
	defaultForPools bool
	budget          *OperatorBudget
}

// These stand for a workload that has no rollout to judge, and for one that has no required node affinity.
var (
	noUpdate = &validate.Strategy{}
	noTerms  = &selector.Judgement{}
)

// templatePaths lead from an object's root to a pod template, and to its labels and spec.
type templatePaths struct{ template, labels, spec source.Path }

func pathsOf(template source.Path) templatePaths {
	return templatePaths{template, template.Key("metadata", "labels"), template.Key("spec")}
}

// usualPaths are those of most workloads, which share them.
var usualPaths = sync.OnceValue(func() templatePaths { return pathsOf(validate.SpecPath.Key("template")) })

// addTemplate adds the pod template found at a path of the entry's object.
func (e *entry) addTemplate(controller Controller, written *corev1.PodTemplateSpec, at source.Path) *template {
	paths := usualPaths()
	if !slices.Equal(at, paths.template) {
		paths = pathsOf(at)
	}
	t := &template{Template: written, labelsPath: paths.labels}
	t.Workload = &Workload{Object: e.object, Controller: controller, Existing: e.existing, Phase: phaseOf(e.object)}
	t.Update, t.Terms = noUpdate, noTerms
	if written == nil {
		t.Template = &corev1.PodTemplateSpec{}
	}
	if controller != DaemonSet {
		t.Replicas = 1
	}
	t.pod = &tracked.Pod{Report: e.decoder.Report}
	t.pod.Root = tracked.Field{Object: e.object, Path: paths.spec}
	e.templates = append(e.templates, t)
	return t
}

func (t *template) setReplicas(count *int32, at source.Path) {
	t.Replicas, t.ReplicasPath = int64(max(ptr.Deref(count, 1), 0)), at
}

func (t *template) wantsPods() bool { return t.Replicas > 0 || t.Controller == DaemonSet }

// stop records that the field at a path leaves it no pods.
func (t *template) stop(at source.Path) { t.Replicas, t.ReplicasPath = 0, at }

func (t *template) addLabel(key, value string) {
	t.labels = t.labels.With(podspec.Label{Key: key, Value: value})
}

// labelRevision adds labels whose value only this revision's pods have.
func (t *template) labelRevision(keys ...string) {
	hash := fnv.New64a()
	hash.Write([]byte(t.String()))
	for _, key := range keys {
		t.addLabel(key, Revision+strconv.FormatUint(hash.Sum64(), 36))
	}
}

// validate ends the decoding, which took so many list items and map entries.
func (t *template) validate(items int) {
	if items > maxItems {
		t.Template = &corev1.PodTemplateSpec{}
		t.pod.GiveUp(t.pod.Root.Path, "it has more than %d list items and map entries", maxItems)
	}
	if !t.Existing {
		validate.Template(t.pod.Report, t.Template, t.labelsPath, t.pod.Locate)
	}
}

// startPod moves the decoded template into the pod, since a pointer into the object would keep all of that in memory.
func (t *template) startPod() {
	t.pod.Pod = &podspec.Pod{Labels: podspec.LabelsOf(t.Template.Labels), Annotations: t.Template.Annotations, Spec: t.Template.Spec}
	t.Template = nil
}
