package driver

import (
	"github.com/schedlint/schedlint/internal/rego"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/worker"
)

// policyJob asks a worker to evaluate a Batch, to run the unit tests, or else
// only to compile.
type policyJob struct {
	Sources rego.Sources
	Batch   *rego.Batch
	Test    bool
}

type policyReply struct {
	Catalog    rego.Catalog
	Violations []rego.Violation
	Tests      []rego.TestResult
	Faults     []*source.Error
}

// policyRunner compiles once: a worker serves one run, and so one set of policies.
type policyRunner struct{ engine *rego.Engine }

func (r *policyRunner) answer(scope source.Scope, job policyJob) (answer policyReply) {
	var err error
	defer func() { answer.Faults = source.Errors(err, source.Span{}) }()
	if job.Test {
		answer.Tests, err = rego.Test(source.NewTree(scope), job.Sources)
		return answer
	}
	if r.engine == nil {
		if r.engine, err = rego.Compile(source.NewTree(scope), job.Sources); err != nil {
			return answer
		}
	}
	if job.Batch == nil {
		answer.Catalog = r.engine.Catalog
		return answer
	}
	defer worker.Announce(0)
	answer.Violations, err = r.engine.Evaluate(*job.Batch, worker.Announce)
	return answer
}
