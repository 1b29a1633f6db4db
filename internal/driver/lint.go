package driver

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/crash"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/judge"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/progress"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suppress"
)

// Baseline says which baseline a run uses, if it has a Path.
type Baseline struct {
	Path string
	// Update accepts all that the run finds. The file then need not exist.
	Update bool
}

// Linted is what Lint found.
type Linted struct {
	*result.Result
	// Updated is the baseline to write, if that was asked for, the set-up is valid and nothing crashed.
	Updated suppress.Baseline
}

// Lint checks a plan. What could not be checked is a finding too, so the only error is the context's.
func Lint(ctx context.Context, planned *plan.Plan, options Options, baseline Baseline) (Linted, error) {
	e := newExecution(planned, options)
	defer e.close()
	return e.lint(ctx, baseline), ctx.Err()
}

func (e *execution) lint(ctx context.Context, baseline Baseline) Linted {
	// Policies compile while the targets render.
	var rules analysis.Rules
	var setupErr error
	var compiling sync.WaitGroup
	compiling.Go(func() { rules, setupErr = e.compileRules(ctx) })
	clusters := e.renderWithBase(ctx)
	groups := e.judgeClusters(ctx, clusters)
	progress.Begin(ctx, "Running the rules")
	compiling.Wait()

	// Rules name objects and fields; only then are the lines sought.
	reports, failures := analyze(groups, rules, e.options.Jobs)
	if setupErr == nil {
		setupErr = crash.Try(func() error {
			violations, err := e.policies.Enforce(ctx, groups, rules, e.options.Jobs)
			reports = append(reports, violations...)
			return errors.Join(e.plan.Config.CheckRuleIDs(rules.IDs()), err)
		})
	}
	findings := e.resolver.Locate(ctx, append(reports, e.policies.Doubts(e.plan, groups, rules)...))

	account := e.account(clusters)
	account.addFaults(source.Errors(setupErr, source.Span{}))
	judgingCrashed := slices.ContainsFunc(groups, func(group *judge.Group) bool { return len(group.Crashes) > 0 })
	if judgingCrashed || len(failures) > 0 {
		account.hasFaults = true
	}
	covered := suppress.Run{Plan: e.plan, Clusters: clusters, Groups: groups, Rules: rules, Resolver: e.resolver}
	// If this crashes, everything is shown.
	sifted := siftedFindings{all: findings, unsuppressed: findings, shown: findings}
	e.resolver.Crashes.Catch(source.Span{}, func() { sifted = account.sift(ctx, covered, baseline, findings) })
	if e.base != nil {
		e.resolver.Crashes.Catch(source.Span{}, func() { account.result.Change = e.base.compare(ctx, covered, baseline, sifted) })
		sifted.shown = slices.Concat(sifted.shown, e.base.lostInventories(rules, groups))
	}
	account.addVerdicts(ctx, groups, sifted.shown, failures)
	account.result.Losses = e.losses(clusters, groups)
	for _, rule := range rules.Enabled() {
		account.result.Rules = append(account.result.Rules, rule.Rule())
	}
	return Linted{Result: account.finish(), Updated: account.updated}
}

// siftedFindings are a run's findings at each step. The last two also hold those about suppressions that do nothing.
type siftedFindings struct{ all, unsuppressed, shown []finding.Located }

// sift returns the findings that are left after the suppressions and then the baseline, and counts what each hid.
// A faulty set-up or a crash hides findings, so it neither calls a suppression unused nor rewrites the baseline.
func (a *account) sift(ctx context.Context, covered suppress.Run, baseline Baseline, findings []finding.Located) siftedFindings {
	var accepted suppress.Baseline
	if baseline.Path != "" {
		var err error
		accepted, err = suppress.ReadBaseline(covered.Plan.Env.Tree, baseline.Path, baseline.Update)
		a.addFaults(source.Errors(err, source.Span{File: baseline.Path}))
	}
	findings, suppressed := suppress.Apply(ctx, covered, accepted, findings)
	if baseline.Update && !a.hasFaults {
		accepted = accepted.Updated(covered, suppressed.Kept)
		a.updated = accepted
	}
	baselined := accepted.Apply(covered, suppressed.Kept)
	a.result.Suppressed, a.result.Baselined = suppressed.Hidden, baselined.Hidden
	var unused []finding.Located
	if !a.hasFaults {
		unused = slices.Concat(suppressed.Unused, baselined.Unused)
	}
	return siftedFindings{all: findings, unsuppressed: slices.Concat(suppressed.Kept, unused), shown: slices.Concat(baselined.Kept, unused)}
}
