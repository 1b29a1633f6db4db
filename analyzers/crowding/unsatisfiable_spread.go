package crowding

import (
	_ "embed"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
)

//go:embed unsatisfiable-spread.md
var unsatisfiableSpreadPage string

// UnsatisfiableSpread reports a topology spread constraint that leaves pods out.
var UnsatisfiableSpread = &analysis.Analyzer{
	ID: "unsatisfiable-spread", Level: result.Error, Page: unsatisfiableSpreadPage, NeedsInventory: true, Run: ReportCause(placement.Spread),
}
