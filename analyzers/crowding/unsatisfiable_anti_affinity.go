package crowding

import (
	_ "embed"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
)

//go:embed unsatisfiable-anti-affinity.md
var unsatisfiableAntiAffinityPage string

// UnsatisfiableAntiAffinity reports a required anti-affinity term that leaves pods out.
var UnsatisfiableAntiAffinity = &analysis.Analyzer{
	ID: "unsatisfiable-anti-affinity", Level: result.Error, Page: unsatisfiableAntiAffinityPage, NeedsInventory: true, Run: ReportCause(placement.AntiAffinity),
}
