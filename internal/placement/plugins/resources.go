package plugins

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// Capacity means that all the replicas, with their neighbours, request more than the nodes have.
const Capacity proof.Kind = "capacity"

// resources counts the pods' requests against what each node can allocate.
type resources struct{ problem.NoPhases }

func (resources) Read(_ *problem.Builder, pods *problem.PodSet, interest *layout.Interest) {
	for _, request := range pods.Workload.Requests {
		interest.AddRequest(request)
	}
}

func (resources) Filter(b *problem.Builder) {
	requested := make(map[corev1.ResourceName]bool)
	for pods := range b.Active() {
		for _, request := range pods.Workload.Requests {
			requested[request.Resource] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(requested)) {
		constraint := func(pods *problem.PodSet) proof.Constraint {
			path := podspec.Requests.Largest(pods.Spec(), name)
			return &request{proof.Declaration{Kind: Capacity, Owner: pods.Workload, Path: path, Resource: name}}
		}
		resource := problem.Resource{Name: name, Allocatable: b.Layout.Allocatable(name), Constraint: constraint}
		b.AddResource(resource, func(pods *problem.PodSet) int64 { return AmountOf(pods.Workload.Requests, name) })
	}
}

// Review notes the requests that nothing checks, since some of the workload's pools give no amount, and what those pools assume.
func (resources) Review(b *problem.Builder, pods *problem.PodSet) {
	var names []string
	var classes []int
	for r, resource := range b.Resources {
		isUnbounded := func(class int) bool { return resource.Allocatable[class] == saturating.Unbounded }
		if pods.Request[r] > 0 && resource.Name != corev1.ResourcePods && slices.ContainsFunc(pods.Classes, isUnbounded) {
			names = append(names, string(resource.Name))
			classes = append(classes, lists.Where(pods.Classes, isUnbounded)...)
		}
	}
	if len(names) > 0 {
		assumption := theNodesOf(b.PoolsOf(classes)) + " have enough " + words.List(names, len(names))
		pods.Assumptions = append(pods.Assumptions, assumption)
	}
	for _, pool := range b.PoolsOf(pods.Classes) {
		for _, assumption := range pool.Assumptions {
			pods.Assume(assumption)
		}
	}
}

// theNodesOf does not name the pools that stand for what GKE creates, since the user never wrote those names.
func theNodesOf(pools []*inventory.Pool) string {
	if lists.All(pools, func(pool *inventory.Pool) bool { return pool.AutoProvisioned }) {
		return "the nodes that GKE creates"
	}
	return "the nodes of " + proof.PoolNames(pools)
}

// AmountOf returns what a pod requests of one resource.
func AmountOf(requests []fit.Request, name corev1.ResourceName) int64 {
	for _, request := range requests {
		if request.Resource == name {
			return request.Amount
		}
	}
	return 0
}

// request is a workload's request for one resource.
type request struct{ proof.Declaration }

// ofPods is true of the slot that every pod takes on its node, which no field asks for.
func (r *request) ofPods() bool { return r.Resource == corev1.ResourcePods }

func (r *request) Name(*workload.Workload) string {
	if r.ofPods() {
		return "the nodes' limit on pods"
	}
	return "its " + string(r.Resource) + " request"
}

func (r *request) Blocks(nodes int64) string {
	if r.ofPods() {
		return proof.Agree(nodes, "holds all the pods it can", "hold all the pods they can")
	}
	return proof.Agree(nodes, "has", "have") + " too little " + string(r.Resource) + " left"
}

func (r *request) Why(c proof.Case) string {
	nodes := proof.TheNodes(c.Nodes) + " that it fits " + proof.Agree(c.Nodes, "has", "have")
	switch holders := c.Holders(); {
	case c.Room >= c.Wanted && len(holders) > 0:
		return fmt.Sprintf("beside %s, %s", proof.Names(holders), c.Obstacles())
	case c.Room >= c.Wanted:
		return ""
	case r.ofPods():
		return fmt.Sprintf("%s room for %s%s", nodes, words.Count(c.Room, "pod"), whyFewer(c))
	}
	amount := AmountOf(c.Workload.Requests, r.Resource)
	return fmt.Sprintf("each pod requests %s, and %s room for %d%s", fit.Amount(r.Resource, amount), nodes, c.Room, whyFewer(c))
}

// whyFewer accounts for the difference between the room on empty nodes and the pods that are placed, if there is one.
func whyFewer(c proof.Case) string {
	if c.Placed == 0 || c.Placed >= c.Room {
		return ""
	}
	// The room allows for DaemonSets already.
	holders := lists.Where(c.Holders(), func(w *workload.Workload) bool { return w.Controller != workload.DaemonSet })
	if len(holders) > 0 {
		return fmt.Sprintf(", but for only %d beside %s", c.Placed, proof.Names(holders))
	}
	return fmt.Sprintf(", but its other requests and constraints allow only %d", c.Placed)
}

// spellSum gives cpu in cores, since a sum such as 409600m is hard to hold against 320.
func spellSum(name corev1.ResourceName, amount int64) string {
	if name == corev1.ResourceCPU {
		return strconv.FormatFloat(float64(amount)/1000, 'f', -1, 64)
	}
	return fit.Quantity(name, amount)
}

func (r *request) WhyContested(c proof.Case) string {
	contest := c.Contest
	nodes := proof.TheNodes(contest.Nodes) + " that they fit " + proof.Agree(contest.Nodes, "has", "have")
	if c.Workload.Controller == workload.DaemonSet && contest.Nodes == 1 {
		nodes = "a node of " + proof.PoolNames(c.Pools) + " has"
	}
	switch {
	case contest.Demand == 0 && c.Order != nil:
		return ""
	case contest.Demand == 0:
		return fmt.Sprintf("their %s requests do not pack into %s that they fit", r.Resource, proof.TheNodes(contest.Nodes))
	case r.ofPods():
		return fmt.Sprintf("together they want %s, and %s room for %d", words.Count(contest.Demand, "pod"), nodes, contest.Supply)
	}
	demand, supply := spellSum(r.Resource, contest.Demand), spellSum(r.Resource, contest.Supply)
	return fmt.Sprintf("together they request %s %s, and %s %s for them", demand, r.Resource, nodes, supply)
}

func (r *request) Remedies(proof.Case) []string {
	if r.ofPods() {
		return []string{"add nodes"}
	}
	return []string{"lower the " + string(r.Resource) + " request", "add nodes"}
}

func (r *request) Site(c proof.Case) manifest.Site {
	if r.ofPods() && r.Owner == c.Workload {
		return proof.Replicas(r.Owner)
	}
	return r.At()
}
