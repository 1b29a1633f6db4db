package driver

import (
	"strings"

	"github.com/schedlint/schedlint/internal/lazy"
	"github.com/schedlint/schedlint/internal/source"
)

// longestExcerpt keeps out minified files, where one line holds everything.
const longestExcerpt = 400

var (
	secretLine     = lazy.Regexp(`(?i)passw|secret|token|credential|(api|private|access|license)[-_]?key|ENC\[|\benv"?:|://[^/\s]*@`)
	secretDocument = lazy.Regexp(`\bkind"?:\s*["']?Secret\b`)
)

// Excerpt returns the line of a span, or "" where it may hold a secret.
func (d *Driver) Excerpt(span source.Span) string {
	if span.Line == 0 {
		return ""
	}
	line := d.texts.Line(span.File, span.Line)
	// With no column this is a line that did not parse, and could be anything.
	if span.Column == 0 && !strings.Contains(line, "{{") || len(line) > longestExcerpt || secretLine().MatchString(line) {
		return ""
	}
	if d.inSecret(span) {
		return ""
	}
	return line
}

func (d *Driver) inSecret(span source.Span) bool {
	section := d.texts.SectionAt(span.File, span.Line)
	key := source.Span{File: span.File, Line: section.LinesBefore}
	known, ok := d.secretSections.Load(key)
	if !ok {
		known = secretDocument().Match(section.Text)
		d.secretSections.Store(key, known)
	}
	return known.(bool)
}
