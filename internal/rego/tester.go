package rego

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/tester"

	"github.com/schedlint/schedlint/internal/source"
)

// TestResult is how one Rego unit test went.
type TestResult struct {
	Name string
	Span source.Span
	// Failure says why it did not pass; it is empty if it did, or was skipped.
	Failure string
	Skipped bool
	// Output is what it printed.
	Output string
}

// Test runs the unit tests among the policies, under the same rules as Compile.
func Test(tree *source.Tree, sources Sources) ([]TestResult, error) {
	modules, parseErr := sources.parse(tree, true)
	data, dataErr := sources.readData(tree)
	if err := errors.Join(parseErr, dataErr); err != nil {
		return nil, err
	}
	outcomes, err := tester.NewRunner().
		SetCompiler(newCompiler(modules).WithEnablePrintStatements(true)).SetModules(modules).SetStore(newStore(data)).
		SetTimeout(tree.Limits.Time/2).SetParallel(1).CapturePrintOutput(true).RaiseBuiltinErrors(true).
		RunTests(context.Background(), nil)
	if err != nil {
		return nil, placed(err, source.Span{})
	}
	var results []TestResult
	for outcome := range outcomes {
		each := TestResult{
			Name: outcome.Package + "." + outcome.Name, Span: spanOf(outcome.Location, source.Span{}),
			Skipped: outcome.Skip, Output: string(outcome.Output),
		}
		if outcome.Error != nil {
			each.Failure = outcome.Error.Error()
		} else if outcome.Fail {
			each.Failure = "the test does not hold"
		}
		results = append(results, each)
	}
	slices.SortFunc(results, func(a, b TestResult) int {
		return cmp.Or(cmp.Compare(a.Span.File, b.Span.File), a.Span.Line-b.Span.Line)
	})
	return results, nil
}
