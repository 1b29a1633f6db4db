package validate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/valyala/fastjson"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
)

// maxDiagnosed bounds the unknown fields of one object that get a search for
// what was meant.
const maxDiagnosed = 2 * maxFaults

// guess is what an unknown field was meant to be.
type guess struct {
	advice string
	// meant is the path that the field should have had, if there is just one.
	meant source.Path
	// renamed is set when only the last key differs.
	renamed, certain bool
}

// unknownField reports a field that the innermost struct lacks.
func (r *Reading) unknownField(name string, value *fastjson.Value) {
	inner := r.within[len(r.within)-1]
	if last, was := removed[inner.shape.Name()+"."+name]; was && r.Version.Minor <= last {
		return
	}
	if r.notePlaceholder([]byte(name)) { // it may be any field of the struct
		return
	}
	r.at = append(r.at, source.Step{Key: name})
	defer func() { r.at = r.at[:len(r.at)-1] }()
	var g guess
	if r.diagnosed++; r.diagnosed <= maxDiagnosed {
		g = r.guess(name, value)
	}
	fault := Fault{Class: UnknownField, Path: r.here(), Part: source.Key}
	strict := slices.ContainsFunc(r.within, func(e enclosing) bool { return constraintTypes[e.shape.Name()] })
	switch {
	case r.Custom && strict && g.advice == "": // an extension, such as Prometheus's additionalLabelSelectors
		r.unread.add(r.at, &Placeholder{Path: fault.Path})
		return
	case r.Custom && !strict && (g.meant == nil || !isScheduling(g.meant[len(g.meant)-1:])):
		return
	case r.Custom && !strict:
		fault.Doubtful = true
	case r.Version.Minor > BuiltInMinor:
		fault.Doubtful = !g.certain
	case r.Version.Assumed:
		fault.Doubtful = !strict && g.advice == ""
	}

	fault.Message = fmt.Sprintf("%s has no field %q", describeParent(r.at[:len(r.at)-1]), name)
	switch {
	case g.advice != "":
		fault.Message += "; " + g.advice
	case strict:
		fault.Message += "; " + suggest.OneOf("", inner.shape.names)
	case fault.Doubtful:
		fault.Message += fmt.Sprintf(" up to Kubernetes 1.%d", BuiltInMinor)
	}
	if g.renamed {
		fault.Written, fault.Meant, fault.Certain = name, g.meant[len(g.meant)-1].Key, g.certain
	}
	r.reportUnknown(fault, g.meant)
}

func (r *Reading) reportUnknown(fault Fault, meant source.Path) {
	// Neighbours that all lack the same parent are one mistake.
	var lacks source.Path
	if len(meant) == len(fault.Path)+1 && meant.HasPrefix(fault.Path[:len(fault.Path)-1]) {
		lacks = meant[:len(fault.Path)]
	}
	if lacks == nil || !slices.Equal(lacks, r.lacked) {
		r.report(fault)
	}
	r.lacked = lacks
	if !fault.Doubtful && meant != nil {
		r.unread.add(meant, nil)
	}
}

// constraintTypes hold nothing but scheduling fields, and are the same in every
// custom resource that embeds them.
var constraintTypes = map[string]bool{
	"Affinity": true, "NodeAffinity": true, "PodAffinity": true, "PodAntiAffinity": true,
	"Toleration": true, "TopologySpreadConstraint": true, "VolumeNodeAffinity": true,
}

func describeParent(path source.Path) string {
	if len(path) == 0 {
		return "the object"
	}
	if last := path[len(path)-1]; last.Key == "spec" || last.Key == "metadata" {
		return path.String()
	}
	return fieldName(path)
}

