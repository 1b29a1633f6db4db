package gitops

import (
	"slices"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/render"
)

// node is a target in the tree of what deploys what.
type node struct {
	Rendered
	// object declares the release; it is nil for a root.
	object       *manifest.Object
	parent, root *node
	depth        int
	// covered is set for a root that a release deploys.
	covered bool
}

func newRoot(rendered Rendered) *node {
	root := &node{Rendered: rendered}
	root.root = root
	return root
}

// children returns the releases among a node's objects. One that has led here
// already is left out, as when flux-system deploys the folder that it is in.
func (n *node) children() (children []*node) {
	for index, object := range n.Output.Objects {
		if !deploysSomething(object) || n.descendsFrom(object) {
			continue
		}
		child := &node{object: object, parent: n, root: n.root, depth: n.depth + 1}
		child.Target = render.Target{
			Kind:      render.GitOps,
			Path:      object.Origin.File,
			Name:      object.String(),
			Namespace: namespaceOf(object),
			Release:   &render.Release{Declaration: n.declaration(index)},
		}
		children = append(children, child)
	}
	return children
}

func (n *node) declaration(index int) render.Declaration {
	object := n.Output.Objects[index]
	return render.Declaration{
		Group: object.Group(), Kind: object.Kind, Namespace: object.Namespace, Name: object.Name,
		JSON: object.JSON, Parent: &n.Target, Object: index,
	}
}

// descendsFrom leaves out the namespace, which a release may set on its own declaration.
func (n *node) descendsFrom(object *manifest.Object) bool {
	for ; n.object != nil; n = n.parent {
		if n.object.Kind == object.Kind && n.object.Name == object.Name && n.object.Origin.File == object.Origin.File {
			return true
		}
	}
	return false
}

// descend visits nodes level by level, and goes below those for which visit
// returns true.
func descend(tops []*node, visit func(*node) bool) {
	for queue := slices.Clone(tops); len(queue) > 0; queue = queue[1:] {
		if visit(queue[0]) {
			queue = append(queue, queue[0].children()...)
		}
	}
}
