package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// files maps a slash-separated path to its text.
type files map[string]string

func envAt(root string) render.Env {
	scope := source.Scope{Base: root, Roots: []string{root}, Limits: source.DefaultLimits()}
	return render.Env{Tree: source.NewTree(scope), WorkingFolder: root}
}

// write puts the files in a new folder, and returns an Env confined to it.
func write(t testing.TB, all ...files) render.Env {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, some := range all {
		for name, text := range some {
			writeFile(t, filepath.Join(root, name), text)
		}
	}
	return envAt(root)
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// pack returns a chart's files as helm package would.
func pack(chart files) string {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(chart)) {
		_ = archive.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(chart[name]))}) // a buffer takes any write
		_, _ = archive.Write([]byte(chart[name]))
	}
	archive.Close()
	zipper.Close()
	return packed.String()
}

// renderPlainly renders a chart with Helm's own loader and merging, and none of our short cuts.
func renderPlainly(in *installation) (rendered, error) {
	chart, err := loader.Load(in.release.Chart)
	if err != nil {
		return nil, err
	}
	values := in.userValues(variant{})
	if err := chartutil.ProcessDependenciesWithMerge(chart, values); err != nil {
		return nil, err
	}
	capabilities, err := capabilitiesOf(in.release)
	if err != nil {
		return nil, err
	}
	options := chartutil.ReleaseOptions{Name: in.release.Name, Namespace: in.release.Namespace, Revision: 1, IsInstall: true}
	top, err := chartutil.ToRenderValues(chart, values, options, capabilities)
	if err != nil {
		return nil, err
	}
	defer fixFunctions()()
	texts, err := engine.Render(chart, top)
	maps.DeleteFunc(texts, func(name, text string) bool {
		return strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(text) == ""
	})
	return texts, err
}

// checkSameAsPlain fails unless our render and the plain one give the same bytes, or both fail.
func checkSameAsPlain(t *testing.T, env render.Env, release Release) {
	t.Helper()
	in := newInstallation(env, release)
	want, wantErr := renderPlainly(in)
	var got rendered
	err := in.prepare()
	if err == nil {
		got, err = in.executeWhatCan()
	}
	if failed := err != nil || !in.checkSchemas(&render.Output{}); failed || wantErr != nil {
		if failed != (wantErr != nil) {
			t.Errorf("%s: our error is %v, and Helm's is %v", release.Chart, err, wantErr)
		}
		return
	}
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s differs:\n%s\nwant:\n%s", name, got[name], want[name])
		}
	}
	if len(got) != len(want) {
		t.Errorf("%s: %d files, want %d", release.Chart, len(got), len(want))
	}
}
