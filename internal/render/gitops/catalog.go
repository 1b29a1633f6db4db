package gitops

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// catalog finds the objects that releases name. One run may hold the folders of
// several clusters, with the same names in each, so the nearest object wins.
type catalog struct {
	// holdings is keyed by kind and name.
	holdings map[reference][]holding
	// bootstraps holds the names of the Kustomizations that each root declares.
	bootstraps map[*node][]string
}

// holding is an object in a node's output.
type holding struct {
	holder *node
	index  int
	// sealed is set where the object only makes a Secret, inside the cluster.
	sealed bool
}

func (h holding) object() *manifest.Object { return h.holder.Output.Objects[h.index] }

func newCatalog(holders []*node) *catalog {
	c := &catalog{holdings: map[reference][]holding{}, bootstraps: map[*node][]string{}}
	for _, holder := range holders {
		for index, object := range holder.Output.Objects {
			add := func(kind, name string) {
				key := reference{Kind: kind, Name: name}
				c.holdings[key] = append(c.holdings[key], holding{holder, index, kind == "Secret" && object.Kind != kind})
			}
			switch group := object.Group(); {
			case group == "source.toolkit.fluxcd.io", object.Is("", "ConfigMap"), object.Is("", "Secret"):
				add(object.Kind, object.Name)
			case object.Is("source.extensions.fluxcd.io", "ArtifactGenerator"):
				for _, artifact := range specOf[generatorSpec](object.JSON).Artifacts {
					add(externalArtifact, artifact.Name)
				}
			case object.Is("external-secrets.io", "ExternalSecret"), object.Is("bitnami.com", "SealedSecret"):
				add("Secret", cmp.Or(specOf[struct{ Target struct{ Name string } }](object.JSON).Target.Name, object.Name))
			case holder == holder.root && object.Is(fluxKustomization.group, fluxKustomization.name):
				c.bootstraps[holder] = append(c.bootstraps[holder], object.String())
			}
		}
	}
	return c
}

// usedBy returns the objects that a release names, as far as they are rendered.
func (c *catalog) usedBy(release *node) (used []render.Declaration) {
	add := func(named reference, namespace string) (declared render.Declaration, added bool) {
		if slices.ContainsFunc(used, func(known render.Declaration) bool { return known.Kind == named.Kind && known.Name == named.Name }) {
			return declared, false
		}
		named.Namespace = cmp.Or(named.Namespace, namespace)
		if declared, added = c.find(release, named); added {
			used = append(used, declared)
		}
		return declared, added
	}
	var addSource func(reference, string)
	addSource = func(named reference, namespace string) {
		if declared, added := add(named, namespace); added {
			addSource(specOf[sourceSpec](declared.JSON).SourceRef, declared.Namespace)
			for _, input := range specOf[generatorSpec](declared.JSON).Sources {
				addSource(input.reference, declared.Namespace)
			}
		}
	}
	switch object := release.object; kindOf(release.Target.Release.Declaration) {
	case helmRelease:
		spec := specOf[helmReleaseSpec](object.JSON)
		addSource(cmp.Or(spec.ChartRef, spec.Chart.Spec.SourceRef), object.Namespace)
		for _, values := range spec.ValuesFrom {
			add(values.reference, object.Namespace)
		}
	case fluxKustomization:
		spec := specOf[kustomizationSpec](object.JSON)
		addSource(spec.SourceRef, object.Namespace)
		for _, variables := range spec.PostBuild.SubstituteFrom {
			add(variables.reference, object.Namespace)
		}
	}
	return used
}

func (c *catalog) find(user *node, named reference) (declared render.Declaration, found bool) {
	holdsValues := named.Kind == "ConfigMap" || named.Kind == "Secret"
	var nearest []holding
	var best []int
	for _, each := range c.holdings[reference{Kind: named.Kind, Name: named.Name}] {
		root, sameNamespace := each.holder.root, each.object().Namespace == named.Namespace
		switch {
		case !sameNamespace && writesNamespace(each.object()) && writesNamespace(user.object):
			continue
		case root != user.root && (each.holder.covered || holdsValues && c.areRivals(root, user.root)):
			continue
		}
		rank := []int{
			score(!each.holder.covered), score(sameNamespace), score(each.holder.Output == user.parent.Output), score(root == user.root),
			sharedFolders(root.Target.Path, user.root.Target.Path),
		}
		if order := slices.Compare(rank, best); order > 0 {
			nearest, best = []holding{each}, rank
		} else if order == 0 {
			nearest = append(nearest, each)
		}
	}
	if len(nearest) == 0 {
		return declared, false
	}
	chosen := nearest[0]
	declared = chosen.holder.declaration(chosen.index)
	declared.Kind, declared.Name = named.Kind, named.Name
	if named.Kind != "ConfigMap" || user.object.Kind != helmRelease.name {
		declared.Parent, declared.Object = nil, 0
	}
	if chosen.sealed || holdsValues && slices.ContainsFunc(nearest, func(each holding) bool { return !bytes.Equal(each.object().JSON, declared.JSON) }) {
		declared.JSON = nil
	}
	return declared, true
}

// areRivals reports whether two roots declare the same Kustomization, and so
// must belong to different clusters.
func (c *catalog) areRivals(a, b *node) bool {
	return slices.ContainsFunc(c.bootstraps[a], func(name string) bool { return slices.Contains(c.bootstraps[b], name) })
}

// writesNamespace is false for an object whose namespace is only our default;
// whatever applies it may well give it another.
func writesNamespace(object *manifest.Object) bool {
	var written struct{ Metadata struct{ Namespace string } }
	return json.Unmarshal(object.JSON, &written) == nil && written.Metadata.Namespace != ""
}

func score(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func sharedFolders(a, b string) int {
	separator := string(filepath.Separator)
	return source.SharedSteps(strings.Split(a, separator), strings.Split(b, separator))
}
