// Package driver turns a plan into a result. It renders the targets, judges
// what is deployed together, runs the rules, and traces each finding to its line.
//
// Start at [Driver.Lint], in driver.go. Its steps, and what each makes:
//
//	render.go          a Unit for each target, in a Deployment for each cluster
//	judge.go           a Group for the units that share nodes, with their verdicts
//	analyze.go         a report for each diagnostic of a rule: an object and a field
//	policy_enforce.go  the same, of the policies
//	locate.go          a finding for each report: now with a line, from trace.go
//	suppress.go        fewer findings; so does baseline.go
//	conclude.go        the result.Result, with the findings of one line merged
//
// dispatch.go sends a render or a trace to the cache or a worker, and jobs.go is
// the worker's side. survey.go is the shorter run that schedlint explain needs.
package driver
