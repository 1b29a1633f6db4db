package inventory

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/source"
)

// importFiles reads the files that a pattern matches, from the folder of the
// file that holds it.
func (l *loader) importFiles(pattern string, at source.Span) {
	pattern = path.Clean(filepath.ToSlash(pattern))
	fixed, rest := doublestar.SplitPattern(pattern)
	folder := filepath.FromSlash(fixed)
	if at.File == source.Stdin && !filepath.IsAbs(folder) {
		folder = filepath.Join(l.tree.Base, folder)
	} else if !filepath.IsAbs(folder) {
		folder = filepath.Join(filepath.Dir(at.File), folder)
	}
	if !strings.ContainsAny(rest, "*?[{") {
		l.readFile(filepath.Join(folder, rest), at, true)
		return
	}
	files := l.glob(folder, "", rest)
	if len(files) == 0 {
		l.fail(at, "the import %q matches no YAML or JSON file", pattern)
	}
	for _, file := range files {
		l.readFile(file, at, false)
	}
}

func (l *loader) glob(folder, below, pattern string) []string {
	entries, _ := l.tree.ReadDir(folder) // a folder that cannot be listed matches nothing
	descend := strings.Contains(pattern, "**") || strings.Count(below, "/") < strings.Count(pattern, "/")
	var files []string
	for _, entry := range entries {
		full := filepath.Join(folder, entry.Name)
		switch {
		case strings.HasPrefix(entry.Name, "."):
		case entry.Kind == source.Folder:
			if descend && !entry.Link {
				files = append(files, l.glob(full, below+entry.Name+"/", pattern)...)
			}
		case slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name)) && doublestar.MatchUnvalidated(pattern, below+entry.Name):
			files = append(files, full)
		}
	}
	return files
}
