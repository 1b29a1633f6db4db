package gitops

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/kustomize"
	"github.com/schedlint/schedlint/internal/source"
)

type applicationSpec struct {
	Source         *argoSource
	Sources        []*argoSource
	SourceHydrator struct{ DrySource *argoSource }
}

type argoSource struct {
	RepoURL, TargetRevision string
	Path, Chart, Ref        string
	Plugin                  map[string]any
	argoTools

	// at leads from the spec to this source, and place says where it is written.
	at    source.Path
	place place
}

// argoTools is the part of a source that a file in its folder may override.
type argoTools struct {
	Helm      *argoHelm      `json:"helm"`
	Kustomize map[string]any `json:"kustomize"`
	Directory *argoDirectory `json:"directory"`
}

// sources returns those in force.
func (a applicationSpec) sources() (sources []*argoSource) {
	add := func(each *argoSource, at source.Path) {
		if each != nil {
			each.at, sources = at, append(sources, each)
		}
	}
	if add(a.SourceHydrator.DrySource, source.Keys("sourceHydrator", "drySource")); sources != nil {
		return sources
	}
	for i, each := range a.Sources {
		add(each, source.Keys("sources").Index(i))
	}
	if sources == nil {
		add(a.Source, source.Keys("source"))
	}
	return sources
}

func (s *argoSource) repository() repository {
	remote := render.Remote{URL: s.RepoURL, Version: s.TargetRevision}
	if remote.Version == "HEAD" {
		remote.Version = ""
	}
	return repository{remote: remote}
}

func (j *job) renderApplication() (render.Rendering, error) {
	var spec applicationSpec
	if err := j.decodeSpec(&spec); err != nil {
		return render.Rendering{}, err
	}
	sources := spec.sources()
	if !slices.ContainsFunc(sources, func(each *argoSource) bool { return each.RepoURL != "" }) {
		return render.Rendering{}, errFragment
	}
	var parts []render.Rendering
	var failures []error
	for _, each := range sources {
		if each.Ref != "" && each.Path == "" && each.Chart == "" {
			continue // it only lends its files to the others
		}
		each.place = j.spec.at(each.at)
		part, err := j.renderSource(each, sources)
		parts, failures = append(parts, part), append(failures, err)
	}
	return j.lastOfEachObject(synced(concat(parts...))), errors.Join(failures...)
}

// synced leaves out the hooks that Argo CD never runs. Its own annotation
// overrides Helm's, of whose events it knows only some.
func synced(whole render.Rendering) render.Rendering {
	rest, _ := split(whole, func(_ int, object *manifest.Object) bool {
		if own := object.Annotations["argocd.argoproj.io/hook"]; own != "" {
			return strings.TrimSpace(own) == "Skip"
		}
		hooks := object.Hooks()
		return len(hooks) > 0 && !slices.ContainsFunc(hooks, func(hook string) bool {
			_, event, _ := strings.Cut(hook, "-")
			return event == "install" || event == "upgrade" || event == "delete"
		})
	})
	return rest
}

// lastOfEachObject lets a later source replace an object of an earlier one.
func (j *job) lastOfEachObject(whole render.Rendering) render.Rendering {
	last := map[string]int{}
	identity := func(object *manifest.Object) string {
		object.DefaultNamespace(j.target.Namespace)
		return object.Group() + " " + object.String()
	}
	for index, object := range whole.Objects {
		last[identity(object)] = index
	}
	rest, _ := split(whole, func(index int, object *manifest.Object) bool {
		return last[identity(object)] != index && !strings.HasSuffix(object.Name, "-") // a generateName
	})
	return rest
}

