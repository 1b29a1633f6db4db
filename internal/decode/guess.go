package decode

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/valyala/fastjson"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
	"github.com/schedlint/schedlint/internal/validate"
)

// guess is what an unknown field was meant to be.
type guess struct {
	advice string
	// meant is the path that the field should have had, if there is just one.
	meant source.Path
	// renamed is set when only the last key differs, and certain when there is no other reading.
	renamed, certain bool
}

// stray is a field that its struct lacks. The decoder stands at that struct.
type stray struct {
	name    string
	value   *fastjson.Value
	decoder *Decoder
}

func (s stray) inner() enclosing { return s.decoder.within[len(s.decoder.within)-1] }

// guess tries the likeliest mistakes first.
func (s stray) guess() guess {
	for _, attempt := range []func() guess{
		s.knownConfusion, s.typo, s.wrongIndent, s.partOfName, s.wrongPlace, s.roughSpelling, s.underEmptySelector,
	} {
		if g := attempt(); g.advice != "" {
			return g
		}
	}
	return guess{}
}

func (s stray) knownConfusion() guess {
	shape := s.inner().shape
	known := confusions[shape.Name()+"."+s.name]
	reference := strings.TrimSuffix(s.name, "Name") + "Ref"
	switch {
	case strings.HasSuffix(shape.Name(), "ResourceRequirements") && isResource(s.name):
		return guess{advice: "it belongs under requests or limits", meant: s.decoder.at.Key("requests", s.name)}
	case slices.Contains(shape.names, reference) && isScalar(s.value):
		return guess{advice: fmt.Sprintf("did you mean %q, with the name under it?", reference), meant: s.decoder.at.Key(reference)}
	case known.meant != "":
		g := s.rename(known.meant, known.same)
		g.advice = known.advice
		return g
	case known.excuses != "":
		return guess{advice: known.advice, meant: s.decoder.at.Key(known.excuses)}
	}
	return guess{advice: known.advice}
}

func isResource(name string) bool {
	return slices.Contains([]string{"cpu", "memory", "storage", "ephemeral-storage"}, name) || strings.Contains(name, "/")
}

// typo finds a sibling that is at most two letters away. It is certain only if every other sibling is much further.
func (s stray) typo() guess {
	siblings := s.inner().shape.names
	nearest, found := suggest.Nearest(s.name, siblings)
	slip := s.distance(nearest)
	if !found || slip > 2 {
		return guess{}
	}
	hasRival := slices.ContainsFunc(siblings, func(other string) bool { return other != nearest && s.distance(other) <= slip+1 })
	return s.rename(nearest, !hasRival)
}

func (s stray) distance(field string) int {
	return levenshtein.ComputeDistance(strings.ToLower(s.name), strings.ToLower(field))
}

// roughSpelling comes late, since nodeSelector is as near to selector as many a misspelling is to its word.
func (s stray) roughSpelling() guess {
	if nearest, found := suggest.Nearest(s.name, s.inner().shape.names); found {
		return s.rename(nearest, false)
	}
	return guess{}
}

// partOfName finds the one missing sibling whose name has a word more or less: mountPath for path, or name for configMapName.
// A custom resource may have such a field of its own.
func (s stray) partOfName() guess {
	var required, optional []string
	inner := s.inner()
	for _, name := range inner.shape.names {
		field := inner.shape.fields[name]
		longer := hasOneMoreWord(name, s.name)
		// A new field is often named after an optional one, so that is no sign of a mistake.
		shorter := (field.required || name == "name") && strings.HasSuffix(s.name, capitalized(name))
		switch {
		case s.decoder.Report.Custom || !longer && !shorter || inner.object.Get(name) != nil || len(s.faultsAs(field)) > 0:
		case field.required:
			required = append(required, name)
		default:
			optional = append(optional, name)
		}
	}
	if candidates := slices.Concat(required, optional); len(required) == 1 || len(candidates) == 1 {
		return s.rename(candidates[0], false)
	}
	return guess{}
}

// hasOneMoreWord reports whether a name in camel case is part with one word before or after it.
func hasOneMoreWord(name, part string) bool {
	after, starts := strings.CutPrefix(name, part)
	before, ends := strings.CutSuffix(name, capitalized(part))
	return starts && after == capitalized(strings.ToLower(after)) || ends && before == strings.ToLower(before)
}

