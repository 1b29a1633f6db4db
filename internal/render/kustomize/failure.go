package kustomize

import (
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
)

var (
	layerName = regexp.MustCompile(layerPrefix + `(\d+)`)
	// wrapping is what Kustomize puts before a cause at each level.
	wrapping = regexp.MustCompile(`(?s)^.*(?:recursed (?:accumulation of|merging from) path|couldn't make target for path|merging resources from|accumulating resources from) '[^']*': `)
	// dump begins the part of a message that quotes a whole object, patch or
	// config, or a value, any of which may be a Secret's.
	dump = regexp.MustCompile(`(?s)(?: in object | in obj |:? ?\[patch: | with config: | for value |ID conflict: |node contents:|, value: |literal sources?|:? ?\n|\\n).*`)
	// excerpt is the YAML library's quotation of a value.
	excerpt      = regexp.MustCompile(" `[^`]*`")
	sandboxName  = regexp.MustCompile(`[/\\]?(?:layer|file)-\d+`)
	unknownField = regexp.MustCompile(`unknown field "([^"]*)"`)
)

// brief returns the cause in an error of Kustomize's, with no value quoted.
func brief(err error) string {
	message := strings.ReplaceAll(err.Error(), "unmarshal errors:\n ", "")
	message = wrapping.ReplaceAllString(message, "")
	message = excerpt.ReplaceAllString(dump.ReplaceAllString(message, ""), "")
	return strings.TrimRight(sandboxName.ReplaceAllString(message, "a file"), `:\ `)
}

// explain places a failed build: at the step where the replay fails too, or else
// in the innermost kustomization that the engine names.
func (l *loader) explain(err error, replayed *replay, root *layer) error {
	if failure, placed := errors.AsType[*fault](err); placed {
		return failure.at.errorf("%s", failure.message)
	}
	if replayed.failure != nil {
		return replayed.failure()
	}
	at := root.at
	if names := layerName.FindAllStringSubmatch(err.Error(), -1); len(names) > 0 {
		if index, _ := strconv.Atoi(names[len(names)-1][1]); index < len(l.sandbox.layers) {
			at = l.sandbox.layers[index].at
		}
	}
	for _, y := range l.sandbox.layers {
		for i, variable := range y.spec.Vars {
			if strings.Contains(err.Error(), "var '{"+variable.Name+" ") || strings.Contains(err.Error(), "var '"+variable.Name+"'") {
				at = y.at.key("vars").index(i)
			}
		}
	}
	return at.errorf("Kustomize fails: %s", brief(err))
}

// unprintable places an object that was built but cannot be written as JSON.
func (l *loader) unprintable(root *layer, id identity, err error) error {
	at := root.at
	replayed := l.finalReplay(root)
	if twin := replayed.twin(id); twin != nil && replayed.isMarked(twin.YNode()) {
		at = replayed.siteOf(twin.YNode())
	}
	message := strings.TrimPrefix(brief(err), "yaml: ")
	if failure, placed := errors.AsType[*source.Error](err); placed {
		message = failure.Message
	} else if _, unsupported := errors.AsType[*json.UnsupportedTypeError](err); unsupported {
		message = "a map key is a number or a boolean; put it in quotes"
	}
	return at.errorf("%s %s cannot be applied: %s", id.kind, id.name, lineNumbers.ReplaceAllString(message, ""))
}

// lineNumbers are those of the printed object, which the user never sees.
var lineNumbers = regexp.MustCompile(` ?line \d+: | at line \d+`)

// specError places an error from decoding a kustomization.
func specError(d *document, err error) error {
	if match := unknownField.FindStringSubmatch(err.Error()); match != nil {
		if path, known := findUnknown(d.root, reflect.TypeFor[types.Kustomization](), nil); path != nil {
			key := path[len(path)-1].Key
			return source.Errorf(d.at.below(path).locate(source.Key).Span, "Kustomize has no field %q here; %s", key, suggest.OneOf(key, known))
		}
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		at := d.at.key(strings.Split(mismatch.Field, ".")...)
		return at.errorf("%s holds a %s, where Kustomize expects %s", mismatch.Field, jsonKinds.Replace(mismatch.Value), describeType(mismatch.Type))
	}
	return d.at.errorf("%s", brief(err))
}

var jsonKinds = strings.NewReplacer("array", "list", "object", "map", "bool", "boolean")

func describeType(want reflect.Type) string {
	switch want.Kind() {
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "a map"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	}
	return "a number"
}

// findUnknown returns the first key that a type lacks, and the keys that it has.
func findUnknown(node *yaml.Node, want reflect.Type, path source.Path) (source.Path, []string) {
	switch node = source.Unalias(node); want.Kind() {
	case reflect.Pointer:
		return findUnknown(node, want.Elem(), path)
	case reflect.Slice:
		for i, item := range node.Content {
			if found, known := findUnknown(item, want.Elem(), path.Index(i)); found != nil {
				return found, known
			}
		}
	case reflect.Struct:
		names, types := jsonFields(want)
		for _, field := range source.Fields(node) {
			inner, known := types[strings.ToLower(field.Key.Value)]
			if !known {
				return path.Key(field.Key.Value), names
			}
			if found, known := findUnknown(field.Value, inner, path.Key(field.Key.Value)); found != nil {
				return found, known
			}
		}
	}
	return nil, nil
}

// jsonFields returns a struct's keys, and their types by key in lower case.
func jsonFields(structure reflect.Type) (names []string, types map[string]reflect.Type) {
	types = map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(structure) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names, types[strings.ToLower(name)] = append(names, name), field.Type
		}
	}
	return names, types
}
