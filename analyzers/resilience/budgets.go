package resilience

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/peers"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// budget is a PodDisruptionBudget while every pod is healthy.
type budget struct {
	// name is how messages call it, and at is the field that says what it allows.
	name string
	at   analysis.Site
	spec policyv1.PodDisruptionBudgetSpec
	// existing is set for one of the inventory. operator is set for one that an operator makes.
	existing bool
	operator *workload.OperatorBudget
	// covered are the workloads whose pods a drain would evict under it.
	covered []*workload.Workload
	// pods counts all that it selects, and allowed those that may be away at once.
	pods, allowed int64
	// barePods counts those among them that have no controller, and daemonSet is one whose pods it selects.
	barePods  int64
	daemonSet *workload.Workload
}

// budgetsOf returns the budgets whose pods are all known, and are evicted by a drain, and the workloads
// that another budget may cover. Those of operators come first.
func budgetsOf(pass *analysis.Pass) (budgets []*budget, undecided []placement.Undecided) {
	operated := map[*workload.Workload]bool{}
	for _, made := range pass.Set.OperatorBudgets {
		b := &budget{name: "the operator's PodDisruptionBudget", at: made.At, spec: made.Spec, operator: made}
		known := b.count(pass, made.Covers)
		allowed, readable := b.allows()
		if readable && known && len(b.covered) > 0 {
			b.allowed, budgets = allowed, append(budgets, b)
		} else if !readable {
			undecided = append(undecided, b.unsure(unknown.Placeholder, "how many evictions "+b.name+" allows is not known")...)
		}
		for _, w := range made.Covers {
			operated[w] = true
		}
	}
	if len(pass.Set.Budgets) == 0 {
		return budgets, undecided
	}
	index := peers.New(pass.Set)
	workloadAt := func(i int) *workload.Workload { return pass.Set.Workloads[i] }
	for _, declared := range pass.Set.Budgets {
		b := newBudget(declared)
		match := index.Select(corev1.PodAffinityTerm{LabelSelector: b.spec.Selector}, declared.Object.Namespace)
		known := b.count(pass, lists.Map(match.Sure, workloadAt))
		allowed, readable := b.allows()
		mayCoverMore := slices.ContainsFunc(match.MayMatch, func(i int) bool { return workloadAt(i).Tentative == "" })
		switch {
		case len(b.covered) == 0 || declared.Refused():
		case b.existing && operated[b.covered[0]]: // it is the operator's own
		case !readable || declared.Report.IsUnknown(validate.SpecPath):
			undecided = append(undecided, b.unsure(unknown.Placeholder, "how many evictions "+b.name+" allows is not known")...)
		case mayCoverMore && allowed <= 0:
			undecided = append(undecided, b.unsure(unknown.NotModelled, b.name+" may also select pods that an operator labels")...)
		case known:
			b.allowed, budgets = allowed, append(budgets, b)
		}
	}
	return budgets, undecided
}

func newBudget(declared workload.Decoded[policyv1.PodDisruptionBudgetSpec]) *budget {
	field := "minAvailable"
	if declared.Value.MaxUnavailable != nil {
		field = "maxUnavailable"
	}
	at := analysis.Site{Object: declared.Object, Path: validate.SpecPath.Key(field)}
	return &budget{name: declared.Object.String(), at: at, spec: *declared.Value, existing: declared.Existing}
}

// count adds up the pods of the workloads that it selects, and reports whether all are known to run.
func (b *budget) count(pass *analysis.Pass, selected []*workload.Workload) (known bool) {
	known = true
	for _, w := range selected {
		switch o := pass.Placement.Of(w); {
		case w.Controller == workload.Job || w.Phase != workload.NoHook:
		case w.Existing:
			b.pods += w.Replicas
		case o != nil && o.AsGiven.Verdict != result.NoNodes:
			b.pods += o.Wanted
			known = known && (o.AsGiven.AllCanRun() || o.AsGiven.Verdict == result.Unknown && hasKnownReplicas(w))
			if w.Object.Kind == "Pod" {
				b.barePods++
			}
			switch {
			case o.Wanted == 0:
			case w.Controller == workload.DaemonSet:
				b.daemonSet = w
			default:
				b.covered = append(b.covered, w)
			}
		}
	}
	return known
}

func (b *budget) unsure(kind unknown.Kind, reason string) []placement.Undecided {
	fact := unknown.Fact{Kind: kind, Reason: reason, Object: b.at.Object, Path: b.at.Path[:len(b.at.Path)-1]}
	return lists.Map(b.covered, func(w *workload.Workload) placement.Undecided { return placement.Undecided{Workload: w, Fact: fact} })
}

// hasKnownReplicas is false where the count needs an inventory, or holds a placeholder.
func hasKnownReplicas(w *workload.Workload) bool {
	isAboutCount := func(fact unknown.Fact) bool {
		return fact.Object != w.Object || slices.Equal(fact.Path, w.ReplicasPath) || fact.Kind == unknown.Reported
	}
	return w.Controller != workload.DaemonSet && !slices.ContainsFunc(w.Unknowns, isAboutCount)
}

// needsScale reports whether the disruption controller asks the owners of the pods how many they want.
func (b *budget) needsScale() bool {
	return b.spec.MaxUnavailable != nil || b.spec.MinAvailable != nil && b.spec.MinAvailable.Type == intstr.String
}

// allows counts as the disruption controller does. That rounds percentages up, and allows nothing if it expects no pod.
func (b *budget) allows() (allowed int64, readable bool) {
	given := cmp.Or(b.spec.MaxUnavailable, b.spec.MinAvailable)
	if given == nil {
		return 0, true
	}
	expected := b.pods
	if b.needsScale() {
		expected -= b.barePods
	}
	amount, err := intstr.GetScaledValueFromIntOrPercent(given, int(expected), true)
	staying := int64(amount)
	if b.spec.MaxUnavailable != nil {
		staying = max(expected-staying, 0)
	}
	if expected == 0 || b.needsScale() && b.daemonSet != nil {
		return 0, err == nil
	}
	return b.pods - staying, err == nil
}

func (b *budget) effectOn(s placement.Stranding) string {
	if s.Displaced > b.allowed {
		return fmt.Sprintf("%s then blocks the drain: the node holds %s, and %d may be away",
			b.name, words.Count(s.Displaced, "pod"), b.allowed)
	}
	return fmt.Sprintf("while it waits it counts against %s, which can block this drain or the next", b.name)
}

func objectsOf(workloads []*workload.Workload) []*manifest.Object {
	return lists.Map(workloads, func(w *workload.Workload) *manifest.Object { return w.Object })
}
