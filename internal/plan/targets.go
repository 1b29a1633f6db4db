package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/crash"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/build"
	"github.com/schedlint/schedlint/internal/source"
)

// Target is a render.Target as one cluster gets it.
type Target struct {
	render.Target
	// Together says that it shares nodes with the cluster's other such targets.
	Together bool
	// Neighbour is set for a target of the config that lies outside the paths on
	// the command line, but shares nodes with one inside them. It is rendered and
	// its pods are placed, but nothing is reported about it alone.
	Neighbour bool
	// IfItReads is set for a target that becomes a neighbour unless it, or a release of it, reads one of the plan's Files.
	// WithoutFlags then takes its place, if that is set.
	IfItReads    bool
	WithoutFlags *Target
	// Alternative is set for the runs of a chart with eachValues. They are not deployed side by side, so no two share nodes.
	Alternative bool
	// Values tells apart the runs of a chart that the cluster has with several sets of values.
	Values string

	// settings give it its options.
	settings render.Settings
	resolve  resolver
}

// chooseTargets gives each cluster the config's targets, or else what the paths
// hold. A path that the config knows is linted as the config deploys it.
func (p *Plan) chooseTargets(request Request) {
	configured := p.configuredTargets()
	request.Helm.ValueFiles = lists.Map(request.Helm.ValueFiles, p.Abs)
	request.Terraform.VarFiles = lists.Map(request.Terraform.VarFiles, p.Abs)
	named := p.findNamed(request, configured)
	paths := pathsByCluster(configured)
	for _, cluster := range p.Clusters {
		cluster.Among = p.among(cluster, paths)
		targets, known := configured[cluster.Name]
		if !cluster.declared {
			targets, known = configured[""]
		}
		mentioned := named.mentioned
		if !known {
			mentioned = nil
		}
		others := p.unconfigured(named.found, mentioned)
		switch {
		case p.extent == nil && !known:
			const format = "the config's targets belong to its clusters; say which one --nodes describes with --cluster: %s"
			p.Fail(fmt.Errorf(format, strings.Join(p.Config.ClusterNames(), ", ")))
		case len(p.Files) > 0:
			targets = slices.Concat(targets, others, p.possibleReaders(named, others, known))
		case p.extent != nil:
			targets = append(withoutUnrelated(targets, len(others) > 0), others...)
		}
		for _, target := range targets {
			cluster.Targets = append(cluster.Targets, p.withFlags(target, cluster, request)...)
		}
		cluster.dropValuesFiles()
		p.keepChartsWithOptions(cluster)
		p.addFallbacks(cluster, mentioned, request)
	}
	p.settleSetUpFiles(request)
	p.skipUnusedValues(request.Helm.ValueFiles)
	p.skipUnusedGlobs()
}

// named is what the paths of a request lead to.
type named struct {
	// found holds the targets at or below the paths that are not among the plan's Files.
	found []render.Target
	// mentioned holds the paths of the config's targets, in any cluster.
	mentioned map[string]bool
	// inRepositories searches the repositories that hold the plan's Files, once.
	inRepositories func() []render.Target
}

// findNamed sets the plan's Files and extent, and marks the config's targets that the paths do not name.
func (p *Plan) findNamed(request Request, configured map[string][]Target) (result named) {
	paths := lists.Map(request.Paths, p.Abs)
	if len(paths) > 0 {
		p.Skipped = nil // what the config's globs passed over is not reported, and the paths are searched below
	}
	if len(paths) == 0 && len(p.Config.Targets) == 0 {
		paths = []string{p.Env.WorkingFolder}
	}
	if len(paths) == 0 {
		return result
	}
	p.extent = slices.Concat(paths, request.Helm.ValueFiles)
	p.checkQuotes(paths)
	paths = p.takeFiles(paths, request.AddedOrDeleted)
	for _, path := range paths {
		result.found = append(result.found, p.search(path)...)
	}
	result.mentioned = pathsOf(configured)
	own := p.ownFiles(request, configured)
	if len(p.Config.Targets) > 0 {
		result.found = p.takeFoundFiles(result.found, result.mentioned, own)
	}
	isOwn := func(target render.Target) bool {
		return target.Found && own[target.Path] && p.Env.Tree.Stat(target.Path) == source.File // a setting left empty names its folder
	}
	p.markUnnamed(configured, paths, result.found)
	result.found = slices.DeleteFunc(result.found, isOwn)
	result.inRepositories = sync.OnceValue(func() []render.Target { return slices.DeleteFunc(p.searchRepositories(), isOwn) })
	return result
}

