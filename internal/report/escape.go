package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Sanitize makes users' text safe to print on one line of a terminal or a CI
// log. It spells out line breaks, control characters and invisible formatting
// such as bidi overrides, and defuses what a CI runner reads as a command.
// A tab becomes four spaces.
func Sanitize(text string) string {
	var safe strings.Builder
	safe.Grow(len(text))
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == '\t':
			safe.WriteString("    ")
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&safe, `\x%02x`, text[i])
		case isHidden(r):
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		case completesCommand(text[:i], r):
			safe.WriteString(`\` + string(r))
		default:
			safe.WriteRune(r)
		}
		i += size
	}
	return safe.String()
}

// SanitizeLines is Sanitize for text whose line breaks are meant.
func SanitizeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Sanitize(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// isHidden reports whether r acts on the display rather than showing in it.
func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// completesCommand reports whether r, after the text before it, opens a command
// of GitHub Actions ("::" first on a line, "##[" anywhere) or Azure Pipelines.
func completesCommand(before string, r rune) bool {
	switch r {
	case '[':
		return strings.HasSuffix(before, "##") || strings.HasSuffix(before, "##vso")
	case ':':
		indent, found := strings.CutSuffix(before, ":")
		return found && strings.TrimRightFunc(indent, unicode.IsSpace) == ""
	}
	return false
}

// encodeJSON writes value so that it decodes to the very same text, yet is as
// safe to print as Sanitize would make it.
func encodeJSON(out *bufio.Writer, value any, indent string) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text, written := encoded.String(), 0
	for i, r := range text {
		// The encoder has dealt with the characters below the space.
		if r > '~' && isHidden(r) || r == '[' && completesCommand(text[:i], r) {
			out.WriteString(text[written:i])
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(out, `\u%04x`, unit)
			}
			written = i + utf8.RuneLen(r)
		}
	}
	_, err := out.WriteString(text[written:])
	return err
}
