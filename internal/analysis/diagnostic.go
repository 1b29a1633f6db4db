package analysis

import (
	"cmp"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// Diagnostic is what a rule reports.
type Diagnostic struct {
	// Level, if set, replaces the analyzer's for this one finding.
	Level result.Level
	// Message stands alone, and starts with the subject: "Deployment shop/api fits none of…".
	Message string
	// Subjects are the objects that it is about; when empty, the object of At.
	Subjects []*manifest.Object
	// Pools, if set, names the pools that it is about. Its Subjects then only say who is affected.
	Pools []string
	At    Site
	// Label is a few words to put under the span.
	Label string
	// Notes give the evidence and the ways out, a line each.
	Notes   []string
	Related []Related
	Edit    *Edit
	// Fold, if set, makes one finding of all that the rule reports with the same Fold, on whatever lines and in whatever
	// clusters. It follows their number in that finding's message: "create no pod, as they are for…".
	Fold string
	// Cause, if set, is the same for those findings about one object and line that one edit mends. They become one.
	Cause string
	// Several is set if the diagnostic stands for one about each of its Subjects.
	Several *Several
}

// Several lets a diagnostic be worded again, when the user has accepted it for some of its subjects.
type Several struct {
	// Restate returns what the rule says of only these. Its diagnostics have no other subject.
	Restate func(subjects []*manifest.Object) []Diagnostic
}

// Objects returns those that the diagnostic is about.
func (d Diagnostic) Objects() []*manifest.Object {
	if len(d.Subjects) == 0 && d.At.Object != nil {
		return []*manifest.Object{d.At.Object}
	}
	return d.Subjects
}

// Relate adds a second place that explains the finding.
func (d *Diagnostic) Relate(at Site, text string) {
	d.Related = append(d.Related, Related{At: at, Text: text})
}

// MoveTo points the finding at another site. The one that it had becomes the first related place, with this text.
func (d *Diagnostic) MoveTo(at Site, text string) {
	d.Related = append([]Related{{At: d.At, Text: text}}, d.Related...)
	d.At = at
}

// Site is where a diagnostic points.
type Site = manifest.Site

// Related is a second place that explains it.
type Related = manifest.Related

// AtSpan returns the site of a known span, such as a pool's line.
func AtSpan(span source.Span) Site { return Site{Location: source.Location{Span: span}} }

// Edit suggests replacing the word at a diagnostic's site. It becomes a fix
// only if the source really holds Old there. Quotes around Old are kept.
type Edit struct {
	Old, New string
	// Quotes stands in for New where Old only needs quotes.
	Quotes bool
	// Safe is set when the edit has one possible meaning, so --fix may apply it.
	Safe bool
}

// OfFault returns the diagnostic for a fault of an object.
func OfFault(object *manifest.Object, fault validate.Fault) Diagnostic {
	diagnostic := Diagnostic{
		Message: object.String() + ": " + fault.Message,
		At:      Site{Object: object, Path: fault.Path, Part: fault.Part},
	}
	if !fault.Refuses() {
		diagnostic.Level = result.Warning
	}
	if fault.Meant != "" || fault.NeedsQuotes {
		diagnostic.Edit = &Edit{Old: fault.Written, New: fault.Meant, Quotes: fault.NeedsQuotes, Safe: fault.Certain || fault.NeedsQuotes}
	}
	if fault.ByText != "" {
		diagnostic.Related = []Related{{At: Site{Object: cmp.Or(fault.By, object), Path: fault.ByPath}, Text: fault.ByText}}
	}
	return diagnostic
}
