package driver

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/analyzers/coverage"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/judge"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/policy"
	"github.com/schedlint/schedlint/internal/progress"
	"github.com/schedlint/schedlint/internal/rendered"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/review"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suppress"
	"github.com/schedlint/schedlint/internal/words"
)

// baseRun is the run on the revision that Options.Base names. It takes over what the present run has done
// wherever the input is the same.
type baseRun struct {
	*execution
	base     *review.Base
	present  *execution
	clusters []*rendered.Cluster
	groups   []*judge.Group
	pairs    *review.Pairs
	failures *review.Failures
	// sameRules says that both revisions have the same config and policies.
	sameRules bool
}

// renderWithBase renders the plan, and its base if it has one. A target that either revision reports is reported in both.
func (e *execution) renderWithBase(ctx context.Context) []*rendered.Cluster {
	clusters := e.render(ctx)
	base := e.options.Base
	if base == nil {
		return clusters
	}
	b := &baseRun{execution: newExecution(base.Plan, Options{Jobs: e.options.Jobs, CacheFolder: e.options.CacheFolder})}
	b.base, b.present = base, e
	b.dispatcher.ReuseReplies(e.dispatcher)
	progress.Begin(ctx, "Rendering the base's targets")
	for {
		b.clusters = b.renderToMatch(ctx, clusters, b.clusters)
		if len(e.plan.Files) == 0 {
			break
		}
		wider := e.renderToMatch(ctx, b.clusters, clusters)
		if countReported(wider) <= countReported(clusters) {
			break
		}
		clusters = wider
	}
	b.pairs, b.sameRules = review.NewPairs(b.clusters, clusters), base.HasSameRules(e.plan)
	b.failures = review.NewFailures(base, e.plan, b.pairs, b.clusters, clusters)
	e.base = b
	return clusters
}

// renderToMatch renders the plan so that it also reports what the other revision does. Earlier is what it gave last, if anything.
func (e *execution) renderToMatch(ctx context.Context, other, earlier []*rendered.Cluster) []*rendered.Cluster {
	options := rendered.Options{Jobs: e.options.Jobs, AlsoReported: review.Counterparts(other), Earlier: earlier}
	return rendered.Plan(ctx, e.plan, e.dispatcher, options)
}

func countReported(clusters []*rendered.Cluster) (count int) {
	for _, cluster := range clusters {
		count += len(lists.Indexes(cluster.Targets, func(target *rendered.Target) bool { return !target.Neighbour }))
	}
	return count
}

// judgeClusters judges what renderWithBase has returned. With a base, each update is judged too.
func (e *execution) judgeClusters(ctx context.Context, clusters []*rendered.Cluster) []*judge.Group {
	progress.Begin(ctx, "Placing pods")
	b := e.base
	if b == nil {
		return e.judge.Clusters(clusters)
	}
	e.judge.WithNeighbours = review.SharingNodes(b.pairs)
	b.judge.WithNeighbours = e.judge.WithNeighbours
	if b.wasDeployed() {
		e.judge.Replaced = b.pairs.Replaced
	}
	groups := e.judge.Clusters(clusters)
	b.judge.Judged = lists.Where(groups, func(group *judge.Group) bool {
		return b.judgesAlike(group.Cluster.Name) && lists.All(group.Targets, b.isUnchanged)
	})
	b.groups = b.judge.Clusters(b.clusters)
	if b.wasDeployed() {
		review.NewGroups(b.pairs, b.groups, groups).JudgeUpdates(e.options.Jobs, &e.resolver.Crashes)
	}
	return groups
}

// wasDeployed is false if the change adds the config. Without that, the base's charts lack the values that they were deployed with.
func (b *baseRun) wasDeployed() bool {
	return b.plan.Config.File() != "" || b.present.plan.Config.File() == ""
}

func (b *baseRun) isUnchanged(target *rendered.Target) bool { return b.dispatcher.Reuses(target.Spec) }

// judgesAlike reports whether the same objects would get the same findings in both revisions of a cluster.
func (b *baseRun) judgesAlike(cluster string) bool {
	isSame := func(pair review.ClusterPair) bool { return pair.Now.Plan.Name == cluster && pair.IsSame }
	return b.sameRules && slices.ContainsFunc(b.pairs.Clusters, isSame)
}

