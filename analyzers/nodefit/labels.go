package nodefit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/words"
)

// diagnoseLabels explains a selection that matches no pool.
func (e examiner) diagnoseLabels(selection fit.Selection) diagnosis {
	pools := e.cluster.Pools
	if inventory.MostNodes(pools) == 0 {
		return diagnosis{cause: "the inventory has no pool that can hold a node"}
	}
	conflicts := conflictsOf(selection, pools)
	if len(conflicts) == 0 {
		return diagnosis{cause: "an empty term matches no node", at: hint{path: selector.RequiredTermsPath}}
	}
	var found diagnosis
	var causes []string
	var hints []hint
	for _, alike := range lists.GroupBy(conflicts, conflict.String) {
		causes = append(causes, alike[0].String())
		hints = append(hints, e.hintsFor(alike[0])...)
	}
	found.cause = strings.Join(causes[:min(len(causes), proof.MaxNames)], ", and ")
	if len(causes) > 1 {
		found.cause = fmt.Sprintf("each of its %d terms fails, since %s", len(selection.Terms), found.cause)
	}
	// A word that looks like a typo is the likeliest one to change.
	first := max(slices.IndexFunc(hints, func(h hint) bool { return h.edit != nil }), 0)
	found.at, found.others = hints[first], slices.Delete(slices.Clone(hints), first, first+1)
	found.others = found.others[:min(len(found.others), maxNotes)]
	for i, other := range found.others {
		found.others[i].label = cmp.Or(other.label, "no node meets this requirement either")
	}
	if found.at.edit != nil {
		found.pool, found.poolHas = poolWith(pools, conflicts, found.at.edit.New)
	}
	return found
}

// conflict is requirements that no node meets together, though some node meets
// all but any one of them.
type conflict []selector.Requirement

func excludesAll(pools []*inventory.Pool, requirements ...selector.Requirement) bool {
	selection := fit.Selection{Selector: requirements}
	return lists.All(pools, func(pool *inventory.Pool) bool { return selection.MatchesPool(pool) == fit.No })
}

// conflictsOf explains a selection that matches no pool: by one conflict within its
// selector, or else by one for each term. A term that could never hold has a
// finding of its own, and is left out.
func conflictsOf(selection fit.Selection, pools []*inventory.Pool) []conflict {
	fails := func(requirements []selector.Requirement) bool { return excludesAll(pools, requirements...) }
	if len(selection.Selector) > 0 && fails(selection.Selector) {
		return []conflict{selector.Smallest(selection.Selector, fails)}
	}
	var conflicts, contradictions []conflict
	for _, term := range selection.Terms {
		whole := slices.Concat(term.Requirements, selection.Selector)
		if found := selector.Conflict(whole); found != nil {
			contradictions = append(contradictions, found)
		} else if !term.Empty() {
			conflicts = append(conflicts, selector.Smallest(whole, fails))
		}
	}
	if len(conflicts) == 0 {
		return contradictions
	}
	return conflicts
}

// String says what is missing: "no node has disktype=sdd".
func (c conflict) String() string {
	verb := "has "
	if slices.ContainsFunc(c, func(r selector.Requirement) bool { return r.OnName || r.Allowed().Optional }) {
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
	return "no node " + verb + words.ListOf(c, selector.Requirement.String, maxValues)
}

func (e examiner) hintsFor(c conflict) []hint {
	if len(c) == 1 {
		return []hint{e.hintFor(c[0])}
	}
	hints := make([]hint, len(c))
	for i, requirement := range c {
		hints[i] = atValue(requirement, 0).saying("some nodes meet %s, but none of them meets %s", requirement, c[(i+1)%len(c)])
		if len(c) > 2 {
			hints[i].label = fmt.Sprintf("some nodes meet %s, but none of them meets the rest", requirement)
		}
	}
	return hints
}

// poolWith returns the first pool that has the word which was probably meant, and a remark if that is a key.
func poolWith(pools []*inventory.Pool, conflicts []conflict, meant string) (_ *inventory.Pool, has string) {
	for _, pool := range pools {
		for _, each := range conflicts {
			if offered, ok := pool.Offers(each[0].Key); ok && slices.Contains(offered.Values, meant) {
				return pool, ""
			}
		}
		if _, ok := pool.Offers(meant); ok {
			return pool, "has the label " + meant
		}
	}
	return nil, ""
}

// hintFor looks for the mistake in a requirement that no node meets.
func (e examiner) hintFor(r selector.Requirement) hint {
	known, keyExists := e.vocabulary().Values[r.Key]
	if r.OnName {
		known, keyExists = inventory.NodeNames(e.cluster.Pools), r.Key == metav1.ObjectNameField
	}
	switch {
	case r.Unparsable || r.Allowed().Optional:
		return atValue(r, 0)
	case e.noKubeletSets(r):
		return hintForKubeletLabel(r)
	case !keyExists:
		return e.hintForKey(r)
	case len(known) == 0 && r.Key == inventory.GKEPoolLabel && inventory.AutoProvisions(e.cluster.Pools):
		return atValue(r, 0).saying("GKE creates and names this cluster's node pools, so a pod cannot choose one by name")
	case len(known) == 0:
		return atValue(r, 0)
	}
	for i, value := range r.Allowed().Values {
		switch remark, meant := inventory.ExplainValue(r.Key, value, known); {
		case namesRealType(e.cluster.Pools, r, value):
		case meant != "":
			return atValue(r, i).meaning(value, meant).saying("%s", remark)
		case remark != "":
			return atValue(r, i).saying("%s", remark)
		}
	}
	return atValue(r, 0).saying("the nodes have %s", inventory.Quoted(known))
}

// noKubeletSets reports whether a requirement is on an open label of the kubelet, and allows none of its possible values.
func (e examiner) noKubeletSets(r selector.Requirement) bool {
	label, found := inventory.KubeletLabelOf(r.Key)
	if !found || slices.ContainsFunc(label.Possible, r.Allowed().Allows) {
		return false
	}
	return slices.ContainsFunc(e.cluster.Pools, func(pool *inventory.Pool) bool { return pool.IsOpen(r.Key) })
}

func hintForKubeletLabel(r selector.Requirement) hint {
	label, _ := inventory.KubeletLabelOf(r.Key)
	for i, value := range r.Allowed().Values {
		if _, meant := inventory.ExplainValue(r.Key, value, label.Usual); meant != "" {
			return atValue(r, i).meaning(value, meant)
		}
	}
	return atValue(r, 0).saying("no kubelet sets this value; the usual ones are %s", inventory.Quoted(label.Usual))
}

func (e examiner) hintForKey(r selector.Requirement) hint {
	if meant, ok := e.vocabulary().NearestKey(r.Key); ok {
		return atKey(r).meaning(r.Key, meant)
	}
	if r.Operator == corev1.NodeSelectorOpIn {
		if meant, ok := e.vocabulary().KeyWithValue(r.Values[0]); ok {
			return atKey(r).meaning(r.Key, meant).saying("nodes have %q under the key %q", r.Values[0], meant)
		}
	}
	return atKey(r).saying("no node has the label %s", r.Key)
}
