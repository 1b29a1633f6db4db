package driver

import (
	"slices"

	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/workload"
)

// Judge gives every workload its verdict.
func (d *Driver) Judge(deployments []*Deployment) []*Group {
	type task struct {
		group   *Group
		reader  *workload.Reader
		planner *placement.Planner
	}
	var podSpecs []workload.PodSpec
	for _, podSpec := range d.plan.Config.PodSpecs {
		podSpecs = append(podSpecs, workload.PodSpec(podSpec))
	}
	tasks := parallel.Map(d.options.Jobs, deployments, func(deployment *Deployment) (tasks []task) {
		cluster := deployment.Cluster
		reader := workload.NewReader(workload.Options{Cluster: cluster.Inventory, Version: cluster.Version, ClosedWorld: cluster.ClosedWorld, PodSpecs: podSpecs})
		planner := placement.NewPlanner(cluster.Inventory)
		for _, units := range deployment.groups() {
			tasks = append(tasks, task{newGroup(cluster, units), reader, planner})
		}
		return tasks
	})
	return parallel.Map(d.options.Jobs, slices.Concat(tasks...), func(t task) *Group {
		pass := &t.group.Pass
		pass.Set = t.reader.Read(pass.Objects)
		pass.Placement = t.planner.Place(pass.Set)
		return t.group
	})
}
