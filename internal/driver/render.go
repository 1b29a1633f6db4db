package driver

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// Unit is a rendered target. Clusters that get the same target share one.
type Unit struct {
	Target render.Target
	// Name is how reports spell it.
	Name string
	render.Output
	commented []string
}

// Deployment is everything that is rendered for one cluster.
type Deployment struct {
	Cluster *plan.Cluster
	Units   []*Unit
	// together holds the units that share nodes with each other.
	together map[*Unit]bool
	// releases holds the units that Flux and Argo CD objects ask for, in order.
	releases []*Unit
}

// Render renders every target of the plan, and those that they deploy in turn.
func (d *Driver) Render() []*Deployment {
	batch := &batch{driver: d, known: map[string]*Unit{}}
	var deployments []*Deployment
	for _, cluster := range d.plan.Clusters {
		deployment := &Deployment{Cluster: cluster, together: map[*Unit]bool{}}
		for _, target := range cluster.Targets {
			batch.add(deployment, target)
		}
		deployments = append(deployments, deployment)
	}
	for len(batch.waiting) > 0 {
		batch.run()
		for _, deployment := range deployments {
			batch.addReleases(deployment)
		}
	}
	for _, deployment := range deployments {
		deployment.dropSuperseded()
		deployment.dropCovered()
	}
	return deployments
}

// batch gathers targets so that each is rendered once, and all in parallel.
type batch struct {
	driver  *Driver
	known   map[string]*Unit
	waiting []*Unit
	done    int
}

// add gives a target to a deployment, unless it has that already.
func (b *batch) add(deployment *Deployment, target plan.Target) *Unit {
	key := asJSON(target.Target)
	unit := b.known[key]
	if unit == nil {
		unit = &Unit{Target: target.Target, Name: b.driver.nameOf(target.Target)}
		b.known[key] = unit
		b.waiting = append(b.waiting, unit)
	}
	if _, has := deployment.together[unit]; !has {
		deployment.Units = append(deployment.Units, unit)
		deployment.together[unit] = target.Together
	}
	return unit
}

func (b *batch) run() {
	var progress sync.Mutex
	parallel.Each(b.driver.options.Jobs, b.waiting, func(unit *Unit) {
		answer, err := b.driver.dispatch(unit.Target, nil)
		unit.Output, unit.commented = answer.Output, answer.Commented
		if err != nil {
			unit.Fail(source.Errorf(b.driver.entryPoint(unit.Target), "%s %v", unit.Name, err), source.Span{})
		}
		progress.Lock()
		defer progress.Unlock()
		if b.done++; b.driver.options.Progress != nil {
			b.driver.options.Progress(b.done, len(b.known))
		}
	})
	b.waiting = nil
}

// dropCovered leaves out what a search found but another target has rendered
// as part of itself, and what a release deploys.
func (d *Deployment) dropCovered() {
	covered, released := map[string]bool{}, map[string]bool{}
	for _, unit := range d.Units {
		for _, path := range unit.Covers {
			covered[path] = covered[path] || path != unit.Target.Path
			released[path] = released[path] || unit.Target.Kind == render.GitOps
		}
	}
	d.Units = slices.DeleteFunc(d.Units, func(unit *Unit) bool {
		target := unit.Target
		return target.Found && covered[target.Path] || target.YieldsToRelease() && released[target.Path]
	})
}

// entryPoint is the file that stands for a whole target in a finding.
func (d *Driver) entryPoint(target render.Target) source.Span {
	return source.Span{File: d.fileFor(target.Path), Line: 1}
}

// fileFor returns path itself or, for a chart's or kustomization's folder, its main file.
func (d *Driver) fileFor(path string) string {
	for _, name := range append([]string{render.ChartFile}, render.KustomizationFiles...) {
		if file := filepath.Join(path, name); d.plan.Env.Tree.Stat(file) == source.File {
			return file
		}
	}
	return path
}
