package analyzers_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/driver"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func TestRulesDoc(t *testing.T) {
	const path = "../docs/rules.md"
	want := rulesDoc()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Error("docs/rules.md is stale; run make docs")
	}
}

var (
	pageHeading = regexp.MustCompile(`(?m)^(# [a-z-]+|## [A-Z].*)$`)
	namedBlock  = regexp.MustCompile("(?m)^```(\\w+) (\\S+)$")
)

func rulesDoc() string {
	var table, pages strings.Builder
	table.WriteString("<!-- make docs writes this file from the pages beside the rules. -->\n# Rules\n\n" +
		"`schedlint rules ID` prints the same pages. Set a rule's level under `rules:` in the [config](config.md).\n\n" +
		"| ID | Level | Needs an inventory | Finds |\n|---|---|---|---|\n")
	for _, analyzer := range driver.BuiltIn() {
		rule := analyzer.Rule()
		needs := map[bool]string{true: "yes"}[analyzer.NeedsInventory]
		fmt.Fprintf(&table, "| [`%s`](#%[1]s) | %s | %s | %s |\n", rule.ID, rule.Level, needs, rule.Summary)
		page := pageHeading.ReplaceAllString(rule.Page, "#$1")
		pages.WriteString("\n" + namedBlock.ReplaceAllString(page, "`$2`:\n\n```$1"))
	}
	return table.String() + pages.String()
}
