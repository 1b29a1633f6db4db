package crowding

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/plugins"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/workload"
)

// Finding is the diagnostic about one workload, before those with the same cause are made one.
type Finding struct {
	analysis.Diagnostic
	Workload *workload.Workload
	// Shared is empty if the cause is the workload's own.
	Shared SharedCause
	// FoldedPools, if set, become the Pools of a diagnostic that speaks for several.
	FoldedPools []string
}

// SharedCause is what several workloads fail by, as a clause, and the way out.
type SharedCause struct{ Why, Remedy string }

// FindingOf returns a finding whose cause is shared if the workload would have room but for the requests of others, or
// if it is an anti-affinity term, which others may have too.
func FindingOf(diagnostic analysis.Diagnostic, c proof.Case) Finding {
	finding := Finding{Diagnostic: diagnostic, Workload: c.Workload}
	if c.Constraint.Declared().Resource != "" && c.Room >= c.Wanted {
		finding.Shared = SharedCause{"other pods leave too little room in " + proof.ThePools(c.Pools), "add nodes, or lower the requests"}
	}
	if name := plugins.AntiAffinityName(c.Constraint); name != "" {
		finding.Shared = SharedCause{name + " leaves them too few nodes", Either(c.Constraint.Remedies(c))}
	}
	return finding
}

// ReportFolded reports the findings, but gives one for all those with the same cause and level, if they are more than a
// message can name. Effect says what happens to them all at that level, as in "can never finish an update on prod".
func ReportFolded(pass *analysis.Pass, findings []Finding, effect func(result.Level) string) {
	type cause struct {
		SharedCause
		level result.Level
	}
	for _, alike := range lists.GroupBy(findings, func(f Finding) cause { return cause{f.Shared, f.Level} }) {
		for _, diagnostic := range foldIfMany(alike, effect(alike[0].Level)) {
			pass.Report(diagnostic)
		}
	}
}

func foldIfMany(alike []Finding, effect string) []analysis.Diagnostic {
	if len(alike) <= proof.MaxNames || alike[0].Shared.Why == "" {
		return lists.Map(alike, func(f Finding) analysis.Diagnostic { return f.Diagnostic })
	}
	folded := fold(alike, effect)
	folded.Several = &analysis.Several{Restate: func(subjects []*manifest.Object) []analysis.Diagnostic {
		return foldIfMany(narrowedTo(subjects, alike), effect)
	}}
	return []analysis.Diagnostic{folded}
}

// narrowedTo returns the findings about some objects, each with no other subject. A finding may also list workloads that
// it only affects, and it stays for those of them that have no finding of their own.
func narrowedTo(objects []*manifest.Object, findings []Finding) (narrowed []Finding) {
	wanted := sets.New(objects...)
	withOwnFinding := sets.New(lists.Map(findings, func(f Finding) *manifest.Object { return f.Workload.Object })...)
	for _, f := range findings {
		f.Subjects = lists.Where(f.Objects(), func(object *manifest.Object) bool {
			return wanted.Has(object) && (object == f.Workload.Object || !withOwnFinding.Has(object))
		})
		if len(f.Subjects) > 0 {
			narrowed = append(narrowed, f)
		}
	}
	return narrowed
}

// fold makes one diagnostic, on the line of the first, whose message becomes the example.
func fold(alike []Finding, effect string) analysis.Diagnostic {
	first := alike[0]
	folded := analysis.Diagnostic{Level: first.Level, Pools: first.FoldedPools, At: first.At, Related: first.Related}
	for i, finding := range alike {
		folded.Subjects = append(folded.Subjects, finding.Objects()...)
		if i > 0 && i <= maxRelated {
			folded.Relate(finding.At, "the same for "+finding.Workload.String())
		}
	}
	folded.Subjects = lists.Distinct(folded.Subjects)
	names := proof.Subject(lists.Map(alike, func(f Finding) *workload.Workload { return f.Workload }))
	folded.Message = fmt.Sprintf("%s %s: %s", names, effect, first.Shared.Why)
	folded.Notes = []string{"for example, " + first.Message, first.Shared.Remedy}
	return folded
}
