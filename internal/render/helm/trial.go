package helm

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/source"
)

// trial is the outcome of one experimental render. A failed one has no files.
type trial struct {
	in     *installation
	files  rendered
	parsed map[documentID]source.Document
}

type documentID struct {
	template string
	section  int
}

func (in *installation) newTrial(files rendered) *trial {
	return &trial{in: in, files: files, parsed: map[documentID]source.Document{}}
}

func (t *tracer) try(v variant) *trial {
	t.renders--
	files, _ := t.run(v) // a failure shows as a field that is gone
	return t.newTrial(files)
}

// document returns the one that stands where an object did. There is none if
// the template now renders more or fewer, since it could be another object.
func (t *trial) document(object renderedObject) source.Document {
	id := documentID{object.template, object.section}
	document, known := t.parsed[id]
	if known {
		return document
	}
	if sections := split(t.files[id.template]); len(sections) == object.sections {
		document, _ = sections[id.section].Parse("", t.in.env.Tree.Limits)
	}
	t.parsed[id] = document
	return document
}

// find follows a path into an object as far as it exists, ignoring marks on keys.
func (t *trial) find(object renderedObject, path source.Path) (field source.Field, steps int, ok bool) {
	document := t.document(object)
	if document.Root == nil {
		return field, 0, false
	}
	field, steps = document.Find(object.Origin.Within)
	if steps < len(object.Origin.Within) {
		return field, 0, false
	}
	for steps = 0; steps < len(path); steps++ {
		next, found := childOf(field.Value, path[steps])
		if !found {
			break
		}
		field = next
	}
	return field, steps, true
}

func childOf(node *yaml.Node, step source.Step) (source.Field, bool) {
	if field, steps := (source.Document{Root: node}).Find(source.Path{step}); steps == 1 {
		return field, true
	}
	for _, field := range source.Fields(node) {
		if !step.IsIndex && withoutMarks(field.Key.Value) == step.Key {
			return field, true
		}
	}
	return source.Field{}, false
}

// agrees reports whether two trials give an object the same thing at path, or the same lack.
func (t *trial) agrees(other *trial, object renderedObject, path source.Path) bool {
	ours, ourSteps, ok := t.find(object, path)
	theirs, theirSteps, alsoOK := other.find(object, path)
	return ok && alsoOK && ourSteps == theirSteps && textOf(ours.Value) == textOf(theirs.Value)
}

// The texts of the fields that hold nothing.
const emptyMap, emptyList, null = "{}", "[]", "null"

func isEmptyText(text string) bool {
	return text == "" || text == emptyMap || text == emptyList || text == null
}

// textOf returns a scalar as it is written, less quotes, and the size of anything else.
func textOf(node *yaml.Node) string {
	count := ""
	if len(node.Content) > 0 {
		count = fmt.Sprint(len(node.Content))
	}
	switch {
	case node.Kind == yaml.MappingNode:
		return "{" + count + "}"
	case node.Kind == yaml.SequenceNode:
		return "[" + count + "]"
	case node.Tag == "!!null":
		return null
	}
	return node.Value
}

// allText joins every key and scalar in a node.
func allText(node *yaml.Node) string {
	parts := []string{node.Value}
	for _, child := range node.Content {
		parts = append(parts, allText(child))
	}
	return strings.Join(parts, " ")
}
