package manifest

import (
	"cmp"
	"errors"
	"strings"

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

// Add appends the objects of one document. It blanks a Secret's values in the
// document itself.
func (s *Stream) Add(document source.Document) error {
	return s.add(document, Origin{File: document.File, Line: document.Root.Line}, Object{})
}

// add takes the type of an item from implied where a typed list leaves it out.
func (s *Stream) add(document source.Document, origin Origin, implied Object) error {
	top := fieldsByKey(document.Root)
	object := &Object{
		APIVersion: cmp.Or(text(top["apiVersion"]), implied.APIVersion),
		Kind:       cmp.Or(text(top["kind"]), implied.Kind),
		Origin:     origin,
	}
	if object.APIVersion == "" || object.Kind == "" {
		s.Foreign = append(s.Foreign, document.Root.Line)
		return nil
	}
	if itemKind, isList := strings.CutSuffix(object.Kind, "List"); isList && top["items"] != nil {
		var failures []error
		for i, item := range top["items"].Content {
			inner := origin
			inner.Within = origin.Within.Key("items").Index(i)
			failures = append(failures, s.add(source.Document{File: document.File, Root: item}, inner, Object{APIVersion: object.APIVersion, Kind: itemKind}))
		}
		return errors.Join(failures...)
	}
	metadata := fieldsByKey(top["metadata"])
	object.Name = cmp.Or(text(metadata["name"]), text(metadata["generateName"]))
	object.Namespace = text(metadata["namespace"])
	if object.Is("", "Secret") {
		blank(top["data"], top["stringData"], fieldsByKey(metadata["annotations"])[lastApplied])
	}
	for key, value := range fieldsByKey(metadata["annotations"]) {
		if object.Annotations == nil {
			object.Annotations = map[string]string{}
		}
		object.Annotations[key] = text(value)
	}
	var err error
	if object.JSON, err = document.JSON(); err == nil {
		s.Objects = append(s.Objects, object)
	}
	return err
}

// lastApplied holds a copy of the whole object, a Secret's values included.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// blank empties scalars and the values of maps, so that nothing downstream can
// print or cache them.
func blank(nodes ...*yaml.Node) {
	for _, node := range nodes {
		switch {
		case node == nil || node.Tag == "!!null":
		case node.Kind == yaml.MappingNode:
			for _, field := range source.Fields(node) {
				blank(field.Value)
			}
		default:
			*node = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Line: node.Line, Column: node.Column}
		}
	}
}

func fieldsByKey(node *yaml.Node) map[string]*yaml.Node {
	if node == nil {
		return nil
	}
	fields := map[string]*yaml.Node{}
	for _, field := range source.Fields(node) {
		fields[field.Key.Value] = field.Value
	}
	return fields
}

func text(node *yaml.Node) string {
	if node == nil || node.Tag == "!!null" {
		return ""
	}
	return node.Value
}
