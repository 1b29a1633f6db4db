package driver

import (
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/plan"
	"github.com/schedlint/schedlint/internal/rego"
)

// PolicyView is what a policy is given for one object.
type PolicyView struct {
	Group     *Group
	Object    *manifest.Object
	Cluster   *rego.Cluster
	Workloads []rego.Workload
}

// PolicyViews returns a view of every rendered object, a cluster's together.
func PolicyViews(groups []*Group) (views []PolicyView) {
	describers := map[*plan.Cluster]*rego.Describer{}
	for _, group := range groups {
		if describers[group.Cluster] == nil {
			describers[group.Cluster] = rego.NewDescriber(group.Cluster.Inventory)
		}
		describer, workloads := describers[group.Cluster], map[*manifest.Object][]rego.Workload{}
		for _, outcome := range group.Pass.Placement.Outcomes {
			workloads[outcome.Workload.Object] = append(workloads[outcome.Workload.Object], describer.Describe(outcome, group.Workload(outcome)))
		}
		for _, object := range group.Pass.Objects {
			views = append(views, PolicyView{group, object, &describer.Cluster, workloads[object]})
		}
	}
	return views
}
