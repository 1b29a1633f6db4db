package proof

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// Constraint is one thing that a workload declares and that can keep pods off nodes which they fit. It explains itself.
// A method that has nothing particular to say returns "", and general words are used.
type Constraint interface {
	Declared() Declaration
	// Name is what a sentence about this workload calls it, such as "its cpu request".
	Name(subject *workload.Workload) string
	// Blocks completes "3 nodes …" for the nodes that it closes to a pod.
	Blocks(nodes int64) string
	// Why says in a clause why not all the wanted pods can be placed.
	Why(Case) string
	// WhyContested says in a clause why the workloads of a Contest cannot all be placed.
	WhyContested(Case) string
	// Remedies lists the changes that would let more pods in.
	Remedies(Case) []string
	// Site returns the field that a person would change.
	Site(Case) manifest.Site
}

// Declaration says where a constraint is written. Embedding it gives a Constraint its default methods.
type Declaration struct {
	Kind Kind
	// Owner declares it, at Path in its pod spec.
	Owner *workload.Workload
	Path  source.Path
	// Resource is set if the constraint is a request for something that a node has an amount of.
	Resource corev1.ResourceName
	// TopologyKey is set if it counts pods by the domains of a label.
	TopologyKey string
}

// Declared implements Constraint.
func (d Declaration) Declared() Declaration { return d }

// Blocks implements Constraint.
func (Declaration) Blocks(int64) string { return "" }

// WhyContested implements Constraint.
func (Declaration) WhyContested(Case) string { return "" }

// Site implements Constraint.
func (d Declaration) Site(Case) manifest.Site { return d.At() }

// At returns the site of a field below Path.
func (d Declaration) At(keys ...string) manifest.Site { return d.Owner.Field(d.Path.Key(keys...)) }

// Replicas returns the site of what sets a workload's number of pods.
func Replicas(w *workload.Workload) manifest.Site {
	switch {
	case w.Autoscaler != nil:
		return manifest.Site{Object: w.Autoscaler.Object, Path: w.Autoscaler.MinPath}
	case w.ReplicasPath != nil:
		return manifest.Site{Object: w.Object, Path: w.ReplicasPath}
	}
	return w.Field(nil).OnKey()
}

// Case is what is to be explained: that only Placed of the Wanted pods of a workload fit.
type Case struct {
	*Crowding
	Workload       *workload.Workload
	Wanted, Placed int64
}

// Why says in a clause why no more pods fit.
func (c Case) Why() string {
	return cmp.Or(c.Constraint.Why(c), "the nodes run out in every order of scheduling; in the best one, "+c.Obstacles())
}

// WhyContested says in a clause why the workloads of the Contest cannot all be placed.
func (c Case) WhyContested() string {
	name := c.Constraint.Name(c.Constraint.Declared().Owner)
	if c.Contest.Preempts {
		winners := int64(len(c.Contest.Winners))
		return fmt.Sprintf("%s %s a higher priority, and %s only by evicting a DaemonSet's pod, because of %s",
			Names(c.Contest.Winners), Agree(winners, "has", "have"), Agree(winners, "fits", "fit"), name)
	}
	if why := c.Constraint.WhyContested(c); why != "" {
		return why
	}
	if c.Order != nil {
		c.Workload = c.Order.Workload
		return fmt.Sprintf("every order of scheduling leaves one out; for example, %s waits while %s", c.Workload, c.Obstacles())
	}
	return "they need the same nodes of " + ThePools(c.Pools) + ", which " + name + " does not allow"
}

// Holders returns the other workloads whose pods make the constraint close nodes.
func (c Case) Holders() []*workload.Workload {
	if c.Order == nil {
		return c.Partners
	}
	kind := c.Constraint.Declared().Kind
	ofSameKind := lists.Where(c.Order.Obstacles, func(o Obstacle) bool { return o.Constraint.Declared().Kind == kind })
	holders := lists.Where(HoldersOf(ofSameKind), func(holder *workload.Workload) bool { return holder != c.Workload })
	if len(holders) <= MaxNames {
		return holders
	}
	// Only the first are named, and DaemonSets are seldom what fills a node.
	isDaemonSet := func(holder *workload.Workload) bool { return holder.Controller == workload.DaemonSet }
	daemonSets := lists.Where(holders, isDaemonSet)
	return append(slices.DeleteFunc(holders, isDaemonSet), daemonSets...)
}

// MaxNames keeps a sentence readable among hundreds of workloads or pools.
const MaxNames = 3

// TheNodes returns "the one node", "the 3 nodes" or "all the nodes".
func TheNodes(n int64) string {
	if n >= saturating.Unbounded {
		return "all the nodes"
	}
	return Agree(n, "the one node", "the "+words.Count(n, "node"))
}

// Agree picks the form of a word for a count.
func Agree(n int64, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// Names lists workloads, the first few by name.
func Names(workloads []*workload.Workload) string {
	return words.ListOf(workloads, (*workload.Workload).String, MaxNames)
}

// Subject lists workloads at the start of a message. It names fewer if their names would leave no room for the rest.
func Subject(workloads []*workload.Workload) string {
	const width = 72
	return words.Within(lists.Map(workloads, (*workload.Workload).String), MaxNames, width)
}

// ThePools is PoolNames for a place where a bare name could pass for a word: "the pool general", or "the nodes a and b".
func ThePools(pools []*inventory.Pool) string {
	noun := "the pool"
	if lists.All(pools, IsLoneNode) {
		noun = "the node"
	}
	return noun + Agree(int64(len(inventory.Names(pools))), " ", "s ") + PoolNames(pools)
}

// IsLoneNode holds for a node of a snapshot that no label assigns to a pool.
func IsLoneNode(pool *inventory.Pool) bool {
	return len(pool.Nodes) == 1 && pool.Nodes[0].Name == pool.Name
}

// PoolNames lists pools, the first few by name.
func PoolNames(pools []*inventory.Pool) string { return words.List(inventory.Names(pools), MaxNames) }
