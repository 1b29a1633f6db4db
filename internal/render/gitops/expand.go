package gitops

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/render"
)

// Limits on releases that generate releases.
const (
	deepest      = 10
	mostReleases = 10_000
	// mostAttempts ends the rounds for a release whose variables depend on its own output.
	mostAttempts = 5
)

// Rendered is a target with what it rendered to.
type Rendered struct {
	Target render.Target
	Output *render.Output
}

// Expand returns the releases that a cluster's targets deploy, given all that
// has been rendered for it so far, oldest first. Render the new ones and ask
// again. Once none is new the answer is complete, and a release that it leaves
// out has been superseded: by the same one with its parent's patches, say, or
// with a ConfigMap that a later round brought.
func Expand(rendered []Rendered) []render.Target {
	e := expansion{done: map[digest]*render.Output{}, attempts: map[digest][]Rendered{}}
	var roots []*node
	for _, each := range rendered {
		if each.Target.Kind != render.GitOps {
			roots = append(roots, newRoot(each))
			continue
		}
		e.done[digestOf(each.Target)] = each.Output
		for _, key := range []digest{lineageOf(each.Target), textOf(each.Target)} {
			e.attempts[key] = append(e.attempts[key], each)
		}
	}
	var tops []*node
	for _, root := range roots {
		tops = append(tops, root.children()...)
	}
	if len(tops) == 0 {
		return nil
	}
	tops, e.catalog = e.survey(roots, tops)
	settled, waiting := e.settle(tops)
	var targets []render.Target
	for _, each := range append(settled, due(waiting)...) {
		targets = append(targets, each.Target)
	}
	return targets
}

type expansion struct {
	// done holds the output of each target that has been rendered.
	done map[digest]*render.Output
	// attempts holds the renders of one release, by lineageOf and by textOf.
	attempts map[digest][]Rendered
	catalog  *catalog
}

// survey follows each release to its latest render, whatever it was given. It
// returns the top releases that count, and the objects that the cluster holds.
func (e *expansion) survey(roots, tops []*node) ([]*node, *catalog) {
	families := make([][]*node, len(tops))
	coverers := map[string][]int{}
	for i, top := range tops {
		seen, surveyed := map[digest]bool{}, *top
		descend([]*node{&surveyed}, func(each *node) bool {
			text := textOf(each.Target)
			attempts := e.attempts[lineageOf(each.Target)]
			if len(attempts) == 0 {
				attempts = e.attempts[text] // it was reached by another way, and rendered once for both
			}
			if len(attempts) == 0 || seen[text] {
				return false
			}
			seen[text], each.Rendered = true, attempts[len(attempts)-1]
			families[i] = append(families[i], each)
			for _, path := range each.Output.Covers {
				coverers[path] = append(coverers[path], i)
			}
			return true
		})
	}
	// A target that a release deploys speaks through that release, with its
	// patches. Of two that deploy each other, one stays.
	dropped := make([]bool, len(tops))
	isCovered := func(root *node, except int) bool {
		return root.Target.YieldsToRelease() && slices.ContainsFunc(coverers[root.Target.Path], func(i int) bool { return i != except && !dropped[i] })
	}
	var kept, holders []*node
	for i, top := range tops {
		if dropped[i] = isCovered(top.root, i); !dropped[i] {
			kept, holders = append(kept, top), append(holders, families[i]...)
		}
	}
	for _, root := range roots {
		root.covered = isCovered(root, -1)
	}
	return kept, newCatalog(append(holders, roots...))
}

// settle joins each release with the objects that it names, and goes on below
// those that have been rendered just so.
func (e *expansion) settle(tops []*node) (settled, waiting []*node) {
	seen := map[digest]bool{}
	descend(tops, func(each *node) bool {
		release := each.Target.Release
		release.Uses = e.catalog.usedBy(each)
		content := contentOf(each)
		if seen[content] || len(seen) > mostReleases {
			return false
		}
		seen[content] = true
		switch {
		case len(seen) > mostReleases:
			release.Refusal = fmt.Sprintf("the cluster has more than %d releases", mostReleases)
		case each.depth > deepest:
			release.Refusal = fmt.Sprintf("releases deploy each other more than %d deep", deepest)
		}
		each.Output = e.done[digestOf(each.Target)]
		if attempts := e.attempts[lineageOf(each.Target)]; each.Output == nil && len(attempts) >= mostAttempts {
			each.Rendered = attempts[len(attempts)-1]
		}
		if each.Output == nil {
			waiting = append(waiting, each)
			return false
		}
		settled = append(settled, each)
		return true
	})
	return settled, waiting
}

// due picks the releases to render next, so that few are rendered in vain.
// Charts wait for the folders, which may hold their sources and values; and a
// release waits while another looks about to deploy the target that it is in.
func due(waiting []*node) []*node {
	folders := slices.DeleteFunc(slices.Clone(waiting), func(each *node) bool { return kindOf(each.Target.Release.Declaration) == helmRelease })
	if len(folders) == 0 {
		return waiting
	}
	deployed := map[*node][]string{}
	for _, each := range folders {
		deployed[each.root] = append(deployed[each.root], pathsNamedBy(each.object)...)
	}
	awaited := map[*node]bool{}
	for root := range deployed {
		place := filepath.ToSlash(root.Target.Path) + "/"
		for other, paths := range deployed {
			awaited[root] = awaited[root] || other != root && slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(place, path) })
		}
	}
	if free := slices.DeleteFunc(slices.Clone(folders), func(each *node) bool { return awaited[each.root] }); len(free) > 0 {
		return free
	}
	return folders
}

// pathsNamedBy returns the folders that an object deploys, between slashes.
func pathsNamedBy(object *manifest.Object) (paths []string) {
	type folder struct{ Path string }
	spec := specOf[struct {
		folder
		Source  folder
		Sources []folder
	}](object.JSON)
	for _, each := range append(spec.Sources, spec.folder, spec.Source) {
		if each.Path != "" {
			paths = append(paths, strings.TrimSuffix(path.Clean("/"+each.Path), "/")+"/")
		}
	}
	return paths
}

// specOf decodes as much of an object's spec as fits. Render reports what does not.
func specOf[Spec any](object []byte) Spec {
	var decoded struct{ Spec Spec }
	_ = json.Unmarshal(object, &decoded)
	return decoded.Spec
}

// namespaceOf returns where a release puts the objects that name no namespace.
func namespaceOf(object *manifest.Object) string {
	spec := specOf[struct {
		TargetNamespace string
		Destination     struct{ Namespace string }
	}](object.JSON)
	if object.Is(helmRelease.group, helmRelease.name) {
		return cmp.Or(spec.TargetNamespace, object.Namespace)
	}
	return cmp.Or(spec.TargetNamespace, spec.Destination.Namespace)
}
