// Package values holds the rules about the values that a chart is given.
package values

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/result"
)

//go:embed ignored-value.md
var ignoredValuePage string

// IgnoredValue finds scheduling values that reach no pod, or miss a chart's hooks and Jobs.
var IgnoredValue = &analysis.Analyzer{ID: "ignored-value", Level: result.Warning, Page: ignoredValuePage, Run: findIgnoredValues}

func findIgnoredValues(pass *analysis.Pass) {
	for _, release := range pass.Releases {
		for _, ignored := range release.Ignored {
			diagnostic := analysis.Diagnostic{Message: ignored.Message, At: analysis.Site{Location: ignored.Location}}
			if ignored.Meant != "" {
				diagnostic.Label = fmt.Sprintf("did you mean %q?", ignored.Meant)
				// Mending the case changes no word. Any other slip may be a key that means something else.
				diagnostic.Edit = &analysis.Edit{Old: ignored.Written, New: ignored.Meant, Safe: strings.EqualFold(ignored.Written, ignored.Meant)}
			}
			pass.Report(diagnostic)
		}
		findStrays(pass, release)
	}
}