func pathsOf(configured map[string][]Target) map[string]bool {
	paths := map[string]bool{}
	for _, targets := range configured {
		for _, target := range targets {
			paths[target.Path] = true
		}
	}
	return paths
}

// dropValuesFiles leaves out the files that a search took for manifests, and that a chart's runs take as values.
func (c *Cluster) dropValuesFiles() {
	taken := map[string]bool{}
	for _, target := range c.Targets {
		for _, file := range target.Files {
			taken[file] = true
		}
	}
	c.Targets = slices.DeleteFunc(c.Targets, func(target Target) bool { return target.Found && taken[target.Path] })
}

// among says which clusters a release may name. A target that the config does not give to any is in all.
func (p *Plan) among(cluster *Cluster, paths map[string]sets.Set[string]) render.Cluster {
	names := p.Config.ClusterNames()
	if !cluster.declared {
		names = nil
	}
	has := func(name string, root render.Target) bool { return paths[name].Has(root.Path) }
	return render.Cluster{Name: cluster.Name, Names: names, Gives: func(name string, root render.Target) bool {
		return has(name, root) || !has(cluster.Name, root)
	}}
}

func pathsByCluster(configured map[string][]Target) map[string]sets.Set[string] {
	paths := map[string]sets.Set[string]{}
	for name, targets := range configured {
		paths[name] = sets.New(lists.Map(targets, func(target Target) string { return target.Path })...)
	}
	return paths
}

// Reaches reports whether the run was asked to cover path. What lies beyond may
// serve targets that this run leaves out.
func (p *Plan) Reaches(path string) bool {
	return p.extent == nil || slices.ContainsFunc(p.extent, func(root string) bool { return source.Within(root, path) })
}

const noChart = "a values file, and no target is a chart"

// skipUnusedValues reports the -f files of a run in which no target takes them.
func (p *Plan) skipUnusedValues(files []string) {
	for _, file := range files {
		takesFile := func(target Target) bool { return slices.Contains(target.Files, file) }
		if !slices.ContainsFunc(p.Clusters, func(cluster *Cluster) bool { return slices.ContainsFunc(cluster.Targets, takesFile) }) {
			p.Skipped = append(p.Skipped, render.Skip{File: file, Reason: noChart})
		}
	}
}

// ownFiles are those that set the run up. A search meets them, but they are
// neither checked nor skipped.
func (p *Plan) ownFiles(request Request, configured map[string][]Target) map[string]bool {
	own := map[string]bool{p.Config.File(): true, p.Config.Abs(p.Config.Baseline): true}
	for _, path := range slices.Concat(request.Helm.ValueFiles, lists.Map(request.OtherPaths, p.Abs)) {
		own[path] = true
	}
	for _, targets := range configured {
		for _, target := range targets {
			for _, path := range target.Files {
				own[path] = true
			}
		}
	}
	for _, cluster := range p.Clusters {
		if cluster.Inventory == nil {
			continue
		}
		for _, pool := range cluster.Inventory.Pools {
			own[pool.Span.File] = true
		}
		for _, object := range cluster.Inventory.Objects { // these may be workloads to check
			own[object.Origin.File] = false
		}
	}
	return own
}

