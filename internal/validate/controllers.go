package validate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/kubeversion"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
)

// Where the built-in controllers keep their fields.
var (
	SpecPath     = source.Keys("spec")
	ReplicasPath = SpecPath.Key("replicas")
)

// Quarter is the default of a Deployment's maxSurge and maxUnavailable.
var Quarter = intstr.FromString("25%")

// Object checks a decoded object of a built-in kind, but for its pod template and its update strategy.
func Object(report *Report, object any) {
	c := checker{report, source.Keys().Join}
	switch object.(type) {
	case *appsv1.Deployment, *appsv1.ReplicaSet, *appsv1.DaemonSet, *appsv1.StatefulSet, *batchv1.Job, *batchv1.CronJob,
		*corev1.ReplicationController, *corev1.Pod:
		c.objectName(namePath, object.(metav1.Object).GetName())
	}
	switch object := object.(type) {
	case *appsv1.Deployment:
		c.replicated(object.Spec.Replicas, object.Spec.Selector, &object.Spec.Template)
	case *appsv1.ReplicaSet:
		c.replicated(object.Spec.Replicas, object.Spec.Selector, &object.Spec.Template)
	case *appsv1.StatefulSet:
		c.replicated(object.Spec.Replicas, object.Spec.Selector, &object.Spec.Template)
		c.statefulSetName(object.Name)
		if policy := object.Spec.PodManagementPolicy; policy != "" {
			oneOf(c, SpecPath.Key("podManagementPolicy"), policy, "OrderedReady", "Parallel")
		}
		if ordinals := object.Spec.Ordinals; ordinals != nil {
			c.notNegative(SpecPath.Key("ordinals", "start"), &ordinals.Start)
		}
	case *appsv1.DaemonSet:
		c.replicated(nil, object.Spec.Selector, &object.Spec.Template)
	case *corev1.ReplicationController:
		c.notNegative(ReplicasPath, object.Spec.Replicas)
		if object.Spec.Template != nil && c.canCompareLabels(SpecPath) {
			c.hasLabels(SpecPath.Key("selector"), object.Spec.Selector, object.Spec.Template)
		}
	case *batchv1.Job:
		if !ptr.Deref(object.Spec.ManualSelector, false) {
			c.nameFits(object.Name, validation.LabelValueMaxLength, "it becomes a label of the Job's pods")
		}
		c.job(SpecPath, &object.Spec)
	case *batchv1.CronJob:
		c.nameFits(object.Name, maxNameWithSuffix, "each of its Jobs gets a longer one")
		c.job(SpecPath.Key("jobTemplate", "spec"), &object.Spec.JobTemplate.Spec)
	case *corev1.PersistentVolume:
		c.volume(object)
	}
}

// TypeMeta checks that an object has the kind that it was taken for, in an API version that is served.
func TypeMeta(report *Report, object *manifest.Object, kind, served string) {
	if object.Kind != kind {
		report.Add(Fault{
			Path:    source.Keys("kind"),
			Message: fmt.Sprintf("Kubernetes has no kind %q; did you mean %q?", object.Kind, kind),
			Written: object.Kind, Meant: kind, Certain: strings.EqualFold(object.Kind, kind),
		})
	}
	if object.APIVersion != served && report.Version.Has(kubeversion.Unserved[object.APIVersion]) {
		report.Add(Fault{
			Path:    source.Keys("apiVersion"),
			Message: fmt.Sprintf("Kubernetes %s serves this kind as %s, not as %s", report.Version, served, object.APIVersion),
			Written: object.APIVersion, Meant: served,
		})
	}
}

// replicated checks a controller's replica count, and that its selector finds its pods.
func (c checker) replicated(replicas *int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	c.notNegative(ReplicasPath, replicas)
	if selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		c.invalid(SpecPath.Key("selector"), "is empty; it must name a label of the pod template")
	}
	c.ownSelector(SpecPath, selector, template)
}

func (c checker) canCompareLabels(spec source.Path) bool {
	return !c.isUnknown(spec.Key("selector")) && !c.isUnknown(spec.Key("template", "metadata", "labels"))
}

// ownSelector checks that the selector of the spec at a path finds its own pods.
func (c checker) ownSelector(spec source.Path, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	if selector == nil || !c.canCompareLabels(spec) {
		return
	}
	at, before := spec.Key("selector"), len(c.Faults)
	c.labelSelector(at, selector)
	if len(c.Faults) > before || !c.hasLabels(at.Key("matchLabels"), selector.MatchLabels, template) {
		return
	}
	labels := podspec.LabelsOf(template.Labels)
	for _, requirement := range selector.MatchExpressions {
		if !labels.Meet(requirement) {
			c.invalid(at.Key("matchExpressions"), "does not match the pod template's labels")
		}
	}
}

