package suppress

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Apply leaves out the findings that a comment, an annotation or the config suppresses. It also returns all the findings,
// since it may split one that speaks for several workloads, if suppressions or the baseline hide only some of them. The hidden
// ones stay where they were. The others get findings that name only them, on their own lines.
func Apply(ctx context.Context, covered Run, accepted Baseline, findings []finding.Located) (all []finding.Located, sifted Sifted) {
	// A new line may have a suppression of its own, so the result is tried again.
	for {
		sifted = applyOnce(ctx, covered, findings)
		if !slices.ContainsFunc(sifted.Kept, canBeRestated) {
			return findings, sifted
		}
		partlyHidden := lists.Where(accepted.Apply(covered, sifted.Kept).Kept, isPartlyHidden)
		if len(partlyHidden) == 0 {
			return findings, sifted
		}
		findings = slices.Clone(findings)
		for _, shown := range partlyHidden {
			at := slices.IndexFunc(findings, func(each finding.Located) bool { return each.Report.Several == shown.Report.Several })
			findings[at] = hiddenPart(findings[at], shown)
			findings = append(findings, covered.Resolver.Locate(ctx, reportsAbout(shown))...)
		}
	}
}

func canBeRestated(found finding.Located) bool { return found.Report.Several != nil }

func isPartlyHidden(shown finding.Located) bool {
	return canBeRestated(shown) && len(shown.Objects) < len(shown.Report.Objects())
}

// hiddenPart returns a finding less the subjects that are shown. It needs no restating.
func hiddenPart(whole, shown finding.Located) finding.Located {
	isShown := sets.New(shown.Objects...).Has
	hidden := withSubjects(whole, lists.Indexes(whole.Objects, func(object *manifest.Object) bool { return !isShown(object) }))
	hidden.Report.Several = nil
	return hidden
}

// reportsAbout returns what the rule says of only the subjects that a finding has left.
func reportsAbout(shown finding.Located) []finding.Report {
	return lists.Map(shown.Report.Several.Restate(shown.Objects), func(diagnostic analysis.Diagnostic) finding.Report {
		return finding.Report{Diagnostic: diagnostic, Rule: shown.Rule, Group: shown.Report.Group}
	})
}
