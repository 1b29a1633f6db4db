package crowding

import (
	_ "embed"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
)

//go:embed unsatisfiable-pod-affinity.md
var unsatisfiablePodAffinityPage string

// UnsatisfiablePodAffinity reports a required pod affinity term that leaves pods out.
var UnsatisfiablePodAffinity = &analysis.Analyzer{
	ID: "unsatisfiable-pod-affinity", Level: result.Error, Page: unsatisfiablePodAffinityPage, NeedsInventory: true, Run: ReportCause(placement.PodAffinity),
}
