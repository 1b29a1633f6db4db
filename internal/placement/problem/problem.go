// Package problem turns workloads and pools into a problem for the solver. Plugins supply the constraints. The package gives
// no verdict: it only notes, for each workload, what it found on the way.
package problem

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/placement/volumes"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/workload"
)

// Problem is one set of workloads on one cluster. Nothing changes it once Build has returned it.
type Problem struct {
	Options
	Set *workload.Set
	// PodSets holds one for each workload of Set. Its position there is its Tag, and that of its group in Solver.
	PodSets []*PodSet
	// Layout and Solver are nil when there is no inventory.
	Layout    *layout.Layout
	Resources []Resource
	Solver    *solve.Problem
	// Plugins are those that built it, with what they read. They are kept only if it is Explained.
	Plugins []Plugin

	// daemonsByClass holds the DaemonSets that have a pod on each node of a class.
	daemonsByClass map[int][]*PodSet
}

// Options say how a problem takes what the inventory leaves open, and what it is built for.
type Options struct {
	// Optimistic takes every open label and pool size in the way that suits the pods best.
	Optimistic bool
	// AssumedToMatch holds the tags that share a constraint on an open label. Only they and the DaemonSets then take room.
	AssumedToMatch map[int]bool
	// Outage is set if nodes are to be lost. Every claim is bound by then.
	Outage *Outage
	// Explained keeps pools apart by name, and nodes by all that any pod looks at.
	Explained bool
}

// Outage is the loss of the nodes of any one domain of Key, or with no Key, of any one node. They get the Taint.
type Outage struct {
	Key   string
	Taint corev1.Taint
}

// Resource is something of which each node has an amount, and each pod takes some.
type Resource struct {
	Name corev1.ResourceName
	// Allocatable is one node's amount, by class.
	Allocatable []int64
	// Constraint describes one workload's request.
	Constraint func(*PodSet) proof.Constraint
}

// PodSet is the pods of one workload.
type PodSet struct {
	*solve.Group
	Workload *workload.Workload
	// Replicas is how many pods the workload wants, and Goal how many must be placed for it to be schedulable.
	Replicas, Goal int64
	Update         solve.Update
	// ConsumesNoCapacity says that its pods must fit beside the others', and take nothing from them.
	ConsumesNoCapacity bool
	// Replaces is set for the new pods of an update, if its old pods are in the problem too.
	Replaces *PodSet

	// Terms and Mounts are read from the pod. Terms holds only those that filter nodes.
	Terms  []podspec.Term
	Mounts []volumes.Mount
	Reach  *layout.Reach
	// Constraints holds the one behind each of the group's Rules.
	Constraints []proof.Constraint

	Notes
}

// Notes are what building the problem found out about one workload.
type Notes struct {
	Failure *Failure
	// Risk makes it at-risk if nothing else does.
	Risk proof.Cause
	// Unknowns make it unknown unless what is known proves a failure. With Undecidable, nothing can.
	Unknowns    []unknown.Fact
	Undecidable bool
	Uncertainty Uncertainty
	// UnknownIfPlaced and UnknownAtMaximum hold even if the solver places the wanted pods, or the autoscaler's maximum.
	UnknownIfPlaced, UnknownAtMaximum *unknown.Fact

	// Stall stops its update, and Ceiling its autoscaler, whatever room the nodes have.
	Stall, Ceiling *proof.Crowding

	// MayBeEvicted says that a pod of higher priority may find no room without preempting.
	MayBeEvicted bool
	// Outranked says that a DaemonSet loses some node to another. Its pod may have been there first.
	Outranked bool
	// mayStillPreempt is set where the problem does not count on a preemption that may happen.
	mayStillPreempt bool

	Assumptions []string
	Unlisted    []unknown.Fact
}

// Failure is a cause that leaves pods out whatever the other workloads do.
type Failure struct {
	Cause proof.Cause
	// Placed is the most pods that can be placed in spite of it.
	Placed int64
	// Uncertain is set for a DaemonSet that fails only on nodes that need not exist.
	Uncertain bool
}

// Uncertainty says why a failure might not hold in the optimistic problem.
type Uncertainty struct {
	DependsOnUnknown  *unknown.Fact
	DependsOnPoolSize bool
	// DependsOnEviction says that what is not known is an order with evictions. That disproves no risk.
	DependsOnEviction bool
}

