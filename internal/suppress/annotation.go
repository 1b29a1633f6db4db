package suppress

import (
	"bytes"
	"encoding/json"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/untyped"
)

const annotationKey = "schedlint/ignore"

// annotatable leads to the object itself and to its pod template, which is
// often all that a chart's values can annotate.
var annotatable = []source.Path{nil, source.Keys("spec", "template"), source.Keys("spec", "jobTemplate", "spec", "template")}

// Annotation is one schedlint/ignore annotation: a "RULE: reason" on each line.
type Annotation struct {
	Object *manifest.Object
	Path   source.Path
	text   string
}

// Annotations returns those that an object has.
func Annotations(object *manifest.Object) []Annotation {
	if !bytes.Contains(object.JSON, []byte(annotationKey)) {
		return nil
	}
	var annotations []Annotation
	for _, holder := range annotatable {
		path := holder.Key("metadata", "annotations", annotationKey)
		if text, present := valueAt(object, path).(string); present {
			annotations = append(annotations, Annotation{object, path, text})
		}
	}
	return annotations
}

// valueAt returns a field of an object, decoded, or nil if there is none.
func valueAt(object *manifest.Object, path source.Path) any {
	var value any
	if json.Unmarshal(object.JSON, &value) != nil {
		return nil
	}
	return untyped.At(value, path)
}
