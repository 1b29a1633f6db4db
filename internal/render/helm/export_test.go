//go:build corpus

package helm

import (
	"slices"

	"github.com/schedlint/schedlint/internal/source"
)

// Corpus lists the charts to measure on.
var Corpus = corpus

// KeysNamed returns the paths of a chart's values that end in one of the names,
// in the components that are on by default.
func KeysNamed(chart string, names []string) (paths []source.Path) {
	in := newInstallation(envAt(chart), Release{Chart: chart})
	if in.prepare() != nil {
		return nil
	}
	walk(in.actual.values, nil, func(path source.Path, value any) bool {
		named := slices.Contains(names, lastKey(path))
		if named && !in.switchedOff(path) {
			paths = append(paths, path)
		}
		_, isMap := value.(map[string]any)
		return isMap && !named
	})
	return paths
}
