package fit_test

import (
	"maps"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/selector"
)

func randomSpec(random *rand.Rand) *corev1.PodSpec {
	value := func() string { return []string{"1", "2", "4", "x"}[random.IntN(4)] }
	key := func() string { return []string{"fixed", "listed", "bounded", "open", "absent"}[random.IntN(5)] }
	spec := &corev1.PodSpec{NodeSelector: map[string]string{}}
	if random.IntN(3) == 0 {
		spec.NodeSelector[key()] = value()
	}
	required := &corev1.NodeSelector{NodeSelectorTerms: make([]corev1.NodeSelectorTerm, 1+random.IntN(2))}
	for i := range required.NodeSelectorTerms {
		for range random.IntN(4) {
			operators := []corev1.NodeSelectorOperator{"In", "NotIn", "Gt", "Lt", "Exists", "DoesNotExist"}
			r := corev1.NodeSelectorRequirement{Key: key(), Operator: operators[random.IntN(6)]}
			if r.Operator != "Exists" && r.Operator != "DoesNotExist" {
				r.Values = []string{value()}
			}
			required.NodeSelectorTerms[i].MatchExpressions = append(required.NodeSelectorTerms[i].MatchExpressions, r)
		}
	}
	spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
	return spec
}

// TestMatchesEveryRealNode holds the answer on a pool against Kubernetes' own
// matcher on each node that the pool could supply.
func TestMatchesEveryRealNode(t *testing.T) {
	pool := &inventory.Pool{
		Max: 1, Labels: map[string]string{"fixed": "2"}, OpenLabels: []string{"op*"},
		Choices: map[string]selector.ValueSet{
			"listed":  {Values: []string{"1", "x"}, Optional: true},
			"bounded": {Above: new(int64(1)), Excluded: []string{"3"}},
		},
	}
	with := func(labels map[string]string, key, value string) map[string]string {
		if labels = maps.Clone(labels); value != "" {
			labels[key] = value
		}
		return labels
	}
	random, seen := rand.New(rand.NewPCG(1, 1)), map[fit.Truth]int{}
	for range 1500 {
		spec := randomSpec(random)
		matcher := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *spec})
		some, all := false, true // of the open label's values, those for which some choice matches
		for _, open := range []string{"", "0", "1", "2", "3", "4", "5", "x", "y"} {
			matched := false
			for _, listed := range []string{"", "1", "x"} {
				for _, bounded := range []string{"2", "4", "5"} {
					labels := with(with(with(pool.Labels, "open", open), "listed", listed), "bounded", bounded)
					matches, _ := matcher.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: labels}})
					matched = matched || matches
				}
			}
			some, all = some || matched, all && matched
		}
		result := (&fit.Pod{Spec: spec, Selection: fit.SelectionOf(spec)}).CheckPool(pool)
		seen[result.Matches]++
		reasons := len(result.Reasons())
		if (result.Matches != fit.No) != some || result.Matches == fit.Yes && !all || (reasons == 0) != (result.Matches == fit.Yes) {
			t.Fatalf("got %v with %d reasons; some match: %t, all: %t\n%v %v",
				result.Matches, reasons, some, all, spec.NodeSelector, spec.Affinity)
		}
	}
	if len(seen) != 3 {
		t.Errorf("the cases gave only %v", seen)
	}
}

func TestReasonsNameTheirField(t *testing.T) {
	pool := &inventory.Pool{
		Max: 1, Labels: map[string]string{"disk": "hdd"}, Cordoned: true, Allocatable: corev1.ResourceList{"cpu": resource.MustParse("2")},
		Taints: []corev1.Taint{{Key: "slow", Effect: corev1.TaintEffectPreferNoSchedule}},
	}
	requesting := func(list corev1.ResourceList) []corev1.Container {
		return []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: list}}}
	}
	pod := &podspec.Pod{Spec: corev1.PodSpec{
		NodeSelector: map[string]string{"disk": "ssd"},
		Containers: requesting(corev1.ResourceList{
			"cpu": resource.MustParse("1"), "memory": resource.MustParse("1e30"), "example.com/gpu": resource.MustParse("1"),
		}),
		InitContainers: requesting(corev1.ResourceList{"cpu": resource.MustParse("3")}),
	}}
	want := []string{
		"nodeSelector.disk", "tolerations",
		"initContainers[0].resources.requests.cpu", `containers[0].resources.requests["example.com/gpu"]`,
	}
	reasons := fit.New(pod).CheckPool(pool).Reasons()
	if len(reasons) != len(want) {
		t.Fatalf("got %+v", reasons)
	}
	for i, reason := range reasons {
		if reason.Path.String() != want[i] {
			t.Errorf("reason %d is at %s, want %s", i, reason.Path, want[i])
		}
	}
}

func TestNodesOfAPool(t *testing.T) {
	const zone = corev1.LabelTopologyZone
	pool := &inventory.Pool{Max: 2, Zones: []string{"a", "b", "c"}, ZoneKeys: []string{zone}}
	named := &inventory.Pool{Max: 2, Nodes: []inventory.Node{{Name: "n1", Hostname: "h1"}, {Name: "n2", Hostname: "h2"}}}
	for _, c := range []struct {
		pool       *inventory.Pool
		key, value string
		want       fit.Truth
	}{
		{pool, zone, "b", fit.Yes}, {pool, zone, "c", fit.No}, {pool, corev1.LabelHostname, "h2", fit.Maybe},
		{named, corev1.LabelHostname, "h2", fit.Yes}, {named, corev1.LabelHostname, "n2", fit.No}, {&inventory.Pool{}, zone, "a", fit.No},
	} {
		if got := fit.SelectionOf(&corev1.PodSpec{NodeSelector: map[string]string{c.key: c.value}}).MatchesPool(c.pool); got != c.want {
			t.Errorf("%s=%s: got %v, want %v", c.key, c.value, got, c.want)
		}
	}
}
