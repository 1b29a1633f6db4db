package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
)

// checker validates decoded values.
type checker struct {
	*Report
	// locate turns the paths that the checks use into paths from the object's root.
	locate func(source.Path) source.Path
}

func (c checker) fault(at source.Path, fault Fault) {
	fault.Path = c.locate(at)
	c.Add(fault)
}

// invalid reports that the field at a path "is" or "has" what format says.
func (c checker) invalid(at source.Path, format string, args ...any) {
	c.fault(at, Fault{Message: FieldName(at) + " " + fmt.Sprintf(format, args...)})
}

func (c checker) isUnknown(at source.Path) bool { return c.HasUnknown() && c.IsUnknown(c.locate(at)) }

// synonyms are words that people write for an operator or a policy.
var synonyms = map[string][]string{
	"equal": {"In"}, "equals": {"Equal", "In"}, "=": {"Equal", "In"}, "==": {"Equal", "In"}, "in": {"Equal"},
	"notequal": {"NotIn"}, "notequals": {"NotIn"}, "!=": {"NotIn"},
	"notexists": {"DoesNotExist"}, "notexist": {"DoesNotExist"}, "noexists": {"DoesNotExist"},
	"greaterthan": {"Gt"}, ">": {"Gt"}, "lessthan": {"Lt"}, "<": {"Lt"},
	"noschedule": {"DoNotSchedule"},
}

// oneOf reports whether a word is among those allowed, and is a fault if not.
func oneOf[Word ~string](c checker, at source.Path, word Word, allowed ...string) bool {
	if slices.Contains(allowed, string(word)) {
		return true
	}
	choices := strings.Join(allowed, ", ")
	if word == "" {
		c.invalid(at, "is missing; write one of %s", choices)
		return false
	}
	fault := Fault{Message: fmt.Sprintf("%s is %q; expected one of %s", FieldName(at), word, choices)}
	if meant, certain := meantWord(string(word), allowed); meant != "" {
		message := fmt.Sprintf("%s is %q; did you mean %q?", FieldName(at), word, meant)
		fault = Fault{Message: message, Written: string(word), Meant: meant, Certain: certain}
	}
	c.fault(at, fault)
	return false
}

// meantWord is certain only of a slip of case, spacing or one letter: NotExists is near Exists, and means the opposite.
func meantWord(word string, allowed []string) (meant string, certain bool) {
	plain := strings.ToLower(strings.NewReplacer(" ", "", "_", "", "-", "").Replace(word))
	for _, candidate := range allowed {
		if lower := strings.ToLower(candidate); plain == lower || plain == lower+"s" || plain+"s" == lower {
			return candidate, true
		}
	}
	for _, synonym := range synonyms[plain] {
		if slices.Contains(allowed, synonym) {
			return synonym, false
		}
	}
	meant, _ = suggest.Nearest(word, allowed)
	return meant, len(meant) > 4 && len(meant)-1 <= len(word) && len(word) <= len(meant)+1 && synonyms[plain] == nil
}

// IsLabelKey reports whether a node or pod can carry a label with this key.
func IsLabelKey(key string) bool { return len(validation.IsQualifiedName(key)) == 0 }

// IsLabelValue reports whether a label can have this value.
func IsLabelValue(value string) bool { return len(validation.IsValidLabelValue(value)) == 0 }

const (
	atEachEnd   = ", with a letter or digit at each end"
	labelSyntax = "at most 63 letters, digits, '-', '_' and '.'" + atEachEnd
)

func (c checker) labelKey(at source.Path, part source.Part, key string) {
	switch {
	case IsLabelKey(key):
	case key == "" && part == source.Value:
		c.invalid(at, "is missing")
	default:
		message := fmt.Sprintf("%q is no label key: that is an optional lower-case DNS prefix and a slash, then %s", key, labelSyntax)
		c.fault(at, Fault{Part: part, Message: message})
	}
}

func (c checker) labelValue(at source.Path, value string) {
	if !IsLabelValue(value) {
		c.invalid(at, "is %q, which is no label value: that is %s", value, labelSyntax)
	}
}

func (c checker) labels(at source.Path, labels map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if !IsLabelKey(key) || !IsLabelValue(labels[key]) {
			c.labelKey(at.Key(key), source.Key, key)
			c.labelValue(at.Key(key), labels[key])
		}
	}
}

// objectName checks the name of an object, or a reference to one, if there is one.
func (c checker) objectName(at source.Path, name string) {
	if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		c.invalid(at, "is %q, which is no name: that is lower-case letters, digits, '-' and '.'"+atEachEnd, name)
	}
}

func (c checker) between(at source.Path, number, least, most int32) {
	switch {
	case least <= number && number <= most:
	case number == 0:
		c.invalid(at, "is missing or 0; it must be from %d to %d", least, most)
	default:
		c.invalid(at, "is %d; it must be from %d to %d", number, least, most)
	}
}

func (c checker) notNegative(at source.Path, number *int32) {
	if number != nil && *number < 0 {
		c.invalid(at, "is %d; it cannot be negative", *number)
	}
}
