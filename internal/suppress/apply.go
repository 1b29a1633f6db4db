package suppress

import (
	"context"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/analyzers/run"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/judge"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/rendered"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
)

// Run is what a run covered, which decides what its suppressions and its baseline can be held to.
type Run struct {
	Plan     *plan.Plan
	Clusters []*rendered.Cluster
	Groups   []*judge.Group
	Rules    analysis.Rules
	Resolver *finding.Resolver
}

// Sifted is findings, less those that the user has chosen not to see.
type Sifted struct {
	Kept []finding.Located
	// Hidden is how many findings the others would have merged to.
	Hidden int
	// Unused holds a finding for each suppression that does nothing.
	Unused []finding.Located
}

// applyOnce is Apply for findings as they are worded.
func applyOnce(ctx context.Context, covered Run, findings []finding.Located) Sifted {
	set := emptySet(covered.Rules)
	chances := commentChances(covered.Plan, covered.Clusters, findings)
	for _, file := range slices.Sorted(maps.Keys(chances)) {
		if content := covered.Resolver.Texts.Content(file); Mentioned(content) {
			set.AddComments(file, string(content), chances[file])
		}
	}
	addAnnotations(ctx, set, covered)
	for i, entry := range covered.Plan.Config.Ignore {
		span := covered.Plan.Config.Span(source.Keys("ignore").Index(i).Key("rule"), source.Value)
		set.AddIgnore(entry, span, chanceOfIgnore(covered.Plan, entry, covered.Clusters))
	}
	sifted := sift(findings, hasNoSubject, set.Suppresses)
	sifted.Unused = unusedFindings(covered.Rules, set.Unused())
	return sifted
}

func unusedFindings(rules analysis.Rules, notes []source.Note) []finding.Located {
	level := rules.Level(run.UnusedSuppression)
	if level == result.Off {
		return nil
	}
	return lists.Map(notes, func(note source.Note) finding.Located {
		return finding.OnRun(run.UnusedSuppression, level, note.Span, note.Text)
	})
}

func addAnnotations(ctx context.Context, set *Set, covered Run) {
	var questions []finding.Question
	for _, group := range covered.Groups {
		for _, object := range group.Pass.Objects {
			for _, path := range annotationPaths(object) {
				questions = append(questions, finding.Question{Group: group, Site: analysis.Site{Object: object, Path: path}})
			}
		}
	}
	for i, location := range covered.Resolver.Trace(ctx, questions) {
		group, site := questions[i].Group, questions[i].Site
		target, _ := group.Owner(site.Object)
		set.AddAnnotation(site.Object, site.Path, location.Span, chanceAt(covered.Plan, location.File, target, group.Cluster))
	}
}

func hasNoSubject(found finding.Located) bool { return len(found.Objects) == 0 }

// sift takes from each finding the subjects that hides picks, and keeps the findings that are left with any. A finding for
// which isWhole holds is offered once, with no object.
func sift(findings []finding.Located, isWhole func(finding.Located) bool, hides func(Candidate) bool) Sifted {
	var kept, gone []finding.Located
	for _, each := range findings {
		group := each.Report.Group
		if isWhole(each) {
			subject := result.Subject{Cluster: group.Cluster.Name}
			if hides(Candidate{Finding: &each.Finding, Subject: subject, Pools: each.Report.Pools, Group: group}) {
				gone = append(gone, each)
			} else {
				kept = append(kept, each)
			}
			continue
		}
		var shown []int
		for i, object := range each.Objects {
			if !hides(Candidate{Finding: &each.Finding, Subject: each.Subjects[i], Object: object, Group: group}) {
				shown = append(shown, i)
			}
		}
		switch len(shown) {
		case 0:
			gone = append(gone, each)
		case len(each.Objects):
			kept = append(kept, each)
		default:
			kept = append(kept, withSubjects(each, shown))
		}
	}
	return Sifted{Kept: kept, Hidden: len(finding.Merge(gone))}
}

// withSubjects returns a finding with only its subjects at these positions.
func withSubjects(found finding.Located, positions []int) finding.Located {
	subjects, objects := found.Subjects, found.Objects
	found.Subjects = lists.Map(positions, func(i int) result.Subject { return subjects[i] })
	found.Objects = lists.Map(positions, func(i int) *manifest.Object { return objects[i] })
	return found
}
