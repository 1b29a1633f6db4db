package fields

import (
	_ "embed"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/validate"
)

//go:embed unknown-field.md
var unknownFieldPage string

// UnknownField reports a field that does not exist where it is written.
var UnknownField = &analysis.Analyzer{
	ID: "unknown-field", Level: result.Error, Page: unknownFieldPage,
	Run: func(pass *analysis.Pass) { reportFaults(pass, validate.UnknownField) },
}
