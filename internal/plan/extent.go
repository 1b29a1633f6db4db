package plan

import (
	"slices"

	"github.com/schedlint/schedlint/internal/source"
)

// Reaches reports whether the run was asked to cover path. What lies beyond may
// serve targets that this run leaves out.
func (p *Plan) Reaches(path string) bool {
	return p.extent == nil || slices.ContainsFunc(p.extent, func(root string) bool { return source.Within(root, path) })
}

// HasEveryCluster reports whether the run covers all the config's clusters.
func (p *Plan) HasEveryCluster() bool {
	return !slices.ContainsFunc(p.Config.ClusterNames(), func(name string) bool {
		return !slices.ContainsFunc(p.Clusters, func(cluster *Cluster) bool { return cluster.Name == name })
	})
}

// extentOf returns what a request names, or nil where it means all the config's targets.
func (p *Plan) extentOf(request Request) []string {
	paths := request.Paths
	if len(paths) == 0 {
		if len(p.Config.Targets) > 0 {
			return nil
		}
		paths = []string{"."}
	}
	return mapPaths(slices.Concat(paths, request.Helm.ValueFiles), p.Abs)
}
