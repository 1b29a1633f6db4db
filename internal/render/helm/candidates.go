package helm

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/schedlint/schedlint/internal/source"
)

// leaf is a scalar or an empty collection in a set of values.
type leaf struct {
	set   *valueSet
	path  source.Path
	value any
	text  string
}

func (l leaf) candidate() *candidate { return &candidate{set: l.set, path: l.path, text: l.text} }

func (l leaf) isBoolean() bool {
	_, isBoolean := l.value.(bool)
	return isBoolean
}

func valueText(value any) string {
	switch value.(type) {
	case nil:
		return null
	case map[string]any:
		return emptyMap
	case []any:
		return emptyList
	}
	return scalarText(value)
}

// valuesWhere returns a candidate for each leaf that passes a test, and that the template in question can see.
func (t *tracer) valuesWhere(asked *question, test func(leaf) bool) (found []*candidate) {
	for _, each := range t.allLeaves() {
		if test(each) && t.isVisible(asked, each) {
			found = append(found, each.candidate())
		}
	}
	return found
}

func (t *tracer) isVisible(asked *question, l leaf) bool {
	return t.imports || slices.Contains(l.path, source.Step{Key: chartutil.GlobalKey}) ||
		t.scopeOf(l.set.chart, asked.inquiry).Join(l.path).HasPrefix(t.templates[asked.inquiry.object.template].owner.scope)
}

func (t *tracer) allLeaves() []leaf {
	if t.leaves == nil {
		for _, set := range t.valueSets() {
			walk(set.Values, nil, func(path source.Path, value any) bool {
				if size(value) == 0 {
					t.leaves = append(t.leaves, leaf{set, path, value, valueText(value)})
				}
				return true
			})
		}
	}
	return t.leaves
}

// matches reports whether a leaf would render as the text in question.
func (asked *question) matches(l leaf) bool {
	if isEmptyText(asked.text) {
		return isEmptyText(l.text) && (l.text == asked.text || asked.text == null || l.text == null)
	}
	return l.text == asked.text || !l.isBoolean() && l.text != "" && (l.text[0] <= '9' && sameScalar(l.text, asked.text))
}

// namedOnLine returns a test of whether the template line of a question reads a leaf's key.
func (asked *question) namedOnLine() func(leaf) bool {
	var words []string
	if written := asked.inquiry.written; written != nil {
		if _, actions, found := strings.Cut(written.lineText(), "{{"); found {
			words = strings.FieldsFunc(actions, func(r rune) bool { return !isWordByte(byte(r)) || r == '.' })
		}
	}
	return func(l leaf) bool { return slices.Contains(words, lastKey(l.path)) }
}

// likelySources are the equal values that have the same key or that the
// template line names, and the same word on that line.
func (t *tracer) likelySources(asked *question) []*candidate {
	named, key := asked.namedOnLine(), lastKey(asked.path)
	found := t.valuesWhere(asked, func(l leaf) bool {
		return asked.matches(l) && (asked.part == source.Value && lastKey(l.path) == key || named(l))
	})
	if written := asked.inquiry.written; written != nil {
		start, end := written.lineBounds()
		found = append(found, slices.DeleteFunc(asked.wordsIn(written.template), func(c *candidate) bool { return c.start < start || c.start > end })...)
	}
	return found
}

// sourcesInValues are the other equal values, and the same word inside a longer
// string that holds YAML or a template.
func (t *tracer) sourcesInValues(asked *question) []*candidate {
	// A mark on a blank or a false would switch on whatever it guards.
	found := t.valuesWhere(asked, func(l leaf) bool { return asked.matches(l) && !isEmptyText(l.text) && !l.isBoolean() })
	for _, each := range t.allLeaves() {
		if text, _ := each.value.(string); text != asked.text && strings.ContainsAny(text, "{:") && strings.Contains(text, asked.text) && t.isVisible(asked, each) {
			for _, start := range asked.occurrences(text) {
				word := &candidate{set: each.set, path: each.path, inText: true, text: asked.text}
				word.start, word.end = start, start+len(asked.text)
				found = append(found, word)
			}
		}
	}
	return found
}

func (t *tracer) sourcesInTemplates(asked *question) (found []*candidate) {
	seen := map[*chart.File]bool{}
	for _, name := range slices.Sorted(maps.Keys(t.templates)) {
		each := t.templates[name]
		if _, emptied := t.edits[each.file]; !emptied && !seen[each.file] {
			found, seen[each.file] = append(found, asked.wordsIn(each)...), true
		}
	}
	return found
}

