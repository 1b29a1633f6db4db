package workload

import (
	"github.com/valyala/fastjson"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

func builtInDecoder(object *manifest.Object) decoder {
	switch object.Group() {
	case "", appsv1.GroupName, batchv1.GroupName, "extensions":
		return builtInDecoders[object.Kind]
	}
	return nil
}

var builtInDecoders = map[string]decoder{
	"Pod":                   readPod,
	"Deployment":            readDeployment,
	"ReplicaSet":            readReplicaSet,
	"ReplicationController": readReplicationController,
	"StatefulSet":           readStatefulSet,
	"DaemonSet":             readDaemonSet,
	"Job":                   readJob,
	"CronJob":               readCronJob,
}

var (
	templatePath       = specPath.Key("template")
	replicasPath       = specPath.Key("replicas")
	strategyPath       = specPath.Key("strategy")
	updateStrategyPath = specPath.Key("updateStrategy")

	quarter = intstr.FromString("25%")
	one     = intstr.FromInt32(1)
)

func readPod(e *entry, root *fastjson.Value) {
	pod := decodeAs[corev1.Pod](e, root)
	if e.existing && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed) {
		return
	}
	e.noteOwners(&pod.ObjectMeta)
	e.addDraft(BarePod, &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}, nil)
}

func readDeployment(e *entry, root *fastjson.Value) {
	deployment := decodeAs[appsv1.Deployment](e, root)
	e.noteOwners(&deployment.ObjectMeta)
	d := e.addDraft(Deployment, &deployment.Spec.Template, templatePath)
	d.setReplicas(deployment.Spec.Replicas, replicasPath)
	d.labelRevision(appsv1.DefaultDeploymentUniqueLabelKey)

	strategy := deployment.Spec.Strategy
	rolling := ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	d.setUpdate(string(strategy.Type), Update{
		MaxSurge:       ptr.Deref(rolling.MaxSurge, quarter),
		MaxUnavailable: ptr.Deref(rolling.MaxUnavailable, quarter),
		Path:           strategyPath,
	})
}

func readReplicaSet(e *entry, root *fastjson.Value) {
	set := decodeAs[appsv1.ReplicaSet](e, root)
	e.noteOwners(&set.ObjectMeta)
	e.addDraft(ReplicaSet, &set.Spec.Template, templatePath).setReplicas(set.Spec.Replicas, replicasPath)
}

func readReplicationController(e *entry, root *fastjson.Value) {
	controller := decodeAs[corev1.ReplicationController](e, root)
	e.noteOwners(&controller.ObjectMeta)
	e.addDraft(ReplicaSet, controller.Spec.Template, templatePath).setReplicas(controller.Spec.Replicas, replicasPath)
}

func readStatefulSet(e *entry, root *fastjson.Value) {
	set := decodeAs[appsv1.StatefulSet](e, root)
	e.noteOwners(&set.ObjectMeta)
	d := e.addDraft(StatefulSet, &set.Spec.Template, templatePath)
	d.setReplicas(set.Spec.Replicas, replicasPath)
	d.labelRevision(appsv1.ControllerRevisionHashLabelKey)
	d.labels[appsv1.StatefulSetPodNameLabel] = perPod
	if e.reading.Version.Minor >= 28 {
		d.labels[appsv1.PodIndexLabel] = perPod
	}
	d.ClaimTemplates = set.Spec.VolumeClaimTemplates
	d.InOrder = set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	if set.Spec.Ordinals != nil {
		d.FirstOrdinal = int(set.Spec.Ordinals.Start)
	}

	strategy := set.Spec.UpdateStrategy
	rolling := ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	d.setUpdate(string(strategy.Type), Update{
		MaxUnavailable: ptr.Deref(rolling.MaxUnavailable, one),
		Partition:      int64(ptr.Deref(rolling.Partition, 0)),
		Path:           updateStrategyPath,
	})
}

func readDaemonSet(e *entry, root *fastjson.Value) {
	set := decodeAs[appsv1.DaemonSet](e, root)
	e.noteOwners(&set.ObjectMeta)
	d := e.addDraft(DaemonSet, &set.Spec.Template, templatePath)
	d.labelRevision(appsv1.ControllerRevisionHashLabelKey, "pod-template-generation")

	strategy := set.Spec.UpdateStrategy
	rolling := ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
	d.setUpdate(string(strategy.Type), Update{
		MaxSurge:       ptr.Deref(rolling.MaxSurge, intstr.IntOrString{}),
		MaxUnavailable: ptr.Deref(rolling.MaxUnavailable, one),
		Path:           updateStrategyPath,
	})
}

func readJob(e *entry, root *fastjson.Value) {
	job := decodeAs[batchv1.Job](e, root)
	if e.existing && job.Status.CompletionTime != nil {
		return
	}
	e.noteOwners(&job.ObjectMeta)
	e.addJob(&job.Spec, specPath, e.object.Name)
}

func readCronJob(e *entry, root *fastjson.Value) {
	cron := decodeAs[batchv1.CronJob](e, root)
	d := e.addJob(&cron.Spec.JobTemplate.Spec, specPath.Key("jobTemplate", "spec"), e.object.Name+"-run")
	d.suspend(cron.Spec.Suspend, specPath)
}

func (e *entry) addJob(job *batchv1.JobSpec, at source.Path, name string) *draft {
	d := e.addDraft(Job, &job.Template, at.Key("template"))
	d.setReplicas(job.Parallelism, at.Key("parallelism"))
	if job.Completions != nil && int64(*job.Completions) < d.Replicas {
		d.setReplicas(job.Completions, at.Key("completions"))
	}
	d.suspend(job.Suspend, at)
	if !ptr.Deref(job.ManualSelector, false) {
		d.labels["job-name"] = name
		d.labelRevision("controller-uid")
		if e.reading.Version.Minor >= 27 {
			d.labels[batchv1.JobNameLabel] = name
			d.labelRevision(batchv1.ControllerUidLabel)
		}
	}
	if ptr.Deref(job.CompletionMode, "") == batchv1.IndexedCompletion && e.reading.Version.Minor >= 28 {
		d.labels[batchv1.JobCompletionIndexAnnotation] = perPod
	}
	return d
}

func (d *draft) suspend(suspended *bool, spec source.Path) {
	if ptr.Deref(suspended, false) {
		d.Replicas, d.ReplicasPath = 0, spec.Key("suspend")
	}
}
