package driver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/analyzers/coverage"
	"github.com/schedlint/schedlint/analyzers/run"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/judge"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/render/build"
	"github.com/schedlint/schedlint/internal/rendered"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suppress"
	"github.com/schedlint/schedlint/internal/validate"
)

// account builds a result: what was checked, what was not, and what was found.
type account struct {
	resolver       *finding.Resolver
	allowUnchecked bool
	// base is nil unless the run has one.
	base *baseRun

	result    result.Result
	findings  []finding.Located
	hasFaults bool
	// mayLackWorkloads is set where files picked the targets, of which many hold only other objects, or where a path was deleted.
	mayLackWorkloads bool
	// updated is the baseline to write, if any.
	updated suppress.Baseline
}

// account lists the clusters, targets and skipped input, and makes a finding
// of everything that could not be read.
func (e *execution) account(clusters []*rendered.Cluster) *account {
	a := &account{resolver: e.resolver, allowUnchecked: e.options.AllowUnchecked, base: e.base}
	a.addFaults(e.plan.Faults)
	// A search passes over some things that a release uses, such as a component.
	released := rendered.Released(clusters...)
	for _, skip := range e.plan.Skipped {
		if !released[skip.File] {
			a.addSkip(skip.File, skip.Reason)
		}
	}
	seen := map[*rendered.Output]bool{}
	for _, cluster := range clusters {
		if cluster.Plan.Inventory != nil {
			a.addInventory(cluster.Plan)
		}
		for _, target := range cluster.Targets {
			if !seen[target.Output] && !target.Neighbour {
				seen[target.Output] = true
				a.addTarget(target, clusters)
			}
		}
	}
	isDeleted := func(file plan.File) bool { return file.Missing }
	a.mayLackWorkloads = rendered.IsPartOfALargerRun(clusters) || slices.ContainsFunc(e.plan.Files, isDeleted)
	a.addUnread(e.plan, clusters)
	return a
}

func (a *account) addInventory(cluster *plan.Cluster) {
	a.result.Clusters = append(a.result.Clusters, cluster.Name)
	a.result.Unmodelled = append(a.result.Unmodelled, coverage.Unmodelled(cluster.Inventory.Objects)...)
	for _, gap := range cluster.Inventory.Gaps {
		file := a.resolver.Tree.Display(gap.Span.File)
		a.result.Gaps = append(a.result.Gaps, result.Gap{Cluster: cluster.Name, File: file, Line: gap.Span.Line, Reason: gap.Reason})
	}
}

// addFaults adds what is wrong with the set-up, and the crashes that belong to no object or target.
func (a *account) addFaults(faults []*source.Error) {
	for _, fault := range faults {
		rule := run.InvalidSetup
		if fault.Crash {
			rule = run.InternalError
		}
		a.addUnchecked(rule, fault.Span, fault.Message)
		a.hasFaults = true
	}
}

func (a *account) addSkip(file, reason string) {
	a.result.Skipped = append(a.result.Skipped, result.Skip{File: a.resolver.Tree.Display(file), Reason: reason})
}

func (a *account) addTarget(target *rendered.Target, clusters []*rendered.Cluster) {
	for _, skip := range target.Skipped {
		a.addSkip(skip.File, skip.Reason)
	}
	for _, problem := range target.Problems {
		rule := run.RenderFailed
		switch {
		case target.Crashed:
			rule = run.InternalError
		case problem.Unavailable:
			rule = run.NotRendered
		}
		span := problem.Span
		span.File = build.MainFile(a.resolver.Tree, cmp.Or(span.File, target.Spec.Path))
		a.addUnchecked(rule, span, problem.Message, a.valuesBehind(target, clusters))
		if a.base != nil {
			a.findings[len(a.findings)-1].Comparison = a.base.failures.Compare(target)
		}
	}
	if len(target.Objects) > 0 || target.Failed() {
		listed := result.Target{Kind: string(target.Spec.Kind), Name: target.Name, Values: target.Values, Failed: target.Failed()}
		a.result.Targets = append(a.result.Targets, listed)
	}
}

// valuesBehind names the values with which a target failed. A failure names no
// cluster, so it also needs them where only another cluster gives the target other files.
func (a *account) valuesBehind(target *rendered.Target, clusters []*rendered.Cluster) string {
	hasOtherFiles := func(other *rendered.Target) bool {
		return other.Name == target.Name && !slices.Equal(other.Spec.Files, target.Spec.Files)
	}
	for _, cluster := range clusters {
		if target.Values == "" && slices.ContainsFunc(cluster.Targets, hasOtherFiles) {
			return strings.Join(lists.Map(target.Spec.Files, a.resolver.Tree.Display), " + ")
		}
	}
	return target.Values
}

