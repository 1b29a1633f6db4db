package peers_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/peers"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/workload"
)

var (
	keys       = []string{"app", "team", "tier"}
	values     = []string{"a", "b", "c", "d"}
	namespaces = []string{"a", "b", "c"}
)

func someOf(random *rand.Rand, all []string) (some []string) {
	for _, each := range all {
		if random.IntN(3) == 0 {
			some = append(some, each)
		}
	}
	return some
}

func randomSet(random *rand.Rand) *workload.Set {
	set := &workload.Set{}
	for range 40 {
		podLabels := map[string]string{}
		for _, key := range someOf(random, keys) {
			podLabels[key] = values[random.IntN(len(values))]
		}
		object := &manifest.Object{}
		object.Namespace = namespaces[random.IntN(len(namespaces))]
		w := &workload.Workload{Object: object, Pod: &podspec.Pod{Labels: podspec.LabelsOf(podLabels)}}
		w.HiddenLabels = random.IntN(8) == 0
		set.Workloads = append(set.Workloads, w)
	}
	return set
}

func randomTerm(random *rand.Rand) corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{LabelSelector: &metav1.LabelSelector{}, Namespaces: someOf(random, namespaces)}
	if random.IntN(5) == 0 {
		term.NamespaceSelector = &metav1.LabelSelector{}
	}
	for _, key := range someOf(random, keys) {
		requirement := metav1.LabelSelectorRequirement{Key: key}
		requirement.Operator = []metav1.LabelSelectorOperator{"In", "In", "NotIn", "Exists", "DoesNotExist"}[random.IntN(5)]
		if requirement.Operator == "In" || requirement.Operator == "NotIn" {
			requirement.Values = append(someOf(random, values), values[random.IntN(len(values))])
		}
		term.LabelSelector.MatchExpressions = append(term.LabelSelector.MatchExpressions, requirement)
	}
	return term
}

// selects judges one workload with Kubernetes' own selector, for a term of a pod in the namespace a.
func selects(t *testing.T, term corev1.PodAffinityTerm, w *workload.Workload) fit.Truth {
	isOwnNamespace := len(term.Namespaces) == 0 && w.Object.Namespace == "a"
	if term.NamespaceSelector == nil && !isOwnNamespace && !slices.Contains(term.Namespaces, w.Object.Namespace) {
		return fit.No
	}
	selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
	if err != nil {
		t.Fatal(err)
	}
	requirements, _ := selector.Requirements()
	shown, truth := labels.Set(w.Pod.Labels.Map()), fit.Yes
	for _, requirement := range requirements {
		if w.HiddenLabels && !shown.Has(requirement.Key()) {
			truth = fit.Maybe
		} else if !requirement.Matches(shown) {
			return fit.No
		}
	}
	return truth
}

func TestIndexFindsWhatAScanFinds(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 1))
		set := randomSet(random)
		index := peers.New(set)
		for range 40 {
			term := randomTerm(random)
			match := index.Select(term, "a")
			for i, w := range set.Workloads {
				if got, want := match.Selects(i), selects(t, term, w); got != want {
					t.Fatalf("seed %d: %v gives %v for %v in %s, want %v", seed, term, got, w.Pod.Labels, w.Object.Namespace, want)
				}
			}
		}
	}
}
