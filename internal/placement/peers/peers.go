// Package peers finds the workloads whose pods a label selector matches.
package peers

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/workload"
)

// Index looks up the workloads of one set, by their position in it.
type Index struct {
	set *workload.Set
	// labels holds each label of each workload, and its namespace, by hash and then by workload.
	labels      []hashedLabel
	seed        maphash.Seed
	all, hidden []int
	// matches are by term, and byContent has those of several workloads by what they hold.
	matches, byContent map[string]*Match
}

// hashedLabel is far smaller than the entry of a map. Two labels with one hash only give a candidate more.
type hashedLabel struct {
	hash     uint64
	workload int
}

// namespaceKey files a workload's namespace among its labels. No label has this key.
const namespaceKey = ""

// Match is the workloads that a term selects, in order. Equal terms share one, as do terms that select the same workloads, if several.
type Match struct {
	Sure []int
	// MayMatch may do so, by labels of their own or of their namespace that are not shown.
	MayMatch []int
}

// Selects reports whether the workload at a position is one of them.
func (m *Match) Selects(position int) fit.Truth {
	if _, found := slices.BinarySearch(m.Sure, position); found {
		return fit.Yes
	}
	if _, found := slices.BinarySearch(m.MayMatch, position); found {
		return fit.Maybe
	}
	return fit.No
}

// New indexes a set.
func New(set *workload.Set) *Index {
	x := &Index{set: set, seed: maphash.MakeSeed(), all: make([]int, len(set.Workloads))}
	x.matches, x.byContent = make(map[string]*Match), make(map[string]*Match)
	count := len(set.Workloads)
	for _, w := range set.Workloads {
		count += len(w.Pod.Labels)
	}
	x.labels = make([]hashedLabel, 0, count)
	for i, w := range set.Workloads {
		x.all[i] = i
		x.labels = append(x.labels, hashedLabel{maphash.Comparable(x.seed, podspec.Label{Key: namespaceKey, Value: w.Object.Namespace}), i})
		for _, label := range w.Pod.Labels {
			x.labels = append(x.labels, hashedLabel{maphash.Comparable(x.seed, label), i})
		}
		if w.HiddenLabels {
			x.hidden = append(x.hidden, i)
		}
	}
	slices.SortFunc(x.labels, func(a, b hashedLabel) int { return cmp.Or(cmp.Compare(a.hash, b.hash), a.workload-b.workload) })
	return x
}

// having returns the labels that have the hash of this one.
func (x *Index) having(label podspec.Label) []hashedLabel {
	hash := maphash.Comparable(x.seed, label)
	start := sort.Search(len(x.labels), func(i int) bool { return x.labels[i].hash >= hash })
	end := sort.Search(len(x.labels), func(i int) bool { return x.labels[i].hash > hash })
	return x.labels[start:end]
}

// Select returns what a term of a pod in this namespace selects.
func (x *Index) Select(scope corev1.PodAffinityTerm, namespace string) *Match {
	// These do not change which pods it selects. Admission has merged the label keys into the selector.
	scope.TopologyKey = ""
	scope.MatchLabelKeys, scope.MismatchLabelKeys = nil, nil
	if len(scope.Namespaces) == 0 && scope.NamespaceSelector == nil {
		scope.Namespaces = []string{namespace}
	}
	signature, _ := scope.Marshal() // it has no field that can fail
	if known, found := x.matches[string(signature)]; found {
		return known
	}
	match := &Match{}
	if scope.LabelSelector != nil {
		requirements := podspec.Requirements(scope.LabelSelector)
		for _, i := range x.candidates(&scope, requirements) {
			w := x.set.Workloads[i]
			switch min(x.inScope(&scope, w.Object.Namespace), holds(requirements, w.Pod.Labels, w.HiddenLabels)) {
			case fit.Yes:
				match.Sure = append(match.Sure, i)
			case fit.Maybe:
				match.MayMatch = append(match.MayMatch, i)
			}
		}
	}
	match = x.shared(match)
	x.matches[string(signature)] = match
	return match
}