// addUnchecked adds a finding about the run, which is an error unless the user allows it.
func (a *account) addUnchecked(rule *analysis.Analyzer, span source.Span, message string, values ...string) {
	level := result.Error
	if a.allowUnchecked && (rule == run.NotRendered || rule == run.NothingChecked) {
		level = result.Warning
	}
	found := finding.OnRun(rule, level, span, message)
	found.Unchecked = true
	found.AddValues(values...)
	a.findings = append(a.findings, found)
}

// addVerdicts adds the workloads of the groups, and what the rules found or failed to do.
func (a *account) addVerdicts(ctx context.Context, groups []*judge.Group, findings []finding.Located, failures []finding.Report) {
	for _, group := range groups {
		outcomes := group.Outcomes()
		a.result.Workloads = slices.Grow(a.result.Workloads, len(outcomes))
		for _, outcome := range outcomes {
			a.result.Workloads = append(a.result.Workloads, group.Workload(outcome))
		}
		failures = slices.Concat(failures, outOfRange(group))
	}
	a.addFailures(ctx, groups, failures)
	hasError := slices.ContainsFunc(findings, func(found finding.Located) bool { return found.Level == result.Error })
	if len(a.result.Workloads) == 0 && len(a.findings) == 0 && !hasError && !a.mayLackWorkloads {
		var first source.Span
		if len(groups) > 0 {
			first = rendered.EntryPoint(a.resolver.Tree, groups[0].Targets[0].Spec)
		}
		const message = "no workload was found, so nothing was checked; the path may be wrong, or the values may switch every workload off"
		a.addUnchecked(run.NothingChecked, first, message)
	}
	a.findings = slices.Concat(findings, a.findings)
}

// addFailures adds the objects that crashed the judging of the groups, and other reports of what was not checked.
func (a *account) addFailures(ctx context.Context, groups []*judge.Group, failures []finding.Report) {
	for _, group := range groups {
		failures = append(failures, crashReports(group, group.Crashes, "judged")...)
	}
	for _, failure := range a.resolver.Locate(ctx, failures) {
		failure.Level, failure.Unchecked = result.Error, true
		a.findings = append(a.findings, failure)
	}
}

// outOfRange reports each quantity that could not be computed with.
func outOfRange(group *judge.Group) (reports []finding.Report) {
	for _, faulty := range group.Pass.Set.Faulty {
		for _, fault := range faulty.Faults {
			if fault.Class == validate.OutOfRange && !group.IsNeighbour(faulty.Object) {
				diagnostic := analysis.OfFault(faulty.Object, fault)
				reports = append(reports, finding.Report{Diagnostic: diagnostic, Rule: run.RenderFailed.ID, Group: group})
			}
		}
	}
	return reports
}

// present moves the findings in hand to the result, those of one cause merged.
func (a *account) present() {
	if a.base != nil {
		for i := range a.findings { // what has not been compared is about this run's set-up, or a crash
			a.findings[i].State = cmp.Or(a.findings[i].State, result.New)
		}
	}
	for _, merged := range finding.Merge(a.findings) {
		if change := a.result.Change; change != nil && merged.State == result.Old {
			change.Old = append(change.Old, a.resolver.Present(merged))
			continue
		}
		a.result.Findings = append(a.result.Findings, a.resolver.Present(merged))
		a.result.Unchecked = a.result.Unchecked || merged.Unchecked && merged.Level == result.Error
	}
	a.findings = nil
}

// finish puts every list in order.
func (a *account) finish() *result.Result {
	finished := &a.result
	a.present()
	// Presenting can crash too, so the crashes come last.
	a.addFaults(a.resolver.Crashes.All())
	a.present()
	slices.SortStableFunc(finished.Workloads, func(a, b result.Workload) int { return a.Compare(b.Subject) })
	slices.SortFunc(finished.Skipped, func(a, b result.Skip) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Reason, b.Reason))
	})
	slices.SortStableFunc(finished.Targets, func(a, b result.Target) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Values, b.Values))
	})
	finished.Unmodelled = slices.Compact(slices.Sorted(slices.Values(finished.Unmodelled)))
	finished.Skipped = slices.Compact(finished.Skipped)
	finished.Targets = slices.Compact(finished.Targets)
	return finished
}
