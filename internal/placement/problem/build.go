package problem

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/placement/peers"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/placement/solve"
	"github.com/schedlint/schedlint/internal/placement/volumes"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload"
)

// Build returns the problem of a set on a cluster, which is nil when there is no inventory.
func Build(set *workload.Set, cluster *layout.Cluster, options Options, plugins []Plugin) *Problem {
	b := &Builder{
		Problem: &Problem{Options: options, Set: set},
		Peers:   sync.OnceValue(func() *peers.Index { return peers.New(set) }),
	}
	if options.Explained {
		b.Plugins = plugins
	}
	for tag, w := range set.Workloads {
		b.PodSets = append(b.PodSets, newPodSet(w, tag, cluster))
	}
	read := lists.Where(b.PodSets, func(pods *PodSet) bool { return pods.Active() || options.Explained })
	parallel.Each(parallel.Worthwhile(len(read)), read, readTerms)
	if cluster == nil {
		return b.Problem
	}
	for tag, mounts := range volumes.Mounts(set) {
		pods := b.PodSets[tag]
		pods.Mounts = mounts
		if options.AssumedToMatch != nil && !options.AssumedToMatch[pods.Tag] && !pods.IsDaemonSet() {
			b.DependOn(pods, &unknown.Fact{})
		}
	}
	allowForUndeclaredPriorities(b)
	b.Layout = cluster.For(b.interest(read, plugins))

	allowForValuesWithNoNode(b)
	for _, plugin := range plugins {
		plugin.Filter(b)
	}
	addOnePodPerNode(b)
	for _, plugin := range plugins {
		plugin.Limit(b)
	}
	placeDaemonSets(b, func(pods *PodSet) {
		for _, plugin := range plugins {
			plugin.Relate(b, pods)
		}
	})
	assignTiers(b.Problem)
	for _, pods := range b.PodSets {
		b.finish(pods)
	}

	b.Solver = b.newSolver()
	for _, plugin := range plugins {
		for pods := range b.Active() {
			plugin.Review(b, pods)
		}
	}
	allowForEvictions(b.Problem)
	// A review may take a workload's pods out, and a solver remembers what it has worked out.
	b.Solver = b.newSolver()
	return b.Problem
}

func newPodSet(w *workload.Workload, tag int, cluster *layout.Cluster) *PodSet {
	pods := &PodSet{
		Group:    &solve.Group{Tag: tag, Optional: w.Existing, Priority: Priority(w), PreemptsBelow: -saturating.Unbounded},
		Workload: w, Replicas: w.Replicas, Goal: max(w.Replicas, 1),
		Notes: Notes{Unknowns: slices.Clip(w.Unknowns), Assumptions: slices.Clip(w.Assumptions), Unlisted: slices.Clip(w.Unlisted)},
	}
	if w.Controller == workload.Job {
		pods.Goal = 1 // its pods take turns
	}
	isTemporary := w.Controller == workload.Job || w.Phase != workload.NoHook
	pods.ConsumesNoCapacity = isTemporary || w.Tentative != "" || w.Replicas == 0 && !pods.IsDaemonSet() || len(w.Unknowns) > 0
	refused := w.Rejected() && !w.Existing
	var selectsNoNode proof.Cause
	if refused {
		selectsNoNode = neverAdmitted(w, cluster)
	}
	switch {
	case refused && selectsNoNode == nil:
		pods.Failure = &Failure{Cause: proof.Refused}
	case w.Terms.Impossible():
		pods.Failure = &Failure{Cause: proof.Impossible}
	case refused:
		pods.Failure = &Failure{Cause: selectsNoNode}
	case cluster == nil:
		pods.Undecidable = true
		pods.Unknowns = []unknown.Fact{{Kind: unknown.NoInventory, Reason: "no inventory"}}
	case w.Unprovable():
		pods.Undecidable, pods.ConsumesNoCapacity = true, true
	}
	return pods
}

// neverAdmitted returns a cause for a DaemonSet that only admission objects to, if it selects no node, so that no pod gets that far.
func neverAdmitted(w *workload.Workload, cluster *layout.Cluster) proof.Cause {
	passesValidation := lists.All(w.Faults, func(fault validate.Fault) bool {
		return !fault.Refuses() || fault.Class == validate.PodRefused || fault.Class == validate.Conflict
	})
	if cluster == nil || w.Submitted == nil || !passesValidation {
		return nil
	}
	pod := fit.WithoutRequests(&w.Submitted.Spec)
	pools := pod.CheckPools(cluster.Pools)
	if slices.ContainsFunc(pools, func(r fit.Result) bool { return r.Fits != fit.No }) {
		return nil
	}
	return &proof.Misfit{Reason: proof.NoDaemonNodes, Pod: pod, Results: func() []fit.Result { return pools }}
}

