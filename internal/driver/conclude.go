package driver

import (
	"slices"

	"github.com/schedlint/schedlint/analyzers/run"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
)

// conclude puts the verdicts, the findings and the account of the run into one result.
func (d *Driver) conclude(deployments []*Deployment, groups []*Group, rules []rule, findings []finding) *result.Result {
	outcome, failures := d.account(deployments)
	outcome.Losses = d.losses(deployments, groups)
	for _, group := range groups {
		for _, each := range group.Pass.Placement.Outcomes {
			outcome.Workloads = append(outcome.Workloads, group.Workload(each))
		}
	}
	slices.SortStableFunc(outcome.Workloads, func(a, b result.Workload) int { return a.Compare(b.Subject) })
	for _, rule := range rules {
		outcome.Rules = append(outcome.Rules, rule.Rule())
	}
	failures = append(failures, d.outOfRange(outcome, groups)...)
	findings = append(findings, failures...)
	if len(outcome.Workloads) == 0 && len(failures) == 0 && !slices.ContainsFunc(findings, func(f finding) bool { return f.Level == result.Error }) {
		var first source.Span
		if len(groups) > 0 {
			first = d.entryPoint(groups[0].units[0].Target)
		}
		findings = append(findings, d.unchecked(outcome, run.NothingChecked, first, "no workload was found, so nothing was checked"))
	}
	outcome.Findings = d.present(merge(findings))
	return outcome
}

// present adds excerpts, and spells paths as reports do.
func (d *Driver) present(findings []result.Finding) []result.Finding {
	display := d.plan.Env.Tree.Display
	for i := range findings {
		each := &findings[i]
		// A Secret's field may trace to any line of a values file.
		if !slices.ContainsFunc(each.Subjects, func(subject result.Subject) bool { return subject.Kind == "Secret" }) {
			each.Excerpt = d.Excerpt(each.Span)
		}
		each.File = display(each.File)
		for j := range each.Related {
			each.Related[j].File = display(each.Related[j].File)
		}
		if each.Fix != nil {
			each.Fix.Span.File = display(each.Fix.Span.File)
		}
	}
	return findings
}
