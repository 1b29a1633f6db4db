package report

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
)

func sarifResult(finding *result.Finding, fingerprint string) *sarif.Result {
	converted := sarif.NewResult().
		WithRuleID(finding.Rule).
		WithLevel(string(finding.Level)).
		WithPartialFingerprints(map[string]string{"primaryLocationLineHash": fingerprint}).
		AddLocation(sarifLocation(finding.Span))

	// GitHub shows a related location only where the message links to it.
	unlinked := *finding
	unlinked.Related = nil
	lines := convert(append([]string{cmp.Or(finding.Message, finding.Rule)}, Explanation(&unlinked)...), sarifText)
	for i, note := range finding.Related[:min(len(finding.Related), maxSARIFRelated)] {
		if note.File == "" {
			lines = append(lines, sarifText(note.Text))
			continue
		}
		place := sarifText(relatedPlace(note))
		converted.AddRelatedLocation(sarifLocation(note.Span).WithID(i + 1).WithMessage(sarif.NewMessage().WithText(place)))
		lines = append(lines, fmt.Sprintf("[%s](%d)", place, i+1))
	}
	converted.WithMessage(sarif.NewMessage().WithText(strings.Join(lines, "\n")))

	if fix := finding.Fix; fix != nil && fix.Span.File != "" && fix.Span.Column > 0 {
		converted.AddFixe(sarifFix(fix))
	}
	return converted
}

func sarifFix(fix *result.Fix) *sarif.Fix {
	region := sarifRegion(fix.Span).WithEndColumn(max(fix.Span.EndColumn, fix.Span.Column)) // empty for an insertion
	replacement := sarif.NewReplacement().WithDeletedRegion(region).WithInsertedContent(sarif.NewArtifactContent().WithText(fix.New))
	return sarif.NewFix().
		WithDescription(sarif.NewMessage().WithText(sarifText(describeFix(fix)))).
		AddArtifactChange(sarif.NewArtifactChange().WithArtifactLocation(sarifArtifact(fix.Span.File)).AddReplacement(replacement))
}

// sarifLocation always has a file and a line, as GitHub demands: the root
// folder and line 1 stand in.
func sarifLocation(span source.Span) *sarif.Location {
	return sarif.NewLocation().WithPhysicalLocation(
		sarif.NewPhysicalLocation().WithArtifactLocation(sarifArtifact(cmp.Or(span.File, "."))).WithRegion(sarifRegion(span)))
}

func sarifArtifact(file string) *sarif.ArtifactLocation {
	return sarif.NewArtifactLocation().WithURI((&url.URL{Path: file}).String())
}

func sarifRegion(span source.Span) *sarif.Region {
	line, column := max(span.Line, 1), max(span.Column, 1)
	return sarif.NewRegion().WithStartLine(line).WithEndLine(line).WithStartColumn(column).WithEndColumn(max(span.EndColumn, column+1))
}

// SARIF reads single braces as a placeholder.
var sarifBraces = strings.NewReplacer("{", "{{", "}", "}}")

// sarifText is users' text as part of a message.
func sarifText(text string) string {
	const maxLength = 2000
	safe := defuseMarkup(SanitizeLines(shorten(text, maxLength)))
	if strings.HasSuffix(safe, `\`) {
		safe += " " // or it would escape the bracket that ends a link
	}
	return sarifBraces.Replace(safe)
}
