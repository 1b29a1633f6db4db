package helm

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
)

// withoutSecrets hides values in a template's message: all that the user gave,
// and those defaults whose key suggests a secret.
func (in *installation) withoutSecrets(message string) string {
	const shortest = 4 // shorter ones are ordinary words and numbers
	sensitive := regexp.MustCompile(`(?i)pass|secret|token|credential|key|cert|auth|dsn|url`)
	var secrets []string
	for _, set := range in.valueSets() {
		walk(set.Values, nil, func(path source.Path, value any) bool {
			if _, isBool := value.(bool); isBool || value == nil || size(value) > 0 || set.chart != nil && !sensitive.MatchString(path.String()) {
				return true
			}
			text := fmt.Sprint(value)
			quoted := strconv.Quote(text)
			forms := append(strings.Split(text, "\n"), quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(text)), scalarText(value))
			for _, form := range forms {
				if form = strings.TrimSpace(form); len(text) >= shortest && len(form) >= shortest && strings.Contains(message, form) {
					secrets = append(secrets, form)
				}
			}
			return true
		})
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, hidden)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// withoutQuotations hides the text that a YAML reader's message quotes from its input.
func withoutQuotations(message string) string {
	quotation := regexp.MustCompile("(?s)(anchor )['\"].*['\"]|`.*`|(invalid map key: |key: ).*")
	return quotation.ReplaceAllString(message, "${1}${2}"+hidden)
}
