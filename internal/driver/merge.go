package driver

import (
	"cmp"
	"slices"
	"strings"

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
	spans := map[entry]source.Span{}
	for _, each := range findings {
		key := causeOf(each.Finding)
		// One cluster may lack a label's key, and another only its value.
		if each.Field != "" && len(each.Subjects) > 0 {
			at := entry{each.Rule, each.File, each.Line, each.Field, each.Subjects[0].Kind, each.Subjects[0].Name}
			spans[at] = cmp.Or(spans[at], key.span)
			key.span = spans[at]
		}
		// Two things wrong with one object stay two, even in one place.
		fault := each.fault()
		for len(each.Subjects) > 0 && cmp.Or(listed[listing{key, each.Subjects[0]}], fault) != fault {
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
				listed[listing{key, subject}] = fault
				merged[index].Subjects = append(merged[index].Subjects, subject)
			} else if also := "also: " + each.Message; subject == merged[index].Subjects[0] && each.Message != merged[index].Message && !slices.Contains(merged[index].Notes, also) {
				merged[index].Notes = append(slices.Clip(merged[index].Notes), also)
			}
		}
	}
	slices.SortStableFunc(merged, func(a, b result.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule))
	})
	return merged
}

// fault tells apart the findings of one rule, place and object. One value that
// reaches several of its pod templates or containers is one fault, but a policy
// may have several things to say.
func (f finding) fault() string {
	if f.byPolicy || f.Approximate || f.Field == "" {
		return f.Message
	}
	return f.Field[strings.LastIndexByte(f.Field, '.')+1:]
}

// cause is equal for findings that are one.
type cause struct {
	rule    string
	span    source.Span
	detail  string
	ordinal int
}

// entry is equal for findings on the key and on the value of one field.
type entry struct {
	rule, file        string
	line              int
	field, kind, name string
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
