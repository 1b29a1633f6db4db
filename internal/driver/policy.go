package driver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/analysis"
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

// TestPolicies runs the Rego unit tests among the plan's policies.
func (d *Driver) TestPolicies() ([]rego.TestResult, error) {
	answer, err := d.askPolicies(policySet{sources: d.policySources()}, policyJob{Test: true})
	return answer.Tests, err
}
