package render

import "slices"

// Release is what a Flux or Argo CD object asks to have deployed. It holds all
// that rendering needs, so Parent is rendered again only to trace a field.
type Release struct {
	// Declaration is the HelmRelease, Kustomization or Application.
	Declaration
	// Uses holds the sources, ConfigMaps and Secrets that it names and that some
	// target of the cluster renders.
	Uses []Declaration
	// Refusal, if set, says which limit keeps the release from being rendered.
	Refusal string
}

// Declaration is an object that another target rendered.
type Declaration struct {
	Group, Kind, Namespace, Name string
	// JSON is nil for an object that exists but whose content cannot be known.
	JSON []byte
	// Parent rendered the object, and Object is its index in Parent's output.
	// Both are left out where no finding is traced into the object.
	Parent *Target
	Object int
}

// YieldsToRelease reports whether a release that deploys the target's path
// takes its place. A chart that the user gave values is a deployment of its own.
func (t Target) YieldsToRelease() bool {
	helm := t.Helm
	return t.Kind != GitOps && (t.Found || helm.ReleaseName == "" && len(slices.Concat(helm.ValueFiles, helm.Set, helm.SetString, helm.SetJSON, helm.SetFile)) == 0)
}

// Root returns the target that the user named, or a search found, and that
// leads to this one.
func (t Target) Root() Target {
	for t.Release != nil {
		t = *t.Release.Parent
	}
	return t
}
