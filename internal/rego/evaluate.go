package rego

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/resolver"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"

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
	cluster := ast.NewTerm(valueOf(batch.Cluster))
	shared := topdown.NewVirtualCache()
	scenes := make([]*scene, len(batch.Subjects))
	for i, subject := range batch.Subjects {
		scenes[i] = e.newScene(subject, cluster, transaction)
		scenes[i].cache = &sharingCache{VirtualCache: topdown.NewVirtualCache(), shared: shared}
	}
	var failures []error
	for step, each := range e.definitions {
		if slices.Contains(batch.Off, each.Rule) {
			continue
		}
		announce(step + 1)
		for i, scene := range scenes {
			found, err := scene.judge(each)
			if err != nil {
				failures = append(failures, err)
				break
			}
			for _, violation := range found {
				violation.Subject, violation.Step = i, step
				violations = append(violations, violation)
			}
		}
	}
	return violations, errors.Join(failures...)
}

// scene is one subject in OPA's own values, converted once for all rules.
type scene struct {
	engine      *Engine
	transaction storage.Transaction
	subject     Subject
	input       *ast.Term
	facts, file fixedValue
	// cache shares the values of helper rules among the rules.
	cache topdown.VirtualCache
	said  map[saying]bool
}

// saying is what makes two results one: they are members of the same set.
type saying struct{ pkg, name, member string }

func (e *Engine) newScene(subject Subject, cluster *ast.Term, transaction storage.Transaction) *scene {
	workloads := ast.ArrayTerm()
	if subject.Workloads != nil {
		workloads = ast.NewTerm(valueOf(subject.Workloads))
	}
	item := func(key string, value *ast.Term) [2]*ast.Term { return ast.Item(ast.StringTerm(key), value) }
	return &scene{
		engine: e, transaction: transaction, subject: subject,
		facts: fixedValue{ast.NewObject(item("workloads", workloads), item("cluster", cluster), item("parameters", e.parameters))},
		file:  fixedValue{ast.NewObject(item("name", ast.StringTerm(filepath.Base(subject.File))), item("dir", ast.StringTerm(filepath.Dir(subject.File))))},
	}
}

func (s *scene) judge(each definition) (violations []Violation, err error) {
	if each.inPack && s.subject.Workloads == nil {
		return nil, nil
	}
	if !each.inPack && s.input == nil { // the pack reads only data.schedlint
		s.input = ast.NewTerm(valueOf(s.subject.Input))
	}
	members, err := s.query(each.results, each)
	if err != nil || len(members) == 0 {
		return nil, err
	}
	if waived, err := s.isWaived(each); waived || err != nil {
		return nil, err
	}
	for _, member := range members {
		violation, err := s.engine.readViolation(member.Value)
		if err != nil {
			return nil, source.Errorf(each.Span, "the policy failed: %v", err)
		}
		if key := (saying{each.Rule, each.name, member.String()}); !s.said[key] {
			if s.said == nil {
				s.said = map[saying]bool{}
			}
			s.said[key], violation.IsWarning = true, each.isWarning
			violations = append(violations, violation)
		}
	}
	return violations, nil
}

func (s *scene) isWaived(each definition) (bool, error) {
	if each.exceptions == nil {
		return false, nil
	}
	lists, err := s.query(each.exceptions, each)
	return slices.ContainsFunc(lists, func(names *ast.Term) bool {
		return slices.ContainsFunc(membersOf(names), ast.StringTerm(each.waiver).Equal)
	}), err
}

var conftestFileRef = ast.Ref{ast.DefaultRootDocument, ast.StringTerm("conftest"), ast.StringTerm("file")}

// query returns the members of the set or list that body gives.
func (s *scene) query(body ast.Body, each definition) (members []*ast.Term, err error) {
	err = topdown.NewQuery(body).
		WithCompiler(s.engine.compiler).WithStore(s.engine.store).WithTransaction(s.transaction).
		WithInput(s.input).WithResolver(factsRef, s.facts).WithResolver(conftestFileRef, s.file).
		WithVirtualCache(s.cache).WithMetrics(metrics.NoOp()).WithIndexing(true).WithStrictBuiltinErrors(true).
		Iter(context.Background(), func(bindings topdown.QueryResult) error {
			members = membersOf(bindings[resultVariable])
			switch bindings[resultVariable].Value.(type) {
			case ast.Set, *ast.Array:
				return nil
			}
			return each.notASet()
		})
	if err != nil {
		return nil, placed(err, each.Span)
	}
	return members, nil
}

// fixedValue answers OPA's reads of one part of data.
type fixedValue struct{ value ast.Value }

func (f fixedValue) Eval(context.Context, resolver.Input) (resolver.Result, error) {
	return resolver.Result{Value: f.value}, nil
}
