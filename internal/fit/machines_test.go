package fit_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory/inventorytest"
	"github.com/schedlint/schedlint/internal/podspec"
)

// A pool of several types must take exactly the pods that one of its types takes, and give a reason for any other.
func TestSeveralTypesAreAnyOneOfThem(t *testing.T) {
	types := []string{"t3.medium", "m6i.xlarge", "m6g.2xlarge", "c7g.4xlarge", "r6i.2xlarge", "g4dn.xlarge", "g5g.2xlarge", "m12g.large"}
	values := map[string][]string{
		corev1.LabelArchStable: {"amd64", "arm64"}, corev1.LabelInstanceTypeStable: types,
		"karpenter.k8s.aws/instance-category": {"c", "g", "m"}, "karpenter.k8s.aws/instance-gpu-name": {"t4", "t4g"},
		"karpenter.k8s.aws/instance-cpu": {"4", "8"},
	}
	keys := []string{
		corev1.LabelArchStable, corev1.LabelInstanceTypeStable, "karpenter.k8s.aws/instance-category",
		"karpenter.k8s.aws/instance-gpu-name", "karpenter.k8s.aws/instance-cpu",
	}
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(among ...string) string { return among[random.IntN(len(among))] }
	randomPod := func() *fit.Pod {
		var terms []corev1.NodeSelectorTerm
		for range 1 + random.IntN(2) {
			var term corev1.NodeSelectorTerm
			for range 1 + random.IntN(2) {
				key := pick(keys...)
				operator := corev1.NodeSelectorOperator(pick("In", "NotIn"))
				term.MatchExpressions = append(term.MatchExpressions, corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: []string{pick(values[key]...)}})
			}
			terms = append(terms, term)
		}
		spec := corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			"cpu": resource.MustParse(pick("1", "3", "6", "12")), "memory": resource.MustParse(pick("1Gi", "10Gi", "40Gi")),
			"nvidia.com/gpu": resource.MustParse(pick("0", "0", "1")),
		}}}}}
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms},
		}}
		if random.IntN(3) == 0 {
			spec.NodeSelector = map[string]string{corev1.LabelArchStable: pick("amd64", "arm64")}
		}
		return fit.New(&podspec.Pod{Spec: spec})
	}
	for range 30 {
		chosen := []string{pick(types...), pick(types...), pick(types...)}
		var text strings.Builder
		text.WriteString("apiVersion: schedlint/v1\nkind: Inventory\npools:\n")
		for i, listed := range append([]string{strings.Join(chosen, ", ")}, chosen...) {
			fmt.Fprintf(&text, "  - {name: p%d, count: 1, machineTypes: [%s], machine: {platform: karpenter-aws}}\n", i, listed)
		}
		pools := inventorytest.Load(t, text.String()).Pools
		for range 100 {
			pod := randomPod()
			results := pod.CheckPools(pools)
			whole, best := results[0], max(results[1].Fits, results[2].Fits, results[3].Fits)
			if (whole.Fits == fit.No) != (best == fit.No) || whole.Fits < best {
				t.Fatalf("%v, %v: on %v the answer is %d, and on the best of them %d", pod.Selection, pod.Requests, chosen, whole.Fits, best)
			}
			if reasons := fit.Describe(pools[0], whole.Reasons()); (reasons != "") != (whole.Fits == fit.No) {
				t.Fatalf("%v, %v: on %v the answer is %d, for the reasons %q", pod.Selection, pod.Requests, chosen, whole.Fits, reasons)
			}
		}
	}
}
