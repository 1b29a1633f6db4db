package workload

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/kubeversion"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/validate"
)

// builtIns holds the API version of each built-in workload kind, and its reader. That returns nil if the pods have ended.
var builtIns = map[string]struct {
	apiVersion string
	read       func(*entry, node) *template
}{
	"Pod":                   {"v1", readPod},
	"ReplicationController": {"v1", readReplicationController},
	"Deployment":            {"apps/v1", readDeployment},
	"ReplicaSet":            {"apps/v1", readReplicaSet},
	"StatefulSet":           {"apps/v1", readStatefulSet},
	"DaemonSet":             {"apps/v1", readDaemonSet},
	"Job":                   {"batch/v1", readJob},
	"CronJob":               {"batch/v1", readCronJob},
}

var builtInKinds = slices.Sorted(maps.Keys(builtIns))

// builtInMeant returns the built-in workload kind that an object has or misspells, if any.
func builtInMeant(object *manifest.Object) string {
	if _, exact := builtIns[object.Kind]; exact && !IsCustom(object) {
		return object.Kind
	}
	if meant, near := suggest.Nearest(object.Kind, builtInKinds); near && builtIns[meant].apiVersion == object.APIVersion {
		return meant
	}
	return ""
}

func readBuiltIn(e *entry, root node, kind string) {
	report := e.decoder.Report
	validate.TypeMeta(report, e.object, kind, builtIns[kind].apiVersion)
	t := builtIns[kind].read(e, root)
	if t == nil {
		return
	}
	whole := !e.existing && checkWhole(t, root)
	t.validate(e.decoder.Items)
	if whole {
		validate.Runnable(report, kind, t.pod.Root.Path, &t.Template.Spec, t.ClaimTemplates)
	}
	for _, fault := range report.Faults {
		if fault.MayPass && !fault.Harmless && !e.existing {
			reason := "the API server may refuse it: " + fault.Message
			t.pod.AddUnknown(unknown.Fact{Kind: unknown.Reported, Path: fault.Path, Reason: reason})
		}
	}
}

// checkWhole reports whether a workload has its required parts, and is a fault if not. What a renderer gives is final,
// but a plain file may be a patch that no kustomization names.
func checkWhole(t *template, root node) bool {
	final := slices.Contains([]manifest.Renderer{manifest.Helm, manifest.Kustomize, manifest.Terraform}, t.Object.Origin.Renderer)
	containers := t.pod.Root.Path.Key("containers")
	namesImage := func(container node) bool { return container.value.Exists("image") }
	fault := validate.Fault{MayPass: !final}
	switch {
	case len(t.Template.Spec.Containers) == 0:
		fault.Path, fault.Message = containers, "it has no container"
	case t.Object.APIVersion == "apps/v1" && !root.value.Exists("spec", "selector"):
		fault.Path, fault.Message = validate.SpecPath.Key("selector"), "it has no selector"
	case t.Object.APIVersion == "apps/v1" || final || t.pod.Report.IsUnknown(containers):
		return true
	case slices.ContainsFunc(root.matches(append(containers, anyIndex)), namesImage):
		return true
	default:
		fault.Path, fault.Message = containers.Index(0).Key("image"), "it has no image"
	}
	if !final {
		fault.Message += ", so it is refused unless it is a patch; add the field, " +
			"or name the patch in a kustomization or under exclude in the config"
	}
	t.pod.Report.Add(fault)
	return false
}

func readPod(e *entry, root node) *template {
	pod := decodeAs[corev1.Pod](e, root)
	if e.existing && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed) {
		return nil
	}
	return e.addTemplate(BarePod, &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}, nil)
}

func addReplicated(e *entry, controller Controller, written *corev1.PodTemplateSpec, replicas *int32) *template {
	t := e.addTemplate(controller, written, validate.SpecPath.Key("template"))
	t.setReplicas(replicas, validate.ReplicasPath)
	return t
}

func readReplicaSet(e *entry, root node) *template {
	spec := &decodeAs[appsv1.ReplicaSet](e, root).Spec
	return addReplicated(e, ReplicaSet, &spec.Template, spec.Replicas)
}

func readReplicationController(e *entry, root node) *template {
	spec := &decodeAs[corev1.ReplicationController](e, root).Spec
	return addReplicated(e, ReplicaSet, spec.Template, spec.Replicas)
}

