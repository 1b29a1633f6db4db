package discover

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"path"

	"github.com/schedlint/schedlint/internal/source"
)

// holdsChart reports whether an archive has a Chart.yaml in a top folder. In one
// from helm package, that is the first entry.
func holdsChart(tree *source.Tree, file string) bool {
	data, _ := tree.ReadFile(file) // one that cannot be read does not unzip
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return false
	}
	entries := tar.NewReader(io.LimitReader(unzipped, tree.Limits.ChartSize))
	for range tree.Limits.ChartFiles {
		header, err := entries.Next()
		if err != nil {
			return false
		}
		if matches, _ := path.Match("*/"+chartFile, header.Name); matches {
			return true
		}
	}
	return false
}
