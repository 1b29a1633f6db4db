// Package gitops follows Flux and Argo CD objects to what they deploy. Expand
// turns rendered objects into further targets, and Render renders one of those.
//
// Start at [Expand], in expand.go, which the driver calls after each round of
// rendering. catalog.go finds the sources and ConfigMaps that a release names.
// Then read [Render], in render.go, which hands each kind to its files: flux_*.go,
// argo*.go and appset*.go. Those call the Helm, Kustomize and plain renderers, and
// share repository.go, for where a path is, and place.go, for where a field of the
// release is written.
package gitops
