package driver

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/gitops"
	"github.com/schedlint/schedlint/internal/result"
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
		together := deployment.together[b.known[identity(target.Root())]]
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

// unseen says what the group was rendered without. Such a release is judged apart.
func (g *Group) unseen() string {
	if unseen := g.units[0].Unseen; len(unseen) > 0 {
		return strings.Join(unseen, " and ") + " cannot be read"
	}
	return ""
}

// doubt makes a warning of an error that values which we cannot read may mend.
func (g *Group) doubt(diagnostic *analysis.Diagnostic) {
	if unseen := g.unseen(); unseen != "" && diagnostic.Level == result.Error {
		diagnostic.Level = result.Warning
		diagnostic.Notes = append(slices.Clip(diagnostic.Notes), "not an error, since "+unseen+" and may change this")
	}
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
