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
	podSpec, isWorkload := podSpecPaths[source.TextAt(document.Root, "kind")]
	version := source.TextAt(document.Root, "apiVersion")
	if !isWorkload || !slices.Contains(builtInVersions, version) {
		return false
	}
	return !hasImage(document, podSpec) ||
		version == "apps/v1" && !document.Has(source.Keys("spec", "selector"))
}

// namesWorkloadKind reports a document that was surely meant as a workload.
func namesWorkloadKind(document source.Document) bool {
	podSpec, isWorkload := podSpecPaths[source.TextAt(document.Root, "kind")]
	return isWorkload && document.Has(source.Keys("metadata", "name")) && hasImage(document, podSpec)
}

// lacksOnlyKind reports a document that is a whole built-in workload but for its kind.
func lacksOnlyKind(document source.Document) bool {
	if !slices.Contains(builtInVersions, source.TextAt(document.Root, "apiVersion")) || !document.Has(source.Keys("metadata", "name")) {
		return false
	}
	for _, podSpec := range podSpecPaths {
		if hasImage(document, podSpec) {
			return true
		}
	}
	return false
}

func hasImage(document source.Document, podSpec source.Path) bool {
	return document.Has(podSpec.Key("containers").Index(0).Key("image"))
}

func isTemplate(text []byte) bool {
	return slices.ContainsFunc([]string{"{{", "{%", "<%", "%{", "#@"}, func(marker string) bool {
		return bytes.Contains(text, []byte(marker))
	})
}

func namesObjectType(text []byte) bool {
	return bytes.Contains(text, []byte("apiVersion")) && bytes.Contains(text, []byte("kind"))
}
