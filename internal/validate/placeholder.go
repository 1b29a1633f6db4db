package validate

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/schedlint/schedlint/internal/source"
)

// Placeholder is a key or value that another tool fills in before the object
// reaches the cluster.
type Placeholder struct {
	Path source.Path
	Part source.Part
	// Text is as written, or Encrypted.
	Text string
}

// Encrypted stands in for a SOPS value, which is never kept.
const Encrypted = "(encrypted)"

// variable matches ${VAR} in all of Flux's forms, envsubst's $VAR, Kustomize's
// $(VAR), a quoted {{ template }}, and the Argo CD Vault plugin's <path:…>.
var variable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{[^}]+\}|\$\([\w.-]+\)|\$[A-Z_]{2}|\{\{.*\}\}|<path:[^>]+>`)
})

// IsPlaceholder reports whether text is or holds a value that is filled in later.
func IsPlaceholder(text string) bool {
	_, ok := placeholderText([]byte(text))
	return ok
}

func placeholderText(text []byte) (string, bool) {
	switch {
	case bytes.HasPrefix(text, []byte("ENC[")):
		return Encrypted, true
	case bytes.ContainsAny(text, "${<(") && (string(text) == Encrypted || variable().Match(text)):
		return string(text), true
	}
	return "", false
}

// notePlaceholder records the field being decoded, if text is a placeholder.
func (r *Reading) notePlaceholder(text []byte, part source.Part) bool {
	shown, ok := placeholderText(text)
	if ok {
		path := r.here()
		r.Placeholders = append(r.Placeholders, Placeholder{Path: path, Part: part, Text: shown})
		r.unread.add(path)
	}
	return ok
}
