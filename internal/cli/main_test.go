package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/schedlint/schedlint/internal/cli"
	"github.com/schedlint/schedlint/internal/driver"
	"github.com/schedlint/schedlint/internal/source/sourcetest"
)

func TestMain(m *testing.M) {
	driver.ServeIfWorker()
	os.Exit(m.Run())
}

// enter makes an empty folder the working folder, with a cache of its own.
func enter(t testing.TB) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("SCHEDLINT_CACHE", t.TempDir())
}

// enterCopy works in a copy of a folder.
func enterCopy(t testing.TB, folder string) {
	t.Helper()
	folder, err := filepath.Abs(folder)
	must(t, err)
	enter(t)
	must(t, os.CopyFS(".", os.DirFS(folder)))
}

// enterArchive works in a folder with the files of a txtar archive.
func enterArchive(t testing.TB, archive string) {
	t.Helper()
	enter(t)
	for _, file := range txtar.Parse([]byte(archive)).Files {
		write(t, file.Name, string(file.Data))
	}
}

func write(t testing.TB, name, content string) {
	t.Helper()
	sourcetest.WriteFile(t, name, content)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type outcome struct {
	status         int
	stdout, stderr string
}

func schedlint(command string) outcome { return schedlintWithInput(command, "") }

func schedlintWithInput(command, stdin string) outcome {
	var stdout, stderr bytes.Buffer
	status := cli.Main(strings.Fields(command), strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// expect checks the exit status, and that the output holds each phrase.
func (o outcome) expect(t testing.TB, status int, phrases ...string) {
	t.Helper()
	all := o.stdout + o.stderr
	missing := slices.DeleteFunc(phrases, func(phrase string) bool { return strings.Contains(all, phrase) })
	if o.status != status || len(missing) > 0 {
		t.Errorf("want exit status %d and %q; got %d and\n%s", status, missing, o.status, all)
	}
}

type jsonReport struct {
	Findings []struct {
		Rule, Severity, Message, File string
		Line                          int
	}
	Workloads []struct{ Name, Namespace, Target, Cluster, Verdict string }
	Skipped   []struct{ File, Reason string }
}

func lintJSON(t testing.TB, args string) (jsonReport, outcome) {
	t.Helper()
	ran := schedlint("lint --format json " + args)
	var report jsonReport
	if err := json.Unmarshal([]byte(ran.stdout), &report); err != nil {
		t.Fatalf("no report: %v\n%s", err, ran.stderr)
	}
	return report, ran
}

func (r jsonReport) rules(severity string) []string {
	var rules []string
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			rules = append(rules, finding.Rule)
		}
	}
	slices.Sort(rules)
	return rules
}

// verdicts lists each workload as "cluster namespace/name verdict".
func (r jsonReport) verdicts() []string {
	var verdicts []string
	for _, w := range r.Workloads {
		verdicts = append(verdicts, strings.TrimSpace(w.Cluster+" "+w.Namespace+"/"+w.Name+" "+w.Verdict))
	}
	return verdicts
}

func equal(t testing.TB, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// pod is a manifest whose spec ends with extra, on line 6.
func pod(name, extra string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\nspec:\n  containers: [{name: app, image: app}]\n  " + extra + "\n"
}

func inventoryWith(pool string) string {
	return "apiVersion: schedlint/v1\nkind: Inventory\npools: [" + pool + "]\n"
}

const chartFile = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"
