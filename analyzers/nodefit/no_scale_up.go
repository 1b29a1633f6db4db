package nodefit

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/selector"
	"github.com/schedlint/schedlint/internal/workload"
)

// NoScaleUp reports a pod whose only pools may have no node, and are not started for it.
var NoScaleUp = &analysis.Analyzer{ID: "no-scale-up", Level: result.Warning, NeedsInventory: true, Run: runNoScaleUp}

func runNoScaleUp(pass *analysis.Pass) {
	if !slices.ContainsFunc(pass.Cluster.Pools, startsFromZero) {
		return
	}
	for _, o := range pass.Placement.Outcomes {
		w := o.Workload
		if !o.AsGiven.AllCanRun() || o.Cause != nil && o.Wanted == 0 || w.Controller == workload.DaemonSet || len(o.Pools) == 0 {
			continue
		}
		pools := lists.Where(pass.Cluster.Pools, func(pool *inventory.Pool) bool { return slices.Contains(o.Pools, pool.Name) })
		if !lists.All(pools, startsFromZero) {
			continue
		}
		gaps := lists.Map(pools, func(pool *inventory.Pool) *diagnosis { return unknownToAutoscaler(w.Pod, pool, pass.Cluster.Provider) })
		if !slices.Contains(gaps, nil) {
			effect := fmt.Sprintf("stays Pending on %s while there is no node in %s", pass.Cluster.Title(), proof.ThePools(pools))
			pass.Report(gaps[0].about(w, "", effect))
		}
	}
}

func startsFromZero(pool *inventory.Pool) bool { return pool.Min == 0 && pool.FromZero != nil }

// unknownToAutoscaler describes the first thing that the pod needs and the autoscaler does not expect of a pool, or is nil.
func unknownToAutoscaler(pod *podspec.Pod, pool *inventory.Pool, provider inventory.Provider) *diagnosis {
	explain := func(at hint, what, tag string) *diagnosis {
		remedy := "tell the autoscaler of it"
		if provider == inventory.EKS {
			remedy = "give the group the tag " + tag
		}
		return &diagnosis{
			cause: "the cluster autoscaler does not know that its nodes have " + what + ", so it starts none", at: at, pool: pool,
			notes: []string{remedy + ", or keep one node running"},
		}
	}
	if label := unknownLabel(fit.SelectionOf(&pod.Spec), pool); label != nil {
		return explain(atKey(*label), "the label "+label.Key, inventory.LabelTag+label.Key)
	}
	for _, request := range fit.Requests(pod) {
		if name := request.Resource; !pool.FromZero.KnowsResource(name) {
			return explain(hint{path: podspec.Requests.Largest(&pod.Spec, name)}, string(name), inventory.ResourceTag+string(name))
		}
	}
	return nil
}

// unknownLabel returns a requirement that only a label which the autoscaler does not know can meet. Of several terms, each
// that the pool could meet must have one.
func unknownLabel(selection fit.Selection, pool *inventory.Pool) (found *selector.Requirement) {
	isUnknown := func(r selector.Requirement) bool {
		return !r.OnName && !r.Allowed().Optional && !pool.FromZero.KnowsLabel(pool, r.Key)
	}
	if at := slices.IndexFunc(selection.Selector, isUnknown); at >= 0 {
		return &selection.Selector[at]
	}
	for _, term := range slices.Backward(selection.Terms) {
		if (fit.Selection{Terms: []selector.Term{term}}).Matches(fit.Node{Pool: pool}) == fit.No {
			continue
		}
		at := slices.IndexFunc(term.Requirements, isUnknown)
		if at < 0 {
			return nil
		}
		found = &term.Requirements[at]
	}
	return found
}
