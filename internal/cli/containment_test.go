package cli_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func aliasBomb() string {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: bomb}\na0: &a0 [x, x]\n")
	for i := range 40 {
		fmt.Fprintf(&text, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text.String()
}

// Each trap must cost its own target, with a short refusal, and nothing else.
func TestTraps(t *testing.T) {
	template := func(text string) map[string]string {
		return map[string]string{"Chart.yaml": chartFile, "values.yaml": `loop: "{{ tpl .Values.loop . }}"`, "templates/t.yaml": text}
	}
	for name, trap := range map[string]struct {
		files map[string]string
		want  string
	}{
		"tpl that calls itself":  {template(`{{ tpl .Values.loop . }}`), "render-failed"},
		"huge until":             {template(`{{ range until 2000000000 }}{{ end }}`), "(limits."},
		"huge repeat":            {template(`{{ repeat 20000000000 "x" }}`), "(limits."},
		"nested ranges":          {template(`{{ $l := until 9999 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}`), "(limits.time)"},
		"dict that holds itself": {template(`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`), "(limits."},
		"aliases in a manifest":  {map[string]string{"bomb.yaml": aliasBomb()}, "(limits.documentNodes)"},
		"aliases in a resource":  {map[string]string{"kustomization.yaml": "resources: [bomb.yaml]", "bomb.yaml": aliasBomb()}, "(limits.documentNodes)"},
		"deep nesting":           {map[string]string{"deep.yaml": "apiVersion: v1\nkind: X\na: " + strings.Repeat("[", 300) + strings.Repeat("]", 300)}, "(limits.documentDepth)"},
		"large file":             {map[string]string{"large.yaml": strings.Repeat("#", 2<<20)}, "(limits.fileSize)"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t)
			limits := "memory: 256Mi, fileSize: 1Mi"
			if trap.want == "(limits.time)" { // elsewhere a slow machine must not reach it first
				limits += ", time: 1s"
			}
			write(t, ".schedlint.yaml", "limits: {"+limits+"}")
			write(t, "good.yaml", pod("good", ""))
			for file, text := range trap.files {
				write(t, "trap/"+file, text)
			}
			report, ran := lintJSON(t, ".")
			ran.expect(t, 2, trap.want)
			equal(t, "errors", report.rules("error"), []string{"render-failed"})
			equal(t, "verdicts", report.verdicts(), []string{"default/good unknown"})
			if strings.Contains(ran.stdout+ran.stderr, "goroutine ") || len(ran.stderr) > 1000 {
				t.Errorf("the refusal is not short:\n%s", ran.stderr)
			}
		})
	}
}

func TestNothingIsReadOutsideTheRoots(t *testing.T) {
	outside := t.TempDir()
	write(t, outside+"/private.yaml", pod("private-text", ""))
	for name, files := range map[string]map[string]string{
		"link in a chart":  {"Chart.yaml": chartFile, "templates/link.yaml": ""},
		"link as resource": {"kustomization.yaml": "resources: [link.yaml]", "link.yaml": ""},
		"path as resource": {"kustomization.yaml": "resources: [" + outside + "/private.yaml]"},
		"values in config": {"Chart.yaml": chartFile, "templates/t.yaml": "{{ toYaml .Values }}", "../.schedlint.yaml": "targets: [{helm: target, values: [" + outside + "/private.yaml]}]"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t)
			for file, text := range files {
				write(t, filepath.Join("target", file), text)
				if text == "" {
					must(t, os.Remove("target/"+file))
					must(t, os.Symlink(outside+"/private.yaml", "target/"+file))
				}
			}
			ran := schedlint("render target --load-restrictor LoadRestrictionsNone")
			ran.expect(t, 2, "outside")
			if strings.Contains(ran.stdout+ran.stderr, "private-text") {
				t.Errorf("the file was read:\n%s", ran.stdout)
			}
		})
	}
}

func TestLintUsesNoNetwork(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	enterArchive(t, strings.ReplaceAll(`
-- schema/Chart.yaml --
`+chartFile+`
-- schema/values.schema.json --
{"$ref": "URL/schema.json"}
-- dependent/Chart.yaml --
`+chartFile+`dependencies: [{name: db, version: 1.0.0, repository: "URL"}]
-- file/kustomization.yaml --
resources: [URL/pod.yaml]
-- base/kustomization.yaml --
resources: ["URL/org/repo.git//base?ref=main"]
-- patch/kustomization.yaml --
patches: [{path: URL/patch.yaml}]
-- inflate/kustomization.yaml --
helmCharts: [{name: db, repo: "URL", version: 1.0.0}]
-- policy/p.rego --
package main
deny contains "no" if http.send({"method": "GET", "url": "URL"})
`, "URL", server.URL))
	schedlint("lint . --policy policy").expect(t, 2, "not-rendered", "http.send is withheld")
	if requests.Load() > 0 {
		t.Errorf("%d requests were made", requests.Load())
	}
}

func TestSecretsStayOutOfReportsAndTheCache(t *testing.T) {
	const secret = "hunter2-value"
	const object = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  pin: "
	enterArchive(t, `
-- chart/Chart.yaml --
`+chartFile+`
-- chart/values.yaml --
pin: `+secret+`
-- chart/templates/secret.yaml --
`+object+`{{ .Values.pin }}
-- overlay/kustomization.yaml --
secretGenerator: [{name: db, literals: [pin=`+secret+`]}]
-- plain.yaml --
`+object+secret+`
-- broken.yaml --
`+object+secret+`: [
-- policy/p.rego --
package main
deny contains {"msg": json.marshal(input), "path": "stringData.pin"}
`)
	var shown strings.Builder
	for _, command := range []string{"render .", "policy input .", "lint . --policy policy", "lint . --policy policy --format sarif"} {
		ran := schedlint(command)
		ran.expect(t, 2, "broken.yaml")
		shown.WriteString(ran.stdout + ran.stderr)
	}
	must(t, filepath.WalkDir(os.Getenv("SCHEDLINT_CACHE"), func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		shown.Write(data)
		return err
	}))
	if before, _, leaked := strings.Cut(shown.String(), secret); leaked {
		t.Errorf("the secret shows after:\n%s", before[max(0, len(before)-400):])
	}
}

func TestAnExtremeQuantityIsNoPass(t *testing.T) {
	enter(t)
	write(t, "nodes.yaml", inventoryWith(`{name: a, count: 1, allocatable: {cpu: "4"}}`))
	for _, amount := range []string{"1e-999999999", "1e999999999", "1e19"} {
		write(t, "app.yaml", pod("good", "")+"---\n"+pod("odd", `initContainers: [{name: a, image: a, resources: {requests: {cpu: "`+amount+`"}}}]`))
		report, ran := lintJSON(t, "app.yaml --nodes nodes.yaml")
		ran.expect(t, 2, "app.yaml:13:", "outside the range")
		equal(t, amount, report.verdicts(), []string{"nodes default/good schedulable", "nodes default/odd unknown"})
	}
}
