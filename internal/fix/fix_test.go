package fix

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/sourcetest"
)

func safe(file string, line, column int, from, to string) result.Fix {
	return result.Fix{Span: source.Span{File: file, Line: line, Column: column}, Old: from, New: to, Safe: true}
}

func TestEditKeepsEveryOtherByte(t *testing.T) {
	const before = "# größe\r\n\r\nsel: {区域: true, n: 1}   # why\r\nop:\tin"
	const after = "# größe\r\n\r\nsel: {区域: \"true\", n: \"1\"}   # why\r\nop:\tIn"
	fixes := []result.Fix{safe("", 4, 5, "in", "In"), safe("", 3, 11, "true", `"true"`), safe("", 3, 20, "1", `"1"`), safe("", 4, 5, "in", "In")}
	for _, encoding := range encodings {
		data, _ := encoding.NewEncoder().Bytes([]byte(before))
		want, _ := encoding.NewEncoder().Bytes([]byte(after))
		if got, applied := edit(data, fixes); !bytes.Equal(got, want) || len(applied) != 3 {
			t.Errorf("%v: got %q after %d fixes", encoding, got, len(applied))
		}
	}
}

func TestEditLeavesAlone(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		fixes []result.Fix
	}{
		"changed text":    {"op: Gt\n", []result.Fix{safe("", 1, 5, "in", "In")}},
		"a lost place":    {"op: in\n", []result.Fix{safe("", 9, 5, "in", "In"), safe("", 1, 50, "in", "In"), safe("", 0, 0, "in", "In")}},
		"two meanings":    {"op: in\n", []result.Fix{safe("", 1, 5, "in", "In"), safe("", 1, 5, "in", "NotIn")}},
		"an overlap":      {"op: in\n", []result.Fix{safe("", 1, 1, "op: in", "x"), safe("", 1, 2, "p", "q"), safe("", 1, 5, "in", "In")}},
		"bytes not UTF-8": {"op: in # \xe9\n", []result.Fix{safe("", 1, 5, "in", "In")}},
	} {
		if got, applied := edit([]byte(c.text), c.fixes); string(got) != c.text || len(applied) > 0 {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestNoFixRepeatsAKey(t *testing.T) {
	const text = "a: 1\n---\nkey: 1\nKey: 2\nother: {Key: 3, VALUE: 4, Value: 5}\nmerged: {<<: {key: 1}, KEY: 2}\n"
	lone := safe("", 5, 9, "Key", "key")
	fixes := []result.Fix{
		safe("", 4, 1, "Key", "key"), lone, lone, safe("", 5, 17, "VALUE", "value"), safe("", 5, 27, "Value", "value"), safe("", 6, 24, "KEY", "key"),
	}
	if got := withoutRepeatedKeys([]byte(text), fixes, source.DefaultLimits()); len(got) != 2 || got[0] != lone {
		t.Errorf("got %v", got)
	}
}

func FuzzEditCanBeUndone(f *testing.F) {
	f.Add([]byte("\xef\xbb\xbfa: in\r\n"), 1, 4, "in")
	f.Add([]byte("\xff\xfei\x00n\x00"), 1, 1, "in")
	f.Fuzz(func(t *testing.T, data []byte, line, column int, old string) {
		edited, applied := edit(data, []result.Fix{safe("", line, column, old, "In")})
		if len(applied) > 0 {
			edited, _ = edit(edited, []result.Fix{safe("", line, column, "In", old)})
		}
		if !bytes.Equal(edited, data) {
			t.Errorf("got %q back", edited)
		}
	})
}

// newFixer returns a fixer for the folder repo, among files that each hold "in\n".
func newFixer(t *testing.T, files ...string) fixer {
	t.Helper()
	repo := filepath.Join(sourcetest.Folder(t), "repo")
	for _, file := range files {
		sourcetest.WriteFile(t, filepath.Join(repo, file), "in\n")
	}
	return fixer{tree: sourcetest.Tree(repo), cache: filepath.Join(repo, ".cache")}
}

func read(t *testing.T, f fixer, file string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(f.tree.Base, file))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// reporting gives each fix a finding that the fix cures.
func (f fixer) reporting(fixes ...result.Fix) Linter {
	return func() (*source.Tree, []result.Finding, error) {
		var findings []result.Finding
		for _, fix := range fixes {
			text, _ := os.ReadFile(filepath.Join(f.tree.Base, fix.Span.File))
			findings = append(findings, result.Finding{Fix: &fix, Message: fix.Span.File + string(text)})
		}
		return f.tree, findings, nil
	}
}

func TestRunWritesOnlyTheUsersFiles(t *testing.T) {
	untouched := []string{"../outside.yaml", ".cache/chart/values.yaml", "chart.tgz", "unsafe.yaml"}
	fixer := newFixer(t, append(untouched, "real.yaml")...)
	for link, file := range map[string]string{"inside.yaml": "real.yaml", "escape.yaml": "../outside.yaml"} {
		if err := os.Symlink(file, filepath.Join(fixer.tree.Base, link)); err != nil {
			t.Skip(err)
		}
	}
	fixes := []result.Fix{{Span: source.Span{File: "unsafe.yaml", Line: 1, Column: 1}, Old: "in", New: "In"}}
	for _, file := range []string{"inside.yaml", "escape.yaml", "../outside.yaml", ".cache/chart/values.yaml", "chart.tgz/values.yaml", source.Stdin} {
		fixes = append(fixes, safe(file, 1, 1, "in", "In"))
	}
	if made, err := Run(fixer.cache, fixer.reporting(fixes...)); err != nil || len(made) != 1 || read(t, fixer, "real.yaml") != "In\n" {
		t.Errorf("made %v, %v", made, err)
	}
	for _, file := range untouched {
		if got := read(t, fixer, file); got != "in\n" {
			t.Errorf("%s holds %q", file, got)
		}
	}
}

func TestRunRepeatsWhileFixesUncoverMore(t *testing.T) {
	fixer := newFixer(t, "a.yaml")
	made, err := Run("", func() (*source.Tree, []result.Finding, error) {
		word := strings.TrimSpace(read(t, fixer, "a.yaml"))
		if next, ok := map[string]string{"in": "on", "on": "done"}[word]; ok {
			return fixer.reporting(safe("a.yaml", 1, 1, word, next))()
		}
		return fixer.reporting()()
	})
	if err != nil || len(made) != 2 || read(t, fixer, "a.yaml") != "done\n" {
		t.Errorf("got %v, %v", made, err)
	}
}

func TestRunEnds(t *testing.T) {
	if made, err := Run("", newFixer(t, "a.yaml").reporting(safe("a.yaml", 1, 1, "in", "inin"))); err != nil || len(made) != maxPasses {
		t.Errorf("made %d fixes, %v", len(made), err)
	}
}

func TestRunTakesBackWhatDidNotHelp(t *testing.T) {
	for name, c := range map[string]struct {
		breaks bool
		wantA  string
	}{"the finding stays": {false, "In\n"}, "rendering fails": {true, "in\n"}} {
		fixer := newFixer(t, "a.yaml", "b.yaml")
		var stubborn result.Fix
		made, err := Run("", func() (*source.Tree, []result.Finding, error) {
			tree, findings, _ := fixer.reporting(safe("a.yaml", 1, 1, "in", "In"))()
			stubborn = safe("b.yaml", 1, 1, "in", "In")
			broken := c.breaks && read(t, fixer, "b.yaml") != "in\n"
			return tree, append(findings, result.Finding{Fix: &stubborn, Unchecked: broken}), nil
		})
		if err != nil || read(t, fixer, "a.yaml") != c.wantA || read(t, fixer, "b.yaml") != "in\n" || stubborn.Safe || (len(made) == 0) != c.breaks {
			t.Errorf("%s: made %v, %v", name, made, err)
		}
	}
}
