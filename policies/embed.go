// Package policies is the built-in pack: advice on placement, written in Rego.
// Each policy is off until the config gives it a level.
package policies

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/result"
)

// Modules holds a folder for each policy, named by its ID, and their library.
//
//go:embed lib/pack.rego lib/inventory.rego */policy.rego */README.md
var Modules embed.FS

// Analyzers describes each policy, without compiling anything.
func Analyzers() []*analysis.Analyzer {
	pages, _ := fs.Glob(Modules, "*/README.md")
	analyzers := make([]*analysis.Analyzer, len(pages))
	for i, name := range pages {
		page, _ := Modules.ReadFile(name)
		analyzers[i] = &analysis.Analyzer{ID: strings.TrimSuffix(name, "/README.md"), Level: result.Off, Page: string(page)}
	}
	return analyzers
}

// Files returns the modules that the policies with these IDs need.
func Files(ids []string) (files []string) {
	if len(ids) > 0 {
		files = append(files, "lib/pack.rego", "lib/inventory.rego")
	}
	for _, id := range ids {
		files = append(files, id+"/policy.rego")
	}
	return files
}
