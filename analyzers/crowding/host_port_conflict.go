package crowding

import (
	_ "embed"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
)

//go:embed host-port-conflict.md
var hostPortConflictPage string

// HostPortConflict reports more pods that want a host port than nodes can give it.
var HostPortConflict = &analysis.Analyzer{
	ID: "host-port-conflict", Level: result.Error, Page: hostPortConflictPage, NeedsInventory: true, Run: ReportCause(placement.HostPort),
}
