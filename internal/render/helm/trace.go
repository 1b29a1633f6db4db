package helm

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/untyped"
)

// Tracing is by experiment. One render with an anchor on every key that a
// template spells out shows the template lines (anchors.go). Then each place that
// might have given a field its text gets a mark of its own (candidates.go), and
// another render shows which mark arrives (experiment.go).

// tracer answers one batch of queries.
type tracer struct {
	*installation
	templates map[string]template
	// edits are in force in every experiment: templates that no query is about are empty.
	edits    edits
	anchors  []keyAnchor
	baseline *trial
	// leaves holds every scalar and empty collection of every set of values.
	leaves []leaf
	// imports is set when values may cross from one chart to another.
	imports bool
	// renders is how many more the batch may cost.
	renders int
}

// inquiry is one query, and what has been learnt about it.
type inquiry struct {
	object renderedObject
	path   source.Path
	part   source.Part
	// reached is the part of path that exists, and field is what it leads to.
	reached source.Path
	field   source.Field
	// written is the nearest key on the way to it that a template spells out.
	written *keyAnchor
	// spelt is set when that is the field's own key.
	spelt bool

	// leaves ask about the field itself, or about what it holds.
	leaves []*question
	// last is asked when the leaves do not tell: where the field's key is from,
	// which value selects the field, or which value would add it.
	last *question
}

func (q *inquiry) absent() bool { return len(q.reached) < len(q.path) }

func (in *installation) trace(objects []renderedObject, queries []render.Query) []source.Location {
	inquiries := make([]*inquiry, len(queries))
	for i, query := range queries {
		inquiries[i] = &inquiry{object: objects[query.Object], path: query.Path, part: query.Part}
	}
	t := &tracer{installation: in, templates: in.actual.templates()}
	t.imports = slices.ContainsFunc(in.actual.charts, func(owner *instance) bool { return owner.importsValues() })
	t.establishBaseline(inquiries)
	t.renders = t.affordableRenders(len(queries))

	var leaves, keys, literals, additions []*question
	for _, q := range inquiries {
		t.survey(q)
		leaves = append(leaves, q.leaves...)
	}
	t.findSources(leaves)
	for _, q := range inquiries {
		if _, _, found := t.holder(q); found && (!q.absent() || !t.spellsChild(q.field)) {
			continue
		}
		if q.absent() {
			q.last = q.ask(q.path[:len(q.reached)+1], source.Value)
			additions = append(additions, q.last)
		} else if q.field.Key != nil && !q.spelt && (q.part == source.Key || len(q.field.Value.Content) > 0) {
			q.last = q.ask(q.reached, source.Key)
			q.last.text = q.field.Key.Value
			keys = append(keys, q.last)
		} else if written := t.ownKey(q); written != nil && q.part == source.Value && len(q.field.Value.Content) > 0 {
			q.last = q.ask(q.reached, source.Value)
			q.last.source = &candidate{textSpan: written.textSpan}
			literals = append(literals, q.last)
		}
	}
	t.findSources(keys)
	t.findChoosers(literals)
	t.experiment(additions, t.additionsFor)

	locations := make([]source.Location, len(queries))
	for i, q := range inquiries {
		locations[i] = t.answer(q)
	}
	return locations
}

// affordableRenders bounds a batch well within a target's time. It counts
// bytes and not seconds, so that every run gives the same answers.
func (t *tracer) affordableRenders(queries int) int {
	const fewest, most, bytesInAll = 12, 400, 100 << 20
	cost := 1
	for name, each := range t.templates {
		if _, emptied := t.edits[each.file]; !emptied {
			cost += len(each.file.Data) + 4*len(t.files[name])
		}
	}
	return max(fewest, min(60+4*queries, most, bytesInAll/cost))
}

func (q *inquiry) ask(path source.Path, part source.Part) *question {
	return &question{inquiry: q, path: path, part: part}
}

// survey finds the field in the baseline, and the questions to ask about it.
func (t *tracer) survey(q *inquiry) {
	field, steps, ok := t.baseline.find(q.object, q.path)
	if !ok {
		return
	}
	q.reached, q.field = q.path[:steps], field
	for depth := steps; depth > 0 && q.written == nil; depth-- {
		above, _, _ := t.baseline.find(q.object, q.path[:depth])
		q.written = t.anchorOn(above.Key)
		q.spelt = q.written != nil && depth == steps
	}
	if q.part == source.Key && !q.absent() && t.isPodKeyInPlace(q) {
		q.part = source.Value
	}
	if q.part == source.Key && !q.absent() && q.spelt && q.written.owner.editable {
		return
	}
	const mostLeaves = 16
	var gather func(source.Field, source.Path)
	gather = func(field source.Field, path source.Path) {
		node := field.Value
		switch {
		case len(q.leaves) == mostLeaves:
		case len(node.Content) == 0:
			asked := q.ask(path, source.Value)
			asked.text = textOf(node)
			q.leaves = append(q.leaves, asked)
		case node.Kind == yaml.SequenceNode:
			for i, item := range node.Content {
				gather(source.Field{Value: source.Unalias(item)}, path.Index(i))
			}
		default:
			for _, child := range source.Fields(node) {
				// Below a key that a template spells out, no value holds the whole field.
				if t.anchorOn(child.Key) == nil {
					gather(child, path.Key(child.Key.Value))
				}
			}
		}
	}
	if !q.absent() || !t.spellsChild(field) {
		gather(field, q.reached)
	}
}

