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
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/source"
)

// Where the built-in controllers keep their fields.
var (
	SpecPath           = source.Keys("spec")
	TemplatePath       = SpecPath.Key("template")
	ReplicasPath       = SpecPath.Key("replicas")
	StrategyPath       = SpecPath.Key("strategy")
	UpdateStrategyPath = SpecPath.Key("updateStrategy")
)

// The defaults of update strategies.
var (
	Quarter = intstr.FromString("25%")
	One     = intstr.FromInt32(1)
)

// lastServed holds the last minor version that served each old API version of a workload.
var lastServed = map[string]int{"extensions/v1beta1": 15, "apps/v1beta1": 15, "apps/v1beta2": 15, "batch/v2alpha1": 20, "batch/v1beta1": 24}

// APIVersion checks that a built-in workload is written in the version that is served.
func (r *Reading) APIVersion(written, served string) {
	last, wasServed := lastServed[written]
	if written == served || wasServed && r.Version.Minor <= last {
		return
	}
	r.Add(Fault{
		Path:    source.Keys("apiVersion"),
		Message: fmt.Sprintf("Kubernetes %s serves this kind as %s, not as %s", r.Version, served, written),
		Written: written, Meant: served,
	})
}

// Kind checks the spelling of a built-in workload's kind.
func (r *Reading) Kind(written, meant string) {
	if written != meant {
		r.Add(Fault{
			Path:    source.Keys("kind"),
			Message: fmt.Sprintf("Kubernetes has no kind %q; did you mean %q?", written, meant),
			Written: written, Meant: meant, Certain: strings.EqualFold(written, meant),
		})
	}
}

// Labels checks the labels at a path.
func (r *Reading) Labels(at source.Path, labels map[string]string) { r.atRoot().labels(at, labels) }

// Replicated checks a controller's replica count, and that its selector finds its pods.
func (r *Reading) Replicated(replicas *int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	c := r.atRoot()
	c.notNegative(ReplicasPath, replicas)
	if selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		c.invalid(SpecPath.Key("selector"), "is empty; it must name a label of the pod template")
	}
	c.ownSelector(SpecPath, selector, template)
}

// ReplicationController is Replicated for the one kind whose selector is a plain map.
func (r *Reading) ReplicationController(spec *corev1.ReplicationControllerSpec) {
	c := r.atRoot()
	c.notNegative(ReplicasPath, spec.Replicas)
	if spec.Template != nil && c.canCompareLabels(SpecPath) {
		c.hasLabels(SpecPath.Key("selector"), spec.Selector, spec.Template)
	}
}

func (c checker) canCompareLabels(spec source.Path) bool {
	return !c.isUnread(spec.Key("selector")) && !c.isUnread(spec.Key("template", "metadata", "labels"))
}

// ownSelector checks that the selector of the spec at a path finds its own pods.
func (c checker) ownSelector(spec source.Path, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	if selector == nil || !c.canCompareLabels(spec) {
		return
	}
	at, before := spec.Key("selector"), len(c.Faults)
	c.labelSelector(at, selector)
	if len(c.Faults) > before || !c.hasLabels(at.Key("matchLabels"), selector.MatchLabels, template) || len(selector.MatchExpressions) == 0 {
		return
	}
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && !parsed.Matches(labels.Set(template.Labels)) {
		c.invalid(at.Key("matchExpressions"), "does not match the pod template's labels")
	}
}

// hasLabels reports whether a template has the labels at a path, and is a fault if not.
func (c checker) hasLabels(at source.Path, wanted map[string]string, template *corev1.PodTemplateSpec) bool {
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if value, ok := template.Labels[key]; !ok || value != wanted[key] {
			c.fault(at.Key(key), Fault{Message: fmt.Sprintf("the selector wants %s=%s, which the pod template's labels lack", key, wanted[key])})
			return false
		}
	}
	return true
}

// DeploymentStrategy checks how a Deployment is updated.
func (r *Reading) DeploymentStrategy(strategy appsv1.DeploymentStrategy) {
	c, at := r.atRoot(), StrategyPath.Key("rollingUpdate")
	if !c.isRolling(StrategyPath, string(strategy.Type), strategy.RollingUpdate != nil, "Recreate") {
		return
	}
	surge, surgeOK := c.amount(at.Key("maxSurge"), ptr.Deref(strategy.RollingUpdate.MaxSurge, Quarter), false)
	unavailable, unavailableOK := c.amount(at.Key("maxUnavailable"), ptr.Deref(strategy.RollingUpdate.MaxUnavailable, Quarter), true)
	if surgeOK && unavailableOK && surge == 0 && unavailable == 0 {
		c.invalid(at.Key("maxUnavailable"), "cannot be 0 while maxSurge is 0")
	}
}

