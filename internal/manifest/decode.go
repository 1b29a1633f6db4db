package manifest

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"strings"
	"unique"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/source"
)

// Stream is what a file or a rendered template holds.
type Stream struct {
	Objects []*Object
	// Foreign holds the first line of each document that is no Kubernetes
	// object, for want of apiVersion or kind.
	Foreign []int
}

// Decode reads a YAML or JSON stream, and opens Lists. A broken document does
// not hide the others: they are returned beside the joined *source.Errors.
func Decode(file string, data []byte, limits source.Limits) (Stream, error) {
	documents, err := source.ParseYAML(file, data, limits)
	var stream Stream
	for _, document := range documents {
		err = errors.Join(err, stream.Add(document))
	}
	return stream, err
}

// Add appends the objects of one document, with the values of Secrets blanked.
func (s *Stream) Add(document source.Document) error {
	return s.add(document, Origin{File: document.File, Line: document.Root.Line}, Object{})
}

// add takes the type of an item from implied where a typed list leaves it out.
func (s *Stream) add(document source.Document, origin Origin, implied Object) error {
	root := document.Root
	object := &Object{
		APIVersion: cmp.Or(sharedTextAt(root, "apiVersion"), implied.APIVersion),
		Kind:       cmp.Or(sharedTextAt(root, "kind"), implied.Kind),
		Origin:     origin,
	}
	if object.APIVersion == "" || object.Kind == "" {
		s.Foreign = append(s.Foreign, document.Root.Line)
		return nil
	}
	if itemKind, isList := strings.CutSuffix(object.Kind, "List"); isList && source.NodeAt(root, "items") != nil {
		var failures []error
		for i, item := range source.NodeAt(root, "items").Content {
			inner := origin
			inner.Within = origin.Within.Key("items").Index(i)
			implied := Object{APIVersion: object.APIVersion, Kind: itemKind}
			failures = append(failures, s.add(source.Document{File: document.File, Root: item}, inner, implied))
		}
		return errors.Join(failures...)
	}
	object.Name = cmp.Or(source.TextAt(root, "metadata", "name"), source.TextAt(root, "metadata", "generateName"))
	object.Namespace = sharedTextAt(root, "metadata", "namespace")
	if annotations := source.NodeAt(root, "metadata", "annotations"); annotations != nil {
		object.Annotations = map[string]string{}
		for _, annotation := range source.Fields(annotations) {
			object.Annotations[annotation.Key.Value] = source.TextAt(annotation.Value)
		}
	}
	var err error
	if object.JSON, err = document.JSON(); err != nil {
		return err
	}
	if isSecretKind(object.APIVersion, object.Kind) {
		object.SecretDigest = fmt.Sprintf("%x", sha256.Sum256(editJSON(object.JSON, dropLabels)))
		object.JSON = editJSON(object.JSON, blankSecret)
		maps.DeleteFunc(object.Annotations, func(key, value string) bool { return !isHarmlessAnnotation(key, value) })
	}
	s.Objects = append(s.Objects, object)
	return nil
}

// sharedTextAt is source.TextAt for a value that many objects have, and keeps one copy of it.
func sharedTextAt(root *yaml.Node, keys ...string) string {
	return unique.Make(source.TextAt(root, keys...)).Value()
}

// dropLabels keeps a change of labels, which can be seen in the object, from passing for one of its values.
func dropLabels(object map[string]any) {
	metadata, _ := object["metadata"].(map[string]any)
	delete(metadata, "labels")
}
