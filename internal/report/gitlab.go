package report

import (
	"bufio"
	"cmp"

	"github.com/schedlint/schedlint/internal/result"
)

// gitLabIssue is one entry of a Code Quality report.
type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var gitLabSeverities = map[result.Level]string{result.Error: "critical", result.Warning: "minor", result.Note: "info"}

func writeGitLab(out *bufio.Writer, run *result.Result, _ Options) error {
	issues := make([]gitLabIssue, len(run.Findings))
	for i, fingerprint := range fingerprints(run.Findings) {
		finding, issue := &run.Findings[i], &issues[i]
		description := finding.Message
		if finding.Label != "" {
			description += " (" + finding.Label + ")"
		}
		issue.Description = defuseMarkup(Sanitize(description))
		issue.CheckName, issue.Fingerprint, issue.Severity = finding.Rule, fingerprint, gitLabSeverities[finding.Level]
		issue.Location.Path, issue.Location.Lines.Begin = cmp.Or(finding.File, "."), max(finding.Line, 1)
	}
	return WriteJSON(out, issues)
}
