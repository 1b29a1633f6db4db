package nodefit

import (
	_ "embed"

	"github.com/schedlint/schedlint/analyzers/crowding"
	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/result"
)

//go:embed insufficient-resources.md
var insufficientResourcesPage string

// InsufficientResources reports pods that request more than the nodes have.
var InsufficientResources = &analysis.Analyzer{
	ID: "insufficient-resources", Level: result.Error, Page: insufficientResourcesPage, NeedsInventory: true, Run: runInsufficientResources,
}

func runInsufficientResources(pass *analysis.Pass) {
	reportLargePods(pass)
	crowding.ReportCause(placement.Capacity)(pass)
}
