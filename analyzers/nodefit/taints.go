package nodefit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/words"
)

func isTainted(result fit.Result) bool { return result.Matches != fit.No && !result.Tolerates }

// diagnoseTaints explains a pod that selects some pools and tolerates none of them.
func (e examiner) diagnoseTaints(spec *corev1.PodSpec, results []fit.Result) diagnosis {
	selected := slices.DeleteFunc(slices.Clone(results), func(result fit.Result) bool { return !isTainted(result) })
	// The best pool to open is one that surely matches, with the fewest taints.
	slices.SortStableFunc(selected, func(a, b fit.Result) int {
		return cmp.Or(cmp.Compare(b.Matches, a.Matches), len(a.Reasons)-len(b.Reasons))
	})
	pools := make([]*inventory.Pool, len(selected))
	for i, result := range selected {
		pools[i] = result.Node.Pool
	}
	found := diagnosis{cause: taintCause(spec, pools)}
	for _, pool := range pools {
		for _, taint := range fit.Untolerated(spec, pool) {
			if slip, ok := e.slipInTolerations(spec.Tolerations, taint); ok {
				found.at, found.pool = slip, []analysis.Related{declared(pool)}
				return found
			}
		}
	}
	taints := fit.Untolerated(spec, pools[0])
	found.at, found.pool = hint{path: source.Keys("tolerations"), part: source.Key}, []analysis.Related{declared(pools[0])}
	var additions []string
	for _, taint := range taints {
		if taint.MatchTaint(&fit.CordonTaint) {
			found.notes = append(found.notes, "uncordon "+pools[0].Name+", or select other nodes")
		} else {
			additions = append(additions, tolerationFor(taint))
		}
	}
	if len(additions) > 0 {
		found.at.label = "add to tolerations: " + strings.Join(additions, ", ")
	}
	return found
}

// taintCause names a taint that all the pools share, or else one of each.
func taintCause(spec *corev1.PodSpec, pools []*inventory.Pool) string {
	var firsts []string
	shared := fit.Untolerated(spec, pools[0])
	for _, pool := range pools {
		taints := fit.Untolerated(spec, pool)
		shared = slices.DeleteFunc(shared, func(taint corev1.Taint) bool { return !slices.Contains(taints, taint) })
		if text := taints[0].ToString(); !slices.Contains(firsts, text) {
			firsts = append(firsts, text)
		}
	}
	nodes := "every node"
	if selection := fit.SelectionOf(spec); len(selection.Requirements()) > 0 {
		nodes = fmt.Sprintf("every node that it selects (%s)", poolNames(pools))
	}
	switch {
	case len(shared) == 0:
		return fmt.Sprintf("%s has a taint that it does not tolerate, among %s", nodes, words.List(firsts, maxNames))
	case shared[0].MatchTaint(&fit.CordonTaint):
		return nodes + " is cordoned"
	}
	return fmt.Sprintf("%s has the taint %s, which it does not tolerate", nodes, shared[0].ToString())
}

func tolerationFor(taint corev1.Taint) string {
	if taint.Value == "" {
		return fmt.Sprintf("{key: %s, operator: Exists, effect: %s}", taint.Key, taint.Effect)
	}
	return fmt.Sprintf("{key: %s, value: %q, effect: %s}", taint.Key, taint.Value, taint.Effect)
}

// slipInTolerations finds a toleration that covers no taint of the cluster, and
// would cover this one but for one word.
func (e examiner) slipInTolerations(tolerations []corev1.Toleration, taint corev1.Taint) (hint, bool) {
	for i, toleration := range tolerations {
		if isAutomatic(toleration) || e.coversAnyTaint(toleration) {
			continue
		}
		at := func(field string) hint { return hint{path: source.Keys("tolerations").Index(i).Key(field)} }
		key, value, effect := toleration, toleration, toleration
		key.Key, value.Value, effect.Effect = taint.Key, taint.Value, taint.Effect
		_, similarKey := suggest.Label(toleration.Key, []string{taint.Key})
		switch {
		case similarKey && covers(key, taint):
			return at("key").meaning(toleration.Key, taint.Key), true
		case covers(effect, taint):
			return at("effect").meaning(string(toleration.Effect), string(taint.Effect)).saying("the taint's effect is %s", taint.Effect), true
		case covers(value, taint) && toleration.Value == "":
			return at("key").saying("add value: %q, or operator: Exists", taint.Value), true
		case covers(value, taint):
			return at("value").meaning(toleration.Value, taint.Value).saying("the taint's value is %q", taint.Value), true
		}
	}
	return hint{}, false
}

// isAutomatic reports a toleration of the kind that Kubernetes adds by itself.
func isAutomatic(toleration corev1.Toleration) bool {
	return strings.HasPrefix(toleration.Key, "node.kubernetes.io/") && toleration.Operator == corev1.TolerationOpExists
}

func covers(toleration corev1.Toleration, taint corev1.Taint) bool {
	return fit.Tolerates([]corev1.Toleration{toleration}, taint)
}

func (e examiner) coversAnyTaint(toleration corev1.Toleration) bool {
	return slices.ContainsFunc(e.cluster.Pools, func(pool *inventory.Pool) bool {
		return slices.ContainsFunc(pool.Taints, func(taint corev1.Taint) bool { return covers(toleration, taint) })
	})
}
