package driver

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/analyzers"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/policies"
)

// rule is an analyzer with the level that is in force.
type rule struct {
	*analysis.Analyzer
	level result.Level
}

// BuiltIn returns the rules in Go, and then the policies of the pack.
func BuiltIn() []*analysis.Analyzer { return slices.Concat(analyzers.All, policies.Analyzers()) }

// chooseRules returns those of the known rules that are not off.
func (d *Driver) chooseRules(known []*analysis.Analyzer) (rules []rule) {
	for _, analyzer := range known {
		if level := cmp.Or(d.plan.Config.Rules[analyzer.ID], analyzer.Level); level != result.Off {
			rules = append(rules, rule{analyzer, level})
		}
	}
	return rules
}

// knownRules also checks the config's rule IDs, once the policies' are known.
func (d *Driver) knownRules(set policySet) []*analysis.Analyzer {
	known := append(BuiltIn(), set.analyzers()...)
	var ids []string
	for _, analyzer := range known {
		ids = append(ids, analyzer.ID)
	}
	if set.err != nil {
		d.plan.Fail(set.err, source.Span{})
	} else {
		d.plan.Fail(d.plan.Config.CheckRuleIDs(ids), source.Span{})
	}
	return known
}

// levelOf gives a finding the level that the user chose for its rule. One that
// the rule itself made milder or graver stays so, unless the user asked for less.
func (r rule) levelOf(diagnostic analysis.Diagnostic, pass *analysis.Pass) result.Level {
	level := cmp.Or(diagnostic.Level, r.level)
	switch {
	case level == r.Level:
		level = r.level
	case r.level.Rank() < r.Level.Rank() || r.Level == result.Off:
		level = milder(level, r.level)
	}
	if r.NeedsInventory && pass.Cluster.Incomplete {
		return milder(level, result.Warning)
	}
	return level
}

func milder(a, b result.Level) result.Level {
	if a.Rank() < b.Rank() {
		return a
	}
	return b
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
