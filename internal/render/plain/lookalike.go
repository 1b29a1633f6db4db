package plain

import (
	"bytes"
	"slices"

	"github.com/schedlint/schedlint/internal/source"
)

// A folder holds files that look like manifests but that nobody applies as
// they are. These tests tell them apart, so that a search skips them.

var podSpecPaths = map[string]source.Path{
	"Pod":                   source.Keys("spec"),
	"Deployment":            source.Keys("spec", "template", "spec"),
	"StatefulSet":           source.Keys("spec", "template", "spec"),
	"DaemonSet":             source.Keys("spec", "template", "spec"),
	"ReplicaSet":            source.Keys("spec", "template", "spec"),
	"ReplicationController": source.Keys("spec", "template", "spec"),
	"Job":                   source.Keys("spec", "template", "spec"),
	"CronJob":               source.Keys("spec", "jobTemplate", "spec", "template", "spec"),
}

var builtInVersions = []string{"v1", "apps/v1", "batch/v1"}

// isPatch reports a workload that lacks what every whole one has: a container
// and, for the kinds of apps/v1, a selector.
func isPatch(document source.Document) bool {
	podSpec, isWorkload := podSpecPaths[textAt(document, "kind")]
	version := textAt(document, "apiVersion")
	if !isWorkload || !slices.Contains(builtInVersions, version) {
		return false
	}
	return !has(document, podSpec.Key("containers").Index(0).Key("image")) ||
		version == "apps/v1" && !has(document, source.Keys("spec", "selector"))
}

// namesWorkloadKind reports a document that was surely meant as a workload.
func namesWorkloadKind(document source.Document) bool {
	podSpec, isWorkload := podSpecPaths[textAt(document, "kind")]
	return isWorkload && has(document, source.Keys("metadata", "name")) && has(document, podSpec.Key("containers").Index(0).Key("image"))
}

// lacksOnlyKind reports a document that is a whole built-in workload but for its kind.
func lacksOnlyKind(document source.Document) bool {
	if !slices.Contains(builtInVersions, textAt(document, "apiVersion")) || !has(document, source.Keys("metadata", "name")) {
		return false
	}
	for _, podSpec := range podSpecPaths {
		if has(document, podSpec.Key("containers").Index(0).Key("image")) {
			return true
		}
	}
	return false
}

func isTemplate(text []byte) bool {
	return slices.ContainsFunc([]string{"{{", "{%", "<%", "%{", "#@"}, func(marker string) bool {
		return bytes.Contains(text, []byte(marker))
	})
}

func namesObjectType(text []byte) bool {
	return bytes.Contains(text, []byte("apiVersion")) && bytes.Contains(text, []byte("kind"))
}

func has(document source.Document, path source.Path) bool {
	_, steps := document.Find(path)
	return steps == len(path)
}

func textAt(document source.Document, key string) string {
	if field, steps := document.Find(source.Keys(key)); steps == 1 {
		return field.Value.Value
	}
	return ""
}
