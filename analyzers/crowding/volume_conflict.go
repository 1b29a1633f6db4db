package crowding

import (
	_ "embed"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
)

//go:embed volume-conflict.md
var volumeConflictPage string

// VolumeConflict reports a claim that cannot be bound, reached or shared.
var VolumeConflict = &analysis.Analyzer{
	ID: "volume-conflict", Level: result.Error, Page: volumeConflictPage, NeedsInventory: true, Run: ReportCause(placement.Volume),
}
