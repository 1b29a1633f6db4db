// Package fields holds the rules on what the API server refuses to read or store.
package fields

import (
	"slices"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/validate"
)

// reportFaults reports every rendered object's faults of these classes.
func reportFaults(pass *analysis.Pass, classes ...validate.Class) {
	for _, faulty := range pass.Set.Faulty {
		for _, fault := range faulty.Faults {
			if slices.Contains(classes, fault.Class) {
				pass.Report(analysis.OfFault(faulty.Object, fault))
			}
		}
	}
}
