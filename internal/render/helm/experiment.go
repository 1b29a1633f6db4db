package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/untyped"
)

// question asks where one scalar, empty collection or key came from, or which
// value would add a field that is absent.
type question struct {
	inquiry *inquiry
	path    source.Path
	part    source.Part
	text    string

	source *candidate
	// partial is set when source gave only some of the text.
	partial bool
	// chosen is set when source does not hold the text, but selects literal, which does.
	chosen  bool
	literal *textSpan
	// fragile holds the equal values whose mark broke the field instead of showing in it.
	fragile []*candidate
}

// candidate is a place that a field may have come from.
type candidate struct {
	// set and path name a value. With no set, textSpan is a word in a template.
	set  *valueSet
	path source.Path
	textSpan
	// inText is set for a word in a string value, which start and end then bound.
	inText bool
	// text is what the field would be if it were all from here.
	text string
	// addition makes the marked value for a path of the final values that is blank.
	addition func(id int) any
	// nudge is set to try another value, where a mark would not survive.
	nudge bool
	// asText is set to mark a number as a string, since it is only a part of the field.
	asText bool
}

func (c *candidate) identity() string {
	return fmt.Sprintf("%p %p %s %d %t", c.set, c.file, c.path, c.end, c.inText)
}

// findSources tries ever less likely candidates on the questions still open.
func (t *tracer) findSources(questions []*question) {
	for _, propose := range []func(*question) []*candidate{
		t.likelySources, t.sourcesInValues, t.sourcesInTemplates, t.namedByTemplate(t.nudgesFor), t.nudgesFor, t.partialSources,
	} {
		t.experiment(slices.DeleteFunc(slices.Clone(questions), func(asked *question) bool { return asked.source != nil }), propose)
	}
	t.findChoosers(questions)
	for _, asked := range questions {
		if asked.source == nil && len(asked.fragile) > 0 {
			// The field depends on an equal value. That is proof only if its line reads that value.
			asked.source = asked.fragile[0]
			asked.partial = len(asked.fragile) > 1 || !asked.namedOnLine()(leaf{path: asked.source.path})
		}
	}
}

// findChoosers replaces a helper's literal by the value that selects it, if any does.
func (t *tracer) findChoosers(questions []*question) {
	t.experiment(questions, t.namedByTemplate(t.choosersFor))
	t.experiment(questions, t.choosersFor)
}

// experiment finds out which of the proposed candidates, if any, gives each field.
func (t *tracer) experiment(questions []*question, propose func(*question) []*candidate) {
	var all []*candidate
	known := map[string]*candidate{}
	suspects, ranks := map[*question][]*candidate{}, map[*candidate]int{}
	for _, asked := range questions {
		for rank, proposed := range propose(asked) {
			identity := proposed.identity()
			if known[identity] == nil {
				known[identity], ranks[proposed] = proposed, rank
				all = append(all, proposed)
			}
			suspects[asked] = append(suspects[asked], known[identity])
		}
	}
	// Halving should part the suspects of each question, and not the questions.
	slices.SortStableFunc(all, func(a, b *candidate) int { return ranks[a] - ranks[b] })
	t.sift(all, questions, suspects)
}

// sift changes all the candidates in one render. Where that disturbs a field
// without showing a mark, as when a marked value also chooses a branch, it goes
// on with each half of them.
func (t *tracer) sift(candidates []*candidate, questions []*question, suspects map[*question][]*candidate) (settled []*question) {
	inPlay := map[*candidate]bool{}
	for _, each := range candidates {
		inPlay[each] = false
	}
	questions = slices.DeleteFunc(slices.Clone(questions), func(asked *question) bool {
		concerned := false
		for _, suspect := range suspects[asked] {
			if _, listed := inPlay[suspect]; listed {
				inPlay[suspect], concerned = true, true
			}
		}
		return !concerned
	})
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(each *candidate) bool { return !inPlay[each] })
	if len(candidates) == 0 || t.renders <= 0 {
		return nil
	}
	outcome := t.try(t.changing(candidates))
	var disturbed []*question
	for _, asked := range questions {
		switch {
		case t.read(asked, outcome, candidates, suspects[asked]):
			settled = append(settled, asked)
		case !outcome.agrees(t.baseline, asked.inquiry.object, asked.path):
			disturbed = append(disturbed, asked)
			if len(candidates) == 1 {
				asked.brokenBy(candidates[0])
			}
		}
	}
	if half := len(candidates) / 2; half > 0 {
		first := t.sift(candidates[:half], disturbed, suspects)
		rest := slices.DeleteFunc(disturbed, func(asked *question) bool { return slices.Contains(first, asked) })
		settled = slices.Concat(settled, first, t.sift(candidates[half:], rest, suspects))
	}
	return settled
}

