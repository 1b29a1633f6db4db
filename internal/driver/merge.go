package driver

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/source"
)

// merge makes one finding of those that share a rule and a place, and sorts
// the findings. The gravest of them gives the words.
func merge(findings []finding) []result.Finding {
	slices.SortStableFunc(findings, func(a, b finding) int { return b.Level.Rank() - a.Level.Rank() })
	var merged []result.Finding
	position := map[cause]int{}
	listed := map[listing]string{}
	for _, each := range findings {
		key := causeOf(each.Finding)
		// Two things wrong with one object stay two, even in one place.
		for len(each.Subjects) > 0 && cmp.Or(listed[listing{key, each.Subjects[0]}], each.Message) != each.Message {
			key.ordinal++
		}
		index, known := position[key]
		if !known {
			index, position[key] = len(merged), len(merged)
			merged = append(merged, each.Finding)
			merged[index].Subjects = nil
		}
		for _, subject := range each.Subjects {
			if listed[listing{key, subject}] == "" {
				listed[listing{key, subject}] = each.Message
				merged[index].Subjects = append(merged[index].Subjects, subject)
			}
		}
	}
	slices.SortStableFunc(merged, func(a, b result.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule))
	})
	return merged
}

// cause is equal for findings that are one.
type cause struct {
	rule    string
	span    source.Span
	detail  string
	ordinal int
}

type listing struct {
	cause   cause
	subject result.Subject
}

func causeOf(finding result.Finding) cause {
	key := cause{rule: finding.Rule, span: finding.Span}
	switch {
	case len(finding.Subjects) == 0:
		key.detail = finding.Message
	case finding.Approximate:
		// Unrelated faults can fall back on the same place.
		key.detail = finding.Field + "\x00" + finding.Subjects[0].Kind + "/" + finding.Subjects[0].Name
	}
	return key
}
