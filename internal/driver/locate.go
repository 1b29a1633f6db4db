package driver

import (
	"slices"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
)

// finding is a located report, not yet merged with others on its line. Its
// paths are still absolute.
type finding struct {
	result.Finding
	// objects are those of Subjects, in the same order.
	objects  []*manifest.Object
	cluster  string
	byPolicy bool
}

// locate traces the places of all reports in one batch, and returns a finding for each.
func (d *Driver) locate(reports []report) []finding {
	var questions []Question
	for _, report := range reports {
		questions = append(questions, Question{report.group, report.At})
		for _, related := range report.Related {
			questions = append(questions, Question{report.group, related.At})
		}
	}
	locations := d.Trace(questions)
	findings := make([]finding, len(reports))
	for i, report := range reports {
		var places []source.Location
		places, locations = locations[:1+len(report.Related)], locations[1+len(report.Related):]
		preferOverride(&report, places)
		d.adviseOnQuotes(&report, places[0])
		findings[i] = d.newFinding(report, places[0], places[1:])
	}
	return findings
}

func (d *Driver) newFinding(report report, location source.Location, related []source.Location) finding {
	var notes []source.Note
	for i, each := range related {
		notes = append(notes, source.Note{Span: each.Span, Text: report.Related[i].Text})
	}
	location.Related = slices.DeleteFunc(append(notes, location.Related...), func(note source.Note) bool {
		return note.File == "" || note.Span == location.Span
	})
	found := finding{
		Finding: result.Finding{
			Rule: report.rule, Level: report.Level, Message: report.Message, Location: location,
			Label: report.Label, Notes: report.Notes, Field: report.At.Path.String(),
		},
		objects: report.objects(), cluster: report.group.Cluster.Name, byPolicy: report.byPolicy,
	}
	for _, object := range found.objects {
		found.Subjects = append(found.Subjects, report.group.Subject(object))
	}
	if report.Edit != nil && !location.Approximate {
		found.Fix = d.fixFor(*report.Edit, location.Span)
	}
	return found
}

// objects returns those that the report is about.
func (r report) objects() []*manifest.Object {
	if len(r.Subjects) == 0 && r.At.Object != nil {
		return []*manifest.Object{r.At.Object}
	}
	return r.Subjects
}
