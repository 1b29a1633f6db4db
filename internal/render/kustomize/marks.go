package kustomize

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/schedlint/schedlint/internal/source"
)

// mark says where a node of a replay was written. Its number is kept in the
// node's Line, which Kustomize's filters copy with the node and never read. So
// marks change no value, and merge keys and selectors work as in the real build.
type mark struct {
	at site
	// value shows when a filter has overwritten the node in place.
	value string
}

// firstMark is above any real line of a node that a filter has parsed.
const firstMark = 1 << 30

func (r *replay) nextMark() int { return firstMark + len(r.marks) }

func (r *replay) mark(node *yaml.Node, at site) {
	node.Line = r.nextMark()
	r.marks = append(r.marks, mark{at, node.Value})
}

func (r *replay) isMarked(node *yaml.Node) bool {
	return node.Line >= firstMark && r.marks[node.Line-firstMark].value == node.Value
}

// siteOf returns where a node was written; it has no tracer if that is unknown.
func (r *replay) siteOf(node *yaml.Node) site {
	if node.Line < firstMark {
		return site{}
	}
	return r.marks[node.Line-firstMark].at
}

// copyMarked copies a node with its aliases expanded, and marks all of it.
func (r *replay) copyMarked(node *yaml.Node, at site) *yaml.Node {
	node = source.Unalias(node)
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	r.mark(copied, at)
	for _, field := range source.Fields(node) {
		fieldAt := at.key(field.Key.Value)
		copied.Content = append(copied.Content, r.copyMarked(field.Key, fieldAt), r.copyMarked(field.Value, fieldAt))
	}
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			copied.Content = append(copied.Content, r.copyMarked(item, at.index(i)))
		}
	}
	return copied
}

// change says where the nodes that a step makes were written.
type change struct {
	at site
	// claim reports whether the step sets the scalar at path, and where.
	claim func(path source.Path, value string) (site, bool)
	// keysFrom is the first mark of a patch, whose keys come with its values.
	keysFrom int
}

// track runs work, and then marks the nodes that it made in these resources.
func (r *replay) track(resources []*resource.Resource, by change, work func() error) error {
	before := make([]map[string]site, len(resources))
	for i, each := range resources {
		before[i] = r.marksBelow(each.YNode(), "apiVersion", "kind", "metadata")
	}
	err := work()
	for i, each := range resources {
		if !each.IsNilOrEmpty() {
			settler{r, by, before[i]}.settle(each.YNode(), nil, nil)
		}
	}
	return err
}

// marksBelow returns the sites under some top-level keys, by path. Kustomize
// rebuilds those parts of an object even where it changes nothing.
func (r *replay) marksBelow(root *yaml.Node, keys ...string) map[string]site {
	sites := map[string]site{}
	var walk func(node *yaml.Node, path source.Path)
	walk = func(node *yaml.Node, path source.Path) {
		if r.isMarked(node) {
			sites[path.String()] = r.siteOf(node)
		}
		for _, field := range source.Fields(node) {
			if len(path) > 0 || slices.Contains(keys, field.Key.Value) {
				walk(field.Value, path.Key(field.Key.Value))
			}
		}
	}
	walk(root, nil)
	return sites
}

// settler marks what one step left unmarked in one object.
type settler struct {
	*replay
	change
	before map[string]site
}

// settle marks a node and all below it. key is the node's own, in a map.
func (s settler) settle(node, key *yaml.Node, path source.Path) {
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode {
			s.settle(child, nil, append(path, source.Step{Index: i, IsIndex: true}))
		} else if i%2 == 1 {
			s.settle(child, node.Content[i-1], append(path, source.Step{Key: node.Content[i-1].Value}))
		}
	}
	if !s.isMarked(node) {
		s.mark(node, s.attribute(node, key, path))
	}
	patched := s.keysFrom > 0 && node.Line >= s.keysFrom && node.Kind == yaml.ScalarNode
	if key != nil && (patched || !s.isMarked(key)) {
		s.mark(key, s.siteOf(node))
	}
}

func (s settler) attribute(node, key *yaml.Node, path source.Path) site {
	if s.claim != nil && node.Kind == yaml.ScalarNode {
		if at, sets := s.claim(path, node.Value); sets {
			if key != nil && !at.whole {
				key.Line = 0 // it is written there too
			}
			return at
		}
	}
	if at, existed := s.before[path.String()]; existed {
		return at
	}
	switch {
	case node.Kind == yaml.ScalarNode:
	case key != nil && s.isMarked(key):
		return s.siteOf(key)
	case len(node.Content) > 0:
		at := s.siteOf(node.Content[0])
		if !at.whole && len(at.path) > 0 {
			at.path = at.path[:len(at.path)-1]
		}
		return at
	}
	return s.at.asWhole().roughly()
}