// markUnnamed marks each of the config's targets that does not lie at or below the paths.
func (p *Plan) markUnnamed(configured map[string][]Target, paths []string, found []render.Target) {
	isFound := map[string]bool{}
	for _, target := range found {
		isFound[target.Path] = true
	}
	for _, targets := range configured {
		for i, target := range targets {
			holdsTarget := func(path string) bool { return source.Within(path, target.Path) }
			isNamed := isFound[target.Path] || slices.ContainsFunc(paths, holdsTarget)
			targets[i].IfItReads = !isNamed && len(p.Files) > 0
			targets[i].Neighbour = !isNamed && len(p.Files) == 0
		}
	}
}

// withoutUnrelated leaves out the neighbours that share no nodes with a named
// target. It keeps the config's order, which decides between two that collide. If the paths
// hold something that the config does not mention, it also keeps those whose releases may use it.
func withoutUnrelated(targets []Target, keepReleases bool) []Target {
	sharesNodes := slices.ContainsFunc(targets, func(target Target) bool { return target.Together && !target.Neighbour })
	return lists.Where(targets, func(target Target) bool {
		return !target.Neighbour || sharesNodes && target.Together || keepReleases && build.For(target.Kind).ListsReleases
	})
}

// unconfigured returns what was found and the config does not mention, each once.
func (p *Plan) unconfigured(found []render.Target, mentioned map[string]bool) (targets []Target) {
	seen := map[string]bool{}
	for _, target := range found {
		if !mentioned[target.Path] && !seen[target.Path] {
			seen[target.Path] = true
			targets = append(targets, p.newTarget(target))
		}
	}
	return targets
}

func (p *Plan) newTarget(found render.Target) Target {
	return Target{Target: found, settings: newSettings(build.For(found.Kind)), resolve: resolver{plan: p}}
}

func (p *Plan) search(path string) []render.Target {
	var targets []render.Target
	var skipped []render.Skip
	err := crash.Try(func() (err error) {
		targets, skipped, err = p.detector.Search(path)
		return err
	})
	p.Fail(err)
	p.Skipped = append(p.Skipped, skipped...)
	return slices.DeleteFunc(targets, func(target render.Target) bool {
		excluded := target.Found && p.excluded(target.Path)
		if excluded {
			p.Skipped = append(p.Skipped, render.Skip{File: target.Path, Reason: "excluded by the config"})
		}
		return excluded
	})
}

func (p *Plan) excluded(path string) bool {
	relative, err := filepath.Rel(p.Config.Abs("."), path)
	relative = filepath.ToSlash(relative)
	return err == nil && slices.ContainsFunc(p.Config.Exclude, func(pattern string) bool {
		pattern = filepath.ToSlash(filepath.Clean(pattern))
		return doublestar.MatchUnvalidated(pattern, relative) || doublestar.MatchUnvalidated(pattern+"/**", relative)
	})
}

// withFlags puts the command line on top of a target's own settings. A neighbour
// gets only the flags that hold for the whole run. A chart with eachValues becomes several targets.
func (p *Plan) withFlags(target Target, cluster *Cluster, request Request) []Target {
	target.KubeVersion = cluster.Version
	target.APIVersions = slices.Concat(target.APIVersions, request.APIVersions)
	target.HelmVersion = cmp.Or(request.HelmVersion, target.HelmVersion, p.Config.HelmVersion)
	target.Vars = cluster.vars
	if request.LoadRestrictor != "" {
		target.Unrestricted = request.LoadRestrictor == config.RestrictNothing
	}
	if target.Neighbour {
		return p.runsOf(target, render.Flags{})
	}
	withoutFlags := target
	target.Namespace = cmp.Or(request.Namespace, target.Namespace)
	runs := p.runsOf(target, request.Flags)
	for i, run := range runs {
		if run.IfItReads && run.Together && !target.hasEachValues() && run.Key() != withoutFlags.Key() {
			runs[i].WithoutFlags = &withoutFlags
		}
	}
	return runs
}

func (t Target) withOptions(flags render.Flags) Target {
	if t.settings != nil {
		t.Options, t.Files = t.settings.Options(t.resolve, flags)
	}
	return t
}
