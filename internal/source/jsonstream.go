package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// splitJSON cuts a stream of JSON objects into sections that YAML can parse.
func splitJSON(text []byte) (sections []Section, isJSON bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for start, linesBefore := int64(0), 0; ; {
		if err := decoder.Decode(&struct{}{}); err != nil {
			return sections, errors.Is(err, io.EOF)
		}
		end := decoder.InputOffset()
		if rest, _, _ := bytes.Cut(text[end:], []byte("\n")); len(bytes.TrimSpace(rest)) == 0 {
			end = min(end+int64(len(rest))+1, int64(len(text))) // the next section starts on its own line
		}
		value := text[start:end]
		sections = append(sections, Section{joinSurrogates(value), linesBefore})
		start, linesBefore = end, linesBefore+bytes.Count(value, []byte("\n"))
	}
}

var jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]..\\u....|\\.`)

// joinSurrogates respells the one JSON escape that YAML lacks.
func joinSurrogates(value []byte) []byte {
	if !bytes.Contains(value, []byte(`\u`)) {
		return value
	}
	return jsonEscape.ReplaceAllFunc(value, func(escape []byte) []byte {
		var character string
		if len(escape) != len(`\ud83d\ude00`) || json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &character) != nil {
			return escape
		}
		return fmt.Appendf(nil, `\U%08X`, []rune(character)[0])
	})
}