// findings returns those that a lint of the base reports, and those that its baseline accepts. Present are the rules
// and the findings of the present run, before any is suppressed.
func (b *baseRun) findings(ctx context.Context, rules analysis.Rules, present []finding.Located, baseline Baseline) *review.Findings {
	policies := b.present.policies
	if !b.sameRules {
		policies = b.policies
		rules, _ = b.compileRules(ctx) // a policy that fails here finds nothing, so it hides nothing
	}
	judged := sets.New(b.judge.Judged...)
	own := lists.Where(b.groups, func(group *judge.Group) bool { return !judged.Has(group) })
	reports, _ := analyze(own, rules, b.options.Jobs)
	violations, _ := policies.Enforce(ctx, own, rules, b.options.Jobs)
	found := b.resolver.Locate(ctx, slices.Concat(reports, violations, policies.Doubts(b.plan, b.groups, rules)))

	shared := judged.Intersection(sets.New(b.groups...))
	isShared := func(each finding.Located) bool { return shared.Has(each.Report.Group) && !policy.IsDoubt(each.Report) }
	found = append(found, lists.Where(present, isShared)...)

	covered := suppress.Run{Plan: b.plan, Clusters: b.clusters, Groups: b.groups, Rules: rules, Resolver: b.resolver}
	var accepted suppress.Baseline
	if baseline.Path != "" {
		accepted, _ = suppress.ReadBaseline(b.plan.Env.Tree, baseline.Path, true)
	}
	_, suppressed := suppress.Apply(ctx, covered, accepted, found)
	stale := accepted.Apply(covered, suppressed.Kept).Unused
	return review.NewFindings(b.pairs, lists.Where(slices.Concat(suppressed.Kept, suppressed.Unused, stale), b.base.Vouches))
}

// compare marks the findings that are shown as new, worse or old, and returns all else that differs.
func (b *baseRun) compare(ctx context.Context, covered suppress.Run, baseline Baseline, present siftedFindings) *result.Change {
	before := b.findings(ctx, covered.Rules, present.all, baseline)
	before.Mark(present.shown)
	change := b.change(covered.Groups)
	change.Mended, change.Suppressed = b.gone(before, covered, present.unsuppressed, present.all)
	return change
}

// lostInventories reports a change that takes away the nodes which the base was checked against. It would otherwise pass in silence.
func (b *baseRun) lostInventories(rules analysis.Rules, groups []*judge.Group) []finding.Located {
	lost, present := b.pairs.LostInventories, b.present.plan
	// An inventory that cannot be read is an error already.
	if len(lost) == 0 || len(groups) == 0 || len(present.Faults) > 0 || !rules.IsOn(coverage.Unchecked.ID) {
		return nil
	}
	at := source.Span{File: present.Config.File()}
	cause, remedy := "the config names none now", "name it under nodes in the config, or with --nodes"
	if at.File == "" {
		at = rendered.EntryPoint(present.Env.Tree, groups[0].Targets[0].Spec)
		cause, remedy = present.Env.Tree.Display(b.plan.Config.File())+" is gone", "restore the config, or name the inventory with --nodes"
	}
	titles := words.ListOf(lost, (*inventory.Cluster).Title, 4)
	message := "pods are no longer checked against nodes: " + b.base.Name + " has an inventory for " + titles + ", but " + cause
	found := finding.OnRun(coverage.Unchecked, rules.Level(rules.Find(coverage.Unchecked.ID)), at, message)
	found.Notes = []string{remedy}
	return []finding.Located{found}
}

// change compares all but the findings.
func (b *baseRun) change(groups []*judge.Group) *result.Change {
	differing := review.NewGroups(b.pairs, b.groups, groups)
	change := &result.Change{Base: b.base.Name, Commit: b.base.Commit(), Workloads: differing.Workloads()}
	change.NotCompared = b.failures.NotCompared()
	// What seems to have come or gone may only be in a target that did not render.
	mayHaveBeenThere, mayStillBeThere := b.failures.HideBase(), b.failures.HidePresent()
	if !b.wasDeployed() && len(b.present.plan.Config.Targets) > 0 {
		mayHaveBeenThere, mayStillBeThere = true, true
		change.NotCompared = append(change.NotCompared, "there is no config to say what was deployed")
	}
	change.Workloads = slices.DeleteFunc(change.Workloads, func(each result.WorkloadChange) bool {
		return each.Before == nil && mayHaveBeenThere || each.After == nil && mayStillBeThere
	})
	if !mayHaveBeenThere && !mayStillBeThere {
		change.Pools = differing.Pools(b.options.Jobs)
	}
	return change
}

// gone returns the findings of the base that the present run has surely mended, and those that it only hides.
func (b *baseRun) gone(before *review.Findings, covered suppress.Run, shown, all []finding.Located) (mended, hidden []result.Finding) {
	gone, suppressed := before.Gone(shown, all)
	isPartial := b.failures.HidePresent()
	lacksNodes := len(b.pairs.LostInventories) > 0
	var fixed []finding.Located
	for _, each := range gone {
		switch rule := covered.Rules.Find(each.Rule); {
		case rule == nil || !covered.Rules.IsOn(each.Rule):
			suppressed = append(suppressed, each)
		case lacksNodes && rule.NeedsInventory:
		case b.pairs.IsOutOfSight(each, isPartial):
		default:
			fixed = append(fixed, each)
		}
	}
	return lists.Map(finding.Merge(fixed), b.resolver.Present), lists.Map(finding.Merge(suppressed), b.resolver.Present)
}