func readDeployment(e *entry, root node) *template {
	spec := &decodeAs[appsv1.Deployment](e, root).Spec
	t := addReplicated(e, Deployment, &spec.Template, spec.Replicas)
	t.labelRevision(appsv1.DefaultDeploymentUniqueLabelKey)
	rolling := ptr.Deref(spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	setUpdate(t, validate.Strategy{
		Path: validate.SpecPath.Key("strategy"), Type: string(spec.Strategy.Type), Other: Recreate,
		MaxSurge: ptr.Deref(rolling.MaxSurge, validate.Quarter), MaxUnavailable: ptr.Deref(rolling.MaxUnavailable, validate.Quarter),
		HasRollingUpdate: spec.Strategy.RollingUpdate != nil,
	})
	return t
}

func readStatefulSet(e *entry, root node) *template {
	spec := &decodeAs[appsv1.StatefulSet](e, root).Spec
	t := addReplicated(e, StatefulSet, &spec.Template, spec.Replicas)
	t.labelRevision(appsv1.ControllerRevisionHashLabelKey)
	t.addLabel(appsv1.StatefulSetPodNameLabel, perPod)
	if e.decoder.Report.Version.Has(kubeversion.PodIndexLabels) {
		t.addLabel(appsv1.PodIndexLabel, perPod)
	}
	t.ClaimTemplates = spec.VolumeClaimTemplates
	t.InOrder = spec.PodManagementPolicy != appsv1.ParallelPodManagement
	t.FirstOrdinal = int(ptr.Deref(spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
	rolling := ptr.Deref(spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	setUpdate(t, validate.Strategy{
		Path: validate.SpecPath.Key("updateStrategy"), Type: string(spec.UpdateStrategy.Type), Other: OnDelete,
		MaxUnavailable: ptr.Deref(rolling.MaxUnavailable, intstr.FromInt32(1)), Partition: int64(ptr.Deref(rolling.Partition, 0)),
		HasRollingUpdate: spec.UpdateStrategy.RollingUpdate != nil,
	})
	return t
}

func readDaemonSet(e *entry, root node) *template {
	spec := &decodeAs[appsv1.DaemonSet](e, root).Spec
	t := e.addTemplate(DaemonSet, &spec.Template, validate.SpecPath.Key("template"))
	t.labelRevision(appsv1.ControllerRevisionHashLabelKey, "pod-template-generation")
	rolling := ptr.Deref(spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
	setUpdate(t, validate.Strategy{
		Path: validate.SpecPath.Key("updateStrategy"), Type: string(spec.UpdateStrategy.Type), Other: OnDelete,
		MaxSurge: ptr.Deref(rolling.MaxSurge, intstr.FromInt32(0)), MaxUnavailable: ptr.Deref(rolling.MaxUnavailable, intstr.FromInt32(1)),
		HasRollingUpdate: spec.UpdateStrategy.RollingUpdate != nil,
	})
	return t
}

func setUpdate(t *template, s validate.Strategy) {
	s.Check(t.pod.Report, string(t.Controller))
	s.Type = cmp.Or(s.Type, Rolling)
	if t.pod.Report.IsUnknown(s.Path) {
		s.Type = UnknownUpdate
	}
	if s.Type != Rolling {
		s = validate.Strategy{Type: s.Type, Path: s.Path}
	}
	t.Update = &s
}

func readJob(e *entry, root node) *template {
	job := decodeAs[batchv1.Job](e, root)
	if e.existing && job.Status.CompletionTime != nil {
		return nil
	}
	return addJob(e, &job.Spec, validate.SpecPath, e.object.Name)
}

func readCronJob(e *entry, root node) *template {
	spec := &decodeAs[batchv1.CronJob](e, root).Spec
	t := addJob(e, &spec.JobTemplate.Spec, validate.SpecPath.Key("jobTemplate", "spec"), e.object.Name+"-run")
	if ptr.Deref(spec.Suspend, false) {
		t.stop(validate.SpecPath.Key("suspend"))
	}
	return t
}

func addJob(e *entry, job *batchv1.JobSpec, at source.Path, name string) *template {
	t, version := e.addTemplate(Job, &job.Template, at.Key("template")), e.decoder.Report.Version
	t.setReplicas(job.Parallelism, at.Key("parallelism"))
	if job.Completions != nil && int64(*job.Completions) < t.Replicas {
		t.setReplicas(job.Completions, at.Key("completions"))
	}
	if ptr.Deref(job.Suspend, false) {
		t.stop(at.Key("suspend"))
	}
	if !ptr.Deref(job.ManualSelector, false) {
		t.addLabel("job-name", name)
		t.labelRevision("controller-uid")
		if version.Has(kubeversion.PrefixedJobLabels) {
			t.addLabel(batchv1.JobNameLabel, name)
			t.labelRevision(batchv1.ControllerUidLabel)
		}
	}
	if ptr.Deref(job.CompletionMode, "") == batchv1.IndexedCompletion && version.Has(kubeversion.PodIndexLabels) {
		t.addLabel(batchv1.JobCompletionIndexAnnotation, perPod)
	}
	return t
}
