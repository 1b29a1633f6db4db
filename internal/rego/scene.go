package rego

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/resolver"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/schedlint/schedlint/internal/source"
)

// scene is what rules are evaluated on, in OPA's own values. Each is converted
// when a rule first needs it, and only once.
type scene struct {
	engine      *Engine
	transaction storage.Transaction
	input       func() *ast.Term
	facts, file lazyValue
	// subjectOf says which subject a result is about.
	subjectOf func(member *ast.Term) int
	// cache shares the values of helper rules among the rules.
	cache topdown.VirtualCache
	said  map[saying]bool
}

// saying is equal for results that two bodies of one rule both give.
type saying struct {
	id, rule      string
	subject       int
	message, path string
}

// newScenes returns a scene for each subject, and one for the pack. That reads
// no input, so it takes all workloads at once and studies the pools only once.
func (e *Engine) newScenes(batch Batch, transaction storage.Transaction) (each []*scene, all *scene) {
	cluster := sync.OnceValue(func() *ast.Term { return ast.NewTerm(valueOf(batch.Cluster)) })
	newScene := func(workloads func() []*ast.Term) *scene {
		return &scene{
			engine: e, transaction: transaction, cache: topdown.NewVirtualCache(), said: map[saying]bool{},
			facts: sync.OnceValue(func() ast.Value {
				return ast.NewObject(item("workloads", ast.ArrayTerm(workloads()...)), item("cluster", cluster()), item("parameters", e.parameters))
			}),
		}
	}
	var lists []func() []*ast.Term
	for i, subject := range batch.Subjects {
		lists = append(lists, sync.OnceValue(func() []*ast.Term { return membersOf(ast.NewTerm(valueOf(subject.Workloads))) }))
		one := newScene(lists[i])
		one.input = sync.OnceValue(func() *ast.Term { return ast.NewTerm(valueOf(subject.Input)) })
		one.file = func() ast.Value {
			return ast.NewObject(item("name", ast.StringTerm(filepath.Base(subject.File))), item("dir", ast.StringTerm(filepath.Dir(subject.File))))
		}
		one.subjectOf = func(*ast.Term) int { return i }
		each = append(each, one)
	}
	var owners []int
	all = newScene(func() (workloads []*ast.Term) {
		for i, list := range lists {
			workloads, owners = append(workloads, list()...), append(owners, slices.Repeat([]int{i}, len(list()))...)
		}
		return workloads
	})
	all.input = func() *ast.Term { return nil }
	all.subjectOf = func(member *ast.Term) int { return owners[wholeNumber(field(member.Value.(ast.Object), "workload"))] }
	return each, all
}

func item(key string, value *ast.Term) [2]*ast.Term { return ast.Item(ast.StringTerm(key), value) }

func (s *scene) judge(each definition, step int) (violations []Violation, err error) {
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
		violation.Subject, violation.Step, violation.IsWarning = s.subjectOf(member), step, each.isWarning
		if key := (saying{each.Rule, each.name, violation.Subject, violation.Message, violation.Path.String()}); !s.said[key] {
			s.said[key] = true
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
		WithInput(s.input()).WithResolver(factsRef, s.facts).WithResolver(conftestFileRef, s.file).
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

// lazyValue answers OPA's reads of one part of data.
type lazyValue func() ast.Value

func (value lazyValue) Eval(context.Context, resolver.Input) (resolver.Result, error) {
	return resolver.Result{Value: value()}, nil
}
