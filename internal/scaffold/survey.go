// Package scaffold drafts a first config from what a repository holds.
package scaffold

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/discover"
	"github.com/schedlint/schedlint/internal/source"
)

// Findings is what a folder holds. Paths are relative to it, with slashes.
type Findings struct {
	charts         []chart
	kustomizations []string
	// manifests are the top folders and files that hold loose objects.
	manifests []string
	// clusters are files that each describe a whole cluster, and nodePools
	// files of Karpenter NodePools, which may or may not belong together.
	clusters, nodePools []string
}

type chart struct {
	path string
	// values are further values files that lie in the chart's folder.
	values []string
}

// Survey searches a folder.
func Survey(tree *source.Tree, folder string) (*Findings, error) {
	targets, _, err := discover.Search(tree, folder)
	if err != nil {
		return nil, err
	}
	relative := source.Scope{Base: folder}.Display
	found := &Findings{}
	for i, holds := range parallel.Map(0, targets, func(target render.Target) contents { return look(tree, target) }) {
		path := relative(targets[i].Path)
		switch {
		case targets[i].Kind == render.Helm && !holds.library:
			found.charts = append(found.charts, chart{path, holds.values})
		case targets[i].Kind == render.Kustomize:
			found.kustomizations = append(found.kustomizations, path)
		case holds.cluster:
			found.clusters = append(found.clusters, path)
		case holds.nodePools:
			found.nodePools = append(found.nodePools, path)
		}
		if top, _, _ := strings.Cut(path, "/"); holds.objects && !slices.Contains(found.manifests, top) {
			found.manifests = append(found.manifests, top)
		}
	}
	if len(found.charts)+len(found.kustomizations)+len(found.manifests) == 0 {
		return nil, errors.New("this folder holds no chart, kustomization or manifest")
	}
	return found, nil
}

type contents struct {
	cluster, nodePools, objects, library bool
	values                               []string
}

func look(tree *source.Tree, target render.Target) (holds contents) {
	if target.Kind == render.Helm {
		return lookAtChart(tree, target.Path)
	}
	data, _ := tree.ReadFile(target.Path) // what cannot be read, lint reports
	stream, _ := manifest.Decode(target.Path, data, tree.Limits)
	for _, object := range stream.Objects {
		switch {
		case object.Is("schedlint", "Inventory"), object.Is("", "Node"), object.Is("eksctl.io", "ClusterConfig"), object.Is("kind.x-k8s.io", "Cluster"):
			holds.cluster = true
		case object.Is("karpenter.sh", "NodePool"):
			holds.nodePools = true
		default:
			holds.objects = true
		}
	}
	holds.objects = holds.objects && !holds.cluster
	return holds
}

func lookAtChart(tree *source.Tree, folder string) (holds contents) {
	documents, _ := tree.ReadYAML(filepath.Join(folder, render.ChartFile))
	for _, document := range documents {
		holds.library = source.TextAt(document.Root, "type") == "library"
	}
	entries, _ := tree.ReadDir(folder)
	for _, entry := range entries {
		stem, isYAML := strings.CutSuffix(strings.Replace(entry.Name, ".yml", ".yaml", 1), ".yaml")
		if isYAML && stem != "values" && strings.Contains(stem, "values") {
			holds.values = append(holds.values, entry.Name)
		}
	}
	return holds
}