// guess tries the likeliest mistakes first.
func (r *Reading) guess(name string, value *fastjson.Value) guess {
	inner := r.within[len(r.within)-1]
	if known, ok := confusions[inner.shape.Name()+"."+name]; ok {
		if known.meant == "" {
			return guess{advice: known.advice, meant: r.besideField(known.excuses)}
		}
		g := r.rename(known.meant, value, known.advice)
		g.certain = g.certain && known.same
		return g
	}
	if way := findField(inner.shape, name, 1); way != nil {
		return r.move(inner, way)
	}
	if nearest, ok := suggest.Nearest(name, inner.shape.names); ok {
		g := r.rename(nearest, value, fmt.Sprintf("did you mean %q?", nearest))
		g.certain = g.certain && isOnlyReading(name, nearest, inner.shape.names)
		return g
	}
	for _, outer := range slices.Backward(r.within[:len(r.within)-1]) {
		if way := findField(outer.shape, name, 0); way != nil {
			return r.move(outer, way)
		}
	}
	for _, outer := range slices.Backward(r.within) {
		if way := findField(outer.shape, name, maxSearchDepth); way != nil {
			return r.move(outer, way)
		}
	}
	return r.underEmptySelector(name, value)
}

// underEmptySelector recognises a label that is indented no deeper than its nodeSelector.
func (r *Reading) underEmptySelector(name string, value *fastjson.Value) guess {
	selector := r.within[len(r.within)-1].object.Get("nodeSelector")
	if _, isScalar := describeValue(value); !isScalar || selector == nil || selector.Type() != fastjson.TypeNull {
		return guess{}
	}
	return guess{advice: "nodeSelector beside it is empty, so indent it under that", meant: r.besideField("nodeSelector").Key(name)}
}

// isOnlyReading reports whether name is a small slip of meant, and much further
// from any other field.
func isOnlyReading(name, meant string, fields []string) bool {
	distance := func(field string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(field))
	}
	slip := distance(meant)
	return slip <= 2 && !slices.ContainsFunc(fields, func(field string) bool { return field != meant && distance(field) <= slip+1 })
}

// besideField returns the path of a sibling of the field being decoded.
func (r *Reading) besideField(name string) source.Path {
	if name == "" {
		return nil
	}
	return r.at[:len(r.at)-1].Key(name)
}

// rename is certain if the new name is free and the value is good under it.
func (r *Reading) rename(meant string, value *fastjson.Value, advice string) guess {
	inner := r.within[len(r.within)-1]
	trial := Reading{Version: r.Version, diagnosed: maxDiagnosed}
	trial.decode(value, reflect.New(inner.shape.fields[meant].of).Elem())
	free := inner.object.Get(meant) == nil
	return guess{advice: advice, meant: r.besideField(meant), renamed: true, certain: free && len(trial.Faults) == 0}
}

// move says where the field belongs: along way, from one of the structs around it.
func (r *Reading) move(from enclosing, way []structField) guess {
	meant := slices.Clone(r.at[:from.depth])
	shown := meant.String()
	for i, field := range way {
		meant, shown = meant.Key(field.name), strings.TrimPrefix(shown+"."+field.name, ".")
		if field.of.Kind() == reflect.Slice && i < len(way)-1 {
			shown += "[]"
		}
	}
	return guess{advice: "it belongs at " + shown, meant: meant}
}

// maxSearchDepth reaches from a CronJob to its pod's node selector terms.
const maxSearchDepth = 9

// sideBranches are not searched for a misplaced field: they repeat what is
// elsewhere, or are full of common words.
var sideBranches = []string{
	"status", "volumes", "initContainers", "ephemeralContainers", "env", "envFrom", "volumeClaimTemplates",
	"managedFields", "ownerReferences", "lifecycle", "podFailurePolicy", "restartPolicyRules", "scheduling",
}

// findField returns the shortest way to a field of this name, through at most
// depth other fields.
func findField(from *structType, name string, depth int) []structField {
	type place struct {
		shape *structType
		way   []structField
	}
	queue, seen := []place{{shape: from}}, map[*structType]bool{from: true}
	for i := 0; i < len(queue); i++ {
		at := queue[i]
		if field, ok := at.shape.fields[name]; ok {
			return append(at.way, field)
		}
		for _, next := range at.shape.names {
			field := at.shape.fields[next]
			if shape := structIn(field.of); shape != nil && !seen[shape] && len(at.way) < depth && !slices.Contains(sideBranches, next) {
				seen[shape] = true
				queue = append(queue, place{shape, slices.Concat(at.way, []structField{field})})
			}
		}
	}
	return nil
}

// structIn returns the struct that t is, points at or lists, if any.
func structIn(t reflect.Type) *structType {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	return structTypeOf(t)
}