// hasLabels reports whether a template has the labels at a path, and is a fault if not.
func (c checker) hasLabels(at source.Path, wanted map[string]string, template *corev1.PodTemplateSpec) bool {
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if value, ok := template.Labels[key]; !ok || value != wanted[key] {
			message := fmt.Sprintf("the selector wants %s=%s, which the pod template's labels lack", key, wanted[key])
			c.fault(at.Key(key), Fault{Message: message})
			return false
		}
	}
	return true
}

// Strategy is how a Deployment, StatefulSet or DaemonSet is updated, with the defaults of its amounts filled in.
type Strategy struct {
	// Path leads to it, written or not.
	Path source.Path
	// Type is as written, and Other is the one that its kind has beside RollingUpdate.
	Type, Other              string
	HasRollingUpdate         bool
	MaxSurge, MaxUnavailable intstr.IntOrString
	Partition                int64
}

// Check checks the strategy of a workload of this kind.
func (s Strategy) Check(report *Report, kind string) {
	c, at := checker{report, source.Keys().Join}, s.Path.Key("rollingUpdate")
	switch {
	case kind == "StatefulSet" && s.Type == "Recreate" && c.Version.Has(kubeversion.Future):
	case s.Type != "" && !oneOf(c, s.Path.Key("type"), s.Type, "RollingUpdate", s.Other):
	case !s.HasRollingUpdate:
	case s.Type != s.Other:
		c.rollingUpdate(at, s, kind)
	case kind != "DaemonSet": // which may keep one that its type does not use
		message := "rollingUpdate cannot be given with the type " + s.Other + "; remove it, or set it to null"
		c.fault(at, Fault{Part: source.Key, Message: message})
	}
}

func (c checker) rollingUpdate(at source.Path, s Strategy, kind string) {
	c.notNegative(at.Key("partition"), new(int32(s.Partition)))
	surge := c.amount(at.Key("maxSurge"), s.MaxSurge, kind == "DaemonSet")
	switch unavailable := c.amount(at.Key("maxUnavailable"), s.MaxUnavailable, true); {
	case unavailable == 0 && kind == "StatefulSet":
		c.invalid(at.Key("maxUnavailable"), "cannot be 0, since a StatefulSet never surges")
	case unavailable == 0 && surge == 0:
		c.invalid(at.Key("maxUnavailable"), "cannot be 0 while maxSurge is 0")
	case unavailable > 0 && surge > 0 && kind == "DaemonSet":
		c.invalid(at.Key("maxSurge"), "needs maxUnavailable: 0 beside it, whose default is 1; a DaemonSet takes only one of the two")
	}
}

// amount checks a count or a percentage, and returns its number, or -1 if that is not known.
func (c checker) amount(at source.Path, amount intstr.IntOrString, atMostAll bool) int {
	number := int(amount.IntVal)
	if amount.Type == intstr.String {
		number, _ = strconv.Atoi(strings.TrimSuffix(amount.StrVal, "%")) // the largest int when too long
	}
	switch {
	case amount.Type == intstr.Int:
		c.notNegative(at, &amount.IntVal)
	case len(validation.IsValidPercent(amount.StrVal)) > 0:
		c.invalid(at, "is %q; it must be a whole number without quotes, or a percentage such as 25%%", amount.StrVal)
	case atMostAll && number > 100:
		c.invalid(at, "is %s; it cannot be above 100%%", amount.StrVal)
	}
	if c.isUnknown(at) {
		return -1
	}
	return number
}

func (c checker) job(at source.Path, job *batchv1.JobSpec) {
	c.notNegative(at.Key("parallelism"), job.Parallelism)
	c.notNegative(at.Key("completions"), job.Completions)
	if job.PodFailurePolicy != nil && job.Template.Spec.RestartPolicy == corev1.RestartPolicyOnFailure {
		c.invalid(at.Key("template", "spec", "restartPolicy"), "must be Never beside a podFailurePolicy")
	}
	if ptr.Deref(job.ManualSelector, false) {
		c.ownSelector(at, job.Selector, &job.Template)
	}
}

// maxNameWithSuffix leaves room in a label's value for a dash and ten characters, which a controller adds.
const maxNameWithSuffix = validation.LabelValueMaxLength - 11

var namePath = source.Keys("metadata", "name")

func (c checker) nameFits(name string, most int, because string) {
	if len(name) > most {
		c.invalid(namePath, "has %d characters; it may have %d, since %s", len(name), most, because)
	}
}

// statefulSetName allows for the hash in the label of a revision, which is one or two characters shorter for some templates.
func (c checker) statefulSetName(name string) {
	if strings.Contains(name, ".") {
		c.invalid(namePath, "has a dot, which a StatefulSet's cannot, since it starts the host names of its pods")
	}
	if len(name) > maxNameWithSuffix {
		const format = "its name has %d characters; above %d, the label controller-revision-hash is too long for its pods to be created"
		c.fault(namePath, Fault{Message: fmt.Sprintf(format, len(name), maxNameWithSuffix), MayPass: len(name) <= maxNameWithSuffix+2})
	}
}