func (j *job) renderSource(s *argoSource, all []*argoSource) (rendering render.Rendering, err error) {
	if s.Plugin != nil {
		return rendering, j.elsewhere(s.at.Key("plugin"), "a plugin renders it, and schedlint runs no other program")
	}
	if remote, isChart := s.remoteChart(); isChart {
		chart, err := j.fetched(remote, s.at.Key("repoURL"))
		if err != nil {
			return rendering, err
		}
		return j.renderArgoChart(s, all, chart, "")
	}
	folder, root, err := j.find(s.repository(), s.Path, s.at.Key("path"))
	if err == nil {
		err = j.applyOverrides(s, folder)
	}
	holds := func(name string) bool { return j.env.Tree.Stat(filepath.Join(folder, name)) == source.File }
	switch {
	case err != nil:
		return rendering, err
	case s.Kustomize != nil, s.Helm == nil && s.Directory == nil && slices.ContainsFunc(render.KustomizationFiles, holds):
		return j.renderArgoKustomization(s, folder), nil
	case s.Helm != nil, s.Directory == nil && holds(render.ChartFile):
		return j.renderArgoChart(s, all, folder, root)
	}
	return j.renderDirectory(s, folder)
}

// remoteChart returns the chart of a source that names one. Argo CD writes a
// registry with no scheme, or as the chart's own oci:// address.
func (s *argoSource) remoteChart() (remote render.Remote, isChart bool) {
	remote = render.Remote{URL: s.RepoURL, Chart: s.Chart, Version: s.TargetRevision}
	switch {
	case remote.IsOCI() && (s.Chart != "" && strings.HasSuffix(s.RepoURL, "/"+s.Chart) || s.Chart == "" && s.Helm != nil && cmp.Or(s.Path, ".") == "."):
		return asChart(remote), true
	case !strings.Contains(s.RepoURL, "://"):
		remote.URL = "oci://" + s.RepoURL
	}
	return remote, s.Chart != ""
}

func (j *job) renderArgoKustomization(s *argoSource, folder string) render.Rendering {
	edits := newEdits(s.Kustomize, s.place.key("kustomize"), s.place.key("path"))
	edits.takeSame("namespace", "namePrefix", "nameSuffix", "commonAnnotations")
	edits.takePatches()
	edits.takeComponents(j.env.Tree, folder)
	for i, item := range edits.items("replicas") {
		if replica, isMap := item.(map[string]any); isMap {
			text, _ := replica["count"].(string)
			if count, err := strconv.Atoi(text); err == nil {
				replica["count"] = float64(count)
			}
		}
		edits.add("replicas", item, edits.itemPlace("replicas", i))
	}
	for i, item := range edits.items("images") {
		image, _ := item.(string)
		edits.add("images", imageEntry(image), edits.itemPlace("images", i).roughly())
	}
	if labels := s.Kustomize["commonLabels"]; labels != nil {
		edits.addLabels(map[string]any{
			"pairs":            labels,
			"includeSelectors": s.Kustomize["labelWithoutSelector"] != true,
			"includeTemplates": s.Kustomize["labelIncludeTemplates"] == true,
		}, s.place.key("kustomize", "commonLabels"))
	}
	// Argo CD's own settings may lift the load restrictor, and we cannot see them.
	overlay := j.overlay(edits)
	overlay.Folder, overlay.Unrestricted = folder, true
	if version, _ := s.Kustomize["kubeVersion"].(string); version != "" {
		overlay.KubeVersion = version
	}
	for _, item := range edits.items("apiVersions") {
		overlay.APIVersions = append(slices.Clip(overlay.APIVersions), fmt.Sprint(item))
	}
	return kustomize.RenderOverlay(j.env, overlay)
}

// imageEntry reads [old=]name[:tag][@digest], as kustomize edit set image does.
func imageEntry(text string) map[string]any {
	old, image, renamed := strings.Cut(text, "=")
	if !renamed {
		image = text
	}
	name, digest, _ := strings.Cut(image, "@")
	tag := ""
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		name, tag = name[:colon], name[colon+1:]
	}
	if !renamed {
		old = name
	}
	return map[string]any{"name": old, "newName": name, "newTag": tag, "digest": digest}
}
