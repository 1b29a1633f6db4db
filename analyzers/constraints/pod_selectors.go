package constraints

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/peers"
	"github.com/schedlint/schedlint/internal/placement/plugins"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/workload"
)

var termNames = map[podspec.TermKind]string{
	podspec.Affinity: "pod affinity", podspec.AntiAffinity: "pod anti-affinity", podspec.Spread: "topology spread",
}

// checkPodSelectors finds the selectors of pods that miss the pods they are for.
func checkPodSelectors(pass *analysis.Pass, outcome *placement.Outcome, index func() *peers.Index) {
	w := outcome.Workload
	if w.HiddenLabels {
		return
	}
	for _, term := range podspec.Terms(&w.Pod.Spec) {
		report := func(at source.Path, label, format string, args ...any) {
			message := fmt.Sprintf("%s: its %s over %s ", w, termNames[term.Kind], term.TopologyKey) + fmt.Sprintf(format, args...)
			pass.Report(analysis.Diagnostic{Message: message, At: w.Field(at), Label: label})
		}
		selected := func() *peers.Match { return index().Select(term.PodAffinityTerm, w.Object.Namespace) }
		switch first, allSlips := firstMiss(term, w.Pod.Labels); {
		case term.Kind == podspec.Affinity && term.Hard && outcome.Kind() == plugins.PodAffinity:
			// That is reported as an error.
		case term.LabelSelector == nil:
			report(term.Path.Key("topologyKey"), "add a labelSelector", "has no labelSelector, so it counts no pod")
		case term.Kind == podspec.Spread && len(podspec.Requirements(term.LabelSelector)) == 0:
			report(term.Path.Key("labelSelector"), "", "has an empty labelSelector, which in a spread constraint counts no pod")
		case first == nil || term.Kind == podspec.Affinity:
		case term.Kind == podspec.Spread:
			report(first.path, first.label, "selects %s, which its own pods do not match, so they are not spread", first.wanted)
		case len(term.Namespaces) > 0 && !slices.Contains(term.Namespaces, w.Object.Namespace):
		case allSlips && len(selected().Sure) == 0:
			const format = "selects %s, which no pod has; its own pods have %s, and are not kept apart"
			report(first.path, first.label, format, first.wanted, first.near)
		case selectsOwnRelease(term, w) && len(selected().Sure)+len(selected().MayMatch) == 0:
			const format = "selects the pods of its own release with %s, and there are none, so it keeps no pods apart"
			report(first.path, first.label, format, first.wanted)
		}
	}
}

// miss is a requirement of a selector that a pod's own labels fail.
type miss struct {
	path   source.Path
	wanted string
	// near is the pod's label that it was probably meant for, if there is one. label goes under the line.
	near, label string
}

// firstMiss also reports whether every miss looks like a slip.
func firstMiss(term podspec.Term, own podspec.Labels) (first *miss, allSlips bool) {
	allSlips = true
	for i, r := range podspec.Requirements(term.LabelSelector) {
		if own.Meet(r) {
			continue
		}
		ownValue, hasKey := own.Lookup(r.Key)
		m := &miss{wanted: metav1.FormatLabelSelector(&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{r}})}
		if isEquality(r) {
			m.wanted, m.near = r.Key+"="+r.Values[0], nearLabel(own, r.Key, r.Values[0])
		}
		if m.near != "" {
			m.label = "did you mean " + m.near + "?"
		} else if hasKey {
			m.label = "its own pods have " + r.Key + "=" + ownValue
		}
		if expression := i - len(term.LabelSelector.MatchLabels); expression < 0 || hasKey && isEquality(r) {
			m.path = term.ValuePath(i, 0)
		} else {
			m.path = term.Path.Key("labelSelector", "matchExpressions").Index(expression).Key("key")
		}
		first, allSlips = cmp.Or(first, m), allSlips && m.near != ""
	}
	return first, allSlips
}

func isEquality(r metav1.LabelSelectorRequirement) bool {
	return r.Operator == metav1.LabelSelectorOpIn && len(r.Values) == 1
}

// selectsOwnRelease reports whether a term can match only pods of the workload's own release. Those are deployed with
// it, so if none of them matches, nothing does.
func selectsOwnRelease(term podspec.Term, w *workload.Workload) bool {
	origin := w.Object.Origin
	namesIt := func(r metav1.LabelSelectorRequirement) bool {
		if !isEquality(r) || r.Values[0] == "" {
			return false
		}
		if r.Key == "app.kubernetes.io/instance" || r.Key == "release" {
			return r.Values[0] == w.Pod.Labels.Get(r.Key) || r.Values[0] == origin.Release.Name
		}
		// Where a release has its chart's name, such as shop, then shop-db may well be another release.
		chart, _, _ := strings.Cut(origin.Chart, "/")
		return origin.Release.Name != chart && strings.HasPrefix(r.Values[0]+"-", origin.Release.Name+"-")
	}
	ownNamespaceOnly := term.NamespaceSelector == nil && len(term.Namespaces) <= 1
	return ownNamespaceOnly && slices.ContainsFunc(podspec.Requirements(term.LabelSelector), namesIt)
}

// nearLabel returns the label of own that has this value under another key, or
// this key with nearly this value.
func nearLabel(own podspec.Labels, key, value string) string {
	if ownValue, hasKey := own.Lookup(key); hasKey {
		if _, isSlip := suggest.Nearest(value, []string{ownValue}); isSlip && !areSiblings(value, ownValue) {
			return key + "=" + ownValue
		}
		return ""
	}
	near := ""
	for _, label := range own {
		// Many unrelated labels are "true".
		if label.Value == value && (path.Base(label.Key) == path.Base(key) || near == "" && value != "true" && value != "") {
			near = label.Key + "=" + value
		}
	}
	return near
}

// areSiblings reports whether two names differ as those of related apps do:
// db-1 and db-2, or shard-a and shard-b.
func areSiblings(a, b string) bool {
	stem := func(name string) string {
		if dash := strings.LastIndexAny(name, "-_."); dash >= 0 && len(name)-dash <= 3 {
			return name[:dash]
		}
		return strings.TrimRight(name, "0123456789")
	}
	return stem(a) == stem(b) && !strings.EqualFold(a, b)
}
