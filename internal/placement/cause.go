package placement

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/workload"
)

// CauseKind says why a workload is not simply schedulable. Exactly one rule
// speaks for each.
type CauseKind uint8

// The causes.
const (
	NoCause CauseKind = iota
	// Refused: the workload's Faults say why the API server refuses it.
	Refused
	// Impossible: no node that could exist meets its node constraints.
	Impossible
	// NoMatchingNode: no node meets its nodeSelector and required node affinity.
	NoMatchingNode
	// AdmittedOffNode: a DaemonSet's template selects the nodes of Pools, and
	// its pod, once admitted, no longer matches or tolerates them.
	AdmittedOffNode
	// UntoleratedTaint: every matching node has a taint that is not tolerated.
	UntoleratedTaint
	// PodTooLarge: one pod exceeds what the nodes in Shortfalls have, alone or
	// beside their DaemonSets. For a DaemonSet those may be only some of its nodes.
	PodTooLarge
	// NoDaemonNodes: a DaemonSet selects no node.
	NoDaemonNodes
	// NoSuchNode: no node has the pod's nodeName.
	NoSuchNode
	// KubeletRefuses: the node that nodeName names refuses the pod, for Reasons;
	// or, when there are none, for what Detail says of the field at Path.
	KubeletRefuses
	// UnparsablePreference: scoring fails on the preferred requirement at Path.
	UnparsablePreference
	// Capacity: all replicas, with their neighbours, exceed the nodes.
	Capacity
	// HostPort: more pods want a host port than nodes can give.
	HostPort
	// AntiAffinity: a required anti-affinity term leaves pods out.
	AntiAffinity
	// PodAffinity: a required pod affinity term leaves pods out.
	PodAffinity
	// Spread: a topology spread constraint leaves pods out.
	Spread
	// Volume: a claim cannot be bound, reached or shared.
	Volume
)

// Cause is what the engine proved about a workload that is not simply schedulable.
type Cause struct {
	Kind CauseKind
	// Path leads from the pod spec to the field at fault, where there is one.
	Path source.Path
	// Detail is a clause for a message, such as "it is for windows, and the node runs linux".
	Detail string

	Pools      []*inventory.Pool
	Reasons    []fit.Reason
	Shortfalls []Shortfall
}

// Shortfall is a resource that one pod needs more of than a pool's nodes have left.
type Shortfall struct {
	Pool     *inventory.Pool
	Resource corev1.ResourceName
	// Requested is the pod's, and Reserved that of the Daemons on such a node,
	// in the units of fit.Request.
	Requested, Allocatable, Reserved int64
	Daemons                          []*workload.Workload
}
