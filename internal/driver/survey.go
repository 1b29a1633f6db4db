package driver

import (
	"context"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/analyzers"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/judge"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/rendered"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/review"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suppress"
)

// Render renders a plan and judges nothing. The result says what was rendered, and what was not.
func Render(ctx context.Context, planned *plan.Plan, options Options) ([]*rendered.Cluster, *result.Result, error) {
	e := newExecution(planned, options)
	defer e.close()
	clusters := e.render(ctx)
	return clusters, e.account(clusters).finish(), ctx.Err()
}

// Judge is Render for a caller that needs the groups. The result also says which objects could not be judged.
func Judge(ctx context.Context, planned *plan.Plan, options Options) ([]*judge.Group, *result.Result, error) {
	e := newExecution(planned, options)
	defer e.close()
	clusters := e.render(ctx)
	groups := e.judge.Clusters(clusters)
	account := e.account(clusters)
	account.addFailures(ctx, groups, nil)
	return groups, account.finish(), ctx.Err()
}

// Survey is a run as far as its verdicts, whose fields can still be traced. Close it to end its workers.
type Survey struct {
	Clusters []*rendered.Cluster
	Groups   []*judge.Group
	Resolver *finding.Resolver
	// Result has no findings but those about what could not be checked.
	Result *result.Result

	execution *execution
}

// NewSurvey renders and judges, and runs no rule.
func NewSurvey(ctx context.Context, planned *plan.Plan, options Options) *Survey {
	e := newExecution(planned, options)
	clusters := e.renderWithBase(ctx)
	groups := e.judgeClusters(ctx, clusters)
	account := e.account(clusters)
	if e.base != nil {
		e.resolver.Crashes.Catch(source.Span{}, func() { account.result.Change = e.base.change(groups) })
	}
	account.addVerdicts(ctx, groups, nil, nil)
	account.result.Losses = e.losses(clusters, groups)
	return &Survey{Clusters: clusters, Groups: groups, Resolver: e.resolver, Result: account.finish(), execution: e}
}

// Close ends the workers.
func (s *Survey) Close() { s.execution.close() }

// Reports returns what the rules in Go say of some groups. A rule that proves
// a failure speaks even if it is off, since it gives a verdict's reason.
func (s *Survey) Reports(groups []*judge.Group) []finding.Report {
	rules := analysis.Rules{Known: analyzers.All, Chosen: maps.Clone(s.execution.plan.Config.Rules)}
	for _, rule := range rules.Known {
		if rule.Level == result.Error && rules.Level(rule) == result.Off {
			delete(rules.Chosen, rule.ID)
		}
	}
	reports, failures := analyze(groups, rules, s.execution.options.Jobs)
	return append(reports, failures...)
}

// Member is an object in one group.
type Member struct {
	Group  *judge.Group
	Object *manifest.Object
}

// Reason is a finding about one member.
type Reason struct {
	result.Finding
	// Accepted says that lint leaves it out, since it is suppressed or in the config's baseline.
	Accepted bool
}

// Reasons returns the findings about each member, gravest first. None is left out or merged with others.
// With a base, each has its Comparison.
func (s *Survey) Reasons(ctx context.Context, members []Member) map[Member][]Reason {
	asked := make(map[Member]bool, len(members))
	var groups []*judge.Group
	for _, member := range members {
		asked[member] = true
		groups = append(groups, member.Group)
	}
	reports := lists.Where(s.Reports(slices.Compact(groups)), func(report finding.Report) bool {
		return slices.ContainsFunc(report.Objects(), func(object *manifest.Object) bool { return asked[Member{report.Group, object}] })
	})
	reasons := map[Member][]Reason{}
	located, reported := s.siftAsLint(ctx, s.Resolver.Locate(ctx, reports))
	slices.SortStableFunc(located, func(a, b finding.Located) int { return b.Level.Rank() - a.Level.Rank() })
	if base := s.execution.base; base != nil {
		before := lists.Map(s.Reports(base.groups), finding.Unlocated)
		review.NewFindings(base.pairs, before).Mark(located)
	}
	for _, found := range located {
		shown := s.Resolver.Present(found.Finding)
		for _, object := range found.Objects {
			member := Member{found.Report.Group, object}
			reasons[member] = append(reasons[member], Reason{shown, !reported[keyOf(member, found)]})
		}
	}
	return reasons
}

// reasonKey tells one finding about a member from the others.
type reasonKey struct {
	Member
	rule, message string
}

func keyOf(member Member, found finding.Located) reasonKey {
	return reasonKey{member, found.Rule, found.Message}
}

// siftAsLint returns the findings as lint words them, and those of them that no suppression or baseline hides.
func (s *Survey) siftAsLint(ctx context.Context, findings []finding.Located) (all []finding.Located, reported map[reasonKey]bool) {
	if len(findings) == 0 {
		return nil, nil
	}
	planned := s.execution.plan
	var baseline Baseline
	if planned.Config.Baseline != "" {
		baseline.Path = planned.Config.Abs(planned.Config.Baseline)
	}
	rules := analysis.Rules{Known: analyzers.All, Chosen: planned.Config.Rules}
	covered := suppress.Run{Plan: planned, Clusters: s.Clusters, Groups: s.Groups, Rules: rules, Resolver: s.Resolver}
	sifted := siftedFindings{all: findings, shown: findings}
	// What is wrong with a suppression or the baseline is for lint to say, so this account is not kept.
	s.Resolver.Crashes.Catch(source.Span{}, func() { sifted = new(account).sift(ctx, covered, baseline, findings) })
	reported = map[reasonKey]bool{}
	for _, found := range sifted.shown {
		for _, object := range found.Objects {
			reported[keyOf(Member{found.Report.Group, object}, found)] = true
		}
	}
	return sifted.all, reported
}