// Uncertain reports whether the optimistic problem may differ for this workload.
func (s *PodSet) Uncertain() bool { return s.Uncertainty != Uncertainty{} }

// RulesMayLoosen reports whether smaller pools or an eviction may let its pods go where its rules now forbid.
func (s *PodSet) RulesMayLoosen() bool {
	return s.Uncertainty.DependsOnPoolSize || s.Uncertainty.DependsOnEviction
}

// Assume notes an assumption once.
func (s *PodSet) Assume(assumption string) {
	if !slices.Contains(s.Assumptions, assumption) {
		s.Assumptions = append(s.Assumptions, assumption)
	}
}

// IsDaemonSet reports whether it has one pod on each of its nodes.
func (s *PodSet) IsDaemonSet() bool { return s.Workload.Controller == workload.DaemonSet }

// Spec returns the pod spec as the scheduler sees it.
func (s *PodSet) Spec() *corev1.PodSpec { return &s.Workload.Pod.Spec }

// Pinned reports whether its pods name their node.
func (s *PodSet) Pinned() bool { return s.Spec().NodeName != "" }

// Active reports whether it has pods to place. A DaemonSet that fails on some nodes still runs on the rest.
func (s *PodSet) Active() bool {
	return s.Failure == nil && !s.Undecidable || s.IsDaemonSet() && len(s.Classes) > 0
}

// Running reports whether its pods are there for the others to meet.
func (s *PodSet) Running() bool { return s.Active() && !s.ConsumesNoCapacity }

// CountsOn reports whether the pods of another workload can help this one in.
func (s *PodSet) CountsOn(tag int) bool {
	return slices.ContainsFunc(s.Rules, func(rule *solve.Rule) bool { return rule.Kind != solve.Limit && rule.Counts(tag) })
}

// HasTopologyKeys reports whether a class has the labels without which affinity and spread refuse a node.
func (s *PodSet) HasTopologyKeys(class int) bool {
	return lists.All(s.Rules, func(rule *solve.Rule) bool {
		return rule.Kind == solve.Limit || rule.Topology.Domain[class] != solve.NoDomain
	})
}

// ConstraintOf returns the constraint behind the rule that has this tag.
func (s *PodSet) ConstraintOf(tag int) proof.Constraint {
	return s.Constraints[slices.IndexFunc(s.Rules, func(rule *solve.Rule) bool { return rule.Tag == tag })]
}

// UnknownAt describes what is not known about a field of the pod spec.
func (s *PodSet) UnknownAt(inSpec source.Path, kind unknown.Kind, reason, remedy string) *unknown.Fact {
	at := s.Workload.Field(inSpec)
	return &unknown.Fact{Kind: kind, Reason: reason, Remedy: remedy, Object: at.Object, Path: at.Path}
}

// Active yields the pod sets that are active when their turn comes.
func (p *Problem) Active() iter.Seq[*PodSet] {
	return func(yield func(*PodSet) bool) {
		for _, pods := range p.PodSets {
			if pods.Active() && !yield(pods) {
				return
			}
		}
	}
}

// Node returns the node that stands for a class.
func (p *Problem) Node(class int) fit.Node { return p.Layout.Classes[class].Node }

// NodesOf counts the nodes of some classes.
func (p *Problem) NodesOf(classes []int) (nodes int64) {
	for _, class := range classes {
		nodes = saturating.Add(nodes, p.Layout.Nodes[class])
	}
	return nodes
}

// PoolsOf returns the pools of some classes, in the inventory's order.
func (p *Problem) PoolsOf(classes []int) []*inventory.Pool { return p.Layout.Places(classes).Pools }

// ResourceIndex returns the position of a resource in Resources, or -1.
func (p *Problem) ResourceIndex(name corev1.ResourceName) int {
	return slices.IndexFunc(p.Resources, func(resource Resource) bool { return resource.Name == name })
}

// WorkloadsOf returns the workloads that have these tags.
func (p *Problem) WorkloadsOf(tags []int) []*workload.Workload {
	return lists.Map(tags, func(tag int) *workload.Workload { return p.Set.Workloads[tag] })
}