// StatefulSetStrategy checks how a StatefulSet's pods are created and updated.
func (r *Reading) StatefulSetStrategy(spec *appsv1.StatefulSetSpec) {
	c, at, strategy := r.atRoot(), UpdateStrategyPath.Key("rollingUpdate"), spec.UpdateStrategy
	if spec.PodManagementPolicy != "" {
		oneOf(c, SpecPath.Key("podManagementPolicy"), spec.PodManagementPolicy, "OrderedReady", "Parallel")
	}
	if spec.Ordinals != nil {
		c.notNegative(SpecPath.Key("ordinals", "start"), &spec.Ordinals.Start)
	}
	if strategy.Type == appsv1.RecreateStatefulSetStrategyType && r.Version.Minor > BuiltInMinor ||
		!c.isRolling(UpdateStrategyPath, string(strategy.Type), strategy.RollingUpdate != nil, "OnDelete") {
		return
	}
	c.notNegative(at.Key("partition"), strategy.RollingUpdate.Partition)
	if unavailable, ok := c.amount(at.Key("maxUnavailable"), ptr.Deref(strategy.RollingUpdate.MaxUnavailable, One), true); ok && unavailable == 0 {
		c.invalid(at.Key("maxUnavailable"), "cannot be 0, since a StatefulSet never surges")
	}
}

// DaemonSetStrategy checks how a DaemonSet is updated. Unlike the other kinds,
// it may keep a rollingUpdate that its type does not use.
func (r *Reading) DaemonSetStrategy(strategy appsv1.DaemonSetUpdateStrategy) {
	c, at := r.atRoot(), UpdateStrategyPath.Key("rollingUpdate")
	if strategy.Type == appsv1.OnDeleteDaemonSetStrategyType ||
		!c.isRolling(UpdateStrategyPath, string(strategy.Type), strategy.RollingUpdate != nil, "OnDelete") {
		return
	}
	surge, surgeOK := c.amount(at.Key("maxSurge"), ptr.Deref(strategy.RollingUpdate.MaxSurge, intstr.IntOrString{}), true)
	unavailable, unavailableOK := c.amount(at.Key("maxUnavailable"), ptr.Deref(strategy.RollingUpdate.MaxUnavailable, One), true)
	switch {
	case !surgeOK || !unavailableOK:
	case surge == 0 && unavailable == 0:
		c.invalid(at.Key("maxUnavailable"), "cannot be 0 while maxSurge is 0")
	case surge > 0 && unavailable > 0:
		c.invalid(at.Key("maxSurge"), "needs maxUnavailable: 0 beside it; a DaemonSet takes only one of the two, and maxUnavailable is 1 by default")
	}
}

// isRolling checks a strategy's type, and reports whether there is a
// rollingUpdate to check.
func (c checker) isRolling(at source.Path, written string, hasRollingUpdate bool, other string) bool {
	if written != "" && !oneOf(c, at.Key("type"), written, "RollingUpdate", other) {
		return false
	}
	if written == other && hasRollingUpdate {
		c.fault(at.Key("rollingUpdate"), Fault{Part: source.Key, Message: "rollingUpdate cannot be given with the type " + other + "; remove it, or set it to null"})
	}
	return written != other && hasRollingUpdate
}

// amount checks a count or a percentage, and returns its number.
func (c checker) amount(at source.Path, amount intstr.IntOrString, atMostAll bool) (number int, ok bool) {
	if amount.Type == intstr.Int {
		c.notNegative(at, &amount.IntVal)
		return int(amount.IntVal), amount.IntVal >= 0 && !c.isUnread(at)
	}
	digits, isPercentage := strings.CutSuffix(amount.StrVal, "%")
	number, _ = strconv.Atoi(digits) // the largest int when too long
	switch {
	case !isPercentage || digits == "" || strings.Trim(digits, "0123456789") != "":
		c.invalid(at, "is %q; it must be a whole number without quotes, or a percentage such as 25%%", amount.StrVal)
	case atMostAll && number > 100:
		c.invalid(at, "is %s; it cannot be above 100%%", amount.StrVal)
	default:
		return number, !c.isUnread(at)
	}
	return 0, false
}

// Job checks the counts and the selector of a Job's spec at a path.
func (r *Reading) Job(at source.Path, job *batchv1.JobSpec) {
	c := r.atRoot()
	c.notNegative(at.Key("parallelism"), job.Parallelism)
	c.notNegative(at.Key("completions"), job.Completions)
	if ptr.Deref(job.ManualSelector, false) {
		c.ownSelector(at, job.Selector, &job.Template)
	}
}
