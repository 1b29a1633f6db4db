package driver

import (
	"slices"

	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/gitops"
)

// addReleases gives a deployment what its Flux and Argo CD objects deploy, as
// far as that is known by now. A release meets whom its root target meets.
func (b *batch) addReleases(deployment *Deployment) {
	rendered := make([]gitops.Rendered, len(deployment.Units))
	for i, unit := range deployment.Units {
		rendered[i] = gitops.Rendered{Target: unit.Target, Output: &unit.Output}
	}
	deployment.releases = nil
	for _, target := range gitops.Expand(rendered) {
		together := deployment.together[b.known[asJSON(target.Root())]]
		deployment.releases = append(deployment.releases, b.add(deployment, plan.Target{Target: target, Together: together}))
	}
}

// dropSuperseded keeps only the releases of the last round.
func (d *Deployment) dropSuperseded() {
	d.Units = append(slices.DeleteFunc(d.Units, func(unit *Unit) bool { return unit.Target.Kind == render.GitOps }), d.releases...)
}

// nameOf tells the releases of one name apart by the target that leads to each.
func (d *Driver) nameOf(target render.Target) string {
	root := d.plan.Env.Tree.Display(target.Root().Path)
	if target.Name == "" {
		return root
	}
	return target.Name + " (" + root + ")"
}

// withoutCovered leaves out what a search passed over but a release has used,
// such as a component.
func withoutCovered(skipped []render.Skip, deployments []*Deployment) []render.Skip {
	covered := map[string]bool{}
	for _, deployment := range deployments {
		for _, release := range deployment.releases {
			for _, path := range release.Covers {
				covered[path] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(skipped), func(skip render.Skip) bool { return covered[skip.File] })
}