func capitalized(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// rename is certain if there is only one reading, the new name is free, and the value is good under it.
func (s stray) rename(meant string, onlyReading bool) guess {
	certain := onlyReading && s.inner().object.Get(meant) == nil && len(s.faultsAs(s.inner().shape.fields[meant])) == 0
	return guess{advice: fmt.Sprintf("did you mean %q?", meant), meant: s.decoder.at.Key(meant), renamed: true, certain: certain}
}

// faultsAs decodes the value as if it stood under another field.
func (s stray) faultsAs(field structField) []validate.Fault {
	trial := Decoder{Report: &validate.Report{Version: s.decoder.Report.Version}, Placeholders: s.decoder.Placeholders, strays: maxGuesses}
	trial.Decode(s.value, nil, reflect.New(field.of).Interface())
	return trial.Report.Faults
}

// hasFormOf reports whether the value is of the field's type, whatever may be wrong further in.
func (s stray) hasFormOf(field structField) bool {
	faults := s.faultsAs(field)
	return len(faults) == 0 || len(faults[0].Path) > 0
}

// underEmptySelector recognises a label that is indented no deeper than its nodeSelector.
func (s stray) underEmptySelector() guess {
	selector := s.inner().object.Get("nodeSelector")
	if !isScalar(s.value) || selector == nil || selector.Type() != fastjson.TypeNull {
		return guess{}
	}
	return guess{advice: "nodeSelector beside it is empty, so indent it under that", meant: s.decoder.at.Key("nodeSelector", s.name)}
}

// commonNames are fields of so many structs that finding one further away says nothing.
var commonNames = []string{
	"name", "namespace", "kind", "apiVersion", "type", "key", "value", "values", "operator", "path", "port", "host", "mode", "level",
	"user", "role", "service", "protocol", "scheme", "seconds", "request", "weight", "effect", "start", "action", "uid", "spec",
}

// wrongIndent looks one level below the field, and then in the structs around it that lack one of this name. A common
// name can only belong to the nearest of those.
func (s stray) wrongIndent() guess {
	around := s.decoder.within[:len(s.decoder.within)-1]
	if slices.Contains(commonNames, s.name) {
		around = around[max(len(around)-1, 0):]
	}
	g := s.moveFrom(s.inner(), 1)
	for _, outer := range slices.Backward(around) {
		if g.advice == "" && outer.object.Get(s.name) == nil {
			g = s.moveFrom(outer, 0)
		}
	}
	return g
}

// wrongPlace looks anywhere below the structs around the field, from the nearest outwards.
func (s stray) wrongPlace() guess {
	// maxDepth reaches from a CronJob to its pod's node selector terms.
	const maxDepth = 9
	if slices.Contains(commonNames, s.name) {
		return guess{}
	}
	for _, outer := range slices.Backward(s.decoder.within) {
		if g := s.moveFrom(outer, maxDepth); g.advice != "" {
			return g
		}
	}
	return guess{}
}

// moveFrom says where the field belongs, if that is at most depth fields below a struct around it.
func (s stray) moveFrom(from enclosing, depth int) guess {
	way := likeliest(s.waysFrom(from.shape, depth), from)
	if way == nil {
		return guess{}
	}
	meant := slices.Clone(s.decoder.at[:from.depth])
	shown := meant.String()
	for i, field := range way {
		meant = meant.Key(field.name)
		shown = strings.TrimPrefix(shown+"."+field.name, ".")
		if field.of.Kind() == reflect.Slice && i < len(way)-1 {
			shown += "[]"
		}
	}
	return guess{advice: "it belongs at " + shown, meant: meant}
}

// likeliest prefers a way whose first field is written. It never leads from one kind of volume or probe into another.
func likeliest(ways [][]structField, from enclosing) []structField {
	for _, way := range ways {
		if from.object.Get(way[0].name) != nil {
			return way
		}
	}
	kindChosen := slices.ContainsFunc(from.shape.names, func(name string) bool {
		return from.shape.fields[name].alternative && from.object.Get(name) != nil
	})
	for _, way := range ways {
		if !kindChosen || !way[0].alternative {
			return way
		}
	}
	return nil
}

// sideBranches are not searched for a misplaced field: they repeat what is elsewhere, or are full of common words.
var sideBranches = []string{
	"status", "volumes", "initContainers", "ephemeralContainers", "env", "envFrom", "volumeClaimTemplates",
	"managedFields", "ownerReferences", "lifecycle", "podFailurePolicy", "restartPolicyRules", "scheduling",
}

// waysFrom returns the shortest ways from a struct to a field of this name that could hold the value.
func (s stray) waysFrom(from *structType, depth int) (ways [][]structField) {
	type reached struct {
		shape *structType
		way   []structField
	}
	level := []reached{{shape: from}}
	searched := map[*structType]bool{}
	for ; depth >= 0 && len(ways) == 0; depth-- {
		var next []reached
		for _, at := range level {
			if field, has := at.shape.fields[s.name]; has && s.hasFormOf(field) {
				ways = append(ways, slices.Concat(at.way, []structField{field}))
			}
			if searched[at.shape] {
				continue
			}
			searched[at.shape] = true
			for _, name := range at.shape.names {
				field := at.shape.fields[name]
				if shape := structIn(field.of); shape != nil && !slices.Contains(sideBranches, name) {
					next = append(next, reached{shape, slices.Concat(at.way, []structField{field})})
				}
			}
		}
		level = next
	}
	return ways
}
