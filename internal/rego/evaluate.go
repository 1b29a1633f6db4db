package rego

import (
	"context"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedlint/schedlint/internal/source"
)

// Batch is some objects of one cluster, to be judged by every policy.
type Batch struct {
	// Cluster is the JSON of a Cluster.
	Cluster  []byte
	Subjects []Subject
	// Off holds the IDs of the rules that are not to run.
	Off []string
}

// Subject is one object as a policy gets it.
type Subject struct {
	Input []byte
	// Workloads is the JSON of a list of Workload, or nil for none.
	Workloads []byte
	File      string
}

// Violation is one result of a policy.
type Violation struct {
	// Subject is an index into the Batch, and Step one into the Catalog.
	Subject, Step int
	// IsWarning is set for a result of warn.
	IsWarning bool
	Message   string
	// Path is the field that the policy points at, and At the place; both may be empty.
	Path source.Path
	At   source.Span
}

const resultVariable = "result"

func (e *Engine) prepareQueries() error {
	compile := func(ref ast.Ref) (ast.Body, error) {
		return e.compiler.QueryCompiler().Compile(ast.NewBody(ast.Equality.Expr(ast.VarTerm(resultVariable), ast.NewTerm(ref))))
	}
	for i := range e.definitions {
		each := &e.definitions[i]
		var err error
		each.results, err = compile(each.pkg.Append(ast.StringTerm(each.queried)))
		if exception := each.pkg.Append(ast.StringTerm("exception")); err == nil && len(e.compiler.GetRules(exception)) > 0 {
			each.exceptions, err = compile(exception)
		}
		if err != nil {
			return placed(err, each.Span)
		}
	}
	return nil
}

// Evaluate runs every rule on every subject. It announces each step, counted
// from 1, before it starts. A rule that fails stops at its first failure, and
// the other rules go on.
func (e *Engine) Evaluate(batch Batch, announce func(step int)) (violations []Violation, err error) {
	transaction, err := e.store.NewTransaction(context.Background())
	if err != nil {
		return nil, err
	}
	defer e.store.Abort(context.Background(), transaction)
	each, all := e.newScenes(batch, transaction)
	var failures []error
	for step, rule := range e.definitions {
		if slices.Contains(batch.Off, rule.Rule) {
			continue
		}
		announce(step + 1)
		scenes := each
		if rule.inPack {
			scenes = []*scene{all}
		}
		for _, scene := range scenes {
			found, err := scene.judge(rule, step)
			if err != nil {
				failures = append(failures, err)
				break
			}
			violations = append(violations, found...)
		}
	}
	return violations, errors.Join(failures...)
}
