package fit_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/podspec"
)

// TestKubeletAndSchedulerDiffer judges each pod as it is, and then pinned to the node.
func TestKubeletAndSchedulerDiffer(t *testing.T) {
	request := func(name corev1.ResourceName, amount string) func(*podspec.Pod, *fit.Node) {
		return func(pod *podspec.Pod, _ *fit.Node) {
			requests := corev1.ResourceList{name: resource.MustParse(amount)}
			pod.Spec.Containers = []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: requests}}}
		}
	}
	taint := func(effect corev1.TaintEffect) func(*podspec.Pod, *fit.Node) {
		return func(_ *podspec.Pod, node *fit.Node) { node.Pool.Taints = []corev1.Taint{{Key: "a", Effect: effect}} }
	}
	const (
		wrongSystem = "runs linux, and the pod is for windows"
		crowded     = "has 2 cpu, of which DaemonSets take 1500m"
	)
	for name, c := range map[string]struct {
		change            func(*podspec.Pod, *fit.Node)
		scheduled, pinned string
	}{
		"unlisted device": {request("example.com/dongle", "1"), "has no example.com/dongle", ""},
		"listed device":   {request("example.com/gpu", "2"), "has 1 example.com/gpu", "has 1 example.com/gpu"},
		"room left":       {request("cpu", "500m"), "", ""},
		"room taken":      {request("cpu", "501m"), crowded, crowded},
		"NoSchedule":      {taint("NoSchedule"), "has the untolerated taint a:NoSchedule", ""},
		"NoExecute":       {taint("NoExecute"), "has the untolerated taint a:NoExecute", "has the untolerated taint a:NoExecute"},
		"cordon":          {func(_ *podspec.Pod, node *fit.Node) { node.Pool.Cordoned = true }, "is cordoned", ""},
		"os.name":         {func(pod *podspec.Pod, _ *fit.Node) { pod.Spec.OS = &corev1.PodOS{Name: "windows"} }, "", wrongSystem},
		"os label": {
			func(pod *podspec.Pod, _ *fit.Node) {
				pod.Labels = podspec.Labels{{Key: corev1.LabelOSStable, Value: "windows"}}
			}, "", wrongSystem,
		},
	} {
		node := fit.NodeAt(&inventory.Pool{
			Max: 1, Nodes: []inventory.Node{{Name: "n1"}}, Labels: map[string]string{corev1.LabelOSStable: "linux"},
			Allocatable: corev1.ResourceList{"cpu": resource.MustParse("2"), "example.com/gpu": resource.MustParse("1")},
		}, 0)
		node.Taken = map[corev1.ResourceName]int64{"cpu": 1500}
		var pod podspec.Pod
		c.change(&pod, &node)
		for nodeName, want := range map[string]string{"": c.scheduled, "n1": c.pinned} {
			pod.Spec.NodeName = nodeName
			result := fit.New(&pod).Check(node)
			if got := fit.Describe(node.Pool, result.Reasons()); got != want || result.Fits != fit.TruthOf(want == "") {
				t.Errorf("%s, nodeName %q: got %v and %q, want %q", name, nodeName, result.Fits, got, want)
			}
		}
	}
}
