package workload

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// perPod stands in for a label's value that differs from pod to pod.
const perPod = "differs-by-pod"

// draft is a Workload on its way from a template to a Pod.
type draft struct {
	*Workload
	reading *validate.Reading
	// labels are those that the controller adds.
	labels map[string]string
}

// addDraft adds the pod template found at a path of the entry's object.
func (e *entry) addDraft(controller Controller, template *corev1.PodTemplateSpec, at source.Path) *draft {
	if template == nil {
		template = &corev1.PodTemplateSpec{}
	}
	d := &draft{reading: &e.reading, labels: map[string]string{}, Workload: &Workload{
		Object:     e.object,
		Controller: controller,
		Existing:   e.existing,
		Phase:      phaseOf(e.object),
		Template:   template,
		SpecPath:   at.Key("spec"),
	}}
	if controller != DaemonSet {
		d.Replicas = 1
	}
	e.drafts = append(e.drafts, d)
	return d
}

// phaseOf reads Helm's and Argo CD's hook annotations. Of several events the
// one counts that has least around it.
func phaseOf(object *manifest.Object) Phase {
	hooks, argo := object.Hooks(), object.Annotations["argocd.argoproj.io/hook"]
	switch {
	case slices.Contains(hooks, "pre-install") || strings.Contains(argo, "PreSync"):
		return BeforeInstall
	case argo != "" || slices.ContainsFunc(hooks, func(hook string) bool { return !strings.HasPrefix(hook, "test") }):
		return OtherHook
	case len(hooks) > 0:
		return Test
	}
	return NoHook
}

func (d *draft) setReplicas(count *int32, at source.Path) {
	d.Replicas, d.ReplicasPath = int64(max(ptr.Deref(count, 1), 0)), at
}

// setUpdate takes the strategy's type as written, and its rolling form.
func (d *draft) setUpdate(written string, rolling Update) {
	switch written {
	case "Recreate":
		d.Update = Update{Type: Recreate, Path: rolling.Path}
	case "OnDelete":
		d.Update = Update{Type: OnDelete, Path: rolling.Path}
	default:
		d.Update = rolling
		d.Update.Type = Rolling
	}
}

// labelRevision adds labels whose value only this revision's pods have.
func (d *draft) labelRevision(keys ...string) {
	hash := fnv.New64a()
	hash.Write([]byte(d.String()))
	for _, key := range keys {
		d.labels[key] = Revision + strconv.FormatUint(hash.Sum64(), 36)
	}
}

func (d *draft) unknown(format string, args ...any) {
	if reason := fmt.Sprintf(format, args...); !slices.Contains(d.Unknowns, reason) {
		d.Unknowns = append(d.Unknowns, reason)
	}
}

// finish makes the Pod, in the order in which Kubernetes does.
func (d *draft) finish(f *facts) {
	d.reading.Labels(d.SpecPath[:len(d.SpecPath)-1], d.Template.Labels)
	d.reading.PodSpec(&d.Template.Spec, func(inSpec source.Path) source.Path { return d.SpecPath.Join(inSpec) })
	d.autoscale(f)
	d.Pod = &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: d.Object.Name, Namespace: d.Object.Namespace, Labels: map[string]string{}, Annotations: d.Template.Annotations},
		Spec:       *d.Template.Spec.DeepCopy(),
	}
	maps.Copy(d.Pod.Labels, d.Template.Labels)
	maps.Copy(d.Pod.Labels, d.labels)
	if d.Controller == DaemonSet {
		d.tolerateAsDaemon()
		d.Submitted = d.Pod.DeepCopy()
	}
	d.defaultContainers()
	d.defaultPodResources()
	d.mergeLabelKeys()
	if !d.Existing {
		d.Faults = d.reading.Faults
	}
}
