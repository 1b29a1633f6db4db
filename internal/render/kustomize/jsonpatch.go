package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// applyOperations replays a JSON patch on marked nodes. Kustomize's own filter
// goes through JSON text, which would lose the marks.
func (r *replay) applyOperations(target *resource.Resource, patch *document) error {
	target.StorePreviousId()
	internal := kioutil.GetInternalAnnotations(&target.RNode)
	name := target.GetKind() + " " + target.GetName()
	for i, operation := range patch.root.Content {
		at := patch.at.index(i)
		if field, cause := r.applyOperation(target, operation, at); cause != "" {
			return faultAt(at.key(field), "this patch does not apply to %s: %s", name, cause)
		}
	}
	for key, value := range internal { // the patch may have replaced all annotations
		if err := target.PipeE(kyaml.SetAnnotation(key, value)); err != nil {
			return err
		}
	}
	return nil
}

// applyOperation returns, if it fails, the operation's field at fault and why.
func (r *replay) applyOperation(target *resource.Resource, operation *yaml.Node, at site) (field, cause string) {
	verb, pointer := source.TextAt(operation, "op"), source.TextAt(operation, "path")
	value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	if written := source.NodeAt(operation, "value"); written != nil {
		value = r.copyMarked(written, at.key("value"))
	}
	switch verb {
	case "add", "replace", "remove", "test":
	case "move", "copy":
		from, found := findSlot(target.YNode(), source.TextAt(operation, "from"), false)
		if !found || from.value() == nil {
			return "from", source.TextAt(operation, "from") + " does not exist"
		}
		if value = kyaml.CopyYNode(from.value()); verb == "move" {
			from.remove()
		}
	default:
		return "op", "op must be add, remove, replace, move, copy or test"
	}
	to, found := findSlot(target.YNode(), pointer, verb == "add" || verb == "move" || verb == "copy")
	keyAt := at.key("path").asWhole()
	switch {
	case !found && verb == "add":
		return "path", "there is nothing to add " + pointer + " to"
	case !found || verb == "remove" && to.value() == nil:
		return "path", pointer + " does not exist"
	case verb == "test":
		if have := to.value(); have != nil && have.Tag == "!!str" && value.Tag == "!!str" && have.Value != value.Value {
			return "path", "the test of " + pointer + " fails"
		}
	case verb == "remove":
		to.remove()
		r.removals[target] = append(r.removals[target], removal{to.path, keyAt})
	default:
		key := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: to.path[len(to.path)-1].Key}
		r.mark(key, keyAt)
		to.set(key, value, verb == "replace")
	}
	return "", ""
}

// slot is the place that a JSON pointer names, which may be empty.
type slot struct {
	parent *yaml.Node
	path   source.Path
	// index is that of the item, or of the key among a map's children, or -1.
	index int
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// findSlot follows a pointer. With inserting set, it may name the end of a list.
func findSlot(root *yaml.Node, pointer string, inserting bool) (found slot, ok bool) {
	tokens := strings.Split(pointer, "/")[1:]
	for i, token := range tokens {
		if found.parent = root; root == nil {
			return found, false
		}
		switch root.Kind {
		case yaml.MappingNode:
			key := unescapePointer.Replace(token)
			found.index, found.path = keyIndex(root, key), found.path.Key(key)
		case yaml.SequenceNode:
			if found.index, ok = listIndex(token, len(root.Content), inserting && i == len(tokens)-1); !ok {
				return found, false
			}
			found.path = found.path.Index(found.index)
		default:
			return found, false
		}
		root = found.value()
	}
	return found, len(tokens) > 0
}

func listIndex(token string, length int, inserting bool) (int, bool) {
	if inserting {
		if token == "-" {
			return length, true
		}
		length++
	}
	index, err := strconv.Atoi(token)
	if index < 0 { // Kustomize counts these from the end
		index += length
	}
	return index, err == nil && index >= 0 && index < length
}

func (s slot) value() *yaml.Node {
	switch {
	case s.index < 0 || s.index >= len(s.parent.Content):
		return nil
	case s.parent.Kind == yaml.MappingNode:
		return s.parent.Content[s.index+1]
	}
	return s.parent.Content[s.index]
}

func (s slot) remove() {
	width := 1
	if s.parent.Kind == yaml.MappingNode {
		width = 2
	}
	s.parent.Content = slices.Delete(s.parent.Content, s.index, s.index+width)
}

func (s slot) set(key, value *yaml.Node, replacing bool) {
	content := s.parent.Content
	switch {
	case s.parent.Kind == yaml.SequenceNode && replacing:
		content[s.index] = value
	case s.parent.Kind == yaml.SequenceNode:
		s.parent.Content = slices.Insert(content, s.index, value)
	case s.index < 0:
		s.parent.Content = append(s.parent.Content, key, value)
	default:
		content[s.index], content[s.index+1] = key, value
	}
}
