package inventory

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
)

// Other tools' objects are read leniently, so a slip in one would drop nodes or
// labels in silence, and prove errors that are not there.

// nodeKinds gives, by API group, the kind that declares nodes.
var nodeKinds = map[string]string{"": "Node", "karpenter.sh": "NodePool", "eksctl.io": "ClusterConfig", "kind.x-k8s.io": "Cluster"}

// misspeltType refuses an object that was probably meant to declare nodes.
func misspeltType(object *manifest.Object, document source.Document) error {
	at, kindPath := locator(document.Locate), source.Keys("kind")
	if meant, ok := suggest.Nearest(object.Kind, []string{nodeKinds[object.Group()]}); ok {
		return at.errorf(kindPath, "unknown kind %q; did you mean %q?", object.Kind, meant)
	}
	if strings.ContainsFunc(object.Kind, func(r rune) bool { return r > unicode.MaxASCII || r == '.' || r == ' ' }) {
		return at.errorf(kindPath, "%q cannot be a kind", object.Kind)
	}
	if object.Kind == "NodePool" && strings.HasPrefix(object.APIVersion, "karpenter") {
		return at.errorf(source.Keys("apiVersion"), "a NodePool is in the API group karpenter.sh")
	}
	return nil
}

// nodeParts are the keys of a Node that are read, by the key above them.
var nodeParts = []struct {
	parent string
	keys   []string
}{
	{"", []string{"metadata", "spec", "status"}},
	{"metadata", []string{"labels"}},
	{"spec", []string{"taints", "unschedulable"}},
	{"status", []string{"allocatable", "capacity"}},
}

// misspeltNodeKeys finds the keys of a Node that are mistyped or at the wrong depth.
func misspeltNodeKeys(node source.Document) error {
	var failures []error
	for _, part := range nodeParts {
		parent, steps := node.Find(source.Keys(part.parent))
		if steps == 0 && part.parent != "" {
			continue
		}
		for _, field := range source.Fields(parent.Value) {
			key := field.Key.Value
			if meant, ok := suggest.Nearest(key, part.keys); ok {
				failures = append(failures, source.Errorf(node.Span(field.Key), "unknown key %q; did you mean %q?", key, meant))
			}
			for _, home := range nodeParts[1:] {
				if home.parent != part.parent && slices.Contains(home.keys, key) {
					failures = append(failures, source.Errorf(node.Span(field.Key), "the key %q belongs under %s", key, home.parent))
				}
			}
		}
	}
	return errors.Join(failures...)
}
