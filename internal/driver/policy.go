package driver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/rego"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/worker"
	"github.com/schedlint/schedlint/policies"
)

// policySet is the Rego of one run.
type policySet struct {
	sources rego.Sources
	catalog rego.Catalog
	// err says why the policies cannot run.
	err error
}

func (d *Driver) policySources() rego.Sources {
	settings := d.plan.Config
	sources := rego.Sources{Policies: d.plan.Policies, Data: d.plan.Data, V0: settings.RegoVersion == "v0", Parameters: settings.ParametersJSON()}
	for _, analyzer := range policies.Analyzers() {
		if cmp.Or(settings.Rules[analyzer.ID], analyzer.Level) != result.Off {
			sources.Pack = append(sources.Pack, analyzer.ID)
		}
	}
	return sources
}

// compilePolicies does no work where no policy is in force.
func (d *Driver) compilePolicies() policySet {
	set := policySet{sources: d.policySources()}
	if !set.sources.InForce() {
		return set
	}
	var answer policyReply
	answer, set.err = d.askPolicies(set, policyJob{})
	set.catalog = answer.Catalog
	for _, step := range set.catalog.Steps {
		taken := func(analyzer *analysis.Analyzer) bool { return analyzer.ID == step.Rule }
		if step.Span.File != "" && slices.ContainsFunc(BuiltIn(), taken) {
			set.err = errors.Join(set.err, source.Errorf(step.Span, "%s is the ID of a built-in rule; rename the package", step.Rule))
		}
	}
	return set
}

// analyzers wraps each of the user's policies as a rule.
func (s policySet) analyzers() (wrapped []*analysis.Analyzer) {
	for _, rule := range s.catalog.Rules {
		wrapped = append(wrapped, &analysis.Analyzer{ID: rule.ID, Level: rule.Level, Page: rule.Page})
	}
	return wrapped
}

func (d *Driver) askPolicies(set policySet, job policyJob) (policyReply, error) {
	job.Sources = set.sources
	answer, err := d.workers.Call(request{Scope: d.plan.Env.Tree.Scope, Policy: &job})
	if failure, died := errors.AsType[*worker.Failure](err); died && failure.Step > 0 {
		step := set.catalog.Steps[failure.Step-1]
		return policyReply{}, source.Errorf(step.Span, "the policy %s %s", step.Rule, failure.Cause)
	} else if err != nil {
		return policyReply{}, fmt.Errorf("the set of policies %w", err)
	}
	for _, fault := range answer.Policy.Faults {
		err = errors.Join(err, fault)
	}
	return answer.Policy, err
}

// PolicyView is what a policy is given for one object.
type PolicyView struct {
	Group     *Group
	Object    *manifest.Object
	Cluster   *rego.Cluster
	Workloads []rego.Workload
}

// PolicyViews returns a view of every rendered object, a cluster's together.
func PolicyViews(groups []*Group) (views []PolicyView) {
	describers := map[*plan.Cluster]*rego.Describer{}
	for _, group := range groups {
		if describers[group.Cluster] == nil {
			describers[group.Cluster] = rego.NewDescriber(group.Cluster.Inventory)
		}
		describer, workloads := describers[group.Cluster], map[*manifest.Object][]rego.Workload{}
		for _, outcome := range group.Pass.Placement.Outcomes {
			workloads[outcome.Workload.Object] = append(workloads[outcome.Workload.Object], describer.Describe(outcome, group.Workload(outcome)))
		}
		for _, object := range group.Pass.Objects {
			views = append(views, PolicyView{group, object, &describer.Cluster, workloads[object]})
		}
	}
	return views
}

// enforce runs the policies. One that fails is a fault of the plan.
func (d *Driver) enforce(set policySet, groups []*Group, rules []rule) []report {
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
	batch := rego.Batch{Cluster: []byte(identity(views[0].Cluster)), Off: off}
	for _, view := range views {
		subject := rego.Subject{Input: view.Object.JSON, File: view.Object.Origin.File}
		if view.Workloads != nil {
			subject.Workloads = []byte(identity(view.Workloads))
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

// TestPolicies runs the Rego unit tests among the plan's policies.
func (d *Driver) TestPolicies() ([]rego.TestResult, error) {
	answer, err := d.askPolicies(policySet{sources: d.policySources()}, policyJob{Test: true})
	return answer.Tests, err
}

// Rules describes the built-in rules and the user's policies, at the levels in force.
func (d *Driver) Rules() ([]result.Rule, error) {
	set := d.compilePolicies()
	var rules []result.Rule
	for _, analyzer := range append(BuiltIn(), set.analyzers()...) {
		rule := analyzer.Rule()
		rule.Level = cmp.Or(d.plan.Config.Rules[rule.ID], rule.Level)
		rules = append(rules, rule)
	}
	return rules, set.err
}
