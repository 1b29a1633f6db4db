package driver

import (
	"slices"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/parallel"
)

// report is one diagnostic, and where it arose.
type report struct {
	analysis.Diagnostic
	rule     string
	group    *Group
	byPolicy bool
}

// analyze runs each rule that is written in Go on each group.
func (d *Driver) analyze(groups []*Group, rules []rule) []report {
	type task struct {
		group *Group
		rule  rule
	}
	var tasks []task
	for _, group := range groups {
		for _, rule := range rules {
			if rule.Run != nil && (!rule.NeedsInventory || group.Pass.Cluster != nil) {
				tasks = append(tasks, task{group, rule})
			}
		}
	}
	return slices.Concat(parallel.Map(d.options.Jobs, tasks, func(t task) (reports []report) {
		pass := t.group.Pass
		pass.Report = func(diagnostic analysis.Diagnostic) {
			diagnostic.Level = t.rule.levelOf(diagnostic, &pass)
			t.group.doubt(&diagnostic)
			reports = append(reports, report{Diagnostic: diagnostic, rule: t.rule.ID, group: t.group})
		}
		t.rule.Run(&pass)
		return reports
	})...)
}
