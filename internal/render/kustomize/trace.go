package kustomize

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// tracer replays the layers on its first call, and answers every batch from that.
func (l *loader) tracer(root *layer, built []builtObject) render.Tracer {
	return func(queries []render.Query) []source.Location {
		pairs := map[int]pair{}
		sites := make([]site, len(queries))
		for i, query := range queries {
			twins, known := pairs[query.Object]
			if !known {
				twins = newPair(l.finalReplay(root), built[query.Object])
				pairs[query.Object] = twins
			}
			if sites[i] = twins.trace(query.Path, query.Part); sites[i].tracer == nil {
				sites[i] = root.at.asWhole().roughly()
			}
		}
		locations := locateAll(sites, queries)
		for i, location := range locations {
			locations[i] = l.editable(location)
		}
		return locations
	}
}

// finalReplay is the replay of layers that have been built, and no longer change.
func (l *loader) finalReplay(root *layer) *replay {
	l.replayOnce.Do(func() { l.replayed = l.replay(root) })
	return l.replayed
}

// locateAll asks each site's tracer once, for all the sites that share it.
func locateAll(sites []site, queries []render.Query) []source.Location {
	waiting := map[*render.Tracer][]int{}
	for i, at := range sites {
		waiting[at.tracer] = append(waiting[at.tracer], i)
	}
	locations := make([]source.Location, len(sites))
	for _, at := range sites {
		indexes := waiting[at.tracer]
		if len(indexes) == 0 {
			continue
		}
		delete(waiting, at.tracer)
		batch := make([]render.Query, len(indexes))
		for j, i := range indexes {
			batch[j] = sites[i].query(queries[i].Part)
		}
		for j, location := range (*at.tracer)(batch) {
			location.Approximate = location.Approximate || sites[indexes[j]].approximate
			locations[indexes[j]] = location
		}
	}
	return locations
}

// pair is an object as the engine built it, and as it was replayed.
type pair struct {
	*replay
	built source.Document
	twin  *resource.Resource
}

func newPair(r *replay, object builtObject) pair {
	built := source.Document{Root: &yaml.Node{}}
	var parsed yaml.Node
	if yaml.Unmarshal(object.json, &parsed) == nil {
		built.Root = parsed.Content[0]
	}
	return pair{r, built, r.twin(object.identity)}
}

// trace returns the site of a field, which is exact only where the replay agrees
// with the engine on that field.
func (p pair) trace(path source.Path, part source.Part) site {
	if p.twin == nil {
		return site{}
	}
	replayed := source.Document{Root: p.twin.YNode()}
	field, steps := replayed.Find(path)
	at := p.siteOf(field.Value)
	if steps < len(path) || field.Value.Tag == "!!null" {
		for _, removed := range slices.Backward(p.removals[p.twin]) {
			if len(removed.path) > steps && path.HasPrefix(removed.path) {
				return removed.at
			}
		}
	}
	switch {
	case steps < len(path):
		at = at.below(path[steps:])
		if patch, found := p.chooserOfNodes(path[:steps]); found && path[steps].Key == "tolerations" {
			at = patch.below(path)
		}
	case part == source.Key && field.Key != nil:
		at = p.siteOf(field.Key)
	}
	if !agrees(replayed, p.built, path) {
		at = at.roughly()
	}
	return at
}

// chooserOfNodes returns the last patch that chooses the nodes of the pod spec at
// a path. A toleration for them belongs there, and not in a base that others share.
func (p pair) chooserOfNodes(spec source.Path) (site, bool) {
	for _, each := range slices.Backward(p.merges[p.twin]) {
		if slices.ContainsFunc([]source.Path{spec.Key("nodeSelector"), spec.Key("affinity", "nodeAffinity")}, each.patch.Has) {
			return each.at, true
		}
	}
	return site{}, false
}

// agrees reports whether two documents hold the same at a path, in lists of the
// same length on the way there.
func agrees(replayed, built source.Document, path source.Path) bool {
	for i, step := range path {
		if step.IsIndex {
			mine, _ := replayed.Find(path[:i])
			theirs, _ := built.Find(path[:i])
			if len(mine.Value.Content) != len(theirs.Value.Content) {
				return false
			}
		}
	}
	mine, mySteps := replayed.Find(path)
	theirs, theirSteps := built.Find(path)
	if mySteps < len(path) || theirSteps < len(path) {
		return mySteps < len(path) && theirSteps < len(path)
	}
	if mine.Value.Kind != theirs.Value.Kind || mine.Value.Value == theirs.Value.Value {
		return mine.Value.Kind == theirs.Value.Kind
	}
	spelt, err := source.Document{Root: mine.Value}.JSON() // 0x10 is 16, and yes in a JSON patch is true
	return err == nil && bytes.Equal(spelt, []byte(theirs.Value.Value))
}
