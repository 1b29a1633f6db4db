package inventory

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/inventory/bulk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
)

// entry is one document of a file, or one item of a List: a fault, a Node,
// another object with its document, or else a document that is no object.
type entry struct {
	err      error
	node     *snapshotNode
	object   *manifest.Object
	document source.Document
}

// largeList is the size in bytes from which a List is read item by item. Parsed
// whole, a snapshot of a large cluster takes gigabytes.
const largeList = 128 << 10

// fileReader decodes one file on all cores, and keeps its order.
type fileReader struct {
	file      string
	limits    source.Limits
	largeList int
}

func (r fileReader) entries(text []byte) []entry {
	if len(text) >= r.largeList {
		list, isList, err := bulk.CutJSON(r.file, text)
		if err != nil {
			return []entry{{err: err}}
		}
		if entries, ok := r.listEntries(list, isList); ok {
			return entries
		}
	}
	return slices.Concat(parallel.Map(0, source.Split(text), r.sectionEntries)...)
}

func (r fileReader) sectionEntries(section source.Section) []entry {
	if len(section.Text) >= r.largeList {
		if entries, ok := r.listEntries(bulk.CutYAML(section)); ok {
			return entries
		}
	}
	document, err := r.parse(section, false)
	switch {
	case err != nil:
		return []entry{{err: err}}
	case document.Root == nil:
		return nil
	}
	return documentEntries(document)
}

func (r fileReader) parse(section source.Section, knownNode bool) (source.Document, error) {
	document, err := bulk.Prune(section, knownNode).Parse(r.file, r.limits)
	if err != nil {
		return section.Parse(r.file, r.limits)
	}
	return document, nil
}

// listEntries fails where the document must be read whole after all.
func (r fileReader) listEntries(list bulk.List, isList bool) ([]entry, bool) {
	if !isList {
		return nil, false
	}
	shell, err := list.Shell.Parse(r.file, r.limits)
	if err != nil {
		return []entry{{err: err}}, !needsAnchor(entry{err: err})
	}
	kind, _ := shell.Find(source.Keys("kind"))
	if !strings.HasSuffix(kind.Value.Value, "List") {
		return nil, false
	}
	byItem := parallel.Map(0, list.Items, func(item source.Section) []entry {
		return r.itemEntries(shell, item, list.JSON, kind.Value.Value == "NodeList")
	})
	for i, entries := range byItem {
		for _, entry := range entries {
			if entry.object != nil {
				entry.object.Origin.Within[1].Index = i
			}
		}
	}
	entries := slices.Concat(byItem...)
	return entries, !slices.ContainsFunc(entries, needsAnchor)
}

func needsAnchor(e entry) bool {
	return e.err != nil && strings.Contains(e.err.Error(), "unknown anchor")
}

// itemEntries reads an item as if it were the only one of its List.
func (r fileReader) itemEntries(shell source.Document, item source.Section, isJSON, knownNode bool) []entry {
	if isJSON {
		if node, ok := r.jsonNode(item, knownNode); ok {
			return []entry{{node: node}}
		}
		item.Text = source.Split(item.Text)[0].Text // respelt where JSON is not YAML
	}
	parsed, err := r.parse(item, knownNode)
	if err != nil {
		return []entry{{err: err}}
	}
	items := parsed.Root
	if isJSON {
		items = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{items}}
	}
	root := *shell.Root
	root.Content = append(slices.Clip(root.Content), &yaml.Node{Kind: yaml.ScalarNode, Value: "items"}, items)
	return documentEntries(source.Document{File: r.file, Root: &root})
}

// jsonNode spares a faultless Node the YAML parser, which alone knows the lines of its fields.
func (r fileReader) jsonNode(item source.Section, knownNode bool) (*snapshotNode, bool) {
	var object nodeObject
	if json.Unmarshal(item.Text, &object) != nil || !knownNode && (object.Kind != "Node" || object.APIVersion != "v1") {
		return nil, false
	}
	node, err := object.read(func(source.Path, source.Part) source.Span {
		return source.Span{File: r.file, Line: item.LinesBefore + 1}
	})
	return node, err == nil
}

func documentEntries(document source.Document) []entry {
	var stream manifest.Stream
	if err := stream.Add(document); err != nil {
		return []entry{{err: err}}
	}
	entries := make([]entry, 0, len(stream.Objects))
	for _, object := range stream.Objects {
		field, _ := document.Find(object.Origin.Within)
		own := source.Document{File: document.File, Root: field.Value}
		if object.Is("", "Node") {
			node, err := decodeNode(object.JSON, own.Locate)
			entries = append(entries, entry{node: node, err: errors.Join(err, misspeltNodeKeys(own))})
		} else {
			entries = append(entries, entry{object: object, document: own})
		}
	}
	for _, line := range stream.Foreign {
		entries = append(entries, entry{document: source.Document{File: document.File, Root: &yaml.Node{Line: line, Column: 1}}})
	}
	return entries
}
