package values

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// reportShadowed reports a value whose place a default of the chart takes.
func reportShadowed(pass *analysis.Pass, release analysis.Release, value render.IgnoredValue) {
	const mostNamed = 2
	missed := named(workloadsOf(pass, release), value.MissedBy)
	effect := "reaches no pod"
	if len(value.TakenBy) > 0 {
		missed = slices.DeleteFunc(missed, func(w *workload.Workload) bool { return hasOwnPlacement(w, value.Field) })
		effect = "does not reach " + words.ListOf(missed, (*workload.Workload).String, mostNamed)
	}
	if len(missed) == 0 {
		return
	}
	const format = "the value %s %s: the chart's default for %s takes its place; set that key, or make it null"
	pass.Report(analysis.Diagnostic{
		Message: fmt.Sprintf(format, value.Path, effect, value.ShadowedBy),
		At:      analysis.Site{Location: value.Location},
	})
}

// hasOwnPlacement reports whether a pod is meant to run elsewhere than its siblings, or loses nothing without their value.
func hasOwnPlacement(w *workload.Workload, field string) bool {
	own := w.AsWritten()
	if w.Controller == workload.DaemonSet || own.NodeName != "" {
		return true
	}
	if field == "tolerations" {
		return slices.Contains(toleratedBy(own), everyTaint)
	}
	return len(selectorOf(own)) > 0 || len(requiredTermsOf(own)) > 0
}
