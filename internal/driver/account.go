package driver

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/analyzers/run"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// Account returns the part of a result that says what was rendered and what
// was not, for the commands that run no rules.
func (d *Driver) Account(deployments []*Deployment) *result.Result {
	account, failures := d.account(deployments)
	account.Findings = d.present(merge(failures))
	return account
}

// account lists the clusters, targets and skipped input, and makes a finding
// of everything that could not be read.
func (d *Driver) account(deployments []*Deployment) (account *result.Result, failures []finding) {
	account = &result.Result{}
	for _, fault := range d.plan.Faults {
		failures = append(failures, d.unchecked(account, run.InvalidSetup, fault.Span, fault.Message))
	}
	skipped := withoutCovered(d.plan.Skipped, deployments)
	seen := map[*Unit]bool{}
	for _, deployment := range deployments {
		if deployment.Cluster.Inventory != nil {
			account.Clusters = append(account.Clusters, deployment.Cluster.Name)
		}
		for _, unit := range deployment.Units {
			if seen[unit] {
				continue
			}
			seen[unit] = true
			skipped = append(skipped, unit.Skipped...)
			failures = append(failures, d.failuresOf(account, unit)...)
			if len(unit.Objects)+len(unit.Problems) > 0 {
				account.Targets = append(account.Targets, result.Target{Kind: string(unit.Target.Kind), Name: unit.Name, Failed: len(unit.Problems) > 0})
			}
		}
	}
	for _, skip := range skipped {
		account.Skipped = append(account.Skipped, result.Skip{File: d.plan.Env.Tree.Display(skip.File), Reason: skip.Reason})
	}
	slices.SortFunc(account.Skipped, func(a, b result.Skip) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Reason, b.Reason))
	})
	slices.SortStableFunc(account.Targets, func(a, b result.Target) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind)) })
	account.Skipped, account.Targets = slices.Compact(account.Skipped), slices.Compact(account.Targets)
	return account, failures
}

func (d *Driver) failuresOf(account *result.Result, unit *Unit) (failures []finding) {
	for _, problem := range unit.Problems {
		rule := run.RenderFailed
		if problem.NotAtHand {
			rule = run.NotRendered
		}
		span := problem.Span
		span.File = d.fileFor(cmp.Or(span.File, unit.Target.Path))
		failures = append(failures, d.unchecked(account, rule, span, problem.Message))
	}
	return failures
}

// unchecked returns a finding about the run, and marks the run as incomplete
// unless the user allows that.
func (d *Driver) unchecked(account *result.Result, rule *analysis.Analyzer, span source.Span, message string) finding {
	level := result.Error
	if d.options.AllowUnchecked && (rule == run.NotRendered || rule == run.NothingChecked) {
		level = result.Warning
	}
	account.Unchecked = account.Unchecked || level == result.Error
	return finding{Finding: result.Finding{Rule: rule.ID, Level: level, Message: message, Location: source.Location{Span: span}, Unchecked: true}}
}

// outOfRange makes a failure of each quantity that could not be computed with.
func (d *Driver) outOfRange(account *result.Result, groups []*Group) []finding {
	var reports []report
	for _, group := range groups {
		for _, faulty := range group.Pass.Set.Faulty {
			for _, fault := range faulty.Faults {
				if fault.Class == validate.OutOfRange {
					reports = append(reports, report{Diagnostic: analysis.OfFault(faulty.Object, fault), rule: run.RenderFailed.ID, group: group})
				}
			}
		}
	}
	failures := d.locate(reports)
	for i := range failures {
		failures[i].Level, failures[i].Unchecked, account.Unchecked = result.Error, true, true
	}
	return failures
}
