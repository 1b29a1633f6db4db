// Package sourcetest makes files for tests to read.
package sourcetest

import (
	"archive/tar"
	"compress/gzip"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/schedlint/schedlint/internal/source"
)

// Files maps a slash-separated path to its text.
type Files map[string]string

// Write puts the files below folder.
func (f Files) Write(t testing.TB, folder string) {
	t.Helper()
	for name, text := range f {
		WriteFile(t, filepath.Join(folder, name), text)
	}
}

// Archive returns the files as a .tgz, with prefix before each name.
func (f Files) Archive(prefix string) string {
	var packed strings.Builder
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		_ = archive.WriteHeader(&tar.Header{Name: prefix + name, Size: int64(len(f[name])), Mode: 0o644}) // a buffer takes any write
		_, _ = archive.Write([]byte(f[name]))
	}
	archive.Close()
	zipper.Close()
	return packed.String()
}

// WriteFile writes one file, and the folders that lead to it.
func WriteFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// Folder returns a new folder that holds the files. Its path has no links, as
// that of a tree's root must not.
func Folder(t testing.TB, all ...Files) string {
	t.Helper()
	folder, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, some := range all {
		some.Write(t, folder)
	}
	return folder
}

// Tree returns a tree that is confined to root, with the default limits.
func Tree(root string) *source.Tree {
	return source.NewTree(source.Scope{Base: root, Roots: []string{root}, Limits: source.DefaultLimits()})
}

// UTF16 returns text as PowerShell saves it.
func UTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text) // any text encodes
	return encoded
}
