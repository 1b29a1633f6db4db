package driver

import (
	"slices"
	"sync/atomic"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/rego"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
)

// enforcePolicies runs the policies. One that fails is a fault of the plan.
func (d *Driver) enforcePolicies(set policySet, groups []*Group, rules []rule) []report {
	if !set.sources.InForce() || set.err != nil {
		return nil
	}
	inForce := map[string]rule{}
	for _, rule := range rules {
		inForce[rule.ID] = rule
	}
	var off []string
	for _, step := range set.catalog.Steps {
		if inForce[step.Rule].Analyzer == nil {
			off = append(off, step.Rule)
		}
	}
	views := PolicyViews(groups)
	if len(set.sources.Policies) == 0 { // the pack is only about workloads
		views = slices.DeleteFunc(views, func(view PolicyView) bool { return view.Workloads == nil })
	}
	type verdict struct {
		reports []report
		err     error
	}
	var fatal atomic.Bool // each further batch would wait for the same limit
	var reports []report
	for _, each := range parallel.Map(d.options.Jobs, batches(views), func(views []PolicyView) (found verdict) {
		if fatal.Load() {
			return found
		}
		batch := newBatch(views, off)
		answer, err := d.askPolicies(set, policyJob{Batch: &batch})
		if found.err = err; err != nil && answer.Faults == nil {
			fatal.Store(true)
		}
		for _, violation := range answer.Violations {
			step := set.catalog.Steps[violation.Step]
			found.reports = append(found.reports, newPolicyReport(violation, step, inForce[step.Rule], views[violation.Subject]))
		}
		return found
	}) {
		reports = append(reports, each.reports...)
		d.plan.Fail(each.err, source.Span{})
	}
	if fatal.Load() {
		return nil // which batches had finished is a matter of timing
	}
	return reports
}

// batches cuts views into jobs for one cluster, small enough to share among workers.
func batches(views []PolicyView) (cut [][]PolicyView) {
	const mostObjects, mostBytes = 250, 2 << 20
	size := 0
	for i, view := range views {
		if size += len(view.Object.JSON); i == 0 || view.Cluster != views[i-1].Cluster || len(cut[len(cut)-1]) == mostObjects || size > mostBytes {
			cut, size = append(cut, nil), len(view.Object.JSON)
		}
		cut[len(cut)-1] = append(cut[len(cut)-1], view)
	}
	return cut
}

func newBatch(views []PolicyView, off []string) rego.Batch {
	batch := rego.Batch{Cluster: []byte(asJSON(views[0].Cluster)), Off: off}
	for _, view := range views {
		subject := rego.Subject{Input: view.Object.JSON, File: view.Object.Origin.File}
		if view.Workloads != nil {
			subject.Workloads = []byte(asJSON(view.Workloads))
		}
		batch.Subjects = append(batch.Subjects, subject)
	}
	return batch
}

func newPolicyReport(violation rego.Violation, step rego.Step, rule rule, view PolicyView) report {
	diagnostic := analysis.Diagnostic{
		Level: rule.level, Message: violation.Message, Subjects: []*manifest.Object{view.Object},
		At:      analysis.Site{Object: view.Object, Path: violation.Path},
		Related: []analysis.Related{{At: analysis.AtSpan(step.Span), Text: "the policy"}},
	}
	if violation.At.File != "" {
		diagnostic.At = analysis.AtSpan(violation.At)
	} else if len(violation.Path) == 0 {
		diagnostic.At.Path = source.Keys("kind")
	}
	if violation.IsWarning && rule.Level != result.Warning {
		diagnostic.Level = milder(rule.level, result.Warning)
	}
	return report{Diagnostic: diagnostic, rule: rule.ID, group: view.Group, byPolicy: true}
}