func (asked *question) brokenBy(c *candidate) {
	known := slices.ContainsFunc(asked.fragile, func(other *candidate) bool { return other.identity() == c.identity() })
	if c.set != nil && !c.nudge && !c.inText && c.text == asked.text && !known {
		asked.fragile = append(asked.fragile, c)
	}
}

// read looks in a trial for the answer to a question.
func (t *tracer) read(asked *question, outcome *trial, candidates, suspects []*candidate) bool {
	field, steps, ok := outcome.find(asked.inquiry.object, asked.path)
	present := ok && steps == len(asked.path)
	if candidates[0].nudge {
		// A nudge leaves no name behind, so it takes one suspect at a time. Others may
		// be in play only if the template names this one and not them.
		own := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return !slices.Contains(suspects, c) })
		return ok && len(own) == 1 && (len(candidates) == 1 || asked.source != nil) && t.readNudge(asked, outcome, own[0], field, present)
	}
	if !present {
		return false
	}
	text := allText(field.Value)
	if asked.part == source.Key {
		text = field.Key.Value
	}
	ids := slices.Compact(marksIn(text))
	if id, isMark := markOnNumber(asked.text, text); isMark {
		ids, text = []int{id}, asked.text
	}
	if len(ids) == 0 || ids[0] >= len(candidates) {
		return false
	}
	from, rest := candidates[ids[0]], withoutMarks(text)
	whole := len(ids) == 1 && (from.addition != nil || isEmptyText(asked.text) || sameScalar(rest, from.text))
	if !whole && !strings.EqualFold(rest, asked.text) {
		return false // the marks made the field something else
	}
	asked.source, asked.partial = from, !whole && !strings.EqualFold(rest, from.text)
	return true
}

// readNudge accepts a value that the field follows, or one that selects a literal.
func (t *tracer) readNudge(asked *question, outcome *trial, from *candidate, field source.Field, present bool) bool {
	if outcome.agrees(t.baseline, asked.inquiry.object, asked.path) {
		return false
	}
	if asked.source != nil {
		asked.literal, asked.chosen, asked.partial = &asked.source.textSpan, true, !isPreset(from.path)
		asked.source = from
		return true
	}
	if present {
		value := untyped.At(from.set.Values, from.path)
		asked.source, asked.partial = from, !sameScalar(textOf(field.Value), scalarText(nudgedValue(value)))
	}
	return present
}

func sameScalar(a, b string) bool {
	first, errFirst := strconv.ParseFloat(a, 64)
	second, errSecond := strconv.ParseFloat(b, 64)
	return a == b || errFirst == nil && errSecond == nil && first == second
}

// changing returns the variant in which each candidate is nudged, or marked with its index.
func (t *tracer) changing(candidates []*candidate) variant {
	v := variant{values: map[*valueSet]map[string]any{}, templates: edits{}}
	maps.Copy(v.templates, t.edits)
	// From the end of a text backwards, so that the offsets stay true.
	order := make([]int, len(candidates))
	for id := range order {
		order[id] = id
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(candidates[b].end, candidates[a].end) })
	for _, id := range order {
		c := candidates[id]
		switch {
		case c.addition != nil:
			v.override = with(v.override, c.path, c.addition(id))
		case c.set != nil:
			value := untyped.At(v.valuesOf(c.set), c.path)
			v.values[c.set] = with(v.valuesOf(c.set), c.path, c.changed(value, id))
		default:
			text, edited := v.templates[c.file]
			if !edited {
				text = c.file.Data
			}
			v.templates[c.file] = []byte(c.markedText(string(text), id))
		}
	}
	return v
}

func (c *candidate) changed(value any, id int) any {
	switch text, _ := value.(string); {
	case c.nudge:
		return nudgedValue(value)
	case c.inText:
		return c.markedText(text, id)
	case c.asText:
		return c.text + mark(id)
	}
	return markedValue(value, id)
}

func (c *candidate) markedText(text string, id int) string {
	word := c.text + mark(id)
	// Inside an action, letters after a number would not parse.
	if number, err := strconv.ParseFloat(c.text, 64); err == nil && !isQuotedOrOutside(text, c.start) {
		word = scalarText(markedValue(number, id))
	}
	return text[:c.start] + word + text[c.end:]
}
