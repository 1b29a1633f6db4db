package rego

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// clusterWideRef is the pack's library on pools, which reads nothing of a subject.
var clusterWideRef = ast.Ref{ast.DefaultRootDocument, ast.StringTerm("lib"), ast.StringTerm("schedlint"), ast.StringTerm("inventory")}

// sharingCache is one subject's cache of rule values, which keeps those below
// clusterWideRef in a cache that all subjects share.
type sharingCache struct {
	topdown.VirtualCache
	shared topdown.VirtualCache
	// frames counts the with statements in force, under which nothing is shared.
	frames int
}

func (c *sharingCache) Push() {
	c.frames++
	c.VirtualCache.Push()
}

func (c *sharingCache) Pop() {
	c.frames--
	c.VirtualCache.Pop()
}

func (c *sharingCache) Get(ref ast.Ref) (*ast.Term, bool) { return c.holder(ref).Get(ref) }

func (c *sharingCache) Put(ref ast.Ref, value *ast.Term) { c.holder(ref).Put(ref, value) }

func (c *sharingCache) holder(ref ast.Ref) topdown.VirtualCache {
	if c.frames == 0 && ref.HasPrefix(clusterWideRef) {
		return c.shared
	}
	return c.VirtualCache
}
