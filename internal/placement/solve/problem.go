// Package solve places groups of like pods on classes of like nodes, in every order. It knows counts and rules, and
// nothing of Kubernetes' types. docs/solver.md gives the method, and a lemma for each bound.
//
// UpperBound and Shortage prove failure by counting, and AlwaysFits proves success. Solve searches what they leave open.
package solve

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
)

// Problem is nodes, and the pods that want them. Its fields must not change
// once a method has been called, and it is not safe for concurrent use.
type Problem struct {
	// Nodes counts the nodes of each class. A count may be saturating.Unbounded, as may an amount.
	Nodes []int64
	// Allocatable is what one node offers, by resource and then by class.
	Allocatable [][]int64
	Groups      []*Group
	// Outage, if set, has the domains that a LoseDomain question takes away.
	Outage *Topology

	// origins lists the first problem's classes that each class here merges.
	origins [][]part
	index   *index
}

// Group is pods that are all alike.
type Group struct {
	// Tag names the group in every problem that Select derives.
	Tag int
	// Wanted pods are placed with everyone else's. Up to Spare more may be
	// added afterwards, by a Question.
	Wanted, Spare int64
	// Request is one pod's, by resource.
	Request []int64
	// Classes, in order, are those whose labels and taints admit the pod.
	Classes []int
	Rules   []*Rule
	// PrePlaced says that each node of Classes holds one pod from the start, as for a DaemonSet. Wanted counts them.
	PrePlaced bool
	// StaysOnLostNode says that its pods are not moved off a node that is lost or drained.
	StaysOnLostNode bool
	// Optional says that it is no failure when its pods stay out.
	Optional bool
	// Tier orders the groups: one starts when no pod of an earlier tier fits.
	Tier int
	// A pod that a Question adds may preempt those whose Priority is below its PreemptsBelow.
	Priority, PreemptsBelow int64
	// VolumeTopologies hold a pod's replacement in the pod's domain, as a volume does.
	VolumeTopologies []*Topology
}

// Topology divides the nodes into domains.
type Topology struct {
	// Domain has an entry for each class: a number below Domains, or one of the constants.
	Domain  []int32
	Domains int
}

const (
	// NoDomain is a node that lacks the topology's key.
	NoDomain = -1
	// OwnDomain is a node that is a domain by itself.
	OwnDomain = -2
)

// RuleKind is how a rule reads the number of its peers in a domain.
type RuleKind uint8

const (
	// Limit admits a pod while the domain holds fewer peers than the cap.
	Limit RuleKind = iota
	// Affinity admits a pod beside a peer. While no Affinity rule of the
	// group counts any peer, a pod that is its own peer may start anywhere.
	Affinity
	// Colocate is an Affinity that is judged apart from the group's others, as for pods that share a zonal disk.
	Colocate
	// Spread admits a pod while its domain stays within Cap of the emptiest.
	Spread
)

// Revisions says which of its group's own pods a rule counts during a rollout.
type Revisions uint8

const (
	// AnyRevision counts both revisions or neither, as Peers says.
	AnyRevision Revisions = iota
	// SameRevision counts only the pod's own.
	SameRevision
	// OtherRevision counts only the other.
	OtherRevision
)

// Rule is a condition on the pods that share a domain with a new pod. Groups
// may share one.
type Rule struct {
	// Tag names the rule in every problem that Select derives. It is negative
	// for the limit that gives a daemon one pod on each node.
	Tag      int
	Kind     RuleKind
	Topology *Topology
	// Peers, in order, are the groups whose pods it counts.
	Peers     []int
	Revisions Revisions
	// Cap is a Limit's cap or a Spread's skew. Caps, if set, has a Limit's for each domain.
	Cap  int64
	Caps []int64

	// A Spread counts pods on the Counted classes, and seeks the emptiest domain
	// among those of MinimumOver. With fewer than MinDomains counted, that is 0.
	Counted, MinimumOver []int
	MinDomains           int64
	// SkipsLostNodes says that a Spread does not count a node that is lost or drained.
	SkipsLostNodes bool
}

// Counts reports whether the group is one of the rule's peers.
func (r *Rule) Counts(group int) bool { return has(r.Peers, group) }

// countsOnly reports whether the group is the rule's one peer.
func (r *Rule) countsOnly(group int) bool { return len(r.Peers) == 1 && r.Peers[0] == group }

// countsAll reports whether a spread counts the pods on each of the classes.
func (r *Rule) countsAll(classes []int) bool { return within(classes, r.Counted) }

func (r *Rule) capOf(domain int32) int64 {
	if r.Caps != nil && domain >= 0 {
		return r.Caps[domain]
	}
	return r.Cap
}

// needsCount is false for a limit on single nodes, which is judged by looking at one node.
func (r *Rule) needsCount() bool { return r.Kind != Limit || r.Topology.Domains > 0 }

// peerList tells lists of peers apart by where they are stored. The rules of groups with the same selector share one list.
type peerList struct {
	first  *int
	length int
}

func (r *Rule) peerList() peerList {
	if len(r.Peers) == 0 {
		return peerList{}
	}
	return peerList{&r.Peers[0], len(r.Peers)}
}

// HasPeersOf reports whether two rules count the same groups.
func (r *Rule) HasPeersOf(other *Rule) bool {
	return r.peerList() == other.peerList() || slices.Equal(r.Peers, other.Peers)
}

// attracts reports whether the rule draws pods to their peers.
func (r *Rule) attracts() bool { return r.Kind == Affinity || r.Kind == Colocate }

// spansNodes reports whether some domain that the classes reach has several nodes.
func (t *Topology) spansNodes(classes []int) bool {
	return slices.ContainsFunc(classes, func(class int) bool { return t.Domain[class] >= 0 })
}

// covers reports whether each of the classes is in some domain.
func (t *Topology) covers(classes []int) bool {
	return lists.All(classes, func(class int) bool { return t.Domain[class] != NoDomain })
}

// orderIndependent reports whether the number of the group's pods that fit among fixed
// neighbours is the same in every order: it has only limits, and they nest.
func (g *Group) orderIndependent() bool {
	var wide *Topology
	for _, rule := range g.Rules {
		if rule.Kind != Limit {
			return false
		}
		if rule.Topology != wide && rule.Topology.spansNodes(g.Classes) {
			if wide != nil {
				return false
			}
			wide = rule.Topology
		}
	}
	return true
}

// steady reports whether, once one extra pod fits, each old pod that leaves makes room for a new one.
func (g *Group) steady() bool {
	return g.orderIndependent() && lists.All(g.Rules, func(rule *Rule) bool { return rule.Revisions == AnyRevision })
}

// soleSpread returns the group's spread, if it has no other rule but limits on single nodes, and all count just its own pods.
func (g *Group) soleSpread(self int) (spread *Rule) {
	for _, rule := range g.Rules {
		switch {
		case !rule.countsOnly(self) || rule.Revisions != AnyRevision:
			return nil
		case rule.Kind == Spread && spread == nil && rule.countsAll(g.Classes):
			spread = rule
		case rule.Kind != Limit || rule.Topology.spansNodes(g.Classes):
			return nil
		}
	}
	return spread
}

// moves reports whether the group's pods are placed again when their node is lost.
func (g *Group) moves() bool { return !g.PrePlaced && !g.StaysOnLostNode }

func (g *Group) countsOtherRevision() bool {
	return slices.ContainsFunc(g.Rules, func(rule *Rule) bool { return rule.Revisions == OtherRevision })
}

// pending reports whether the group has pods that the search must place.
func (g *Group) pending() bool { return !g.PrePlaced && g.Wanted > 0 }