// allowForValuesWithNoNode covers a pool that has fewer nodes than one of its labels has possible values. The layout gives some
// values no node, although a real node may have them. So a workload that could use such a node cannot be proved to fail.
func allowForValuesWithNoNode(b *Builder) {
	for _, node := range b.Layout.LeftOut {
		for pods := range b.Active() {
			if fit.WithoutRequests(pods.Spec()).Check(node).Fits != fit.No {
				dependOnChoices(pods, node.Pool.Name)
			}
		}
	}
}

func readTerms(pods *PodSet) {
	pods.Terms = lists.Where(podspec.Terms(pods.Spec()), func(term podspec.Term) bool { return term.Hard })
}

func (b *Builder) interest(read []*PodSet, plugins []Plugin) *layout.Interest {
	interest := layout.NewInterest()
	interest.Optimistic, interest.ByPool = b.Optimistic, b.Explained
	if b.Outage != nil {
		interest.AddTopology(corev1.LabelTopologyZone)
	}
	for _, plugin := range plugins {
		for _, pods := range read {
			plugin.Read(b, pods, interest)
		}
	}
	return interest
}

// finish tells the solver how many pods a workload wants now, and how many more a question may add.
func (b *Builder) finish(pods *PodSet) {
	if !pods.Active() {
		pods.Classes = nil
		pods.Rules, pods.Constraints = nil, nil
		return
	}
	if pods.IsDaemonSet() {
		pods.Goal = b.NodesOf(pods.Classes)
	}
	pods.Update = updateOf(pods.Workload, pods.Replicas)
	if pods.ConsumesNoCapacity {
		pods.Spare = max(pods.Goal, pods.Replicas)
	} else {
		pods.Wanted = pods.Goal
	}
	pods.Spare = saturating.Add(pods.Spare, pods.Update.Surge)
	if scaler := pods.Workload.Autoscaler; scaler != nil {
		pods.Spare = max(pods.Spare, scaler.Max-pods.Wanted)
	}
	if b.Outage != nil && pods.Running() {
		pods.StaysOnLostNode = pods.IsDaemonSet() || pods.Pinned() || fit.Tolerates(pods.Spec().Tolerations, b.Outage.Taint)
	}
}

func (b *Builder) newSolver() *solve.Problem {
	solver := &solve.Problem{
		Nodes:       b.Layout.Nodes,
		Allocatable: lists.Map(b.Resources, func(resource Resource) []int64 { return resource.Allocatable }),
		Groups:      lists.Map(b.PodSets, func(pods *PodSet) *solve.Group { return pods.Group }),
	}
	if b.Outage != nil && b.Outage.Key != "" {
		solver.Outage = b.Layout.Topology(b.Outage.Key).Topology
	}
	return solver
}

// updateOf works out a strategy in pods, rounding as each controller does.
func updateOf(w *workload.Workload, wanted int64) solve.Update {
	scaled := func(amount intstr.IntOrString, roundUp bool) int64 {
		pods, _ := intstr.GetScaledValueFromIntOrPercent(&amount, int(wanted), roundUp) // a bad amount is refused before this
		return int64(max(pods, 0))
	}
	strategy, daemon := w.Update, w.Controller == workload.DaemonSet
	surge, unavailable := scaled(strategy.MaxSurge, true), min(scaled(strategy.MaxUnavailable, false), wanted)
	switch {
	case strategy.Type == workload.Recreate:
		return solve.Update{AllAtOnce: true}
	case strategy.Type == workload.OnDelete:
		return solve.Update{Unavailable: 1, InPlace: daemon}
	case strategy.Type != workload.Rolling || wanted == 0:
		return solve.Update{}
	case daemon && surge > 0:
		return solve.Update{Surge: surge, InPlace: true}
	case daemon:
		// Each pod returns to its own node, so several at once are no different from one.
		return solve.Update{Unavailable: 1, InPlace: true}
	case w.Controller == workload.StatefulSet:
		return solve.Update{Unavailable: max(unavailable, 1), Kept: min(strategy.Partition, wanted)}
	case surge == 0:
		return solve.Update{Unavailable: max(unavailable, 1)}
	}
	return solve.Update{Surge: surge, Unavailable: unavailable}
}