// partialSources are the user's values that may be a part of the text, or that the
// template line names and may have changed.
func (t *tracer) partialSources(asked *question) []*candidate {
	if len(asked.path) > len(asked.inquiry.reached) || isEmptyText(asked.text) {
		return nil
	}
	named := asked.namedOnLine()
	found := t.valuesWhere(asked, func(l leaf) bool {
		// Many a default is part of a generated name, and trying them all costs renders.
		given := l.set.chart != t.templates[asked.inquiry.object.template].owner.chartSource && (l.set.chart == nil || l.set.chart == t.root)
		part := given && len(l.text) > 1 && strings.Contains(strings.ToLower(asked.text), strings.ToLower(l.text))
		return (part || named(l)) && !l.isBoolean() && !isEmptyText(l.text) && !asked.matches(l)
	})
	for _, each := range found {
		each.asText = true
	}
	return found
}

// nudgesFor are the numbers and booleans that may reach a field through a function such as int or ternary.
func (t *tracer) nudgesFor(asked *question) []*candidate {
	if len(asked.path) > len(asked.inquiry.reached) || asked.part == source.Key {
		return nil
	}
	named := asked.namedOnLine()
	_, notNumber := strconv.ParseFloat(asked.text, 64)
	return nudging(t.valuesWhere(asked, func(l leaf) bool {
		if l.isBoolean() {
			return named(l) || asked.matches(l) && lastKey(l.path) != "enabled"
		}
		return notNumber == nil && asked.matches(l)
	}))
}

// choosersFor are the values that may select a helper's literal by name, as
// resourcesPreset: large does. The user edits those, and not the helper.
func (t *tracer) choosersFor(asked *question) []*candidate {
	literal := asked.source
	if literal == nil || literal.set != nil || !isPartial(literal.file.Name) {
		return nil
	}
	return nudging(t.valuesWhere(asked, func(l leaf) bool {
		text, _ := l.value.(string)
		return text != "" && text != nudgedValue(text) && (!literal.owner.editable || isPreset(l.path)) && bytes.Contains(literal.file.Data, []byte(`"`+text+`"`))
	}))
}

// namedByTemplate narrows a proposal to the values whose path the object's template spells out.
func (t *tracer) namedByTemplate(propose func(*question) []*candidate) func(*question) []*candidate {
	return func(asked *question) []*candidate {
		rendering := t.templates[asked.inquiry.object.template]
		scope := rendering.owner.scope
		return slices.DeleteFunc(propose(asked), func(c *candidate) bool {
			path := t.scopeOf(c.set.chart, asked.inquiry).Join(c.path)
			return !path.HasPrefix(scope) || !bytes.Contains(rendering.file.Data, []byte(".Values."+path[len(scope):].String()))
		})
	}
}

func isPreset(path source.Path) bool {
	return strings.Contains(strings.ToLower(path.String()), "preset")
}

func nudging(candidates []*candidate) []*candidate {
	for _, each := range candidates {
		each.nudge = true
	}
	return candidates
}

func (asked *question) wordsIn(each template) (found []*candidate) {
	if !bytes.Contains(each.file.Data, []byte(asked.text)) {
		return nil
	}
	for _, start := range asked.occurrences(string(each.file.Data)) {
		found = append(found, &candidate{textSpan: textSpan{each, start, start + len(asked.text)}, text: asked.text})
	}
	return found
}

// occurrences returns where the text in question stands in a template as a word
// that can take a mark, and as a key only if a key is in question.
func (asked *question) occurrences(text string) (starts []int) {
	word := asked.text
	if isEmptyText(word) || strings.Contains(word, "\n") {
		return nil
	}
	_, notNumber := strconv.ParseFloat(word, 64)
	const most = 500 // beyond that it is data, such as a dashboard
	for end := 0; ; {
		skipped := strings.Index(text[end:], word)
		if skipped < 0 || len(starts) == most {
			return starts
		}
		start := end + skipped
		end = start + len(word)
		if start > 0 && isWordByte(text[start-1]) || end < len(text) && isWordByte(text[end]) {
			continue
		}
		isKey := strings.HasPrefix(strings.TrimLeft(text[end:], `"'`), ":")
		if action := actionBefore(text, start); action == "" && isKey == (asked.part == source.Key) ||
			action != "" && !isKey && (isQuotedOrOutside(text, start) || notNumber == nil) {
			starts = append(starts, start)
		}
	}
}

func isWordByte(b byte) bool {
	return b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' || strings.IndexByte("_-./", b) >= 0
}

// actionBefore returns the part of a {{ action }} that leads up to an offset in it.
func actionBefore(text string, offset int) string {
	if open := strings.LastIndex(text[:offset], "{{"); open >= 0 && !strings.Contains(text[open:offset], "}}") {
		return text[open:offset]
	}
	return ""
}

// isQuotedOrOutside reports whether an offset is in plain text or in an action's string.
func isQuotedOrOutside(text string, offset int) bool {
	action := actionBefore(text, offset)
	return action == "" || strings.Count(action, `"`)%2 == 1 || strings.Count(action, "`")%2 == 1
}