// isPodKeyInPlace reports whether the field is one of a pod's placement fields,
// at the right depth. Its key cannot be at fault then, so a query for the key is
// about what the field holds, as when a toleration should be added to it.
func (t *tracer) isPodKeyInPlace(q *inquiry) bool {
	if len(q.path) == 0 || !slices.Contains([]string{"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints"}, q.path[len(q.path)-1].Key) {
		return false
	}
	_, steps, _ := t.baseline.find(q.object, q.path[:len(q.path)-1].Key("containers"))
	return steps == len(q.path) || strings.Contains(q.object.Group(), ".")
}

// spellsChild reports whether a template spells out any key of a map.
func (t *tracer) spellsChild(field source.Field) bool {
	return field.Value != nil && slices.ContainsFunc(source.Fields(field.Value), func(child source.Field) bool { return t.anchorOn(child.Key) != nil })
}

// holder returns the value that a whole map or list was copied from, judging by
// where its leaves came from. Of several layers it is the one that wins.
func (t *tracer) holder(q *inquiry) (set *valueSet, path source.Path, found bool) {
	sets := t.valueSets()
	for _, asked := range q.leaves {
		from, below := asked.source, asked.path[len(q.reached):]
		if from == nil || from.set == nil || from.inText || asked.chosen || len(from.path) <= len(below) {
			continue
		}
		whole := from.path[:len(from.path)-len(below)]
		sameShape := slices.EqualFunc(below, from.path[len(whole):], func(a, b source.Step) bool { return a == b || a.IsIndex && b.IsIndex })
		if sameShape && t.holds(q, from.set, whole) && (!found || slices.Index(sets, from.set) < slices.Index(sets, set)) {
			set, path, found = from.set, whole, true
		}
	}
	return set, path, found
}

// holds reports whether a value that gave a field a leaf stands for the whole field.
func (t *tracer) holds(q *inquiry, set *valueSet, path source.Path) bool {
	sameKey := q.field.Key != nil && q.field.Key.Value == path[len(path)-1].Key
	if q.part == source.Key && !q.absent() && q.field.Key != nil && !q.spelt {
		// A key in {flow: style} has no anchor, but is the template's all the same.
		return sameKey && (q.written == nil || !strings.Contains(q.written.lineText(), q.field.Key.Value+":"))
	}
	if sameKey {
		return true
	}
	value := untyped.At(set.Values, path)
	for step, child := range children(value) {
		if !step.IsIndex && !isBlank(child) && source.NodeAt(q.field.Value, step.Key) == nil {
			return false
		}
	}
	return true
}

// answer turns what was learnt into a location.
func (t *tracer) answer(q *inquiry) source.Location {
	if q.last != nil && q.last.source != nil && q.absent() {
		location, whole := t.placeOf(q.last.source.path.Join(q.path[len(q.last.path):]), source.Key)
		location.Approximate = location.Approximate || !whole && !t.declares(q.last.source.path, location)
		return t.renderedBy(location, q.written)
	}
	if set, path, found := t.holder(q); found {
		location := t.inValues(q, set, path.Join(q.path[len(q.reached):]), q.part)
		location.Approximate = location.Approximate || slices.ContainsFunc(q.leaves, func(asked *question) bool { return asked.partial })
		return t.renderedBy(location, q.written)
	}
	if q.last != nil && q.last.source != nil && (q.last.part == source.Key || q.last.chosen) {
		return t.atSource(q.last)
	}
	for _, asked := range q.leaves {
		whole := len(asked.path) > len(q.reached) || q.absent()
		if asked.source != nil && (asked.chosen || !whole && q.part == source.Value || whole && !q.spelt && !t.spellsChild(q.field)) {
			location := t.atSource(asked)
			location.Approximate = location.Approximate || whole && !asked.chosen && asked.source.set != nil && !asked.source.inText
			return location
		}
	}
	return t.inTemplate(q)
}

// declares reports whether location is a line that sets path, so that something below it can be added there.
func (t *tracer) declares(path source.Path, location source.Location) bool {
	for set, within := range t.setsFor(path) {
		if place, editable := locateValue(set, within, source.Key); editable && place.File == location.File {
			return true
		}
	}
	return false
}

// inTemplate answers with the template's own key, for a field that no value gives.
func (t *tracer) inTemplate(q *inquiry) source.Location {
	own := t.ownKey(q)
	written := cmp.Or(own, q.written)
	if written == nil {
		return t.inText(q, textSpan{template: t.templates[q.object.template]}, true)
	}
	// A scalar or a copied map that could not be traced did not come from this line.
	literal := q.part == source.Key || q.absent() && len(q.leaves) == 0 || t.spellsChild(q.field) || t.isLiteral(q)
	return t.inText(q, written.textSpan, own == nil || !literal)
}

// isLiteral reports whether all that a field holds was found in templates.
func (t *tracer) isLiteral(q *inquiry) bool {
	return !slices.ContainsFunc(q.leaves, func(asked *question) bool {
		if asked.source == nil {
			return !isEmptyText(asked.text) || q.written == nil || strings.Contains(q.written.lineText(), "{{")
		}
		return asked.source.set != nil
	})
}

// ownKey returns the template's key for the field itself: for an item of a list, its first.
func (t *tracer) ownKey(q *inquiry) *keyAnchor {
	if item := q.field.Value; q.field.Key == nil && item != nil && item.Kind == yaml.MappingNode && len(item.Content) > 0 {
		return t.anchorOn(item.Content[0])
	}
	return t.anchorOn(q.field.Key)
}
