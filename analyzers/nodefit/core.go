package nodefit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/words"
)

// core is requirements that no node meets together, though some node meets
// all but any one of them.
type core []fit.Requirement

func excludesAll(requirements []fit.Requirement, pools []*inventory.Pool) bool {
	selection := fit.Selection{Selector: requirements}
	return !slices.ContainsFunc(pools, func(pool *inventory.Pool) bool { return selection.MatchesPool(pool) != fit.No })
}

// smallestCore narrows requirements that exclude every pool. It is the smallest
// there is if that has one or two members.
func smallestCore(requirements []fit.Requirement, pools []*inventory.Pool) core {
	for i := range requirements {
		if excludesAll(requirements[i:i+1], pools) {
			return requirements[i : i+1]
		}
	}
	const mostForPairs = 8
	for i := 0; i < len(requirements) && len(requirements) <= mostForPairs; i++ {
		for _, other := range requirements[i+1:] {
			if pair := (core{requirements[i], other}); excludesAll(pair, pools) {
				return pair
			}
		}
	}
	kept := requirements
	for i := range slices.Backward(requirements) {
		if fewer := slices.Concat(kept[:i], kept[i+1:]); excludesAll(fewer, pools) {
			kept = fewer
		}
	}
	return kept
}

// anyNode can have any labels, so only a contradiction excludes it.
var anyNode = []*inventory.Pool{{Max: 1, OpenLabels: []string{"*"}}}

// coresOf explains a selection that matches no pool: by one core within its
// selector, or else by one for each term. A term that could never hold has a
// finding of its own, and is left out.
func coresOf(selection fit.Selection, pools []*inventory.Pool) []core {
	if len(selection.Selector) > 0 && excludesAll(selection.Selector, pools) {
		return []core{smallestCore(selection.Selector, pools)}
	}
	var cores, contradictions []core
	for _, term := range selection.Terms {
		whole := slices.Concat(term.Requirements, selection.Selector)
		switch {
		case len(term.Requirements) == 0:
		case excludesAll(whole, anyNode):
			contradictions = append(contradictions, smallestCore(whole, anyNode))
		default:
			cores = append(cores, smallestCore(whole, pools))
		}
	}
	if len(cores) == 0 {
		return contradictions
	}
	return cores
}

// String says what is missing: "no node has disktype=sdd".
func (c core) String() string {
	texts := make([]string, len(c))
	for i, requirement := range c {
		texts[i] = requirement.String()
	}
	verb := "has "
	if slices.ContainsFunc(c, func(r fit.Requirement) bool { return r.OnName || !wantsLabel(r) }) {
		verb = "meets "
	}
	switch {
	case len(c) == 1 && c[0].Operator == corev1.NodeSelectorOpExists:
		return "no node has the label " + c[0].Key
	case len(c) == 1 && c[0].Operator == corev1.NodeSelectorOpDoesNotExist:
		return "every node has the label " + c[0].Key
	case len(c) == 2:
		verb += "both "
	case len(c) > 2:
		verb += "all of "
	}
	return "no node " + verb + words.List(texts, maxValues)
}

// wantsLabel reports whether a node without the label fails the requirement.
func wantsLabel(r fit.Requirement) bool {
	return r.Operator != corev1.NodeSelectorOpNotIn && r.Operator != corev1.NodeSelectorOpDoesNotExist
}
