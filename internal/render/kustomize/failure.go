package kustomize

import (
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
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

var jsonKinds = strings.NewReplacer("array", "list", "object", "map", "bool", "boolean")
