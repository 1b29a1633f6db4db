package cli_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const fixtures = "../../fixtures"

func TestFindingsFixtures(t *testing.T) {
	cases, _ := filepath.Glob(fixtures + "/findings/*/*/expect.json")
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range cases {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			var want struct {
				Args             string
				Exit             int
				Errors, Warnings []string
			}
			data, err := os.ReadFile(path)
			must(t, err)
			must(t, json.Unmarshal(data, &want))
			enterCopy(t, filepath.Dir(path))
			report, ran := lintJSON(t, want.Args)
			ran.expect(t, want.Exit)
			if want.Errors != nil {
				equal(t, "errors", report.rules("error"), want.Errors)
			}
			if want.Warnings != nil {
				equal(t, "warnings", report.rules("warning"), want.Warnings)
			}
		})
	}
}

func TestLocationsFixtures(t *testing.T) {
	nodes, err := filepath.Abs(fixtures + "/locations/nodes.yaml")
	must(t, err)
	cases, _ := filepath.Glob(fixtures + "/locations/*/args")
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range cases {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			args, err := os.ReadFile(path)
			must(t, err)
			enterCopy(t, filepath.Dir(path))
			report, _ := lintJSON(t, string(args)+" --nodes "+nodes)
			equal(t, "lines", errorLines(report), markedLines(t))
		})
	}
}

func errorLines(report jsonReport) (lines []string) {
	for _, finding := range report.Findings {
		if finding.Severity == "error" {
			lines = append(lines, fmt.Sprintf("%s:%d", finding.File, finding.Line))
		}
	}
	return slices.Compact(lines)
}

func markedLines(t *testing.T) (lines []string) {
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		for i, line := range strings.Split(string(data), "\n") {
			if strings.Contains(line, "# <-- here") {
				lines = append(lines, fmt.Sprintf("%s:%d", path, i+1))
			}
		}
		return err
	}))
	return lines
}

func TestDemo(t *testing.T) {
	enterCopy(t, fixtures+"/demo")
	report, ran := lintJSON(t, "")
	ran.expect(t, 1)
	equal(t, "errors", report.rules("error"), []string{"no-matching-node", "rollout-deadlock", "untolerated-taint"})
	equal(t, "warnings", report.rules("warning"), nil)
}
