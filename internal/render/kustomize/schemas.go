package kustomize

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"sync"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/source"
)

// The schemas of CustomResourceDefinitions are most of the bytes in real
// overlays, and Kustomize copies them many times without changing them. So each
// is parsed once, held back as JSON, and stands in the engine as a placeholder.
// A patch that reaches into one fails or alters the placeholder, and the build
// is then done again with the schemas in place.

const placeholderPrefix = "schedlint-held-schema-"

var (
	placeholder      = regexp.MustCompile(`"openAPIV3Schema":"(` + placeholderPrefix + `[0-9a-f]+-[0-9]+)"`)
	errSchemaTouched = errors.New("a held schema was changed")
)

// schemaPolicy says which schemas a build holds back.
type schemaPolicy struct {
	hold bool
	// except holds the folders of the layers that patch one.
	except map[string]bool
}

// notePatch spares the next load a build that is bound to fail.
func (p schemaPolicy) notePatch(y *layer, text []byte) {
	if bytes.Contains(text, []byte("/openAPIV3Schema/")) {
		for y.spec.Kind == types.ComponentKind && y.parent != nil {
			y = y.parent
		}
		p.except[y.folder] = true
	}
}

// slimDefinition is a definition's text with placeholders, and their schemas.
type slimDefinition struct {
	text    []byte
	schemas map[string][]byte
}

type definitionKey struct {
	digest [sha256.Size]byte
	limits source.Limits
}

// definitions remembers them across targets, since overlays share their bases.
var definitions struct {
	sync.Mutex
	known map[definitionKey]slimDefinition
	size  int
}

const maxRememberedBytes = 64 << 20

// parseHoldingSchemas parses a section, first taking any schemas out of its text.
func (l *loader) parseHoldingSchemas(file string, section *source.Section) (source.Document, error) {
	limits := l.env.Tree.Limits
	if !l.holding.hold || !bytes.Contains(section.Text, []byte("openAPIV3Schema:")) {
		return section.Parse(file, limits)
	}
	key := definitionKey{sha256.Sum256(section.Text), limits}
	definitions.Lock()
	defer definitions.Unlock()
	slim, known := definitions.known[key]
	if !known {
		parsed, err := section.Parse(file, limits)
		if err != nil || parsed.Root == nil {
			return parsed, err
		}
		if slim = slimDown(parsed.Root, *section, key.digest); len(slim.schemas) == 0 {
			return parsed, nil
		}
		if definitions.size += len(section.Text); definitions.known == nil || definitions.size > maxRememberedBytes {
			definitions.known, definitions.size = map[definitionKey]slimDefinition{}, len(section.Text)
		}
		definitions.known[key] = slim
	}
	maps.Copy(l.schemas, slim.schemas)
	section.Text = slim.text
	return section.Parse(file, limits)
}

// slimDown cuts out the schemas of a whole definition in block style. It leaves
// one that Kustomize might refuse or rewrite.
func slimDown(root *yaml.Node, section source.Section, digest [sha256.Size]byte) (slim slimDefinition) {
	versions := source.NodeAt(root, "spec", "versions")
	if source.TextAt(root, "kind") != "CustomResourceDefinition" || source.NodeAt(root, "spec", "names") == nil || versions == nil || !normalize(root) {
		return slim
	}
	text, lines, copied := section.Text, lineOffsets(section.Text), 0
	slim.schemas = map[string][]byte{}
	for i, version := range versions.Content {
		field, steps := source.Document{Root: version}.Find(source.Keys("schema", "openAPIV3Schema"))
		if steps < 2 || field.Value.Kind != yaml.MappingNode || field.Value.Style != 0 {
			continue
		}
		start, found := offsetOf(text, lines, field.Key, section.LinesBefore)
		schema, err := source.Document{Root: field.Value}.JSON()
		if !found || err != nil {
			continue
		}
		end, lastLine := field.Key.Line-section.LinesBefore, lastNode(field.Value).Line-section.LinesBefore
		for end+1 < len(lines) && (end < lastLine || isNested(text[lines[end]:lines[end+1]], field.Key.Column)) {
			end++
		}
		name := fmt.Sprintf("%s%x-%d", placeholderPrefix, digest[:12], i)
		slim.text = fmt.Appendf(append(slim.text, text[copied:start]...), "openAPIV3Schema: %s\n", name)
		slim.schemas[name], copied = schema, lines[end]
	}
	slim.text = append(slim.text, text[copied:]...)
	if _, err := (source.Section{Text: slim.text}).Parse("", source.DefaultLimits()); err != nil {
		return slimDefinition{}
	}
	return slim
}

func lastNode(node *yaml.Node) *yaml.Node {
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	return node
}

// isNested reports a line that does not end the value of a key at this column.
func isNested(line []byte, column int) bool {
	content := bytes.TrimSpace(line)
	return len(content) == 0 || content[0] == '#' || len(line)-len(bytes.TrimLeft(line, " ")) >= column
}

// restoreSchemas puts the held schemas back into an object's JSON.
func (l *loader) restoreSchemas(object []byte) ([]byte, error) {
	if len(l.schemas) == 0 || !bytes.Contains(object, []byte(placeholderPrefix)) {
		return object, nil
	}
	var restored []byte
	copied, matches := 0, placeholder.FindAllSubmatchIndex(object, -1)
	for _, match := range matches {
		schema, held := l.schemas[string(object[match[2]:match[3]])]
		if !held {
			return nil, errSchemaTouched
		}
		restored, copied = append(append(restored, object[copied:match[2]-1]...), schema...), match[1]
	}
	if len(matches) != bytes.Count(object, []byte(placeholderPrefix)) {
		return nil, errSchemaTouched
	}
	return append(restored, object[copied:]...), nil
}
