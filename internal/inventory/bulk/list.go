// Package bulk makes a large snapshot cheap to parse: it cuts a List into its
// items, and blanks the parts of a Node that scheduling does not read. Lines
// and columns keep their numbers.
package bulk

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/schedlint/schedlint/internal/source"
)

// List is a document with its top-level items cut out.
type List struct {
	// Shell is the document with no items left in it.
	Shell source.Section
	// Items of YAML are each a list of one; those of JSON are each an object.
	Items []source.Section
	JSON  bool
}

// CutYAML cuts a document whose items are a block list under a bare "items:".
func CutYAML(section source.Section) (List, bool) {
	var list List
	var starts []int
	offset, lineCount, indent, inside := 0, section.LinesBefore, -1, false
	for line := range bytes.Lines(section.Text) {
		depth, content := indentation(line)
		if !inside {
			inside = depth == 0 && string(content) == "items:"
		} else if len(content) > 0 {
			if indent < 0 {
				indent = depth
			}
			if depth == indent && isItem(content) {
				starts = append(starts, offset)
				list.Items = append(list.Items, source.Section{LinesBefore: lineCount})
			} else if depth <= indent {
				break
			}
		}
		offset += len(line)
		lineCount++
	}
	if len(starts) == 0 {
		return List{}, false
	}
	for i, end := range append(starts[1:], offset) {
		list.Items[i].Text = section.Text[starts[i]:end]
	}
	list.Shell = without(section, starts[0], offset)
	return list, true
}

// CutJSON cuts a text that is one JSON object with items. Once an item has been
// read, the text is taken to be meant as JSON, and a fault in it is an error.
func CutJSON(file string, text []byte) (List, bool, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if !nextIs(decoder, json.Delim('{')) || !seekKey(decoder, "items") || !nextIs(decoder, json.Delim('[')) {
		return List{}, false, nil
	}
	list := List{JSON: true}
	first := int(decoder.InputOffset())
	end, lineCount := first, bytes.Count(text[:first], newline)
	for decoder.More() {
		start := len(text) - len(bytes.TrimLeft(text[end:], ", \t\r\n"))
		lineCount += bytes.Count(text[end:start], newline)
		if err := decoder.Decode(&skipped{}); err != nil {
			if len(list.Items) == 0 {
				return List{}, false, nil
			}
			return List{}, false, source.Errorf(source.Span{File: file, Line: lineCount + 1}, "the item that starts here is not valid JSON: %v", err)
		}
		end = int(decoder.InputOffset())
		list.Items = append(list.Items, source.Section{Text: text[start:end], LinesBefore: lineCount})
		lineCount += bytes.Count(text[start:end], newline)
	}
	list.Shell = without(source.Section{Text: text}, first, end)
	return list, isOneValue(list.Shell.Text), nil
}

var newline = []byte("\n")

type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

func nextIs(decoder *json.Decoder, want json.Token) bool {
	token, err := decoder.Token()
	return err == nil && token == want
}

func seekKey(decoder *json.Decoder, key string) bool {
	for decoder.More() {
		if nextIs(decoder, key) {
			return true
		}
		if decoder.Decode(&skipped{}) != nil {
			break
		}
	}
	return false
}

func isOneValue(text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	return decoder.Decode(&skipped{}) != nil || errors.Is(decoder.Decode(&skipped{}), io.EOF)
}

// without leaves only the line ends of a stretch of text.
func without(section source.Section, start, end int) source.Section {
	text := section.Text
	section.Text = slices.Concat(text[:start], bytes.Repeat(newline, bytes.Count(text[start:end], newline)), text[end:])
	return section
}

// indentation splits a line; the content of a blank line or a comment is empty.
func indentation(line []byte) (depth int, content []byte) {
	for depth < len(line) && line[depth] == ' ' {
		depth++
	}
	if content = bytes.TrimSpace(line[depth:]); len(content) > 0 && content[0] == '#' {
		content = nil
	}
	return depth, content
}

func isItem(content []byte) bool {
	return content[0] == '-' && (len(content) == 1 || content[1] == ' ')
}