// shared returns the first match with this content, so that the solver sees one rule however its selector is spelt.
func (x *Index) shared(match *Match) *Match {
	if len(match.Sure) < 2 {
		return match
	}
	content := fmt.Sprint(match.Sure, match.MayMatch)
	if x.byContent[content] == nil {
		x.byContent[content] = match
	}
	return x.byContent[content]
}

// candidates returns a short list that holds every match: the workloads in the term's namespaces, or those that may meet one requirement.
func (x *Index) candidates(scope *corev1.PodAffinityTerm, requirements []metav1.LabelSelectorRequirement) []int {
	var shortest func() []int
	fewest := len(x.all)
	consider := func(key string, values []string, others []int) {
		count := len(others)
		for _, value := range values {
			count += len(x.having(podspec.Label{Key: key, Value: value}))
		}
		if count < fewest {
			fewest = count
			shortest = func() []int { return x.withAny(key, values, others) }
		}
	}
	if scope.NamespaceSelector == nil {
		consider(namespaceKey, scope.Namespaces, nil)
	}
	for _, r := range requirements {
		if r.Operator == metav1.LabelSelectorOpIn {
			consider(r.Key, r.Values, x.hidden)
		}
	}
	if shortest == nil {
		return x.all
	}
	return shortest()
}

// withAny returns, in order, the workloads that have one of these values of a label, and some others.
func (x *Index) withAny(key string, values []string, others []int) []int {
	found := slices.Clone(others)
	for _, value := range values {
		for _, label := range x.having(podspec.Label{Key: key, Value: value}) {
			found = append(found, label.workload)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (x *Index) inScope(scope *corev1.PodAffinityTerm, namespace string) fit.Truth {
	switch {
	case slices.Contains(scope.Namespaces, namespace):
		return fit.Yes
	case scope.NamespaceSelector == nil:
		return fit.No
	}
	labels, declared := x.set.Namespaces[namespace]
	if !declared {
		labels = podspec.Labels{{Key: corev1.LabelMetadataName, Value: namespace}}
	}
	return holds(podspec.Requirements(scope.NamespaceSelector), labels, !declared && !x.set.ClosedWorld)
}

// holds judges labels to which, if they are partial, any other may be added.
func holds(requirements []metav1.LabelSelectorRequirement, labels podspec.Labels, partial bool) fit.Truth {
	truth := fit.Yes
	for _, r := range requirements {
		if _, has := labels.Lookup(r.Key); !has && partial {
			truth = fit.Maybe
		} else if !labels.Meet(r) {
			return fit.No
		}
	}
	return truth
}

// AcrossRevisions reports whether a selector matches a workload's current pods
// and, were its pods the current ones' successors, the pods that they replace.
func AcrossRevisions(labels *metav1.LabelSelector, pod *podspec.Pod) (same, other bool) {
	if labels == nil {
		return false, false
	}
	earlier := slices.Clone(pod.Labels)
	for i, label := range earlier {
		if strings.HasPrefix(label.Value, workload.Revision) {
			earlier[i].Value = "earlier-revision"
		}
	}
	requirements := podspec.Requirements(labels)
	return holds(requirements, pod.Labels, false) == fit.Yes, holds(requirements, earlier, false) == fit.Yes
}

// Exclusive reports whether no one pod could match all of the terms' selectors.
func Exclusive(terms []corev1.PodAffinityTerm) bool {
	var all []selector.Requirement
	for _, term := range terms {
		if term.LabelSelector == nil {
			return true
		}
		for _, r := range podspec.Requirements(term.LabelSelector) {
			if r.Operator == metav1.LabelSelectorOpIn {
				all = append(all, selector.New(r.Key, corev1.NodeSelectorOpIn, r.Values, nil))
			}
		}
	}
	return selector.Conflict(all) != nil
}
