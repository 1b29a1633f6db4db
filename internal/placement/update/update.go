// Package update judges the real update of each workload: from the pods of an earlier revision to the present ones.
//
// An Outcome's rollout is for an update that changes nothing about placement. Here the old pods may be larger, want other
// nodes or repel the new ones, and their volumes stay where they were made. docs/review.md gives the method.
package update

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/result"
	"github.com/schedlint/schedlint/internal/workload"
)

// Update is the verdict on one workload's way from the earlier revision to the present one.
type Update struct {
	Before, Now *placement.Outcome
	Rollout     result.Rollout
	// Stall says why it stops, or may. It is nil where Volume says so, or where the Stall of Now does.
	Stall *proof.Crowding
	// Volume is set if a new pod cannot reach the volume of the one that it replaces, or may not.
	Volume *LeftVolume
	// WaitsFor are the other workloads whose updates stall with it, if each needs the room of the others' old pods.
	WaitsFor []*workload.Workload

	// old stands for the pods of Before in a problem.
	old *workload.Workload
}

// Change is the workloads that are deployed together, and what each was in the earlier revision.
type Change struct {
	Planner *placement.Planner
	Cluster *inventory.Cluster
	Set     *workload.Set
	Placed  *placement.Result
	// Former has no entry for a workload that is new.
	Former map[*workload.Workload]*placement.Outcome
}

// Judge returns an Update for each workload whose pods are replaced, or may have lost the nodes of their volumes.
func (c Change) Judge() (updates []*Update) {
	var moving []*Update
	volumes := newVolumeCheck(c)
	for _, now := range c.Placed.Outcomes {
		before := c.Former[now.Workload]
		if before == nil || !isRunning(before) || !isRunning(now) || now.Workload.Phase != workload.NoHook {
			continue
		}
		u := &Update{Before: before, Now: now, Rollout: result.RolloutOK}
		volumes.byZone(u)
		switch {
		case u.Rollout == result.RolloutStuck:
		case !u.starts() && u.Volume == nil:
			continue
		case !u.starts():
		case !placedAlike(before.Workload.Pod, now.Workload.Pod):
			moving = append(moving, u)
		case now.Rollout == result.RolloutStuck || u.Volume == nil:
			u.Rollout = now.Rollout
		}
		updates = append(updates, u)
	}
	// A DaemonSet's pods are on their nodes before all others, so the two kinds cannot share a problem.
	for _, alike := range lists.GroupBy(moving, func(u *Update) bool { return u.Now.Workload.Controller == workload.DaemonSet }) {
		c.judgeRoom(alike)
	}
	for _, u := range moving {
		c.judgeQuota(u, moving)
	}
	return updates
}

func isRunning(o *placement.Outcome) bool {
	canRun := o.Verdict == result.Schedulable || o.Verdict == result.AtRisk
	return canRun && o.Wanted > 0 && o.Workload.Update.Type != workload.NoUpdate
}

// starts reports whether deploying the present revision makes the controller replace pods.
func (u *Update) starts() bool {
	before, now := u.Before.Workload, u.Now.Workload
	replacesPods := now.Update.Type == workload.Rolling || now.Update.Type == workload.Recreate
	if !replacesPods || before.Object == now.Object || u.Now.Update.Kept >= min(u.Before.Wanted, u.Now.Wanted) {
		return false
	}
	return !slices.Equal(before.Pod.Labels, now.Pod.Labels) || !maps.Equal(before.Pod.Annotations, now.Pod.Annotations) ||
		!equality.Semantic.DeepEqual(before.Pod.Spec, now.Pod.Spec)
}

// placedAlike reports whether the scheduler cannot tell two pods of one workload apart.
func placedAlike(a, b *podspec.Pod) bool {
	if !slices.Equal(fit.Requests(a), fit.Requests(b)) {
		return false
	}
	hasTerms := slices.ContainsFunc(podspec.Terms(&a.Spec), func(term podspec.Term) bool { return term.Hard })
	return (!hasTerms || slices.Equal(a.Labels, b.Labels)) && equality.Semantic.DeepEqual(constraintsOf(&a.Spec), constraintsOf(&b.Spec))
}

// constraintsOf returns the fields, besides requests, that decide where a pod can run.
func constraintsOf(spec *corev1.PodSpec) corev1.PodSpec {
	kept := corev1.PodSpec{
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Tolerations: spec.Tolerations,
		TopologySpreadConstraints: spec.TopologySpreadConstraints, Priority: spec.Priority, PreemptionPolicy: spec.PreemptionPolicy,
		HostNetwork: spec.HostNetwork, ResourceClaims: spec.ResourceClaims,
	}
	mayBeDisk := func(v corev1.Volume) bool { return v.ConfigMap == nil && v.Secret == nil && v.Projected == nil }
	kept.Volumes = lists.Where(spec.Volumes, mayBeDisk)
	for _, container := range podspec.Containers(spec) {
		if ports := lists.Where(container.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 }); len(ports) > 0 {
			kept.Containers = append(kept.Containers, corev1.Container{Ports: ports})
		}
	}
	return kept
}

// stall gives the verdict that the update stops, or may. Where nodes are missing from the inventory, nothing is certain.
func (c Change) stall(u *Update, cause *proof.Crowding, isCertain bool) {
	u.Rollout, u.Stall = result.RolloutAtRisk, cause
	if isCertain && (!c.Cluster.Incomplete || cause != nil && cause.ByAdmission) {
		u.Rollout = result.RolloutStuck
	}
}

// Level returns the level of a finding about the update.
func (u *Update) Level() result.Level {
	asRollout := *u.Now
	asRollout.AsGiven.Rollout, asRollout.Stall = u.Rollout, u.Stall
	return asRollout.StallLevel()
}
