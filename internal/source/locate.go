package source

import (
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Field is one entry of a map, or one item of a list, whose Key is then nil.
type Field struct {
	Key, Value *yaml.Node
}

// Unalias returns the node that an alias stands for, or node itself.
func Unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Fields returns the entries of a map as Kubernetes' YAML reader sees them:
// aliases followed, merge keys spread in place, and the last of two equal keys
// winning. It returns nil for any other node.
func Fields(node *yaml.Node) []Field {
	if node = Unalias(node); node.Kind != yaml.MappingNode {
		return nil
	}
	fields := make([]Field, 0, len(node.Content)/2)
	positions := make(map[string]int, cap(fields))
	eachField(node, func(field Field) {
		if i, seen := positions[field.Key.Value]; seen {
			fields[i] = field
		} else {
			positions[field.Key.Value] = len(fields)
			fields = append(fields, field)
		}
	})
	return fields
}

// eachField visits the entries of a map, those that it merges included. Of two equal keys, the one that wins comes last.
func eachField(node *yaml.Node, visit func(Field)) {
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		key, value := Unalias(node.Content[i]), Unalias(node.Content[i+1])
		switch {
		case key.Tag != "!!merge":
			visit(Field{key, value})
		case value.Kind == yaml.SequenceNode:
			for _, merged := range slices.Backward(value.Content) { // the first one wins
				eachField(Unalias(merged), visit)
			}
		default:
			eachField(value, visit)
		}
	}
}

// Find follows path as far as it exists. It returns the last field reached,
// and the number of steps that led there.
func (d Document) Find(path Path) (field Field, steps int) {
	field.Value = Unalias(d.Root)
	for _, step := range path {
		next, ok := child(field.Value, step)
		if !ok {
			break
		}
		field = next
		steps++
	}
	return field, steps
}

// Has reports whether the whole of path exists.
func (d Document) Has(path Path) bool {
	_, steps := d.Find(path)
	return steps == len(path)
}

// NodeAt returns the node under these keys, or nil.
func NodeAt(root *yaml.Node, keys ...string) *yaml.Node {
	node := Unalias(root)
	for _, key := range keys {
		field, found := child(node, Step{Key: key})
		if !found {
			return nil
		}
		node = field.Value
	}
	return node
}

// TextAt returns the scalar under these keys, or "" if it is absent or null.
func TextAt(root *yaml.Node, keys ...string) string {
	if node := NodeAt(root, keys...); node != nil && node.Tag != "!!null" {
		return node.Value
	}
	return ""
}

func child(node *yaml.Node, step Step) (found Field, ok bool) {
	if step.IsIndex {
		if node.Kind != yaml.SequenceNode || step.Index >= len(node.Content) {
			return Field{}, false
		}
		return Field{Value: Unalias(node.Content[step.Index])}, true
	}
	eachField(node, func(field Field) {
		if field.Key.Value == step.Key || keyText(field.Key) == step.Key {
			found, ok = field, true
		}
	})
	return found, ok
}

// Locate returns the span of the field at path. For a field that is absent it
// is the key under which the field would be added.
func (d Document) Locate(path Path, part Part) Span {
	field, steps := d.Find(path)
	if steps < len(path) {
		part = Key
	}
	return d.fieldSpan(field, part)
}

// fieldSpan returns the span of a field's key or value. A map, a list and an
// empty value have no one-line span of their own, and give their key's.
func (d Document) fieldSpan(field Field, part Part) Span {
	written := field.Value.Kind == yaml.ScalarNode && (field.Value.Value != "" || field.Value.Style != 0)
	if field.Key != nil && (part == Key || !written) {
		return d.Span(field.Key)
	}
	return d.Span(field.Value)
}

// Span returns the span of a scalar, or of the first scalar in a map or list.
func (d Document) Span(node *yaml.Node) Span {
	for len(node.Content) > 0 {
		node = node.Content[0]
	}
	column, width := node.Column, utf8.RuneCountInString(node.Value)
	if node.Anchor != "" {
		column += utf8.RuneCountInString("&" + node.Anchor + " ")
	}
	switch {
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(node.Value, "\n"):
		width = 1
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		width += 2
	}
	return Span{File: d.File, Line: node.Line, Column: column, EndColumn: column + max(width, 1)}
}
