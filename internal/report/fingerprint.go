package report

import (
	"crypto/sha256"
	"fmt"

	"github.com/schedlint/schedlint/internal/result"
)

// fingerprints gives each finding an identity of its own, in GitHub's form
// "hash:occurrence". It holds no line number, no neighbouring text and no
// wording, so it lasts through edits elsewhere and through new releases.
func fingerprints(findings []result.Finding) []string {
	occurrences := map[string]int{}
	return convert(findings, func(finding result.Finding) string {
		var subject result.Subject
		if len(finding.Subjects) > 0 {
			subject = finding.Subjects[0]
		}
		digest := sha256.Sum256(fmt.Appendf(nil, "%q", []string{
			finding.Rule, finding.File, subject.Title(), finding.StableField(), finding.MarkedText(),
		}))
		hash := fmt.Sprintf("%x", digest[:8])
		occurrences[hash]++
		return fmt.Sprintf("%s:%d", hash, occurrences[hash])
	})
}
