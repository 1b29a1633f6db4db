package explain

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/words"
)

// maxSuggested is how many names an error offers.
const maxSuggested = 8

// spellings returns every name that --workload knows an object by.
func spellings(s result.Subject) []string {
	qualified := s.Namespace + "/" + s.Name
	return []string{s.Name, qualified, s.Kind + "/" + s.Name, s.Kind + "/" + qualified}
}

func matches(pattern string, subject result.Subject) bool {
	return slices.ContainsFunc(spellings(subject), func(name string) bool {
		matched, _ := path.Match(folded(pattern), folded(name))
		return matched || pattern == name
	})
}

// folded ignores case, and hides the slashes, which would stop a wildcard.
func folded(name string) string { return strings.ReplaceAll(strings.ToLower(name), "/", " ") }

func chosen(patterns []string, subject result.Subject) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, subject) })
}

// checkNames passes a run with no workload at all, which has a finding of its own.
func checkNames(patterns []string, workloads []result.Workload) (err error) {
	for _, pattern := range patterns {
		if len(workloads) > 0 && !slices.ContainsFunc(workloads, func(w result.Workload) bool { return matches(pattern, w.Subject) }) {
			err = errors.Join(err, fmt.Errorf("--workload: no workload is named %q%s", pattern, hint(pattern, workloads)))
		}
	}
	return err
}

// hint offers a near spelling, else the names that hold the word, as a
// release's prefix makes them, else the first few.
func hint(pattern string, workloads []result.Workload) string {
	var known, all, holding []string
	word := strings.ToLower(path.Base(pattern))
	for _, w := range workloads {
		known, all = append(known, spellings(w.Subject)...), append(all, w.Namespace+"/"+w.Name)
		if strings.Contains(w.Name, word) {
			holding = append(holding, w.Namespace+"/"+w.Name)
		}
	}
	listed := func(names []string) string {
		slices.Sort(names)
		return words.List(slices.Compact(names), maxSuggested)
	}
	switch nearest, near := suggest.Nearest(pattern, known); {
	case near:
		return fmt.Sprintf("; did you mean %q?", nearest)
	case len(holding) > 0:
		return "; near it: " + listed(holding)
	}
	return "; found: " + listed(all)
}
