package inventory

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/quantity"
	"github.com/schedlint/schedlint/internal/source"
)

// locator finds a field of the object that is being read.
type locator func(source.Path, source.Part) source.Span

func nowhere(source.Path, source.Part) source.Span { return source.Span{} }

func (at locator) errorf(path source.Path, format string, args ...any) error {
	return source.Errorf(at(path, source.Value), format, args...)
}

// decodeJSON reads the fields that into names, and lets the others be.
func decodeJSON(data []byte, into any, at locator) error {
	err := json.Unmarshal(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		path, _ := source.ParsePath(mismatch.Field) // at worst the fault is put at the object's first line
		return at.errorf(path, "%s: expected %s", mismatch.Field, describe(mismatch.Type.Kind()))
	}
	if err != nil {
		return at.errorf(nil, "%v", err)
	}
	return nil
}

func describe(kind reflect.Kind) string {
	switch kind {
	case reflect.Map, reflect.Struct:
		return "a map"
	case reflect.Slice:
		return "a list"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text"
	}
	return "a whole number"
}

// decodeNested is DecodeStrict for an UnmarshalYAML method, whose error is
// given its place by the caller.
func decodeNested(node *yaml.Node, into any) error {
	var problems []string
	for _, failure := range source.Errors(source.Document{Root: node}.DecodeStrict(into), source.Span{}) {
		problems = append(problems, failure.Message)
	}
	if problems == nil {
		return nil
	}
	return errors.New(strings.Join(problems, "; "))
}

// scalar is a string, number or boolean, as text.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.IndexByte("tf-0123456789", data[0]) >= 0 {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

func texts(scalars []scalar) []string {
	var all []string
	for _, value := range scalars {
		all = append(all, string(value))
	}
	return all
}

func readResources(amounts map[string]scalar, path source.Path, at locator) (corev1.ResourceList, error) {
	resources := make(corev1.ResourceList, len(amounts))
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		amount, err := quantity.Parse(string(amounts[name]))
		if err == nil && amount.Sign() < 0 {
			err = errors.New("an amount cannot be negative")
		}
		if err != nil {
			failures = append(failures, at.errorf(path.Key(name), "%s: %v", name, err))
			continue
		}
		resources[corev1.ResourceName(name)] = amount
	}
	return resources, errors.Join(failures...)
}
