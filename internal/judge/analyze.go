package judge

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/workload"
)

// Analyze returns what one rule says of the group, but for what concerns only neighbours.
func (g *Group) Analyze(rule *analysis.Analyzer, rules analysis.Rules) (diagnostics []analysis.Diagnostic, crashes []Crash) {
	if rule.Run == nil || rule.NeedsInventory && g.Pass.Cluster == nil {
		return nil, nil
	}
	crashes = withoutCrashes(g.Pass.Objects, func(objects []*manifest.Object) {
		diagnostics = nil
		pass, mended := g.Pass, g.mended
		if len(objects) < len(pass.Objects) {
			pass = g.passOver(objects)
			mended = g.asIfMended(pass)
		}
		pass.Enabled = rules.Enabled()
		found := runRule(rule, pass)
		diagnostics = slices.Concat(found, mended.otherFaults(rule, found))
	})
	return g.settle(rule, rules, diagnostics), crashes
}

// settle gives a rule's diagnostics their levels, and drops those that concern only neighbours.
func (g *Group) settle(rule *analysis.Analyzer, rules analysis.Rules, diagnostics []analysis.Diagnostic) []analysis.Diagnostic {
	for i := range diagnostics {
		g.explainWarning(rule, &diagnostics[i])
		diagnostics[i].Level = rules.LevelOf(rule, diagnostics[i])
		g.downgradeIfTentative(rule, &diagnostics[i])
		g.downgradeIfUnproved(rule, &diagnostics[i])
		g.downgradeIfEstimated(rule, &diagnostics[i])
		if several := diagnostics[i].Several; several != nil {
			restate := func(subjects []*manifest.Object) []analysis.Diagnostic {
				return g.settle(rule, rules, several.Restate(subjects))
			}
			diagnostics[i].Several = &analysis.Several{Restate: restate}
		}
	}
	return slices.DeleteFunc(diagnostics, g.concernsOnlyNeighbours)
}

func runRule(rule *analysis.Analyzer, pass analysis.Pass) (diagnostics []analysis.Diagnostic) {
	pass.Report = func(diagnostic analysis.Diagnostic) { diagnostics = append(diagnostics, diagnostic) }
	rule.Run(&pass)
	return diagnostics
}

// explainWarning says why a rule that proves failures gave only a warning, if the reason lies in the workload.
func (g *Group) explainWarning(rule *analysis.Analyzer, diagnostic *analysis.Diagnostic) {
	subjects := diagnostic.Objects()
	if rule.Level != result.Error || diagnostic.Level != result.Warning || len(subjects) != 1 {
		return
	}
	var reasons []string
	for _, o := range g.Pass.Placement.OfObjects(subjects...) {
		if o.Cause != nil {
			reasons = append(reasons, o.WhyNoError())
		}
	}
	reasons = lists.Distinct(reasons)
	if len(reasons) == 1 && reasons[0] != "" {
		diagnostic.Notes = append(slices.Clip(diagnostic.Notes), "not an error, since "+reasons[0])
	}
}

// downgradeIfTentative makes a warning of an error about custom resources whose pods may not be as described.
func (g *Group) downgradeIfTentative(rule *analysis.Analyzer, diagnostic *analysis.Diagnostic) {
	subjects := diagnostic.Objects()
	if rule.Level != result.Error || !slices.ContainsFunc(subjects, workload.IsCustom) {
		return
	}
	doubt := ""
	for _, o := range g.Pass.Placement.OfObjects(subjects...) {
		switch w := o.Workload; {
		case w.Tentative != "":
			doubt = w.Tentative
		case o.Cause != nil || len(w.Faults) > 0:
			return
		}
	}
	if doubt != "" {
		diagnostic.Level = diagnostic.Level.AtMost(result.Warning)
		diagnostic.Notes = append(slices.Clip(diagnostic.Notes), "not an error, since "+doubt)
	}
}

// downgradeIfUnproved makes a warning of an error that nodes which are not
// declared, or values which cannot be read, may mend.
func (g *Group) downgradeIfUnproved(rule *analysis.Analyzer, diagnostic *analysis.Diagnostic) {
	if rule.NeedsInventory && g.Cluster.Inventory.Incomplete && !g.Pass.Placement.RulesOutOtherNodes(diagnostic.Subjects) {
		diagnostic.Level = diagnostic.Level.AtMost(result.Warning)
	}
	// A release that was rendered without some of its values is judged apart, so it is the first target.
	if unreadable := g.Targets[0].Unknowns; len(unreadable) > 0 && diagnostic.Level == result.Error {
		reasons := strings.Join(lists.Map(unreadable, func(fact unknown.Fact) string { return fact.Reason }), " and ")
		diagnostic.Level = result.Warning
		diagnostic.Notes = append(slices.Clip(diagnostic.Notes), "not an error, since "+reasons+" and may change this")
	}
}

// downgradeIfEstimated makes a warning of an error that rests on an estimate of what a machine type has.
func (g *Group) downgradeIfEstimated(rule *analysis.Analyzer, diagnostic *analysis.Diagnostic) {
	if !rule.NeedsInventory || diagnostic.Level != result.Error {
		return
	}
	doubt := g.Pass.Placement.DoubtOf(diagnostic.Subjects)
	if doubt == "" && len(g.mended.refused) > 0 {
		refused := lists.Where(diagnostic.Subjects, func(object *manifest.Object) bool { return g.mended.refused[object] })
		doubt = g.mended.pass.Placement.DoubtOf(refused)
	}
	if doubt != "" {
		diagnostic.Level = result.Warning
		diagnostic.Notes = append(slices.Clip(diagnostic.Notes), "not an error, since "+doubt)
	}
}

// mendedPass judges a group as if the API server took the workloads that it refuses for their fields.
// Otherwise one such finding, which may well be ignored, would hide all their other faults.
type mendedPass struct {
	pass    analysis.Pass
	refused map[*manifest.Object]bool
}

func (g *Group) asIfMended(pass analysis.Pass) mendedPass {
	set, refused := pass.Set.AsIfMended()
	if len(refused) > 0 {
		pass.Set, pass.Placement = set, g.plane().planner.Place(set)
	}
	return mendedPass{pass, refused}
}

// otherFaults returns what a rule says of the refused workloads, at fields that it has not reported yet.
func (m mendedPass) otherFaults(rule *analysis.Analyzer, reported []analysis.Diagnostic) []analysis.Diagnostic {
	if len(m.refused) == 0 {
		return nil
	}
	return slices.DeleteFunc(runRule(rule, m.pass), func(found analysis.Diagnostic) bool {
		subject := found.At.Object
		if len(found.Subjects) > 0 {
			subject = found.Subjects[0]
		}
		// A workload that is refused fills no pool.
		return !m.refused[subject] || len(found.Pools) > 0 || slices.ContainsFunc(reported, func(other analysis.Diagnostic) bool {
			return other.At.Object == found.At.Object && slices.Equal(other.At.Path, found.At.Path)
		})
	})
}
